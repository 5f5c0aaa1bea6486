/* needs.c: what a generated function must be given. */
#include <string.h>

#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/emit/code.h"

struct collector {
    struct region *r;
    struct needs *needs;
    struct list own; /* The counters that the code sets itself. */
};

static void collect(struct expr *e, void *data)
{
    struct collector *c = data;
    struct arena *arena = c->r->arena;
    if (e->access && array_is_shared(e->access->array)) {
        list_add_once(arena, &c->needs->arrays, e->access->array);
        if (e->access->is_store)
            list_add_once(arena, &c->needs->stored, e->access->array);
    }
    if (e->var && e->var->kind != VAR_LOCAL && e->var->kind != VAR_STORAGE &&
        list_find(&c->own, e->var) < 0)
        list_add_once(arena, &c->needs->vars, e->var);
    c->needs->sets_errno |= e->function && e->function->errors && c->r->options.sets_errno;
    c->needs->has_output |= e->callee && e->callee->kind != CALLEE_PURE;
}

static void note_statement(struct stmt *s, void *data)
{
    struct collector *c = data;
    c->needs->sets_errno |= s->kind == STMT_GIVE_UP;
    if (s->kind == STMT_FOR)
        list_add(c->r->arena, &c->own, s->var);
}

void needs_add_expr(struct region *r, struct needs *needs, struct expr *e)
{
    expr_visit(e, collect, &(struct collector){r, needs, {0}});
}

static void collect_stmts(struct collector *c, struct stmt *first)
{
    stmts_visit(first, note_statement, c);
    stmts_visit_exprs(first, collect, c);
}

void needs_add_stmts(struct region *r, struct needs *needs, struct stmt *first)
{
    collect_stmts(&(struct collector){r, needs, {0}}, first);
}

struct list constants_in(struct region *r, struct list vars)
{
    struct list constants = {0};
    FOR_EACH_ITEM (struct var, var, vars)
        if (var_is_constant(var))
            list_add(r->arena, &constants, var);
    return constants;
}

bool needs_mask(const struct needs *needs, const struct array *array)
{
    return list_find(&needs->stored, array) >= 0 && array->footprint && array->footprint->is_masked;
}

struct needs kernel_needs(struct region *r, const struct kernel *kernel)
{
    struct needs needs = {0};
    struct collector c = {r, &needs, {0}};
    for (int d = 0; d < kernel->rank; d++) {
        list_add(r->arena, &c.own, kernel->axes[d].low);
        list_add(r->arena, &c.own, kernel->axes[d].high);
    }
    for (int d = 0; d < GRID_RANK && kernel->is_blockwise; d++)
        list_add(r->arena, &c.own, kernel->threads[d]);
    collect_stmts(&c, kernel->before);
    collect_stmts(&c, kernel->body);
    collect_stmts(&c, kernel->after);
    FOR_EACH_ITEM (struct array, array, needs.arrays) {
        for (int level = 0; has_row_list(array) && level < array->table_depth; level++) {
            expr_visit(array->footprint->first_entry[level], collect, &c);
            expr_visit(array->footprint->last_entry[level], collect, &c);
        }
    }
    return needs;
}

static void note_errno_use(struct expr *e, void *data)
{
    enum errno_use *use = data;
    if (!e->function || !e->function->errors)
        return;
    const bool is_root = strcmp(e->function->name, "sqrt") == 0;
    *use = is_root && *use != ERRNO_BY_ANY ? ERRNO_BY_SQRT : ERRNO_BY_ANY;
}

enum errno_use errno_use(struct region *r)
{
    enum errno_use use = ERRNO_UNUSED;
    if (r->options.sets_errno)
        stmts_visit_exprs(r->body, note_errno_use, &use);
    return use;
}
