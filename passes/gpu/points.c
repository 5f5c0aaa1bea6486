#include "passes/gpu/points.h"

#include <stdlib.h>

#include "passes/analysis/model.h"

#include "passes/analysis/from_isl.h"
#include "passes/gpu/blocks.h"

struct point point_of(struct region *r, const struct kernel *kernel)
{
    struct point point = {.exists = expr_integer(r, TYPE_BOOL, 1), .body = kernel->body};
    for (int d = 0; d < kernel->rank; d++)
        point.at[d] = kernel->axes[d].low;
    while (point.body && point.body->kind == STMT_IF && !point.body->location.file &&
           !point.body->next && !point.body->otherwise && !expr_may_fault(point.body->value) &&
           expr_is_stable(r, point.body->value)) {
        point.exists = expr_and(r, point.exists, point.body->value);
        point.body = point.body->body;
    }
    return point;
}

isl_set *axis_range(struct region *r, const struct axis *axis, struct var *counter)
{
    isl_set *all = isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, 1));
    FOR_EACH_ITEM (isl_set, range, axis->ranges)
        all = isl_set_union(all, isl_set_copy(range));
    all = isl_set_from_basic_set(isl_set_simple_hull(all));
    return isl_set_params(set_bind_dimensions(r, all, &counter, 1));
}

void widen_axis(struct region *r, struct axis *axis, int64_t size)
{
    const char *name = axis->low->name ? axis->low->name : "t";
    axis->size = size;
    if (size == 1)
        return;
    axis->low = var_new(r, VAR_COUNTER, TYPE_I64, arena_printf(r->arena, "%s low", name));
    axis->high = var_new(r, VAR_COUNTER, TYPE_I64, arena_printf(r->arena, "%s high", name));
}

struct expr *axis_is_full(struct region *r, const struct axis *axis)
{
    if (axis->size == 1)
        return expr_integer(r, TYPE_BOOL, 1);
    return expr_binary(r, OP_EQUAL, expr_var(r, axis->high),
                       expr_shifted(r, expr_var(r, axis->low), axis->size - 1));
}

struct expr *corner_of(struct region *r, const struct axis *axis, enum trend trend,
                       bool is_greatest)
{
    return expr_var(r, (trend == TREND_RISES) == is_greatest ? axis->high : axis->low);
}

struct stmt *at_place(struct region *r, struct stmt *block, const struct axis *axis, struct var *at,
                      struct expr *place, struct stmt *code)
{
    struct expr *own = block_value(r, block, at->name, expr_plus(r, expr_var(r, axis->low), place));
    stmts_replace(r, code, at, own);
    return only_if(r, expr_at_most(r, own, expr_var(r, axis->high)), code);
}

int64_t element_step(struct region *r, const struct expr *load, struct var *var)
{
    const struct poly index = poly_of(r, load->args[0]);
    const struct poly step = poly_coefficient(r, index, expr_var(r, var));
    if (poly_is_nonlinear_in(index, var) || poly_degree(step) > 0 ||
        poly_content(step) >= UNKNOWN_STEP)
        return UNKNOWN_STEP;
    return poly_constant_part(step);
}

struct poly elements_between(struct region *r, const struct expr *from, const struct expr *to)
{
    return poly_subtract(r, poly_of(r, to->args[0]), poly_of(r, from->args[0]));
}

bool stays_near(struct region *r, const struct expr *load, struct var *var)
{
    return llabs(element_step(r, load, var)) * load->access->array->unit < SECTOR_BYTES;
}

static void collect_in_expr(struct region *r, struct expr *e, struct list *loads)
{
    for (int i = 0; i < e->arity && !may_skip_operand(e, i); i++)
        collect_in_expr(r, e->args[i], loads);
    if (e->op != OP_LOAD)
        return;
    FOR_EACH_ITEM (struct expr, load, *loads)
        if (expr_same_value(load, e))
            return;
    list_add(r->arena, loads, e);
}

void collect_sure_loads(struct region *r, struct stmt *first, struct list *loads)
{
    FOR_EACH_STMT (s, first) {
        if (s->kind == STMT_ASSIGN || s->kind == STMT_IF)
            collect_in_expr(r, s->value, loads);
        if (s->kind == STMT_BLOCK)
            collect_sure_loads(r, s->body, loads);
        if (stmt_jumps_out(s))
            return;
    }
}

struct stmt *first_inside(struct stmt *first)
{
    while (first && first->kind == STMT_BLOCK && !first->next && !stmts_jump_to(first->body, first))
        first = first->body;
    return first;
}

bool is_element_of(const struct expr *e, const void *array)
{
    return e->op == OP_LOAD && e->access && e->access->array == array;
}

bool stmts_reach(const struct stmt *first, const struct array *array)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_any_expr(s, is_element_of, array))
            return true;
    return false;
}

static bool stores_to(const struct stmt *s, const void *array)
{
    return s->target && s->target->access && s->target->access->array == array;
}

bool stmts_store_to(const struct stmt *first, const struct array *array)
{
    return stmts_any(first, stores_to, array);
}

static bool is_stored_in(const struct expr *e, const void *code)
{
    return e->access && array_is_shared(e->access->array) && stmts_store_to(code, e->access->array);
}

static bool reaches_stores(const struct stmt *first, const struct stmt *code)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_any_expr(s, is_stored_in, code))
            return true;
    return false;
}

bool stmts_share_stores(const struct stmt *a, const struct stmt *b)
{
    return reaches_stores(a, b) || reaches_stores(b, a);
}

struct expr *loop_has_step(struct region *r, const struct stmt *loop)
{
    struct expr *counter = expr_var(r, loop->var);
    return expr_and(r, expr_at_most(r, loop->first, counter), expr_at_most(r, counter, loop->last));
}

struct stmt *only_if(struct region *r, struct expr *condition, struct stmt *body)
{
    if (!body || expr_is_integer(condition, 1))
        return body;
    return stmt_if(r, nowhere, condition, body, NULL);
}
