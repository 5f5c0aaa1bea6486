/* calls.c: statements that call the C library, and those that keep a loop sequential.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

enum operand {
    OPERAND_NONE,
    OPERAND_INT,
    OPERAND_LONG,
    OPERAND_LETTER,
    OPERAND_WIDTH_AND_INT,
    OPERAND_REAL,
    OPERAND_LONG_REAL,
    OPERAND_STRING
};

struct conversion {
    const char *format;
    enum operand operand;
};

static const struct conversion conversions[] = {
    {"%d", OPERAND_INT},
    {"%d", OPERAND_INT},
    {"%-6u", OPERAND_INT},
    {"%#x", OPERAND_INT},
    {"%+05i", OPERAND_INT},
    {"%hhd", OPERAND_INT},
    {"%ld", OPERAND_LONG},
    {"%zu", OPERAND_LONG},
    {"%llo", OPERAND_LONG},
    {"%c", OPERAND_LETTER},
    {"%*d", OPERAND_WIDTH_AND_INT},
    {"%.*u", OPERAND_WIDTH_AND_INT},
    {"%f", OPERAND_REAL},
    {"%9.3e", OPERAND_REAL},
    {"%.17g", OPERAND_REAL},
    {"%a", OPERAND_REAL},
    {"%Lg", OPERAND_LONG_REAL},
    {"%s", OPERAND_STRING},
    {"%-5.2s", OPERAND_STRING},
    {"%%", OPERAND_NONE},
    {"text\\t", OPERAND_NONE},
};

static const char *random_string(struct function *f)
{
    int roll = below(4);

    if (roll == 0)
        return "\"constant\"";
    if (roll == 1)
        return text("%s ? \"yes\" : \"no\"", random_condition(f));
    return text(roll == 2 ? "words[%s %% 3]" : "motto + %s %% 12", random_counter(f));
}

/* Return the arguments for a conversion, each after a comma.  */
static const char *random_arguments(struct function *f, enum operand operand)
{
    switch (operand) {
    case OPERAND_NONE:
        break;
    case OPERAND_INT:
        return text(", (int)%s", random_value(f, named_type(TYPE_INT), below(2)));
    case OPERAND_LONG:
        return text(", %s", random_value(f, named_type(TYPE_LONG), below(2)));
    case OPERAND_LETTER:
        return text(", 'a' + %s", small_value(f, 26));
    case OPERAND_WIDTH_AND_INT:
        return text(", %s - 3, (int)%s", small_value(f, 16), f->loops[0].value);
    case OPERAND_REAL:
    case OPERAND_LONG_REAL:
        return text(", %stame(%s)", operand == OPERAND_REAL ? "" : "(long double)",
                    random_value(f, named_type(TYPE_DOUBLE), below(2)));
    case OPERAND_STRING:
        return text(", %s", random_string(f));
    }
    return "";
}

static const char *random_printf(struct function *f)
{
    const char *format = "", *arguments = "";

    use(USES_PRINTF);
    for (int count = 1 + below(3); count > 0; count--) {
        const struct conversion *conversion = &PICK(conversions);

        format = text("%s%s%s", format, conversion->format, count > 1 ? " " : "");
        arguments = text("%s%s", arguments, random_arguments(f, conversion->operand));
    }
    return text("printf(\"%s%s\"%s)", format, chance(75) ? "\\n" : "", arguments);
}

void emit_print(struct function *f)
{
    int roll = below(100);

    if (roll < 8 && f->nest.unruly) {
        emit_variable(f, named_type(TYPE_INT), random_printf(f));
        return;
    }
    if (chance(40))
        emit("if (%s) ", random_condition(f));
    if (roll < 62) {
        emit("%s;\n", random_printf(f));
    } else if (roll < 66) {
        emit("fputs(%s, stdout);\n", random_string(f));
    } else if (roll < 70) {
        emit("putchar('a' + %s);\n", small_value(f, 26));
    } else {
        use(USES_PUTS);
        emit("puts(%s);\n", random_string(f));
    }
}

