#include "passes/transform/watchers.h"

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/analysis/revise.h"

struct watch {
    struct region *r;
    struct stmt *nest, *store;
    struct var *stored;   /* The variable whose value the store has, or null. */
    struct list watchers; /* struct stmt: siblings of the store. */
    struct list vars;     /* What those assign. */
};

static bool is_in_watcher(const struct watch *w, const struct stmt *s)
{
    FOR_EACH_ITEM (struct stmt, watcher, w->watchers)
        if (stmt_encloses(watcher, s))
            return true;
    return false;
}

/* Is the store a cell of a table, which other cells load and which nothing overwrites? */
static bool fills_table(const struct watch *w)
{
    const struct access *store = w->store->target->access;
    bool is_recurrence = false;
    FOR_EACH_ITEM (struct access, access, store->array->accesses) {
        if (access == store || !stmt_encloses(w->nest, access->stmt))
            continue;
        is_recurrence |= !poly_equal(access->offset, store->offset);
        if (!access->is_store)
            continue;
        isl_set *own = isl_map_range(access_reach(store));
        if (!set_was_empty(isl_set_intersect(own, isl_map_range(access_reach(access)))))
            return false;
    }
    return is_recurrence && isl_map_is_injective(store->relation) == isl_bool_true;
}

static bool cannot_watch(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_ASSIGN ? !s->target->var : s->kind != STMT_IF;
}

static bool assigns_across_cells(const struct stmt *s, const void *store)
{
    const struct stmt *start = stmt_assigned(s) ? stmt_assigned(s)->array->private_from : s;
    return !start || start->scope->depth < ((const struct stmt *)store)->scope->depth;
}

/* They come after the store, or after the last assignment to the variable that it stores. */
static void find_watchers(struct watch *w)
{
    struct stmt *first = w->store;
    FOR_EACH_STMT (s, *list_around(w->store))
        if (w->stored && stmt_any(s, stmt_assigns, w->stored))
            first = s;
    if (first->number > w->store->number)
        return;
    FOR_EACH_STMT (s, first->next) {
        if (!stmt_any(s, cannot_watch, NULL) && stmt_any(s, assigns_across_cells, w->store)) {
            list_add(w->r->arena, &w->watchers, s);
            stmt_collect_assigned(w->r, s, &w->vars);
        }
    }
}

/* Might E have another value once the table is finished? */
static bool is_unknown_later(const struct expr *e, const void *data)
{
    const struct watch *w = data;
    const struct access *store = w->store->target->access;
    if (e->op == OP_LOAD)
        return e->access->array != store->array || !poly_equal(e->access->offset, store->offset) ||
               e->access->stmt->number < w->store->number;
    return e->function || e->callee ||
           (e->access && e->var != w->stored && list_find(&w->vars, e->var) < 0);
}

static bool stand_apart(const struct watch *w)
{
    FOR_EACH_ITEM (struct stmt, watcher, w->watchers)
        if (stmt_any_expr(watcher, is_unknown_later, w))
            return false;
    FOR_EACH_ITEM (struct var, var, w->vars)
        FOR_EACH_ITEM (struct access, access, var->array->accesses)
            if (stmt_encloses(w->nest, access->stmt) && !is_in_watcher(w, access->stmt))
                return false;
    return w->watchers.count > 0;
}

/* Return the watchers inside copies of the loops and branches around them. */
static struct stmt *second_nest(const struct watch *w)
{
    struct region *r = w->r;
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct stmt, watcher, w->watchers)
        code = stmts_join(code, stmt_copy(r, watcher));
    if (w->stored)
        stmts_replace(r, code, w->stored, w->store->target);
    for (const struct stmt *s = w->store; s != w->nest; s = s->parent) {
        struct stmt *outer = NEW(r->arena, struct stmt);
        *outer = *s->parent;
        outer->next = outer->otherwise = NULL;
        outer->body = code;
        if (list_around(s) == &s->parent->otherwise)
            outer->value = expr_unary(r, OP_NOT, outer->value);
        code = outer;
    }
    return code;
}

static bool is_cell_store(const struct stmt *s)
{
    if (s->kind != STMT_ASSIGN || !is_plain_element(s->target) || s->scope->depth != 2 ||
        !s->scope->is_certain)
        return false;
    for (s = s->parent; s; s = s->parent)
        if (!s->is_affine || (s->kind != STMT_FOR && s->kind != STMT_IF))
            return false;
    return true;
}

static bool has_watchers(const struct stmt *s, const void *data)
{
    struct watch *w = (struct watch *)data;
    if (!is_cell_store(s))
        return false;
    *w = (struct watch){.r = w->r, .nest = w->nest, .store = (struct stmt *)s};
    w->stored = s->value->access ? s->value->var : NULL;
    find_watchers(w);
    return stand_apart(w) && fills_table(w);
}

bool separate_watchers(struct region *r)
{
    FOR_EACH_STMT (nest, r->body) {
        struct watch w = {.r = r, .nest = nest};
        if (nest->kind != STMT_FOR || stmt_may_fail(nest) || !stmt_any(nest, has_watchers, &w))
            continue;
        struct stmt *code = second_nest(&w);
        FOR_EACH_ITEM (struct stmt, watcher, w.watchers)
            remove_statement(r, watcher);
        if (!insert_copy(r, nest, code))
            return false;
        find_private(r);
    }
    return true;
}
