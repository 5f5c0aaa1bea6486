/* speculate.c: selections without branches.

   A load that only one operand needs may be made anyway if the region certainly reaches that
   element somewhere, and the dependences already allow for it whatever the condition says. */
#include "passes/analysis/context.h"
#include "passes/cpu/cpu.h"

static bool is_harmless(const struct access *load, const struct stmt *s)
{
    if (!load->is_exact || !s->scope->is_certain ||
        isl_set_is_equal(load->scope->domain, s->scope->domain) != isl_bool_true)
        return false;
    isl_set *unproved = isl_map_range(isl_map_copy(load->relation));
    FOR_EACH_ITEM (struct access, other, load->array->accesses)
        if (other->is_exact && other->scope->is_certain)
            unproved = isl_set_subtract(unproved, isl_map_range(isl_map_copy(other->relation)));
    return set_was_empty(unproved);
}

struct speculation {
    struct region *r;
    const struct stmt *stmt;
    struct stmt *block; /* Makes the loads, then runs the statement. */
};

static struct expr *load_early(struct region *r, struct expr *e, void *data)
{
    struct speculation *speculation = data;
    if (e->op != OP_LOAD || e->type == TYPE_BOOL || e->type == TYPE_LONG_DOUBLE ||
        e->access->scope->is_certain || !is_harmless(e->access, speculation->stmt))
        return e;
    return block_value(r, speculation->block, NULL, e);
}

static void speculate(struct region *r, struct stmt *s)
{
    struct speculation speculation = {r, s, stmt_new(r, STMT_BLOCK, s->location)};
    s->value = expr_map(r, s->value, load_early, &speculation);
    if (!speculation.block->body)
        return;
    speculation.block->body = stmts_join(speculation.block->body, stmt_copy(r, s));
    speculation.block->next = s->next;
    *s = *speculation.block;
}

void speculate_loads(struct region *r, struct stmt *body)
{
    FOR_EACH_STMT (s, body) {
        speculate_loads(r, s->body);
        speculate_loads(r, s->otherwise);
        if (s->kind == STMT_ASSIGN && expr_has_op(s->value, OP_SELECT))
            speculate(r, s);
    }
}
