/* expressions.c: values and conditions without side effects, but for errno.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", "!="};

static const char *random_counter(const struct function *f)
{
    return f->loops[below(f->depth)].value;
}

static const char *convert(const char *value, const struct type *from, const struct type *to)
{
    if (from->suffix && !to->suffix)
        return text("(%s)quantise(%s)", to->arithmetic, value);
    if (!from->suffix && to->suffix && !from->is_narrow)
        return text("(%s)(%s %% 19)", to->arithmetic, value);
    return strcmp(from->name, to->arithmetic) == 0 ? value : text("(%s)%s", to->arithmetic, value);
}

static const char *constant(const struct type *type)
{
    if (type->suffix)
        return text("0.%d%s", 11 + below(88), type->suffix);
    return text("(%s)%d", type->arithmetic, 1 + below(99));
}

static const char *leaf(struct function *f, const struct type *type)
{
    const struct variable *scalar = &f->scalars[f->unruly ? below(SCALARS) : 0];
    const struct type *from;
    int roll = below(100);

    if (roll < 8)
        return constant(type);
    if (roll < 16)
        return text("(%s)%s", type->arithmetic, random_counter(f));
    if (roll < 20)
        return text("(%s)table[%s %% 5]", type->arithmetic, random_counter(f));
    if (roll < 28)
        return convert(scalar->name, scalar->type, type);
    if (roll < 48 && f->temporary.name)
        return convert(f->temporary.name, f->temporary.type, type);
    const char *load = random_load(f, &from);
    return convert(load, from, type);
}

static const char *floating_operation(struct function *f, const struct type *type, const char *x,
                                      const char *y)
{
    const char *suffix = type->suffix;
    int roll = below(10);

    if (roll < 2)
        return text("(%s / (%s * %s + 1))", x, y, y);
    if (roll < 4)
        return text("(%s)blend(%s, %s)", type->name, x, y);
    f->uses_libm = true;
    if (roll < 6)
        return text("(sqrt%s(fabs%s(%s)) - %s)", suffix, suffix, x, y);
    if (roll < 7)
        return text("(sqrt%s(%s + 0.9%s) * %s)", suffix, x, suffix, y);
    /* One operand is not zero, since either of two zeros may be returned.  */
    const char *name = roll < 9 ? "fmin" : "fmax";
    return text("(%s%s(%s, %s) + %s)", name, suffix, x, constant(type), y);
}

static const char *integer_operation(const struct type *type, const char *x, const char *y)
{
    static const char *const bitwise[] = {"^", "&", "|"};
    const char *cast = type->arithmetic;

    switch (below(7)) {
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
    default:
        return text("(%s %s %s)", x, PICK(bitwise), y);
    }
}

/* The result has TYPE's arithmetic type.  */
const char *random_value(struct function *f, const struct type *type, int depth)
{
    static const char *const operators[] = {"+", "+", "-", "*"};

    if (depth == 0 || chance(15))
        return leaf(f, type);
    const char *x = random_value(f, type, depth - 1);
    const char *y = random_value(f, type, depth - 1);
    if (chance(8))
        return text("(%s ? %s : %s)", random_condition(f), x, y);
    if (chance(78))
        return text("(%s %s %s)", x, PICK(operators), y);
    return type->suffix ? floating_operation(f, type, x, y) : integer_operation(type, x, y);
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
        return text("2 * %s %s %s", counter, comparison, PICK(f->sizes));
    case 3:
        return text("%s + k %s %s", counter, comparison, random_counter(f));
    default:
        return text("%s + %s %s n", counter, random_counter(f), comparison);
    }
}

static const char *simple_condition(struct function *f)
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
