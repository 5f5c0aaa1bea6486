#include "passes/analysis/inspect.h"

#include "passes/analysis/model.h"

static bool is_unbounded_load(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD && !e->access->relation;
}

/* The entry rules out overlap only for arrays whose range it knows, so the others may hold what
   the original would not see.  Such a value can be measured, but must not be followed. */
static bool is_unavailable(const struct expr *e, const void *r)
{
    if (e->op == OP_LOAD) {
        const struct array *array = e->access->array;
        return array->kind != ARRAY_MEMORY || array->is_stored || array->row_stride ||
               expr_any(e->args[0], is_unbounded_load, NULL);
    }
    const bool may_branch = e->op == OP_SELECT || e->op == OP_AND || e->op == OP_OR ||
                            e->op == OP_DIVIDE || e->op == OP_REMAINDER;
    return (e->var && (e->var->kind == VAR_LOCAL || e->var->kind == VAR_STORAGE)) ||
           (may_branch && expr_any(e, is_unbounded_load, NULL)) ||
           (e->function && expr_sets_errno(r, e));
}

static bool can_steer(const struct region *r, const struct expr *e)
{
    return !expr_any(e, is_unavailable, r) && !expr_any(e, is_unbounded_load, NULL);
}

static struct stmt *measure(struct region *r, const struct inspection *inspection,
                            struct expr *offset, int width)
{
    const struct location nowhere = {0};
    struct expr *last = expr_binary(r, OP_ADD, offset, expr_index(r, width - 1));
    return stmts_join(stmt_set(r, nowhere, inspection->least,
                               expr_binary(r, OP_MIN, expr_var(r, inspection->least), offset)),
                      stmt_set(r, nowhere, inspection->greatest,
                               expr_binary(r, OP_MAX, expr_var(r, inspection->greatest), last)));
}

static struct stmt *if_not_empty(struct region *r, const struct stmt *loop, struct stmt *body)
{
    return stmt_if(
        r, loop->location,
        expr_binary(r, loop->step > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL, loop->first, loop->last),
        body, NULL);
}

/* Return CODE, run when INNER is, given that its parent is; null if that cannot be told. */
static struct stmt *enclosed(struct region *r, struct stmt *code, const struct stmt *inner)
{
    const struct stmt *outer = inner->parent;
    if (outer->kind == STMT_IF && can_steer(r, outer->value)) {
        const bool is_otherwise = outer->otherwise && inner->number >= outer->otherwise->number;
        return stmt_if(r, outer->location,
                       is_otherwise ? expr_unary(r, OP_NOT, outer->value) : outer->value, code,
                       NULL);
    }
    if (outer->kind != STMT_FOR || !can_steer(r, outer->first) || !can_steer(r, outer->last) ||
        stmt_jumps_out(outer))
        return NULL;
    if (!stmts_use(code, outer->var))
        return if_not_empty(r, outer, code);
    struct stmt *loop = stmt_for(r, outer->var, outer->first, outer->last, code);
    loop->step = outer->step;
    return loop;
}

static struct stmt *inspect_access(struct region *r, const struct inspection *inspection,
                                   const struct access *access)
{
    const struct stmt *loop = access->stmt->parent;
    const int width = type_size(access->type) / access->array->unit;
    struct expr *offset = poly_to_expr(r, access->offset);
    if (access->is_lazy || expr_any(offset, is_unavailable, r))
        return NULL;

    /* The ends of the innermost loop are enough for an offset that is linear in its counter. */
    struct stmt *code =
        loop && loop->kind == STMT_FOR && !poly_is_nonlinear_in(access->offset, loop->var)
            ? stmts_join(
                  measure(r, inspection, expr_replace(r, offset, loop->var, loop->first), width),
                  measure(r, inspection, expr_replace(r, offset, loop->var, loop->last), width))
            : measure(r, inspection, offset, width);
    for (const struct stmt *s = access->stmt; s->parent && code; s = s->parent)
        code = enclosed(r, code, s);
    return code;
}

struct collection {
    struct region *r;
    struct inspection *inspection;
};

static void collect_array(struct expr *e, void *data)
{
    struct collection *collection = data;
    if (e->op == OP_LOAD)
        list_add_once(collection->r->arena, &collection->inspection->arrays, e->access->array);
}

static bool stores_to_rows(const struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->is_stored && array->row_stride)
            return true;
    return false;
}

/* Is ACCESS, which may reach anything, inside the innermost loop of a store to its array?  That
   loop would be sequential, where on its own it might not be. */
static bool meets_store(const struct access *access)
{
    FOR_EACH_ITEM (struct access, store, access->array->accesses) {
        const struct scope *scope = store->scope;
        if (store->is_store && (!store->relation || !scope->depth ||
                                stmt_encloses(scope->loops[scope->depth - 1], access->stmt)))
            return true;
    }
    return false;
}

struct inspection *plan_inspection(struct region *r, const struct array *array)
{
    if (array->kind != ARRAY_MEMORY || array->row_stride || stores_to_rows(r))
        return NULL;
    struct inspection *inspection = NEW(r->arena, struct inspection);
    inspection->least =
        var_new(r, VAR_LOCAL, TYPE_I64, arena_printf(r->arena, "least %s", array->name));
    inspection->greatest =
        var_new(r, VAR_LOCAL, TYPE_I64, arena_printf(r->arena, "greatest %s", array->name));
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (access->relation)
            continue;
        if (meets_store(access) &&
            !(access->scope->depth && is_vouched_for(r, access->scope->loops[0])))
            return NULL;
        struct stmt *code = inspect_access(r, inspection, access);
        if (!code)
            return NULL;
        inspection->code = stmts_join(inspection->code, code);
    }
    stmts_visit_exprs(inspection->code, collect_array, &(struct collection){r, inspection});
    return inspection;
}
