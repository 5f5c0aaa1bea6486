/* share.c: long subscripts that neighbouring statements repeat become variables again. */
#include "passes/port/routine.h"

enum {
    LEAST_SHARED = 14, /* Nodes. */
    MOST_IN_RUN = 32
};

/* The assignments from FIRST to before END. */
struct run {
    struct stmt *first, *end;
    struct expr *wanted, *replacement;
    int count;
};

static bool changes_in_run(const struct expr *e, const void *data)
{
    const struct run *run = data;
    for (const struct stmt *s = run->first; e->var && s != run->end; s = s->next)
        if (stmt_assigned(s) == e->var || s->var == e->var)
            return true;
    return false;
}

static void count_equal(struct expr *e, void *data)
{
    struct run *run = data;
    run->count += expr_same_value(e, run->wanted);
}

/* Return the first part of E, from the outside in, that is worth a variable. */
static struct expr *find_repeated(struct run *run, struct expr *e)
{
    const bool is_long = expr_size(e, LEAST_SHARED) >= LEAST_SHARED || e->op == OP_REVERSE;
    if (is_long && e->type == TYPE_I64 && e->op != OP_ARGUMENTS && !expr_may_fault(e) &&
        !expr_any(e, changes_in_run, run)) {
        run->wanted = e;
        run->count = 0;
        for (struct stmt *s = run->first; s != run->end; s = s->next)
            stmt_visit_exprs(s, count_equal, run);
        if (run->count > 1)
            return e;
    }
    struct expr *found = NULL;
    for (int i = 0; i < e->arity && !found; i++)
        found = find_repeated(run, e->args[i]);
    return found;
}

static struct expr *replaced(struct region *r, struct expr *e, const struct run *run)
{
    if (expr_same_value(e, run->wanted))
        return run->replacement;
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = replaced(r, e->args[i], run);
    return expr_rebuild(r, e, args);
}

/* Return the assignments that must come before RUN. */
static struct stmt *share_in_run(struct region *r, struct run *run)
{
    struct stmt *before = NULL;
    for (struct stmt *s = run->first; s != run->end;) {
        if (!find_repeated(run, s->value) && !find_repeated(run, s->target)) {
            s = s->next;
            continue;
        }
        struct var *var = var_new(r, VAR_LOCAL, TYPE_I64, "at");
        run->replacement = expr_var(r, var);
        before = stmts_join(before, stmt_set(r, s->location, var, run->wanted));
        for (struct stmt *user = run->first; user != run->end; user = user->next) {
            user->value = replaced(r, user->value, run);
            user->target = replaced(r, user->target, run);
        }
    }
    return before;
}

void share_subscripts(struct region *r, struct stmt **at)
{
    while (*at) {
        struct run run = {.first = *at, .end = *at};
        for (int n = 0; run.end && run.end->kind == STMT_ASSIGN && n < MOST_IN_RUN; n++)
            run.end = run.end->next;
        if (run.end == run.first) {
            share_subscripts(r, &run.first->body);
            share_subscripts(r, &run.first->otherwise);
            run.end = run.first->next;
        } else {
            *at = stmts_join(share_in_run(r, &run), run.first);
        }
        while (*at != run.end)
            at = &(*at)->next;
    }
}
