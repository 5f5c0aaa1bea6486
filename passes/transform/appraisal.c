#include "passes/transform/appraisal.h"

#include <math.h>

#include "passes/transform/work.h"

enum {
    /* The work that repays entering the runtime: if one thread of the CPU code may well be several
       times as fast as the original, if it is likely to be, and otherwise. */
    HOPEFUL_WORK = 600,
    LIKELY_WORK = 1600,
    USUAL_WORK = 8000,
    VECTOR_SPEED = 4,
    FEW_ITERATIONS = 8, /* Too few for vectors. */
    MOST_INLINE_OPERATIONS = 64
};

static bool any_in_body(const struct region *r, expr_test *test)
{
    bool found = false;
    FOR_EACH_STMT (s, r->body)
        found = found || stmt_any_expr(s, test, r);
    return found;
}

struct search {
    const struct region *r;
    expr_test *test;
};

static bool passes_or_uses(const struct expr *e, const void *data)
{
    const struct search *search = data;
    return search->test(e, search->r) ||
           (e->var && e->var->definition && expr_any(e->var->definition, passes_or_uses, data));
}

/* Likewise, or in the constants that the body uses. */
static bool any_expr(const struct region *r, expr_test *test)
{
    bool found = false;
    FOR_EACH_STMT (s, r->body)
        found = found || stmt_any_expr(s, passes_or_uses, &(struct search){r, test});
    return found;
}

static bool is_library_call(const struct expr *e, const void *data)
{
    (void)data;
    return e->function && !e->function->is_exact;
}

/* GCC may make a product of a call, such as pow(x, 2). */
static bool may_be_product(const struct expr *e, const void *data)
{
    return (e->op == OP_MULTIPLY && expr_is_real(e, data)) || is_library_call(e, data);
}

static bool is_real_sum(const struct expr *e, const void *data)
{
    return (e->op == OP_ADD || e->op == OP_SUBTRACT) && expr_is_real(e, data);
}

/* Where an argument turns out to be a constant, GCC computes the original's call in its own way. */
static bool may_be_folded(const struct expr *e, const void *r)
{
    for (int i = 0; is_library_call(e, r) && i < e->arity; i++)
        if (e->args[i]->op != OP_REAL && expr_is_invariant(r, e->args[i]))
            return true;
    return false;
}

static bool is_extreme(const struct expr *e, const void *data)
{
    (void)data;
    return e->function && math_function_is_extreme(e->function);
}

static bool has_reduction_clause(const struct region *r)
{
    return r->regrouped.count || r->regrouped_members.count;
}

static bool is_double(const struct expr *e, const void *data)
{
    (void)data;
    return e->type == TYPE_F64;
}

static bool is_contraction(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_CONTRACT;
}

static bool has_contraction(const struct plan *plan)
{
    for (int i = 0; plan && i < plan->kernels.count; i++)
        if (stmts_any(((struct kernel *)plan->kernels.items[i])->body, is_contraction, NULL))
            return true;
    return false;
}

static unsigned exactness_of(const struct region *r)
{
    if (!any_in_body(r, expr_is_real) && !any_expr(r, may_be_folded))
        return C2CUDA_REGION_SAME_ON_CPU | C2CUDA_REGION_SAME_ON_DEVICE;
    const bool could_fuse = any_in_body(r, is_real_sum) && any_expr(r, may_be_product);
    if ((could_fuse && r->options.may_fuse) || any_in_body(r, is_extreme))
        return C2CUDA_REGION_TILES_SHOW;
    if ((could_fuse && r->options.original_may_fuse) || r->options.is_loose ||
        has_reduction_clause(r) || any_expr(r, is_extreme) || any_expr(r, may_be_folded))
        return 0;
    return C2CUDA_REGION_SAME_ON_CPU |
           (any_in_body(r, is_library_call) ? 0 : C2CUDA_REGION_SAME_ON_DEVICE);
}

static bool is_slow(const struct expr *e, const void *data)
{
    return e->op == OP_CALL || e->op == OP_REMAINDER ||
           (e->op == OP_DIVIDE && (expr_is_real(e, data) || e->args[1]->op != OP_INTEGER));
}

static unsigned speed_of(struct region *r)
{
    if (is_work_guessed(r))
        return C2CUDA_REGION_GUESSED;
    return r->analysis->surveys.count || any_in_body(r, is_slow) ? 0 : C2CUDA_REGION_QUICK;
}

