/* expressions.c: values and conditions without side effects, but for errno.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", "!="};

const char *random_counter(const struct function *f)
{
    return f->loops[below(f->depth)].value;
}

const char *convert(const char *value, const struct type *from, const struct type *to)
{
    if (from->suffix && !to->suffix)
        return text("(%s)quantise(%s)", to->arithmetic, value);
    if (!from->suffix && to->suffix && !is_narrow(from))
        return text("(%s)(%s %% 19)", to->arithmetic, value);
    return strcmp(from->name, to->arithmetic) == 0 ? value : text("(%s)%s", to->arithmetic, value);
}

static const char *constant(const struct type *type)
{
    if (type->suffix)
        return text("0.%d%s", 11 + below(88), type->suffix);
    return text("(%s)%d", type->arithmetic, 1 + below(99));
}

/* Return a small number from a constant table or a string.  */
static const char *looked_up(const struct function *f)
{
    const char *i = random_counter(f);
    int roll = below(7);

    use(roll < 4 ? USES_CONST_TABLE : USES_STRING);
    switch (roll) {
    case 0:
        return text("filters[%s %% 3].weight", i);
    case 1:
        return text("(int)(filters[%s %% 3].taps[%s & 1] * 4)", i, random_counter(f));
    case 2:
    case 3:
        return text("table[%s %% 5]", i);
    case 4:
        return text("motto[%s %% 12]", i);
    case 5:
        return text("\"c2cuda\"[%s %% 7]", i);
    default:
        return chance(30) ? text("words[%s %% 3][0]", i) : text("motto[indices[%s] / 2 + 3]", i);
    }
}

/* Return a small number from a function that the file does not define.  */
static const char *external_value(const struct function *f)
{
    const struct array *array;

    if (chance(50)) {
        use(USES_EXTERNAL_CONST);
        return text("(swapped(%s) >> 24)", random_counter(f));
    }
    use(USES_EXTERNAL_PURE);
    if (chance(25))
        return text("strlen(words[%s %% 3])", random_counter(f));
    const char *whole = loaded_cell(f, &array);
    /* The bytes of a NaN and of padding are unspecified.  */
    if (array->type->suffix || array->cell == CELL_STRUCT)
        return text("span(motto + (%s > 0), 11)", member(array, whole));
    return text("span(&%s, sizeof(%s))", whole, array->cell_type);
}

static const char *leaf(struct function *f, const struct type *type)
{
    const struct variable *temporary = &f->scope.temporary;
    const struct type *from;
    int roll = below(200);

    if (roll < 16)
        return constant(type);
    if (roll < 32)
        return text("(%s)%s", type->arithmetic, random_counter(f));
    if (roll < 42)
        return text("(%s)%s", type->arithmetic, roll < 40 ? looked_up(f) : external_value(f));
    if (roll < 56) {
        const struct variable *variable =
            scalar(f, f->nest.unruly ? below(ROLE_TALLY + 1) : ROLE_FACTOR);

        return convert(variable->name, variable->type, type);
    }
    if (roll < 110 && temporary->name)
        return convert(temporary->name, temporary->type, type);
    const char *load = random_load(f, &from);
    return convert(load, from, type);
}

static const char *libm_call(const struct type *type, const char *x, const char *y)
{
    static const char *const roundings[] = {"floor", "ceil", "trunc", "round", "rint", "nearbyint"};
    const char *suffix = type->suffix;
    int roll = below(12);

    use(USES_LIBM);
    if (roll < 2)
        return text("(sqrt%s(fabs%s(%s)) - %s)", suffix, suffix, x, y);
    if (roll < 3)
        return text("(sqrt%s(%s + 0.9%s) * %s)", suffix, x, suffix, y);
    if (roll < 5)
        return text("(%s%s(%s * 4) + %s)", PICK(roundings), suffix, x, y);
    if (roll < 6)
        return text("copysign%s(%s, tame(%s))", suffix, x, y);
    if (roll < 7)
        return text("fmod%s(%s, %s)", suffix, x, y);
    if (roll < 8)
        return text("fma%s(%s, %s, %s)", suffix, x, y, constant(type));
    if (roll < 9)
        return text("%s%s(%s, %s)", chance(50) ? "remainder" : "fdim", suffix, x, y);
    if (roll < 10)
        return text("ldexp%s(%s, lround(quantise(%s) %% 9 * 0.5))", suffix, x, y);
    /* One operand is not zero, since either of two zeros may be returned.  */
    const char *name = roll < 11 ? "fmin" : "fmax";
    return text("(%s%s(%s, %s) + %s)", name, suffix, x, constant(type), y);
}

static const char *complex_operation(const struct type *type, const char *x, const char *y)
{
    static const char *const operators[] = {"*", "*", "/", "-"};
    const char *part = chance(50) ? "creal" : "cimag";
    const char *sign = PICK(operators);

    use(USES_COMPLEX);
    return text("%s%s(__builtin_complex(%s, %s) %s __builtin_complex(%s, %s))", part, type->suffix,
                x, constant(type), sign, y, text("0.75%s", type->suffix));
}

