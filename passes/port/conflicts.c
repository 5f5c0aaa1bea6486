/* conflicts.c: in which other orders a perfect nest of loops may run. */
#include <isl/constraint.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/analysis/reductions.h"
#include "passes/port/routine.h"

static bool is_inside(const struct stmt *loop, const struct stmt *s)
{
    return s && s->number != loop->number && stmt_encloses(loop, s);
}

/* Add to PAIRS those that meet in ARRAY.  Their first dimensions are those around LOOP. */
static isl_map *add_pairs(isl_map *pairs, const struct stmt *loop, const struct array *array)
{
    const int depth = isl_map_dim(pairs, isl_dim_in);
    isl_space *space =
        isl_space_alloc(isl_map_get_ctx(pairs), 0, (unsigned)depth, (unsigned)array->rank);
    isl_map *stores = isl_map_empty(space), *all = isl_map_copy(stores);
    bool is_stored = false, is_in_bound = false;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (!is_inside(loop, access->stmt))
            continue;
        is_stored |= access->is_store;
        is_in_bound |= access->scope->depth < depth;
        if (access->scope->depth < depth)
            continue;
        isl_map *reach = isl_map_project_out(access_reach(access), isl_dim_in, (unsigned)depth,
                                             (unsigned)(access->scope->depth - depth));
        if (access->is_store)
            stores = isl_map_union(stores, isl_map_copy(reach));
        all = isl_map_union(all, reach);
    }
    pairs = isl_map_union(pairs, isl_map_apply_range(stores, isl_map_reverse(all)));
    return is_stored && is_in_bound ? isl_map_free(pairs) : pairs;
}

isl_map *conflicting_points(struct region *r, const struct stmt *loop, int count)
{
    const unsigned outer = (unsigned)loop->scope->depth, depth = outer + (unsigned)count;
    const struct stmt *innermost = loop;
    for (int k = 1; k < count; k++)
        innermost = innermost->body;

    budget_renew(r);
    isl_map *pairs = isl_map_empty(isl_space_alloc(r->analysis->ctx, 0, depth, depth));
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (pairs && array->is_stored && !is_inside(innermost, array->private_from) &&
            !(array->kind == ARRAY_SCALAR && reductions_have(loop->loop->reductions, array->var)))
            pairs = add_pairs(pairs, loop, array);
    for (int k = 0; k < (int)outer; k++)
        pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
    pairs = isl_map_project_out(isl_map_project_out(pairs, isl_dim_in, 0, outer), isl_dim_out, 0,
                                outer);
    pairs = isl_map_intersect_params(pairs, isl_set_copy(r->analysis->context));
    pairs = keep_map(r, isl_map_union(isl_map_reverse(isl_map_copy(pairs)), pairs));
    return budget_held(r) ? pairs : NULL;
}

bool stay_together(isl_map *pairs, unsigned same, int d)
{
    if (!pairs)
        return false;
    pairs = isl_map_copy(pairs);
    for (int k = 0; same >> k; k++)
        if (same >> k & 1)
            pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
    return set_was_empty(isl_map_wrap(isl_map_order_lt(pairs, isl_dim_in, d, isl_dim_out, d)));
}

/* Keep the GAPS for which A * I + B * J + C is not negative. */
static isl_set *where(isl_set *gaps, int a, int b, int c)
{
    isl_constraint *limit =
        isl_constraint_alloc_inequality(isl_local_space_from_space(isl_set_get_space(gaps)));
    limit = isl_constraint_set_coefficient_si(limit, isl_dim_set, 0, a);
    limit = isl_constraint_set_coefficient_si(limit, isl_dim_set, 1, b);
    return isl_set_add_constraint(gaps, isl_constraint_set_constant_si(limit, c));
}

/* Is A * I + B * J + C negative for all PAIRS that lead to a later row of the two loops from LOOP?
   I and J count iterations from the first of a pair to the second. */
static bool falls_short(isl_map *pairs, const struct stmt *loop, int a, int b, int c)
{
    const int down = (int)loop->step, along = (int)loop->body->step;
    isl_set *later = where(isl_map_deltas(isl_map_copy(pairs)), down, 0, -1);
    return set_was_empty(where(later, a * down, b * along, c));
}

/* Iterations of one row are in order for any weight. */
int wave_weight(isl_map *pairs, const struct stmt *loop)
{
    enum {
        STEEPEST = 3
    };
    for (int weight = 1; pairs && weight <= STEEPEST; weight++)
        if (falls_short(pairs, loop, -weight, -1, 0))
            return weight;
    return 0;
}

bool allows_tiles(isl_map *pairs, const struct stmt *loop)
{
    return pairs && falls_short(pairs, loop, 0, -1, -1);
}
