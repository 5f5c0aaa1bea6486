/* hoist.c: loads that an innermost loop would repeat.

   GCC must assume that a store to the same array changes them.  If the iterations are independent,
   only the iteration itself could. */
#include "passes/cpu/cpu.h"

struct hoisting {
    const struct stmt *loop;
    struct stmt *block; /* Makes the loads. */
};

static bool varies(const struct expr *e, const void *loop)
{
    return e->op == OP_LOAD || e->op == OP_INVOKE ||
           (e->var && (e->var->kind == VAR_LOCAL || e->var == ((const struct stmt *)loop)->var));
}

static struct expr *load_before(struct region *r, struct expr *e, void *data)
{
    struct hoisting *h = data;
    if (e->op != OP_LOAD || e->access->is_lazy || !e->access->array->is_stored ||
        e->access->array->kind == ARRAY_STORAGE || expr_any(e->args[0], varies, h->loop))
        return e;
    return block_value(r, h->block, NULL, e);
}

static void hoist_from(struct region *r, struct stmt *loop)
{
    struct stmt *first = loop->body;
    while (first && first->kind == STMT_BLOCK && !first->value)
        first = first->body;
    if (!first || first->kind != STMT_ASSIGN)
        return;
    struct hoisting h = {loop, stmt_new(r, STMT_BLOCK, first->location)};
    first->value = expr_map(r, first->value, load_before, &h);
    if (!h.block->body)
        return;
    h.block->body = stmts_join(h.block->body, stmt_copy(r, loop));
    struct expr *runs = loop_runs(r, loop);
    struct stmt *guard = stmt_if(r, first->location, runs, h.block, NULL);
    guard->next = loop->next;
    *loop = *guard;
}

void hoist_loads(struct region *r, struct stmt *body)
{
    FOR_EACH_STMT (s, body) {
        if (s->kind == STMT_FOR && s->role == ROLE_VECTOR && !stmts_have_loop(s->body)) {
            hoist_from(r, s);
        } else if (s->role == ROLE_PLAIN && s->kind != STMT_CONTRACT) {
            hoist_loads(r, s->body);
            hoist_loads(r, s->otherwise);
        }
    }
}
