#include "passes/transform/work.h"

enum {
    UNKNOWN_ITERATIONS = 32,
    DIVISION_COST = 6,
    CALL_COST = 40,
    REVERSAL_COST = 40, /* For the original, which has a loop and then misses the cache. */
    UNKNOWN_CALL_COST = 400,
    LAUNCH_COST = 400 /* Even on one thread. */
};

enum quantity {
    OPERATIONS,
    LAUNCHES,
    RECORDS,
    CHAIN
};

struct estimate {
    struct region *r;
    struct list counters, middles; /* The enclosing loops' variables, and a typical value each. */
    enum quantity quantity;
    const struct kernel *kernel; /* Whose quantity that is; null for the whole region's. */
    int most_iterations;         /* If not 0, no loop counts as more. */
};

static struct expr *at_middle(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct estimate *estimate = data;
    const int position = e->var ? list_find(&estimate->counters, e->var) : -1;
    return position >= 0 && estimate->middles.items[position] ? estimate->middles.items[position]
                                                              : e;
}

static int cost_of(const struct expr *e)
{
    if (e->op == OP_LOAD)
        return 1;
    int cost = e->op == OP_CALL ? CALL_COST : e->op == OP_DIVIDE ? DIVISION_COST : e->arity > 1;
    if (e->callee && e->callee->kind == CALLEE_PURE)
        cost = UNKNOWN_CALL_COST;
    for (int i = 0; i < e->arity; i++)
        cost += cost_of(e->args[i]);
    return cost;
}

static bool is_reversal(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_REVERSE;
}

static struct expr *add(struct region *r, struct expr *a, struct expr *b)
{
    if (!a || !b)
        return a ? a : b;
    if (a->op == OP_REAL && b->op == OP_REAL)
        return expr_real(r, TYPE_F64, a->real + b->real);
    return expr_binary(r, OP_ADD, a, b);
}

static struct expr *count_list(struct estimate estimate, const struct stmt *first, bool is_counted);

/* Return how often the loop S typically runs, and give ESTIMATE the middle value of its counter.
   Return null if that is unknown. */
static struct expr *measure_loop(struct estimate *estimate, const struct stmt *s)
{
    struct region *r = estimate->r;
    if (s->kind != STMT_FOR)
        return NULL;
    struct stmt typical = *s;
    typical.first = expr_map(r, s->first, at_middle, estimate);
    typical.last = expr_map(r, s->last, at_middle, estimate);
    if (!expr_is_invariant(r, typical.first) || !expr_is_invariant(r, typical.last))
        return NULL;

    struct expr *middle = expr_binary(
        r, OP_SHIFT_RIGHT, expr_binary(r, OP_ADD, typical.first, typical.last), expr_index(r, 1));
    list_add(r->arena, &estimate->counters, s->var);
    list_add(r->arena, &estimate->middles,
             middle->arity ? expr_var(r, var_derived(r, middle, NULL)) : middle);
    return expr_convert(r, TYPE_F64, loop_length(r, &typical));
}

static struct expr *enter_loop(struct estimate *estimate, const struct stmt *s)
{
    struct expr *length = measure_loop(estimate, s);
    const int most = estimate->most_iterations;
    if (most && length && (length->args[0]->op != OP_INTEGER || length->args[0]->integer > most))
        return expr_real(estimate->r, TYPE_F64, most);
    return length ? length : expr_real(estimate->r, TYPE_F64, UNKNOWN_ITERATIONS);
}

static struct expr *count_loop(struct estimate estimate, const struct stmt *s, bool is_counted)
{
    struct expr *iterations = enter_loop(&estimate, s);
    struct expr *each = count_list(estimate, s->body, is_counted);
    return each ? expr_binary(estimate.r, OP_MULTIPLY, iterations, each) : NULL;
}

static bool is_in_kernel(const struct kernel *kernel, const struct stmt *s)
{
    FOR_EACH_ITEM (struct statement, statement, kernel->statements)
        if (statement->stmt == s)
            return true;
    return false;
}