/* One that may fail does so only in the larger calls, and often in several iterations.  */
void emit_assert(struct function *f)
{
    const struct loop *loop = &f->loops[below(f->depth)];

    use(USES_ASSERT);
    if (chance(30)) {
        use(USES_FAILING_ASSERT);
        const char *holds = text("p < 33 || %s < 2 || %s != 1", loop->value, small_value(f, 4));

        if (chance(70))
            emit("assert(%s);\n", holds);
        else
            emit("if (!(%s)) {\nfprintf(stderr, \"at %%d\\n\", (int)%s);\nexit(3);\n}\n", holds,
                 loop->value);
    } else if (chance(50)) {
        emit("assert(%s < %s);\n", loop->value, loop->size);
    } else {
        emit("assert(indices[%s] < 8 || %s);\n", loop->counter, random_condition(f));
    }
}

static const struct array *random_source(const struct function *f, const struct array *target)
{
    const struct array *source = &f->arrays[below(BINS)];

    return source != target && strcmp(source->cell_type, target->cell_type) == 0 ? source : NULL;
}

/* Write a part of a row in an outer loop, and one cell in an inner one.  */
void emit_block_move(struct function *f)
{
    static const char *const bytes[] = {"0", "0", "1", "0x3c", "-1"};
    const struct array *target = f->nest.matrix;
    const char *whole =
        f->depth == 1 ? cell(target, stored_subscript(f, 0), "0") : stored_cell(f, &target);
    const char *count = f->depth > 1 ? "1" : chance(70) ? f->nest.sizes[1] : "5";
    const char *size = text("%s * sizeof(%s)", count, target->cell_type);
    const struct array *source = random_source(f, target);
    bool takes_any_bytes = target->type->bits > 1 && target->type->bits <= 64;

    for (int tries = 0; !source && tries < 2; tries++)
        source = random_source(f, target);
    if (!source || chance(25)) {
        use(USES_MEMSET);
        emit("memset(&%s, %s, %s);\n", whole, takes_any_bytes ? PICK(bytes) : "0", size);
        return;
    }
    const char *from = cell(source, f->loops[0].counter, f->depth > 1 ? random_counter(f) : "1");
    bool may_meet =
        may_overlap(source, target) && (source->overlaps || target->overlaps || f->rotated);
    if (!may_meet)
        use(USES_MEMCPY);
    emit("%s(&%s, &%s, %s);\n", may_meet ? "memmove" : "memcpy", whole, from, size);
}

static void emit_prefix(struct function *f)
{
    const struct array *vector = f->nest.vector;
    const char *i = f->loops[0].counter;
    const char *earlier = element(vector, "0", i);
    const char *later = element(vector, "0", text("%s + 1", i));

    use(USES_PREFIX_DEPENDENCE);
    emit("%s = %s + %s;\n", later, earlier, random_value(f, vector->type, 0));
}

static void emit_jump_out(struct function *f)
{
    const char *condition = random_condition(f);

    emit("if (%s > 2 && %s) ", random_counter(f), condition);
    if (!f->in_helper)
        use(USES_JUMP_OUT);
    if (f->in_helper || chance(35)) {
        emit("return;\n");
    } else {
        f->leaves = true;
        emit("goto left;\n");
    }
}

/* Return a call or a load that hinders parallelism.  */
static const char *hindering_value(struct function *f, enum mechanism mechanism)
{
    use(mechanism);
    if (mechanism == USES_RECURSION)
        return text("gcd(%s, 36)", small_value(f, 64));
    if (mechanism == USES_HIDDEN_STATE)
        return chance(50) ? "take_ticket()" : text("remember(%s)", small_value(f, 64));
    if (mechanism == USES_RAND)
        return "rand()";
    return chance(50) ? "sensor" : text("sensor = sensor * 3 + %s", small_value(f, 8));
}

void emit_hindrance(struct function *f)
{
    enum mechanism mechanism =
        USES_PREFIX_DEPENDENCE + below(USES_OVERLAP - USES_PREFIX_DEPENDENCE);

    if (mechanism == USES_PREFIX_DEPENDENCE) {
        emit_prefix(f);
    } else if (mechanism == USES_JUMP_OUT) {
        emit_jump_out(f);
    } else {
        const char *value = hindering_value(f, mechanism);

        if (chance(30))
            value = helper_call(f, "unsigned", text("return %s;\n", value));
        emit_variable(f, named_type(TYPE_UNSIGNED), value);
    }
}
