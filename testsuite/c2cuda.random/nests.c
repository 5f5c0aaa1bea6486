/* nests.c: the kinds of loop nest, and regions made of them.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static void emit_loop(struct function *f, int depth)
{
    struct variable outer_temporary = f->temporary;

    open_loop(f, false);
    bool innermost = f->depth == depth;
    for (int count = innermost ? below(3) : chance(35); count > 0; count--)
        emit_statement(f);
    for (int count = innermost ? 0 : 1 + chance(15); count > 0; count--)
        emit_loop(f, depth);
    if (innermost || chance(20))
        emit_store(f);
    close_loop(f);
    f->temporary = outer_temporary;
}

static void emit_general_nest(struct function *f)
{
    static const int depth_weights[MAX_DEPTH] = {22, 55, 18, 5};

    emit_loop(f, 1 + weighted(depth_weights, COUNT(depth_weights)));
}

static void emit_stencil(struct function *f)
{
    const struct array *source = &f->arrays[VECTORS + below(MATRICES)];
    const char *i = open_loop(f, false)->counter;
    const char *j = open_loop(f, false)->counter;

    emit("%s = (", element(f->matrix, text("(%s + 1)", i), text("(%s + 1)", j)));
    for (int points = 2 + below(4); points > 0; points--) {
        const char *row = text("(%s + %d)", i, below(3));
        const char *column = text("(%s + %d)", j, below(3));
        const char *point = element(source, row, column);

        if (source->type->suffix && !f->matrix->type->suffix)
            point = text("quantise(%s)", point);
        emit("(%s)%s%s", f->matrix->type->arithmetic, point, points > 1 ? " + " : ") / 3;\n");
    }
    close_loop(f);
    close_loop(f);
}

/* The factors are the two matrices of the function's type that the nest does not write.  */
static const char *product(const struct function *f, const char *i, const char *j, const char *l)
{
    int written = (int)(f->matrix - &f->arrays[VECTORS]);
    const struct array *a = &f->arrays[VECTORS + (written + 1) % 3];
    const struct array *b = chance(15) ? a : &f->arrays[VECTORS + (written + 2) % 3];
    const char *x = chance(75) ? element(a, i, l) : element(a, l, i);
    const char *y = chance(65) ? element(b, l, j) : element(b, j, l);

    switch (below(8)) {
    case 0:
        return text("v0 * %s * %s", x, y);
    case 1:
        return text("(%s - %s) * (%s - %s)", x, y, x, y);
    case 2:
        return text("%s * %s / 3", x, y);
    default:
        return text("%s * %s", x, y);
    }
}

static void emit_dot_products(struct function *f, const char *i)
{
    const char *j = open_loop(f, true)->counter;
    const char *result = element(f->matrix, i, j);
    bool in_memory = chance(45);

    if (!in_memory)
        emit("%s sum = %s;\n", f->type->name, chance(70) ? "0" : result);
    else if (chance(60))
        emit("%s %s;\n", result, chance(50) ? "= 0" : "*= v0");
    const char *term = product(f, i, j, open_loop(f, true)->counter);
    emit("%s %s %s;\n", in_memory ? result : "sum", chance(85) ? "+=" : "-=", term);
    close_loop(f);
    if (!in_memory)
        emit("%s %s;\n", result, chance(60) ? "= sum" : "+= v0 * sum");
    close_loop(f);
}

static void emit_row_updates(struct function *f, const char *i)
{
    const char *l = open_loop(f, true)->counter;
    const char *j = open_loop(f, true)->counter;
    const char *term = product(f, i, j, l);

    emit("%s += %s;\n", element(f->matrix, i, j), term);
    close_loop(f);
    close_loop(f);
}

/* A contraction has no casts, so its type must be one that cannot overflow.  */
static void emit_contraction(struct function *f)
{
    if (strcmp(f->type->name, f->type->arithmetic) != 0) {
        emit_general_nest(f);
        return;
    }
    f->matrix = &f->arrays[VECTORS + below(3)];
    const char *i = open_loop(f, true)->counter;
    if (chance(75))
        emit_dot_products(f, i);
    else
        emit_row_updates(f, i);
    close_loop(f);
}

/* Fill the first vector through an induction variable or a walking pointer.  */
static void emit_walk(struct function *f)
{
    const char *start = f->arrays[0].name;
    bool pointer = chance(50);
    int depth = 1 + chance(35);

    f->vector = &f->arrays[0];
    if (pointer)
        emit("{\n%s *at = %s;\n", f->type->name, start);
    else
        emit("{\nint at = k + 3;\n");
    while (f->depth < depth)
        open_loop(f, chance(60));
    emit("%s = %s;\n", pointer ? "*at" : text("%s[at]", start), random_value(f, f->type, 2));
    if (f->unruly && chance(50))
        emit("if (%s) ", random_condition(f));
    emit("at += %d;\n", 1 + below(2));
    while (f->depth > 0)
        close_loop(f);
    if (chance(50))
        emit("walked += %s;\n", pointer ? text("at - %s", start) : "at");
    emit("}\n");
}

static void emit_nest(struct function *f)
{
    static void (*const kinds[])(struct function *) = {
        emit_general_nest, emit_stencil, emit_contraction, emit_walk,
        emit_reduction,    emit_scratch, emit_gather};
    static const int weights[COUNT(kinds)] = {38, 8, 16, 6, 14, 9, 9};

    f->vector = &f->arrays[below(VECTORS)];
    f->matrix = &f->arrays[VECTORS + below(MATRICES)];
    f->transposed = chance(15);
    f->unruly = chance(20);
    kinds[weighted(weights, COUNT(weights))](f);
}

void emit_region(struct function *f)
{
    static const int count_weights[] = {55, 33, 12};
    bool timed = chance(22);

    emit("#pragma kernel_start\n");
    if (timed)
        emit("for (int time = 0; time < steps; time++) {\n");
    for (int count = 1 + weighted(count_weights, COUNT(count_weights)); count > 0; count--)
        emit_nest(f);
    if (timed)
        emit("%s}\n", chance(25) ? "walked += time;\n" : "");
    emit("#pragma kernel_end\n");
}
