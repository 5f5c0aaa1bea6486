/* nests.c: general loop nests, and the choice among all kinds.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static void emit_loop(struct function *f, int depth, bool hindered)
{
    struct helper helper = open_helper(f, f->depth > 0 ? 12 : 0);

    open_loop(f, false);
    bool innermost = f->depth == depth;
    bool hindered_here = hindered && (innermost || chance(50));
    if (hindered_here)
        emit_hindrance(f);
    for (int count = innermost ? 1 + below(2) : chance(45); count > 0; count--)
        emit_statement(f);
    for (int count = innermost ? 0 : 1 + chance(10); count > 0; count--)
        emit_loop(f, depth, hindered && !hindered_here);
    if (innermost || chance(20))
        emit_store(f);
    close_loop(f);
    close_helper(f, &helper);
}

static void emit_general_nest(struct function *f)
{
    static const int depth_weights[MAX_DEPTH] = {36, 49, 12, 3};

    emit_loop(f, 1 + weighted(depth_weights, COUNT(depth_weights)), false);
}

static void emit_hindered_nest(struct function *f)
{
    emit_loop(f, 1 + chance(60), true);
}

static void emit_cube_nest(struct function *f)
{
    static const char *const sizes[] = {"sx", "sy", "sz"};

    memcpy(f->nest.sizes, sizes, sizeof sizes);
    f->nest.is_small = true;
    f->nest.writes_cube = chance(70);
    emit_loop(f, chance(80) ? 3 : 2, false);
}

/* Emit a nest whose purpose is a STATEMENT or two.  */
static void emit_nest_around(struct function *f, void (*statement)(struct function *))
{
    open_loop(f, false);
    struct helper helper = open_helper(f, 12);
    if (chance(35))
        open_loop(f, false);
    if (chance(25))
        emit_statement(f);
    statement(f);
    if (chance(35))
        emit_reduction(f);
    if (chance(30))
        emit_store(f);
    if (f->depth > 1)
        close_loop(f);
    close_helper(f, &helper);
    close_loop(f);
}

static void emit_reduction_nest(struct function *f)
{
    emit_nest_around(f, emit_reduction);
}

static void emit_histogram_nest(struct function *f)
{
    emit_nest_around(f, emit_histogram);
}

/* One loop of thousands of iterations over the first vector, enough for several blocks of threads.
   A remainder stands for its counter.  */
static void emit_long_nest(struct function *f)
{
    static void (*const statements[])(struct function *) = {
        emit_reduction, emit_reduction, emit_reduction,  emit_histogram,
        emit_histogram, emit_print,     emit_last_value, emit_private_struct};
    struct scope outside = f->scope;
    const char *at = new_variable(f, "int", "at");
    const char *target = element(f->arrays, "0", at);

    use(USES_LONG_LOOP);
    f->nest.vector = f->arrays;
    f->nest.position = at;
    emit("for (int %s = 0; %s < %s * %s; %s++) {\n", at, at, f->nest.sizes[0], f->nest.sizes[1],
         at);
    enter_loop(f, text("(%s %% 14)", at), "14");
    for (int count = 1 + below(2); count > 0; count--) {
        emit_variable(f, f->type, target);
        PICK(statements)(f);
    }
    if (chance(35))
        emit_assignment(f, target, f->type, true);
    close_loop(f);
    f->scope = outside;
}

static void plan_nest(struct function *f, const struct array *matrix)
{
    static const char *const sizes[] = {"n", "m", "p"};
    struct nest *nest = &f->nest;

    *nest = (struct nest){.vector = &f->arrays[below(VECTORS)]};
    nest->matrix = matrix ? matrix : &f->arrays[VECTORS + below(MATRICES)];
    nest->transposed = chance(15);
    nest->unruly = !f->vouched && chance(16);
    for (int i = 0; i < COUNT(sizes); i++)
        nest->sizes[i] = text("%s%s", f->bounds_in_struct ? "view->" : "", sizes[i]);
}

void emit_nest(struct function *f, const struct array *matrix)
{
    static void (*const kinds[])(struct function *) = {
        emit_general_nest,   emit_cube_nest,      emit_contraction, emit_hindered_nest,
        emit_reduction_nest, emit_histogram_nest, emit_stencil,     emit_walk,
        emit_scratch,        emit_knapsack,       emit_butterflies, emit_long_nest};
    int cubes = f->array_count > CUBE ? 120 : 0;
    int contractions = strcmp(f->type->name, f->type->arithmetic) == 0 ? 8 : 0;
    const int weights[COUNT(kinds)] = {44, cubes, contractions, 22, 13, 15, 5, 8, 7, 5, 4, 12};
    struct helper helper = open_helper(f, 14);

    plan_nest(f, matrix);
    /* Only the first two kinds keep to what "independent" says.  */
    kinds[weighted(weights, f->vouched ? 2 : COUNT(weights))](f);
    close_helper(f, &helper);
}