static struct expr *at_launch(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct stmt *launch = data;
    const int position = e->var ? list_find(&launch->kernel->outer, e->var) : -1;
    return position >= 0 && position < launch->times.count ? launch->times.items[position] : e;
}

/* The work of one thread in a typical run of LAUNCH, or null if the data decide that. */
static struct expr *chain_in(struct estimate estimate, const struct stmt *launch)
{
    struct region *r = estimate.r;
    const struct kernel *kernel = launch->kernel;
    struct expr *threads = expr_real(r, TYPE_F64, 1);
    for (int d = 0; d < kernel->rank; d++) {
        const struct axis *axis = &kernel->axes[d];
        struct stmt loop = {.first = expr_map(r, axis->first, at_launch, (void *)launch),
                            .last = expr_map(r, axis->last, at_launch, (void *)launch),
                            .step = 1};
        struct expr *length = expr_map(r, loop_length(r, &loop), at_middle, &estimate);
        if (!expr_is_invariant(r, length))
            return NULL;
        threads = expr_binary(r, OP_MULTIPLY, threads, expr_convert(r, TYPE_F64, length));
    }
    for (int d = 0; kernel->is_blockwise && d < GRID_RANK; d++) {
        const int64_t points = d < kernel->rank ? kernel->axes[d].size : 1;
        if (kernel->block[d] > points)
            threads =
                expr_binary(r, OP_MULTIPLY, threads,
                            expr_real(r, TYPE_F64, (double)kernel->block[d] / (double)points));
    }
    return expr_binary(r, OP_DIVIDE, kernel->work,
                       expr_binary(r, OP_MAX, threads, expr_real(r, TYPE_F64, 1)));
}

/* Return null for none. */
static struct expr *count_list(struct estimate estimate, const struct stmt *first, bool is_counted)
{
    struct region *r = estimate.r;
    struct expr *total = NULL;
    for (const struct stmt *s = first; s; s = s->next) {
        const bool counts =
            estimate.quantity == OPERATIONS && (is_counted || is_in_kernel(estimate.kernel, s));
        if (s->kind == STMT_LAUNCH && estimate.quantity == CHAIN)
            total = add(r, total, s->kernel->work ? chain_in(estimate, s) : NULL);
        else if (s->kind == STMT_LAUNCH && (!estimate.kernel || estimate.kernel == s->kernel))
            total = add(r, total, expr_real(r, TYPE_F64, 1));
        if (estimate.quantity == RECORDS && stmt_is_deferred(s))
            total = add(r, total, expr_real(r, TYPE_F64, 1));
        if (s->value && counts)
            total = add(r, total, expr_real(r, TYPE_F64, cost_of(s->value) + 1));
        if (s->target && counts && stmt_any_expr(s, is_reversal, NULL))
            total = add(r, total, expr_real(r, TYPE_F64, REVERSAL_COST));
        if (stmt_is_loop(s))
            total = add(r, total, count_loop(estimate, s, counts));
        else
            total = add(r, total,
                        add(r, count_list(estimate, s->body, counts),
                            count_list(estimate, s->otherwise, counts)));
    }
    return total;
}

static struct expr *count(struct estimate estimate, const struct stmt *first)
{
    struct expr *total = count_list(estimate, first, !estimate.kernel);
    return total ? total : expr_real(estimate.r, TYPE_F64, 0);
}

static struct estimate estimate_at(struct region *r, const struct stmt *s)
{
    struct estimate estimate = {.r = r};
    for (int k = 0; s->scope && k < s->scope->depth; k++)
        measure_loop(&estimate, s->scope->loops[k]);
    return estimate;
}

struct expr *typical_length(struct region *r, const struct stmt *s)
{
    struct estimate estimate = estimate_at(r, s);
    return measure_loop(&estimate, s);
}

struct expr *work_of(struct region *r, const struct stmt *s)
{
    struct stmt alone = *s;
    alone.next = NULL;
    return count(estimate_at(r, s), &alone);
}

