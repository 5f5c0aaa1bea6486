/* schedule.c: interchange, distribution, fusion and skewing, all by isl's scheduler. */
#include <isl/constraint.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/transform/plan.h"

/* The scheduler's work grows faster than the number of statements, so it sees a long region a few
   nests at a time.  Larger skews and shifts than these give loops that do not pay. */
enum {
    STATEMENTS_AT_ONCE = 24,
    LARGEST_COEFFICIENT = 20,
    LARGEST_SHIFT = 20,
    MOST_STAGES = 8
};

/* The size of a table, as limit_pivots measures it, that gets the whole budget.  The largest that a
   PolyBench kernel has is twice that, and needs a third of the budget. */
enum {
    USUAL_TABLE = 6000,
    COST_OF_CUTS = 3
};

static void set_options(isl_ctx *ctx, bool has_wavefronts)
{
    isl_options_set_schedule_outer_coincidence(ctx, !has_wavefronts);
    isl_options_set_schedule_maximize_band_depth(ctx, 1);
    isl_options_set_schedule_maximize_coincidence(ctx, 1);
    isl_options_set_schedule_whole_component(ctx, 0);
    isl_options_set_schedule_max_coefficient(ctx, LARGEST_COEFFICIENT);
    isl_options_set_schedule_max_constant_term(ctx, LARGEST_SHIFT);
}

static isl_schedule *as_written(const struct region *r, isl_union_set *instances)
{
    return isl_schedule_intersect_domain(isl_schedule_copy(r->analysis->original), instances);
}

struct census {
    double constraints;
    bool has_factors; /* Of a counter, other than 1 and -1. */
};

static bool has_factor(isl_constraint *constraint, enum isl_dim_type type)
{
    bool is_found = false;
    for (int i = 0; i < isl_constraint_dim(constraint, type); i++) {
        isl_val *factor = isl_val_abs(isl_constraint_get_coefficient_val(constraint, type, i));
        is_found |= isl_val_gt_si(factor, 1) == isl_bool_true;
        isl_val_free(factor);
    }
    return is_found;
}

