/* lanes.c: what can be computed in the lanes of a vector. */
#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/cpu/cpu.h"

static bool is_counter(const struct expr *e)
{
    return e->var && e->var->kind == VAR_COUNTER;
}

/* Does the offset of ACCESS grow by a constant step with each counter? */
static bool is_regular(const struct region *r, const struct access *access)
{
    for (int i = 0; i < access->offset.count; i++) {
        const struct term *term = &access->offset.terms[i];
        int counters = 0;
        for (int j = 0; j < term->degree; j++) {
            counters += is_counter(term->atoms[j]);
            if (counters > 1 ||
                (!is_counter(term->atoms[j]) && !expr_is_invariant(r, term->atoms[j])))
                return false;
        }
    }
    return true;
}

static bool is_lane_type(enum type type)
{
    return type != TYPE_BOOL && type != TYPE_POINTER && type != TYPE_LONG_DOUBLE;
}

static bool expr_fits(const struct region *r, const struct expr *e);

static bool operands_fit(const struct region *r, const struct expr *e)
{
    for (int i = 0; i < e->arity; i++)
        if (!expr_fits(r, e->args[i]))
            return false;
    return true;
}

/* Does evaluating TEST always compute the value of E? */
static bool evaluates(const struct expr *test, const struct expr *e)
{
    for (int i = 0; i < test->arity && !may_skip_operand(test, i); i++)
        if (evaluates(test->args[i], e))
            return true;
    return expr_same_value(test, e);
}

static bool is_new_hazard(const struct expr *e, const void *test)
{
    return op_may_fault(e) && !evaluates(test, e);
}

static bool expr_fits(const struct region *r, const struct expr *e)
{
    if (expr_is_invariant(r, e))
        return e->type != TYPE_LONG_DOUBLE && (e->type != TYPE_BOOL || !expr_may_fault(e));
    if (op_compares(e->op) || e->op == OP_AND || e->op == OP_OR || e->op == OP_NOT)
        return (e->args[0]->type == TYPE_BOOL ? !op_compares(e->op)
                                              : type_size(e->args[0]->type) >= 4) &&
               operands_fit(r, e);
    if (!is_lane_type(e->type))
        return false;
    switch (e->op) {
    case OP_LOAD:
        return e->access->array->kind == ARRAY_MEMORY && e->access->array->is_uniform &&
               is_regular(r, e->access);
    case OP_VAR:
        return e->var->kind == VAR_LOCAL;
    case OP_CONVERT:
        return operands_fit(r, e);
    case OP_DIVIDE:
        return type_is_float(e->type) && operands_fit(r, e);
    case OP_NEGATE:
    case OP_COMPLEMENT:
    case OP_ABS:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_MIN:
    case OP_MAX:
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_SELECT:
        return type_size(e->type) >= 4 && operands_fit(r, e);
    default:
        return false;
    }
}

/* Is E an operation that C might skip, and that may fault? */
static bool is_unsafe_choice(const struct expr *e, const void *data)
{
    (void)data;
    for (int i = 1; i < e->arity && may_skip_operand(e, i); i++)
        if (expr_any(e->args[i], is_new_hazard, e->args[0]))
            return true;
    return false;
}

bool is_vector_assignment(const struct region *r, const struct stmt *s)
{
    return s->kind == STMT_ASSIGN && s->target->type != TYPE_BOOL && expr_fits(r, s->target) &&
           expr_fits(r, s->value) && !expr_any(s->value, is_unsafe_choice, NULL);
}

static bool misfits(const struct stmt *s, const void *r)
{
    return !is_vector_assignment(r, s) && (s->kind != STMT_FOR || !s->is_affine);
}

static bool is_unlike_lanes(const struct expr *e, const void *data)
{
    (void)data;
    return e->access && (e->access->array->kind == ARRAY_STORAGE ||
                         (e->var && !array_is_shared(e->access->array) && !is_lane_type(e->type)));
}

bool fits_in_lanes(struct region *r, const struct statement *statement)
{
    const struct stmt *whole = statement->stmt;
    if (whole->kind != STMT_BLOCK)
        return !stmt_any(whole, misfits, r);
    /* What is outside the inner loops may go one lane at a time. */
    FOR_EACH_STMT (s, whole->body)
        if (stmt_has_loop(s) ? stmt_any(s, misfits, r) : stmt_jumps_out(s))
            return false;
    return !stmt_any_expr(whole, is_unlike_lanes, NULL);
}