struct expr *runs_of(struct region *r, const struct stmt *s)
{
    struct estimate estimate = {.r = r};
    struct expr *runs = expr_real(r, TYPE_F64, 1);
    for (int k = 0; k < s->scope->depth; k++)
        runs = expr_binary(r, OP_MULTIPLY, runs, enter_loop(&estimate, s->scope->loops[k]));
    return runs;
}

bool estimate_work(struct region *r)
{
    r->work = count((struct estimate){.r = r}, r->body);
    r->records = count((struct estimate){.r = r, .quantity = RECORDS}, r->body);
    return true;
}

static bool is_guessed(const struct stmt *s, const void *r)
{
    return stmt_is_loop(s) ? !typical_length((struct region *)r, s)
                           : s->value && !stmt_is_deferred(s) && expr_has_op(s->value, OP_INVOKE);
}

bool is_work_guessed(struct region *r)
{
    return stmts_any(r->body, is_guessed, r);
}

struct expr *work_within(struct region *r, int iterations)
{
    return count((struct estimate){.r = r, .most_iterations = iterations}, r->body);
}

double work_at(const struct expr *work, int length)
{
    if (work->op == OP_ADD)
        return work_at(work->args[0], length) + work_at(work->args[1], length);
    if (work->op == OP_MULTIPLY)
        return work_at(work->args[0], length) * work_at(work->args[1], length);
    if (work->op == OP_REAL)
        return (double)work->real;
    return work->args[0]->op == OP_INTEGER ? (double)work->args[0]->integer : length;
}

struct expr *chain_of(struct region *r, const struct plan *plan)
{
    return count((struct estimate){.r = r, .quantity = CHAIN}, plan->host);
}

static struct expr *scaled(struct region *r, long double factor, struct expr *e)
{
    return expr_binary(r, OP_MULTIPLY, expr_real(r, TYPE_F64, factor), e);
}

static bool is_tuned(const struct kernel *kernel)
{
    for (int isa = 0; isa < C2CUDA_ISA_COUNT; isa++)
        if (kernel->variants[isa])
            return true;
    return false;
}

/* How much sequential work the WORK of KERNEL, in that many LAUNCHES, makes up for.  A launch that
   is too small for threads gains little, and its operations are quick beside those of a chain. */
static struct expr *credit_of(struct region *r, const struct kernel *kernel, struct expr *work,
                              struct expr *launches)
{
    const long double with_threads = 16, without_threads = 0.5;
    if (is_tuned(kernel))
        return scaled(r, with_threads, work);
    struct expr *has_threads =
        expr_binary(r, OP_GREATER_EQUAL, work, scaled(r, 2 * C2CUDA_WORK_PER_THREAD, launches));
    return expr_binary(r, OP_MULTIPLY, work,
                       expr_select(r, has_threads, expr_real(r, TYPE_F64, with_threads),
                                   expr_real(r, TYPE_F64, without_threads)));
}

void estimate_launches(struct region *r, struct plan *plan)
{
    struct expr *sequential = NULL, *credit = NULL;
    plan->launches = count((struct estimate){.r = r, .quantity = LAUNCHES}, plan->host);
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        if (kernel->work)
            continue;
        struct expr *work =
            expr_once(r, count((struct estimate){.r = r, .kernel = kernel}, r->body), "total");
        struct expr *launches =
            count((struct estimate){.r = r, .kernel = kernel, .quantity = LAUNCHES}, plan->host);
        if (kernel->rank || is_tuned(kernel))
            credit = add(r, credit, credit_of(r, kernel, work, launches));
        else if (stmts_have_loop(kernel->body))
            sequential = add(r, sequential, work);
        if (kernel->outer.count)
            work = expr_binary(r, OP_DIVIDE, work,
                               expr_binary(r, OP_MAX, launches, expr_real(r, TYPE_F64, 1)));
        kernel->work = expr_var(r, var_derived(r, work, "work"));
    }
    plan->is_futile = expr_binary(r, OP_LESS, r->work, scaled(r, LAUNCH_COST, plan->launches));
    if (sequential && credit)
        plan->is_futile =
            expr_binary(r, OP_OR, plan->is_futile, expr_binary(r, OP_LESS, credit, sequential));
}
