/* idioms.c: nests with reductions, scratch arrays and gathers.  */
#include "testsuite/c2cuda.random/generate.h"

static void emit_accumulation(struct function *f, const struct variable *total)
{
    static const char *const operators[] = {"+", "+", "-", "^", "|", "&", "*"};
    const char *sign = PICK(operators);
    const char *value = random_value(f, total->type, 1);

    emit("%s %s= %s;\n", total->name, sign, *sign == '*' ? text("%s | 1", value) : value);
}

/* Return the name of a new variable that holds a random value.  */
static const char *emit_candidate(struct function *f, const struct type *type)
{
    const char *name = text("t%d", f->names++);
    const char *value = random_value(f, type, 1);

    /* Few distinct values make ties.  */
    if (chance(50))
        value = type->suffix ? text("quantise(%s) %% 3", value) : text("%s %% 40", value);
    emit("%s %s = %s;\n", type->name, name, value);
    return name;
}

static void emit_choice(struct function *f, const struct variable *key)
{
    static const char *const comparisons[] = {"<", "<=", ">", ">="};
    const char *candidate = emit_candidate(f, key->type);
    const char *comparison = PICK(comparisons);
    const char *test = chance(70) ? text("%s %s %s", candidate, comparison, key->name)
                                  : text("%s %s %s", key->name, comparison, candidate);

    if (chance(25))
        test = text("%s && %s", random_condition(f), test);
    if (chance(35)) {
        emit("%s = %s ? %s : %s;\n", key->name, test, candidate, key->name);
        return;
    }
    emit("if (%s) {\n%s = %s;\n", test, key->name, candidate);
    if (chance(70))
        emit("walked = 100 * %s + %s;\n", f->loops[0].value, f->loops[f->depth - 1].value);
    emit("}\n");
}

/* Floating sums are left out, since they would stay sequential.  */
static void emit_contribution(struct function *f, const struct variable *scalar)
{
    int roll = below(100);

    if (roll < 15) {
        const char *condition = random_condition(f);
        emit("if (%s) %s = %s;\n", condition, scalar->name, random_value(f, scalar->type, 1));
    } else if (roll < 55 || scalar->type->suffix) {
        emit_choice(f, scalar);
    } else {
        if (chance(30))
            emit("if (%s) ", random_condition(f));
        emit_accumulation(f, scalar);
    }
}

void emit_reduction(struct function *f)
{
    open_loop(f, false);
    if (chance(35))
        open_loop(f, false);
    for (int i = 1 + below(SCALARS - 1); i < SCALARS; i++)
        emit_contribution(f, &f->scalars[i]);
    if (chance(30))
        emit_store(f);
    while (f->depth > 0)
        close_loop(f);
}

/* Each iteration refills the vector, wholly unless the nest is unruly, and then reads it.  */
void emit_scratch(struct function *f)
{
    const struct array *work = f->vector;
    const char *length = chance(70) ? f->sizes[1] : "5";

    open_loop(f, false);
    bool guarded = chance(20);
    if (guarded)
        emit("if (%s) {\n", random_condition(f));
    if (f->unruly) {
        const char *j = open_loop(f, false)->counter;
        emit("%s = %s;\n", element(work, "0", j), random_value(f, work->type, 1));
        close_loop(f);
    } else {
        emit("for (int e = 0; e < %s; e++) %s = ", length, element(work, "0", "e"));
        emit("%s * (e + 1);\n", random_value(f, work->type, 1));
    }
    const char *result = element(f->matrix, f->loops[0].counter, "e");
    const char *value = element(work, "0", chance(60) ? text("%s - 1 - e", length) : "e / 2");
    emit("for (int e = 0; e < %s; e++) %s = %s;\n", length, result,
         work->type->suffix ? text("quantise(%s)", value) : value);
    if (guarded)
        emit("}\n");
    close_loop(f);
}

/* Read a vector or a row through "indices", directly or in the ranges that "starts" gives.  */
void emit_gather(struct function *f)
{
    const struct array *source =
        chance(60) ? &f->arrays[f->vector == f->arrays] : &f->arrays[VECTORS + below(MATRICES)];
    const char *i = open_loop(f, false)->counter;
    const char *target = element(f->vector, "0", i);
    bool sparse = chance(50);
    const char *index = text("indices[%s] + 9", sparse ? "e" : i);
    const char *value = chance(70) ? element(source, i, index) : element(source, "3", index);

    if (source->type->suffix && !f->vector->type->suffix)
        value = text("quantise(%s)", value);
    if (chance(25))
        emit("if (%s) ", random_condition(f));
    if (sparse && chance(75))
        emit("for (int e = starts[%s]; e < starts[%s + 1]; e++) ", i, i);
    else if (sparse)
        emit("for (int e = starts[%s + 1] - 1; e >= starts[%s]; e--) ", i, i);
    emit("%s += (%s)%s;\n", target, f->vector->type->arithmetic, value);
    close_loop(f);
}
