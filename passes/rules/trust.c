#include "passes/rules/trust.h"

#include "passes/rules/legality.h"

struct store {
    struct region *r;
    const struct stmt *original, *top; /* TOP is around the matched code, or null. */
    struct stmt *result;
};

static bool has_same_target(const struct stmt *s, const void *data)
{
    const struct store *store = data;
    return s->kind == STMT_ASSIGN && same_value(store->r, s->target, store->original->target);
}

static void check_loss(struct builder *b, const struct access *access)
{
    if (is_seen_outside(access, b->m->run))
        give_up(b, "%s is needed afterwards, and its result does not set it",
                describe_target(b->r, access));
}

void check_variables(struct builder *b, struct stmt *result)
{
    const struct list accesses = accesses_in(b->trial, b->m->run);
    FOR_EACH_ITEM (struct access, access, accesses)
        if (access->array->kind == ARRAY_SCALAR &&
            !stmts_any(result, stmt_assigns, access->array->var))
            check_loss(b, access);
    /* What is a variable in the pattern may be an element in the program. */
    FOR_EACH_BINDING (binding, b->m) {
        const struct stmt *s = binding->run.first;
        if (binding->key->kind != NODE_ASSIGN || kid(binding->key, 0)->kind != NODE_NAME ||
            s->target->op != OP_LOAD ||
            stmts_any(result, has_same_target, &(struct store){.r = b->r, .original = s}))
            continue;
        check_loss(b, twin_of(b->trial, s)->target->access);
    }
}

/* Is the loop or branch around INSIDE also around the original STORE? */
static bool is_around(const struct store *store, const struct stmt *inside)
{
    for (const struct stmt *s = store->original; s->parent != store->top; s = s->parent)
        if (same_control(store->r, s->parent, inside->parent) &&
            is_in_second_arm(s) == is_in_second_arm(inside))
            return true;
    return false;
}

static bool repeats(const struct stmt *s, const void *data)
{
    const struct store *store = data;
    if (!has_same_target(s, store))
        return false;
    for (; s->parent; s = s->parent)
        if (!is_around(store, s))
            return false;
    return true;
}

static bool is_lost(const struct stmt *s, const void *data)
{
    struct store store = *(const struct store *)data;
    store.original = s;
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD &&
           !stmts_any(store.result, repeats, &store);
}

bool repeats_stores(const struct builder *b, struct stmt *result)
{
    return !run_any(b->m->run, is_lost,
                    &(struct store){b->r, NULL, b->m->run.first->parent, result});
}
