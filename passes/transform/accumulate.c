#include "passes/transform/accumulate.h"

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"

static bool is_same_element(const struct access *a, const struct access *b)
{
    return a->array == b->array && a->type == b->type && poly_equal(a->offset, b->offset);
}

bool accesses_may_meet(const struct access *a, const struct access *b)
{
    return a->array == b->array &&
           (a->scope->depth != b->scope->depth ||
            !set_was_empty(isl_map_wrap(isl_map_intersect(access_reach(a), access_reach(b)))));
}

static bool stores_exactly(const struct stmt *s)
{
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD && s->target->access->is_exact;
}

bool is_accumulation(const struct statement *statement)
{
    if (!stores_exactly(statement->stmt))
        return false;
    const struct access *store = statement->stmt->target->access;
    bool is_reloaded = false;
    FOR_EACH_ITEM (struct access, access, statement->accesses) {
        if (is_same_element(access, store))
            is_reloaded |= access != store;
        else if (accesses_may_meet(access, store))
            return false;
    }
    return is_reloaded;
}

static struct expr *use_sum(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct held_element *held = data;
    return e->op == OP_LOAD && is_same_element(e->access, held->element->access) ? held->sum : e;
}

static bool may_reach(const struct expr *e, const void *store)
{
    return e->op == OP_LOAD && accesses_may_meet(e->access, store);
}

bool hold_element(struct region *r, struct stmt *loop, const struct stmt *store,
                  struct held_element *held)
{
    if (!stores_exactly(store))
        return false;
    struct expr *index = poly_to_expr(r, poly_modular(r, store->target->args[0], NULL, NULL));
    held->element = expr_rebuild(r, store->target, &index);
    held->sum = expr_var(r, var_new(r, VAR_LOCAL, held->element->type, "sum"));
    held->has_work = expr_integer(r, TYPE_BOOL, 1);
    for (const struct stmt *s = loop; s->kind == STMT_FOR; s = s->body) {
        if (expr_uses(index, s->var) || stmts_any(s->body, stmt_is_bounded_by, s->var))
            return false;
        held->has_work = expr_binary(r, OP_AND, held->has_work,
                                     expr_binary(r, OP_LESS_EQUAL, s->first, s->last));
    }
    stmts_map_exprs(r, loop->body, use_sum, held);
    return !stmt_any_expr(loop, may_reach, held->element->access);
}