static const char *floating_operation(struct function *f, const struct type *type, const char *x,
                                      const char *y)
{
    int roll = below(20);

    if (roll < 3)
        return text("(%s / (%s * %s + 1))", x, y, y);
    if (roll < 6)
        return text("(%s)blend(%s, %s)", type->name, x, y);
    if (roll < 8)
        return complex_operation(type, x, y);
    if (roll < 9) {
        use(USES_UNION);
        return text("(((union { float x; unsigned bits; }){tame(%s)}.bits >> 27) * %s)", x, y);
    }
    f->uses_libm = true;
    return libm_call(type, x, y);
}

static const char *builtin_call(const char *x, const char *y)
{
    static const char *const bit_counts[] = {"popcountl", "parity", "clz",
                                             "ctzl",      "ffs",    "bswap32"};
    static const char *const classes[] = {"toupper", "tolower", "!isalpha", "!isspace"};

    use(USES_BUILTIN);
    switch (below(5)) {
    case 0:
        return text("%s((int)((%s ^ %s) & 127))", PICK(classes), x, y);
    case 1:
        return text("((unsigned __int128)%s * %s >> 31)", x, y);
    case 2:
        return text("__builtin_%s_overflow_p(%s, (int)%s, 0)", chance(50) ? "add" : "mul", x, y);
    default:
        return text("__builtin_%s((%s ^ %s) | 64)", PICK(bit_counts), x, y);
    }
}

static const char *integer_operation(const struct type *type, const char *x, const char *y)
{
    static const char *const bitwise[] = {"^", "&", "|"};
    const char *cast = type->arithmetic;

    switch (below(11)) {
    case 0:
        return text("(%s %s (%s & 15))", x, chance(50) ? "<<" : ">>", y);
    case 1:
        return text("(%s %s (%s | 1))", x, chance(50) ? "/" : "%", y);
    case 2:
        return text("(%s)((short)%s * (signed char)%s / 7)", cast, x, y);
    case 3:
        return text("(%s)(((int)%s >> 3) + (int)%s %% 11)", cast, x, y);
    case 4:
        return text("(%s)clamp((short)%s, -50, (unsigned char)%s)", cast, x, y);
    case 5:
        use(USES_ABS);
        return text("(%s)%s((short)%s - (short)%s)", cast, chance(70) ? "abs" : "labs", x, y);
    case 6:
        use(USES_BOOL);
        return text("(%s + (_Bool)(%s & 6))", x, y);
    case 7:
    case 8:
        return text("(%s)%s", cast, builtin_call(x, y));
    default:
        return text("(%s %s %s)", x, PICK(bitwise), y);
    }
}

static const char *helper_value(struct function *f, const struct type *type, const char *x,
                                const char *y)
{
    const char *body = chance(40)
                           ? text("if (%s) return %s;\nreturn %s;\n", random_condition(f), x, y)
                           : text("return %s - %s;\n", x, y);

    use(USES_HELPER_RESULT);
    return helper_call(f, type->arithmetic, body);
}

const char *random_value(struct function *f, const struct type *type, int depth)
{
    static const char *const operators[] = {"+", "+", "-", "*"};

    if (depth == 0 || chance(15))
        return leaf(f, type);
    const char *x = random_value(f, type, depth - 1);
    const char *y = random_value(f, type, depth - 1);
    if (chance(4))
        return helper_value(f, type, x, y);
    if (chance(8))
        return text("(%s ? %s : %s)", random_condition(f), x, y);
    if (chance(75))
        return text("(%s %s %s)", x, PICK(operators), y);
    return type->suffix ? floating_operation(f, type, x, y) : integer_operation(type, x, y);
}

const char *small_value(struct function *f, int limit)
{
    const char *value = random_value(f, named_type(TYPE_UNSIGNED), chance(25));
    bool is_power_of_two = (limit & (limit - 1)) == 0;

    return is_power_of_two ? text("(int)(%s & %d)", value, limit - 1)
                           : text("(int)(%s %% %d)", value, limit);
}

static const char *affine_condition(const struct function *f)
{
    const char *counter = random_counter(f);
    const char *comparison = PICK(comparisons);

    switch (below(5)) {
    case 0:
        return text("%s %% %d == 1", counter, 2 + below(3));
    case 1:
        return text("%s %s %d", counter, comparison, below(9));
    case 2:
        return text("2 * %s %s %s", counter, comparison, PICK(f->nest.sizes));
    case 3:
        return text("%s + k %s %s", counter, comparison, random_counter(f));
    default:
        return text("%s + %s %s n", counter, random_counter(f), comparison);
    }
}

static const char *simple_condition(const struct function *f)
{
    const struct type *type;

    if (chance(50))
        return affine_condition(f);
    const char *load = random_load(f, &type);
    if (type->suffix)
        return text("%s %s 0.25%s", load, PICK(comparisons), type->suffix);
    return text("(%s & 7) %s 3", load, PICK(comparisons));
}

const char *random_condition(struct function *f)
{
    const char *first = simple_condition(f);

    if (chance(70))
        return first;
    const char *second = simple_condition(f);
    return text("(%s %s %s)", first, chance(65) ? "&&" : "||", second);
}
