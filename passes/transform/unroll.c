#include "passes/transform/unroll.h"

enum {
    MOST_ELEMENTS = 32,
    LARGEST_UNROLLED = 2000 /* Nodes of expressions. */
};

struct element {
    const struct array *array;
    int64_t index;
    struct var *var;
};

struct dissolver {
    struct region *r;
    struct list arrays, elements;
    bool stores_apart, has_failed;
};

static bool is_dissolved(const struct expr *e, const void *data)
{
    const struct dissolver *d = data;
    return e->op == OP_LOAD && list_find(&d->arrays, e->access->array) >= 0;
}

static void note_storage(struct stmt *s, void *data)
{
    struct dissolver *d = data;
    if (!d->stores_apart && s->kind == STMT_ASSIGN && s->target->op == OP_LOAD &&
        s->target->access->array->kind == ARRAY_STORAGE)
        list_add_once(d->r->arena, &d->arrays, s->target->access->array);
    FOR_EACH_ITEM (struct var, var, s->locals)
        if (var->kind == VAR_STORAGE)
            list_add_once(d->r->arena, &d->arrays, var->array);
}

static bool can_unroll(const struct dissolver *d, struct stmt *s)
{
    if (s->kind != STMT_FOR || !loop_is_short(s) || stmts_jump_to(s->body, s) ||
        !stmt_any_expr(s, is_dissolved, d))
        return false;
    const int size = stmts_size(s->body);
    return size * loop_length(d->r, s)->integer <= LARGEST_UNROLLED;
}

static void unroll_list(const struct dissolver *d, struct stmt *first)
{
    struct region *r = d->r;
    FOR_EACH_STMT (s, first) {
        unroll_list(d, s->body);
        unroll_list(d, s->otherwise);
        if (!can_unroll(d, s))
            continue;
        struct stmt *block = stmt_block(r, NULL);
        for (int64_t i = s->first->integer; (s->last->integer - i) * s->step >= 0; i += s->step) {
            struct stmt *copy = stmts_copy(r, s->body);
            stmts_replace(r, copy, s->var, expr_index(r, i));
            unroll_list(d, copy);
            block->body = stmts_join(block->body, copy);
        }
        block->next = s->next;
        *s = *block;
    }
}

static struct expr *as_variable(struct region *r, struct expr *e, void *data)
{
    struct dissolver *d = data;
    if (!is_dissolved(e, d))
        return e;
    const struct array *array = e->access->array;
    if (e->args[0]->op != OP_INTEGER || !array->is_uniform || e->type == TYPE_LONG_DOUBLE ||
        d->elements.count == MOST_ELEMENTS) {
        d->has_failed = true;
        return e;
    }
    FOR_EACH_ITEM (struct element, element, d->elements)
        if (element->array == array && element->index == e->args[0]->integer)
            return expr_var(r, element->var);
    struct element *element = NEW(r->arena, struct element);
    *element =
        (struct element){array, e->args[0]->integer, var_new(r, VAR_LOCAL, e->type, array->name)};
    list_add(r->arena, &d->elements, element);
    return expr_var(r, element->var);
}

/* Does a statement from FIRST, other than LOOP and its copies, use one of the arrays? */
static bool is_used_elsewhere(const struct dissolver *d, const struct stmt *first,
                              const struct stmt *loop)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (s == loop)
            continue;
        struct stmt own = *s;
        own.body = own.otherwise = NULL;
        if (stmt_any_expr(&own, is_dissolved, d) || is_used_elsewhere(d, s->body, loop) ||
            is_used_elsewhere(d, s->otherwise, loop))
            return true;
    }
    return false;
}

bool dissolve_storage(struct region *r, struct stmt **code, const struct stmt *root,
                      const struct stmt *loop, bool stores_apart)
{
    struct dissolver d = {.r = r, .stores_apart = stores_apart};
    stmts_visit(*code, note_storage, &d);
    if (!d.arrays.count)
        return true;
    /* Only a loop whose iterations are independent is known to pass nothing on in them. */
    const bool is_independent = loop->role != ROLE_PLAIN || (loop->loop && !loop->loop->why);
    FOR_EACH_ITEM (struct array, array, d.arrays)
        if (!stmts_declare(loop->body, array->var) &&
            (!is_independent || is_used_elsewhere(&d, root, loop)))
            return false;
    unroll_list(&d, *code);
    stmts_map_exprs(r, *code, as_variable, &d);
    /* An array that outlives the loop may hold what an earlier run of the loop left in it. */
    FOR_EACH_ITEM (struct element, element, d.elements)
        if (!stmts_declare(loop->body, element->array->var) &&
            is_exposed(*code, NULL, element->var))
            return false;
    *code = stmt_block(r, *code);
    FOR_EACH_ITEM (struct element, element, d.elements)
        list_add(r->arena, &(*code)->locals, element->var);
    return !d.has_failed;
}
