#include "passes/transform/bindings.h"

struct binding *binding_of(struct list bindings, const struct var *var)
{
    FOR_EACH_ITEM (struct binding, binding, bindings)
        if (binding->var == var)
            return binding;
    return NULL;
}

struct binding *set_binding(struct region *r, struct list *bindings, struct var *var,
                            struct expr *value)
{
    struct binding *binding = binding_of(*bindings, var);
    if (!binding) {
        binding = NEW(r->arena, struct binding);
        list_add(r->arena, bindings, binding);
    }
    *binding = (struct binding){var, value};
    return binding;
}

struct expr *with_bindings(struct region *r, struct expr *e, struct list bindings)
{
    const struct binding *binding = e->var ? binding_of(bindings, e->var) : NULL;
    if (binding || !e->arity)
        return binding ? binding->value : e;
    struct expr *args[COUNT(e->args)] = {NULL};
    int lanes = 0;
    for (int i = 0; i < e->arity; i++) {
        args[i] = with_bindings(r, e->args[i], bindings);
        lanes |= args[i]->lanes;
    }
    return lanes ? expr_vector(r, e->op, e->type, lanes, args[0], args[1], args[2])
                 : expr_rebuild(r, e, args);
}

void note_widest(struct expr *e, void *size)
{
    if (type_size(e->type) > *(int *)size)
        *(int *)size = type_size(e->type);
}

struct stmt *without_blocks(struct region *r, struct stmt *first, struct list *locals)
{
    if (!first)
        return NULL;
    struct stmt *rest = without_blocks(r, first->next, locals);
    first->next = NULL;
    if (first->kind != STMT_BLOCK || first->value || stmts_jump_to(first->body, first))
        return stmts_join(first, rest);
    FOR_EACH_ITEM (struct var, var, first->locals)
        list_add_once(r->arena, locals, var);
    return stmts_join(without_blocks(r, first->body, locals), rest);
}

struct expr *declare_vector(struct region *r, struct stmt *block, enum type type, int lanes,
                            const char *name)
{
    struct var *var = var_new(r, VAR_LOCAL, type, name);
    list_add(r->arena, &block->locals, var);
    struct expr *vector = expr_var(r, var);
    vector->lanes = var->lanes = lanes;
    return vector;
}

struct expr *spaced_lanes(struct region *r, const struct expr *load, struct expr *step, int lanes)
{
    struct expr *vector = expr_vector(r, OP_LOAD, load->type, lanes, load->args[0], step, NULL);
    vector->access = load->access;
    return vector;
}
