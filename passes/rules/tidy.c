#include "passes/rules/tidy.h"

#include "passes/ir/poly.h"

enum {
    LARGEST_BOUND = 1000 /* In nodes. */
};

struct other_use {
    const struct stmt *assignment;
    const struct var *var;
};

static bool is_other_use(const struct stmt *s, const void *data)
{
    const struct other_use *use = data;
    return stmt_reads(s, use->var) || (s != use->assignment && stmt_assigned(s) == use->var) ||
           (s->requirement && expr_uses(s->requirement, use->var));
}

/* Is S, in the body of LOOP, an assignment of which only the last iteration's matters?  It may be
   under tests that are the same in each. */
static bool is_final_value(const struct region *r, const struct stmt *loop, const struct stmt *s)
{
    while (s->kind == STMT_IF && s->body && !s->body->next && !s->otherwise &&
           expr_is_stable(r, s->value) && !expr_uses(s->value, loop->var))
        s = s->body;
    return stmt_assigned(s) && expr_is_stable(r, s->value) && !stmt_is_deferred(s) &&
           !stmt_any(loop, is_other_use, &(struct other_use){s, stmt_assigned(s)});
}

static void sink_final_values(struct region *r, struct stmt *loop)
{
    if (stmt_jumps_out(loop) || !expr_is_stable(r, loop_runs(r, loop)) ||
        !stmts_have_loop(loop->body))
        return;
    for (struct stmt **at = &loop->body; *at;) {
        struct stmt *s = *at;
        if (!is_final_value(r, loop, s)) {
            at = &s->next;
            continue;
        }
        *at = s->next;
        s->next = NULL;
        stmts_replace(r, s, loop->var, loop->last);
        loop->next = stmts_join(stmt_if(r, s->location, loop_runs(r, loop), s, NULL), loop->next);
    }
}

/* A pointer that walks a row has the row's start on both sides of its test. */
static struct expr *cancel_counters(struct region *r, struct expr *e, void *data)
{
    if (e->type != TYPE_I64 || (e->op != OP_ADD && e->op != OP_SUBTRACT) ||
        !expr_any(e, expr_is_counter, data) || expr_has_effect(r, e))
        return e;
    struct expr *sum = poly_to_expr(r, poly_of(r, e));
    return expr_size(sum, LARGEST_BOUND) < expr_size(e, LARGEST_BOUND) ? sum : e;
}

void tidy_nests(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at;) {
        struct stmt *s = *at;
        if (s->kind == STMT_BLOCK && !s->locals.count && !stmts_jump_to(s->body, s)) {
            *at = stmts_join(s->body, s->next);
            continue;
        }
        tidy_nests(r, &s->body);
        tidy_nests(r, &s->otherwise);
        if (s->kind == STMT_FOR) {
            s->last = expr_map(r, s->last, cancel_counters, NULL);
            sink_final_values(r, s);
        }
        at = &s->next;
    }
}

static struct var *var_like(struct region *r, const struct var *model)
{
    struct var *var = var_new(r, model->kind, model->type, model->name);
    var->unroll = model->unroll;
    return var;
}

struct counters {
    struct region *r;
    struct list taken;
};

static void separate_counter(struct stmt *s, void *data)
{
    struct counters *c = data;
    struct region *r = c->r;
    struct var *shared = s->var;
    if (s->kind != STMT_FOR)
        return;
    if (list_find(&c->taken, shared) < 0) {
        list_add(r->arena, &c->taken, shared);
        return;
    }
    s->var = var_like(r, shared);
    stmts_replace(r, s->body, shared, expr_var(r, s->var));
    if (shared->source) {
        s->var->source = var_like(r, shared->source);
        s->var->source->definition =
            expr_replace(r, shared->source->definition, shared, expr_var(r, s->var));
    }
}

void separate_counters(struct region *r)
{
    stmts_visit(r->body, separate_counter, &(struct counters){.r = r});
}
