/* stage.c: each block copies a "shared kernel" array that it only reads into shared memory. */
#include "passes/analysis/footprint.h"
#include "passes/gpu/blocks.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"

struct staging {
    const struct array *array;
    struct array *copy;
};

static struct expr *load_from_copy(struct region *r, struct expr *e, void *data)
{
    const struct staging *staging = data;
    if (!is_element_of(e, staging->array))
        return e;
    return as_access(r, expr_load(r, e->type, e->args[0]), staging->copy, false);
}

/* The device has only the part of ARRAY that the region touches. */
static struct stmt *copy_in(struct region *r, struct array *array, struct array *copy)
{
    const struct span bytes = array->footprint->touched;
    struct expr *unit = expr_index(r, array->unit);
    struct expr *first =
        expr_binary(r, OP_MAX, expr_binary(r, OP_DIVIDE, bytes.begin, unit), expr_index(r, 0));
    struct expr *end =
        expr_binary(r, OP_MIN, expr_binary(r, OP_DIVIDE, bytes.end, unit), copy->length);
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "element"), first,
                                 expr_binary(r, OP_SUBTRACT, end, expr_index(r, 1)), NULL);
    const enum type type = array->is_uniform ? array->type : type_integer(array->unit, false);
    struct expr *index = expr_var(r, loop->var);
    loop->role = ROLE_BLOCK;
    loop->body = stmt_assign(r, loop->location, as_access(r, expr_load(r, type, index), copy, true),
                             as_access(r, expr_load(r, type, index), array, false));
    return loop;
}

static void stage(struct region *r, struct kernel *kernel, struct array *array)
{
    struct array *copy = shared_array(r, kernel, arena_printf(r->arena, "staged %s", array->name),
                                      array->type, array->var->object_size / array->unit);
    copy->unit = array->unit;
    copy->is_uniform = array->is_uniform;
    stmts_map_exprs(r, kernel->body, load_from_copy, &(struct staging){array, copy});
    kernel->before = stmts_join(kernel->before, copy_in(r, array, copy));
}

void stage_shared_arrays(struct region *r, struct kernel *kernel)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        const struct var *var = array->kind == ARRAY_MEMORY ? array->var : NULL;
        if (kernel->rank && var && var->wants_shared && var->object_size > 0 &&
            var->object_size <= shared_room(kernel) && stmts_reach(kernel->body, array) &&
            !stmts_store_to(kernel->body, array))
            stage(r, kernel, array);
    }
}
