#include "passes/analysis/revise.h"

#include "passes/analysis/scopes.h"

bool is_plain_element(const struct expr *e)
{
    return e->op == OP_LOAD && e->access->is_exact && e->access->array->kind == ARRAY_MEMORY &&
           e->access->array->is_uniform;
}

struct expr *access_like(struct region *r, const struct expr *e, const struct access *use)
{
    struct access *access = NEW(r->arena, struct access);
    *access = *use;
    access->array = e->access->array;
    access->type = e->type;
    access->offset = e->access->offset;
    relate_access(r, access);
    list_add(r->arena, &access->array->accesses, access);

    struct expr *copy = e->var ? expr_var(r, e->var) : expr_load(r, e->type, e->args[0]);
    copy->access = access;
    return copy;
}

static void forget_access(struct expr *e, void *data)
{
    struct region *r = data;
    if (!e->access)
        return;
    struct list others = {0};
    FOR_EACH_ITEM (struct access, access, e->access->array->accesses)
        if (access != e->access)
            list_add(r->arena, &others, access);
    e->access->array->accesses = others;
}

void remove_statement(struct region *r, struct stmt *s)
{
    struct stmt **at = list_around(s);
    while (*at != s)
        at = &(*at)->next;
    *at = s->next;
    stmt_visit_exprs(s, forget_access, r);
}

static struct expr *renew_load(struct region *r, struct expr *e, void *use)
{
    return e->access ? access_like(r, e, use) : e;
}

static void renew_accesses(struct stmt *s, void *data)
{
    struct access use = {.stmt = s, .scope = s->scope};
    stmt_map_reads(data, s, renew_load, &use);
    use.is_store = true;
    if (s->target)
        s->target = access_like(data, s->target, &use);
}

bool insert_copy(struct region *r, struct stmt *before, struct stmt *code)
{
    stmts_give_own_loops(r, code);
    if (!scope_statements(r, code, before->scope))
        return false;
    stmts_visit(code, renew_accesses, r);
    before->next = stmts_join(code, before->next);
    number_statements(r);
    return true;
}
