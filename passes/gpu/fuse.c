/* fuse.c: code for one thread joins the launch before it, or a merging of results after it. */
#include "passes/analysis/model.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/gpu/teams.h"
#include "passes/transform/work.h"

struct census {
    const struct kernel *kernel;
    int launches;
};

static void count_launch(struct stmt *s, void *data)
{
    struct census *census = data;
    census->launches += s->kernel == census->kernel;
}

static int launches_of(const struct plan *plan, const struct kernel *kernel)
{
    struct census census = {kernel, 0};
    stmts_visit(plan->host, count_launch, &census);
    return census.launches;
}

static bool is_sole_launch(const struct plan *plan, const struct stmt *s)
{
    return s->kind == STMT_LAUNCH && launches_of(plan, s->kernel) == 1;
}

/* Return the body of FROM, with the outer counters of INTO. */
static struct stmt *body_for(struct region *r, const struct kernel *from, const struct kernel *into)
{
    struct stmt *body = stmts_copy(r, from->body);
    for (int k = 0; k < from->outer.count && k < into->outer.count; k++)
        stmts_replace(r, body, from->outer.items[k], expr_var(r, into->outer.items[k]));
    return body;
}

static bool may_join(const struct plan *plan, const struct stmt *a, const struct stmt *b)
{
    if (!is_sole_launch(plan, a) || !is_sole_launch(plan, b) || a->times.count != b->times.count)
        return false;
    for (int k = 0; k < a->times.count; k++)
        if (!expr_equal(a->times.items[k], b->times.items[k]))
            return false;
    return true;
}

static void take_statements(struct region *r, struct kernel *into, const struct kernel *from)
{
    FOR_EACH_ITEM (struct statement, statement, from->statements)
        list_add_once(r->arena, &into->statements, statement);
}

/* May LAUNCH, which is for one thread, run before the kernel of PASSED? */
static bool may_pass(const struct stmt *launch, const struct stmt *passed)
{
    return !passed->kernel->before && !passed->kernel->after && !passed->kernel->tables.count &&
           !stmts_share_stores(launch->kernel->body, passed->kernel->body);
}

/* Have EARLIER run the code for one thread that comes after it, or after one more launch. */
static bool join_to_earlier(struct region *r, const struct plan *plan, struct stmt *earlier)
{
    struct stmt **at = &earlier->next;
    if (*at && (*at)->kind == STMT_LAUNCH && (*at)->kernel->rank)
        at = &(*at)->next;
    const struct stmt *launch = *at;
    struct kernel *kernel = earlier->kernel;
    if (!launch || !may_join(plan, earlier, launch) || launch->kernel->rank ||
        (kernel->rank && !kernel->is_finish) ||
        (launch != earlier->next && !may_pass(launch, earlier->next)))
        return false;
    struct stmt *body = body_for(r, launch->kernel, kernel);
    if (kernel->is_finish)
        body = for_leader(r, thread_place(r, kernel, 0), body);
    kernel->body = stmts_join(kernel->body, body);
    take_statements(r, kernel, launch->kernel);
    *at = launch->next;
    return true;
}

/* Does S give a scalar a constant, as the start of a sum does? */
static bool is_reset(const struct stmt *s)
{
    return stmt_assigned(s) && !s->value->arity &&
           (!s->value->var || var_is_constant(s->value->var));
}

static bool are_resets(const struct stmt *first, const struct kernel *passed)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (!is_reset(s) || stmts_any(passed->body, stmt_assigns, stmt_assigned(s)) ||
            stmts_any(s->next, stmt_assigns, stmt_assigned(s)))
            return false;
    return true;
}

/* Put off the resets that LAUNCH makes until the results of the kernel after it are merged. */
static bool join_to_finish(struct region *r, const struct plan *plan, const struct stmt *launch)
{
    const struct stmt *parts = launch->next, *finish = parts ? parts->next : NULL;
    if (!finish || !may_join(plan, launch, parts) || !may_join(plan, launch, finish) ||
        launch->kernel->rank || !finish->kernel->is_finish ||
        !are_resets(launch->kernel->body, parts->kernel))
        return false;
    struct kernel *kernel = finish->kernel;
    struct stmt *resets = launch->kernel->body;
    FOR_EACH_STMT (s, resets)
        stmts_replace(r, parts->kernel->body, stmt_assigned(s), s->value);
    resets = for_leader(r, thread_place(r, kernel, 0), resets);
    kernel->body = stmts_join(stmts_join(resets, barrier(r)), kernel->body);
    take_statements(r, kernel, launch->kernel);
    return true;
}

static void fuse_list(struct region *r, const struct plan *plan, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        fuse_list(r, plan, &(*at)->body);
        fuse_list(r, plan, &(*at)->otherwise);
        while (join_to_earlier(r, plan, *at))
            continue;
    }
    for (struct stmt **at = list; *at;) {
        if (join_to_finish(r, plan, *at))
            *at = (*at)->next;
        else
            at = &(*at)->next;
    }
}

void fuse_launches(struct region *r, struct plan *plan)
{
    fuse_list(r, plan, &plan->host);
    const struct list all = plan->kernels;
    plan->kernels = (struct list){0};
    FOR_EACH_ITEM (struct kernel, kernel, all) {
        kernel->number = plan->kernels.count;
        if (launches_of(plan, kernel))
            list_add(r->arena, &plan->kernels, kernel);
    }
    estimate_launches(r, plan);
}
