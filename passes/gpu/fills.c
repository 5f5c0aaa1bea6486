/* fills.c: kernels that only store one value everywhere, which a driver may do in their place. */
#include "passes/analysis/footprint.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"

static bool is_plain_value(const struct expr *e)
{
    if (e->op == OP_CONVERT && !expr_is_real(e->args[0], NULL))
        return is_plain_value(e->args[0]);
    return e->op == OP_INTEGER || e->op == OP_REAL || (e->op == OP_VAR && var_is_constant(e->var));
}

static bool is_plain_target(const struct expr *target)
{
    const struct array *array = target->op == OP_LOAD ? target->access->array : NULL;
    return array && array->footprint && !array->footprint->is_masked && !array->table_depth &&
           !expr_any(target->args[0], expr_is_data, NULL);
}

static bool is_coordinate(const struct expr *e, const void *data)
{
    const struct kernel *kernel = data;
    for (int d = 0; d < kernel->rank; d++)
        if (e->var == kernel->axes[d].low)
            return true;
    return false;
}

bool find_fill(struct region *r, const struct kernel *kernel, struct fill *fill)
{
    const struct stmt *s = kernel->body ? first_inside(kernel->body) : NULL;
    if (!s || s->next || s->kind != STMT_ASSIGN || !kernel->rank || kernel->is_blockwise ||
        kernel->before || kernel->after || !is_plain_value(s->value) || !is_plain_target(s->target))
        return false;

    struct poly rest = poly_of(r, s->target->args[0]);
    *fill = (struct fill){.store = s};
    for (int d = 0; d < kernel->rank; d++) {
        struct expr *at = expr_var(r, kernel->axes[d].low);
        const struct poly step = poly_coefficient(r, rest, at);
        fill->steps[d] = poly_to_expr(r, step);
        if (expr_any(fill->steps[d], is_coordinate, kernel))
            return false;
        rest = poly_subtract(r, rest, poly_multiply(r, step, poly_atom(r, at)));
    }
    fill->origin = poly_to_expr(r, rest);
    return !expr_any(fill->origin, is_coordinate, kernel);
}
