/* forward.c: in "label[i] = best; count[label[i]]++", the subscript is "best".

   Nothing is known of a subscript that is loaded from memory which the region stores to. */
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"

struct forwarding {
    const struct expr *element;
    struct var *value; /* Null until a load needs it. */
};

static struct expr *use_value(struct region *r, struct expr *e, void *data)
{
    struct forwarding *forwarding = data;
    if (!expr_equal(e, forwarding->element))
        return e;
    if (!forwarding->value)
        forwarding->value = var_new(r, VAR_LOCAL, e->type, NULL);
    return expr_var(r, forwarding->value);
}

static bool assigns_operand(const struct stmt *s, const void *e)
{
    return stmt_assigned(s) && expr_uses(e, stmt_assigned(s));
}

static bool may_change(struct region *r, const struct bases *bases, const struct stmt *s,
                       const struct expr *element)
{
    return stmt_any(s, assigns_operand, element) || may_store_to(bases, stmt_copy(r, s), element);
}

static void forward_from(struct region *r, const struct bases *bases, struct stmt *store)
{
    struct forwarding forwarding = {store->target, NULL};
    if (may_store_to(bases, stmt_copy(r, store), store->target->args[0]))
        return;
    for (struct stmt *s = store->next; s && !may_change(r, bases, s, store->target); s = s->next) {
        struct stmt *rest = s->next;
        s->next = NULL;
        stmts_map_exprs(r, s, use_value, &forwarding);
        s->next = rest;
    }
    if (!forwarding.value)
        return;
    struct stmt *later =
        stmt_assign(r, store->location, store->target, expr_var(r, forwarding.value));
    later->next = store->next;
    store->target = later->value;
    store->next = later;
}

static bool is_equal(const struct expr *e, const void *other)
{
    return expr_equal(e, other);
}

static bool has_in_address(const struct expr *e, const void *element)
{
    return e->type == TYPE_POINTER && expr_any(e, is_equal, element);
}

static bool is_later_subscript(const struct stmt *store)
{
    for (const struct stmt *s = store->next; s; s = s->next)
        if (stmt_any_expr(s, has_in_address, store->target))
            return true;
    return false;
}

static void forward_in(struct region *r, const struct bases *bases, struct stmt *first)
{
    FOR_EACH_STMT (s, first) {
        forward_in(r, bases, s->body);
        forward_in(r, bases, s->otherwise);
        if (s->kind == STMT_ASSIGN && s->target->op == OP_LOAD && s->target->type < TYPE_POINTER &&
            is_later_subscript(s))
            forward_from(r, bases, s);
    }
}

bool forward_stores(struct region *r)
{
    forward_in(r, bases_find(r), r->body);
    return true;
}