static unsigned flags_of(struct region *r)
{
    return exactness_of(r) | speed_of(r) |
           (any_in_body(r, expr_is_real) ? 0 : C2CUDA_REGION_NO_FLOATS) |
           (any_in_body(r, is_double) ? C2CUDA_REGION_DOUBLES : 0) |
           (has_contraction(r->cpu_plan) ? C2CUDA_REGION_DENSE : 0);
}

/* Where timings can correct it, a guess may be hopeful. */
static int repaying_work(const struct region *r)
{
    if (any_in_body(r, is_library_call))
        return USUAL_WORK;
    if (r->appraisal.flags & C2CUDA_REGION_SAME_ON_CPU ||
        (has_reduction_clause(r) && !r->options.may_reassociate))
        return HOPEFUL_WORK;
    return r->options.is_vectorised ? USUAL_WORK : LIKELY_WORK;
}

/* Where nobody asked for a region, a call that gains nothing must not feel it.  Only threads repay
   a survey. */
static int least_unmarked_work(const struct region *r)
{
    if (r->analysis->surveys.count)
        return 2 * C2CUDA_WORK_PER_THREAD;
    return r->appraisal.flags & C2CUDA_REGION_GUESSED ? USUAL_WORK : 2 * LIKELY_WORK;
}

static int least_work(struct region *r)
{
    const double of_few = work_at(work_within(r, FEW_ITERATIONS), 0);
    const int least = r->options.is_automatic ? least_unmarked_work(r) : 0;
    return (int)fmax(fmax(least, repaying_work(r)), fmin(of_few + 1, USUAL_WORK));
}

/* Whether E is quick and safe to compute before the entry, with *BUDGET operations left. */
static bool is_inline(const struct region *r, const struct expr *e, int *budget)
{
    if (--*budget < 0 || type_is_float(e->type))
        return false;
    switch (e->op) {
    case OP_VAR: {
        const struct cell *cell = region_cell(r, e->var);
        if (cell)
            return (cell->is_mapped || (cell->read_if && is_inline(r, cell->read_if, budget))) &&
                   is_inline(r, e->var->definition->args[0], budget);
        return e->var->kind == VAR_INPUT ||
               (e->var->definition && is_inline(r, e->var->definition, budget));
    }
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
    case OP_SHIFT_RIGHT:
    case OP_SHIFT_LEFT:
        return e->args[1]->op == OP_INTEGER && e->args[1]->integer > 0 &&
               is_inline(r, e->args[0], budget);
    case OP_CONVERT:
        return e->type != TYPE_BOOL && is_inline(r, e->args[0], budget);
    case OP_INTEGER:
    case OP_MEMBER:
    case OP_NEGATE:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_MIN:
    case OP_MAX:
    case OP_NOT:
    case OP_AND:
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        return (e->arity < 1 || is_inline(r, e->args[0], budget)) &&
               (e->arity < 2 || is_inline(r, e->args[1], budget));
    default:
        return false;
    }
}

/* Add the lengths in the estimate WORK to the appraisal, if all can be inline. */
static bool gather_lengths(struct region *r, struct expr *work, int *budget)
{
    if (work->op == OP_ADD || work->op == OP_MULTIPLY)
        return gather_lengths(r, work->args[0], budget) && gather_lengths(r, work->args[1], budget);
    if (work->op == OP_REAL || work->args[0]->op == OP_INTEGER)
        return true;
    struct expr *length = work->args[0];
    if (length->op == OP_MAX && expr_equal(length->args[1], expr_index(r, 0)))
        length = length->args[0];
    FOR_EACH_ITEM (struct expr, known, r->appraisal.lengths)
        if (expr_equal(known, length))
            return true;
    list_add(r->arena, &r->appraisal.lengths, length);
    return is_inline(r, length, budget);
}

static int least_length(struct region *r)
{
    int budget = MOST_INLINE_OPERATIONS, length = 0;
    if (r->options.preferred != C2CUDA_TARGET_AUTO || !gather_lengths(r, r->work, &budget))
        return 0;
    while (length < r->appraisal.least_work && work_at(r->work, length) < r->appraisal.least_work)
        length++;
    return length;
}

bool appraise_region(struct region *r)
{
    r->appraisal = (struct appraisal){.flags = flags_of(r)};
    r->appraisal.original_speed =
        r->options.is_vectorised && !(r->appraisal.flags & C2CUDA_REGION_DENSE) ? VECTOR_SPEED : 1;
    r->appraisal.least_work = least_work(r);
    r->appraisal.least_length = least_length(r);
    if (r->gpu_plan)
        r->appraisal.chain = chain_of(r, r->gpu_plan);
    return true;
}