static isl_stat look_for_factors(isl_constraint *constraint, void *data)
{
    struct census *census = data;
    census->has_factors |=
        has_factor(constraint, isl_dim_in) || has_factor(constraint, isl_dim_out);
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat count_in_piece(isl_basic_map *piece, void *data)
{
    struct census *census = data;
    isl_stat outcome = isl_stat_ok;
    census->constraints += isl_basic_map_n_constraint(piece);
    census->has_factors |= isl_basic_map_dim(piece, isl_dim_div) > 0;
    if (!census->has_factors)
        outcome = isl_basic_map_foreach_constraint(piece, look_for_factors, census);
    isl_basic_map_free(piece);
    return outcome;
}

static isl_stat count_in_map(isl_map *map, void *census)
{
    const isl_stat outcome = isl_map_foreach_basic_map(map, count_in_piece, census);
    isl_map_free(map);
    return outcome;
}

/* isl counts a pivot as one operation, whatever the size of its table, so a large table gets fewer.
   The scheduler's has rows for each constraint of DEPENDENCES and columns for each statement.  With
   factors its solutions are fractions, and each cut that removes one adds a row of longer numbers.
 */
static void limit_pivots(struct region *r, isl_union_set *instances, isl_union_map *dependences)
{
    struct census census = {0};
    isl_union_map_foreach_map(dependences, count_in_map, &census);
    const double size = census.constraints * isl_union_set_n_set(instances) *
                        (census.has_factors ? COST_OF_CUTS : 1);
    if (size > USUAL_TABLE)
        budget_scale(r, USUAL_TABLE / size);
}

/* Return null if the budget is not enough.  It is renewed either way. */
static isl_schedule *try_scheduler(struct region *r, isl_union_set *instances, isl_union_map *all)
{
    budget_renew(r);
    isl_union_map *dependences = isl_union_map_copy(all);
    dependences = isl_union_map_intersect_domain(dependences, isl_union_set_copy(instances));
    dependences = isl_union_map_intersect_range(dependences, isl_union_set_copy(instances));
    limit_pivots(r, instances, dependences);

    isl_schedule_constraints *wanted = isl_schedule_constraints_on_domain(instances);
    wanted = isl_schedule_constraints_set_validity(wanted, isl_union_map_copy(dependences));
    wanted = isl_schedule_constraints_set_coincidence(wanted, isl_union_map_copy(dependences));
    wanted = isl_schedule_constraints_set_proximity(wanted, dependences);
    isl_schedule *schedule = isl_schedule_constraints_compute_schedule(wanted);

    if (!budget_held(r))
        schedule = isl_schedule_free(schedule);
    budget_renew(r);
    return schedule;
}

static isl_schedule *reordered(struct region *r, isl_union_set *instances)
{
    isl_schedule *schedule =
        try_scheduler(r, isl_union_set_copy(instances), r->analysis->dependences);
    if (!schedule)
        return as_written(r, instances);
    isl_union_set_free(instances);
    return schedule;
}

isl_schedule *schedule_for_tiles(struct region *r, isl_union_set *instances,
                                 isl_union_map *dependences)
{
    set_options(r->analysis->ctx, true);
    return try_scheduler(r, isl_union_set_copy(instances), dependences);
}

/* Return the instances that wait for none, then those that wait only for these, and so on. */
static struct list find_stages(struct region *r, isl_union_set *instances,
                               isl_union_map *dependences)
{
    struct list stages = {0};
    budget_renew(r);
    budget_scale(r, 1.0 / MOST_STAGES);
    isl_union_set *rest = instances;
    while (stages.count < MOST_STAGES && isl_union_set_is_empty(rest) == isl_bool_false) {
        isl_union_set *later =
            isl_union_set_apply(isl_union_set_copy(rest), isl_union_map_copy(dependences));
        later = isl_union_set_coalesce(isl_union_set_intersect(later, isl_union_set_copy(rest)));
        isl_union_set *stage =
            isl_union_set_subtract(isl_union_set_copy(rest), isl_union_set_copy(later));
        list_add(r->arena, &stages, keep_union_set(r, isl_union_set_coalesce(stage)));
        rest = keep_union_set(r, later);
    }
    const bool is_complete = isl_union_set_is_empty(rest) == isl_bool_true && budget_held(r);
    budget_renew(r);
    return is_complete ? stages : (struct list){0};
}

isl_schedule *schedule_in_stages(struct region *r, isl_union_set *instances,
                                 isl_union_map *dependences)
{
    const struct list stages = find_stages(r, instances, dependences);
    isl_schedule *whole = NULL;
    FOR_EACH_ITEM (isl_union_set, stage, stages) {
        isl_schedule *own = schedule_for_tiles(r, stage, dependences);
        if (!own)
            return isl_schedule_free(whole);
        whole = whole ? isl_schedule_sequence(whole, own) : own;
    }
    return whole;
}

static const struct stmt *nest_of(const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    return scope->depth ? scope->loops[0] : statement->stmt;
}

static isl_schedule *compute_schedule(struct region *r)
{
    const struct analysis *analysis = r->analysis;
    struct statement **statements = (struct statement **)analysis->statements.items;
    isl_schedule *whole = isl_schedule_empty(isl_space_params_alloc(analysis->ctx, 0));
    for (int first = 0, end = 0; first < analysis->statements.count; first = end) {
        isl_union_set *part = isl_union_set_empty_ctx(analysis->ctx);
        while (end < analysis->statements.count &&
               (end - first < STATEMENTS_AT_ONCE ||
                nest_of(statements[end]) == nest_of(statements[end - 1])))
            part = isl_union_set_add_set(
                part,
                isl_union_set_extract_set(analysis->instances, statement_space(statements[end++])));
        if (first == 0)
            isl_schedule_free(whole);
        whole = first ? isl_schedule_sequence(whole, reordered(r, part)) : reordered(r, part);
    }
    return whole;
}

struct plan *plan_best(struct region *r, const struct mapping *mapping)
{
    set_options(r->analysis->ctx, mapping->has_wavefronts);
    isl_schedule *schedule = keep_schedule(r, compute_schedule(r));
    struct plan *plan = plan_new(r, schedule, mapping);
    if (plan && budget_held(r))
        return plan;
    budget_renew(r);
    if (mapping->tiles_diagonals) {
        struct mapping plainer = *mapping;
        plainer.tiles_diagonals = false;
        plan = plan_new(r, schedule, &plainer);
        if (plan && budget_held(r))
            return plan;
        budget_renew(r);
    }
    return plan_new(r, r->analysis->original, mapping);
}
