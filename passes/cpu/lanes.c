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

static bool expr_fits(const struct region *r, const struct expr *e)
{
    if (!is_lane_type(e->type))
        return false;
    if (expr_is_invariant(r, e))
        return true;
    switch (e->op) {
    case OP_LOAD:
        return e->access->array->kind == ARRAY_MEMORY && e->access->array->is_uniform &&
               is_regular(r, e->access);
    case OP_VAR:
        return e->var->kind == VAR_LOCAL;
    case OP_CONVERT:
        return expr_fits(r, e->args[0]);
    case OP_NEGATE:
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
        return type_size(e->type) >= 4 && (e->op != OP_DIVIDE || type_is_float(e->type)) &&
               expr_fits(r, e->args[0]) && expr_fits(r, e->args[e->arity - 1]);
    default:
        return false;
    }
}

bool is_vector_assignment(const struct region *r, const struct stmt *s)
{
    return s->kind == STMT_ASSIGN && expr_fits(r, s->target) && expr_fits(r, s->value);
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

bool is_accumulation(const struct statement *statement)
{
    const struct stmt *s = statement->stmt;
    if (s->kind != STMT_ASSIGN || s->target->op != OP_LOAD || !s->target->access->is_exact)
        return false;
    const struct access *store = s->target->access;
    bool is_reloaded = false;
    FOR_EACH_ITEM (struct access, access, statement->accesses) {
        if (access == store || access->array != store->array)
            continue;
        if (poly_equal(access->offset, store->offset))
            is_reloaded = true;
        else if (!set_was_empty(
                     isl_map_wrap(isl_map_intersect(access_reach(access), access_reach(store)))))
            return false;
    }
    return is_reloaded;
}
