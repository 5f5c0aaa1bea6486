/* schedule.c: interchange, distribution, fusion and skewing, all by isl's scheduler. */
#include <isl/constraint.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/rules/apply.h"
#include "passes/rules/tiles.h"
#include "passes/transform/plan.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

/* The scheduler's work grows faster than the number of statements, so it sees a long region a few
   nests at a time.  Larger skews and shifts than these give loops that do not pay. */
enum {
    STATEMENTS_AT_ONCE = 24,
    LARGEST_COEFFICIENT = 20,
    LARGEST_SHIFT = 20,
    MOST_STAGES = 8,
    MOST_SIDES = 12
};

/* The size of a table, as limit_pivots measures it, that gets the whole budget.  The largest that a
   PolyBench kernel has is twice that, and needs a third of the budget. */
enum {
    USUAL_TABLE = 6000,
    COST_OF_CUTS = 3
};

static void set_options(isl_ctx *ctx, bool has_wavefronts, bool fuses)
{
    isl_options_set_schedule_serialize_sccs(ctx, !fuses);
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

isl_schedule *schedule_for_tiles(struct region *r, isl_union_set *instances,
                                 isl_union_map *dependences)
{
    set_options(r->analysis->ctx, true, true);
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

/* Return INSTANCES as convex isl_union_sets that do not meet. */
static struct list pieces_of(struct region *r, isl_union_set *instances)
{
    struct list pieces = {0};
    isl_set_list *sets = isl_union_set_get_set_list(instances);
    for (int i = 0; i < isl_set_list_size(sets); i++) {
        isl_set *set = keep_set(r, isl_set_make_disjoint(isl_set_list_get_at(sets, i)));
        isl_basic_set_list *parts = isl_set_get_basic_set_list(set);
        for (int k = 0; k < isl_basic_set_list_size(parts); k++) {
            isl_union_set *piece =
                isl_union_set_from_basic_set(isl_basic_set_list_get_at(parts, k));
            if (keep_union_set(r, piece))
                list_add(r->arena, &pieces, piece);
        }
        isl_basic_set_list_free(parts);
    }
    isl_set_list_free(sets);
    return pieces;
}

/* Extend TIMES, of which there is one less than SITE has members, to PIECE: the last of them get
   those members that move there.  Return false if all do. */
static bool add_side(const struct site *site, isl_union_set *piece, isl_union_pw_aff **times)
{
    isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(site->node);
    int left = site->count - 1;
    for (int m = site->count - 1; m >= 0; m--) {
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(band, site->members[m]);
        if (takes_several_values(site->node, piece, time) && --left >= 0)
            times[left] = isl_union_pw_aff_union_add(
                times[left], isl_union_pw_aff_intersect_domain(isl_union_pw_aff_copy(time),
                                                               isl_union_set_copy(piece)));
        isl_union_pw_aff_free(time);
    }
    isl_multi_union_pw_aff_free(band);
    for (int d = 0; d < left; d++)
        times[d] = isl_union_pw_aff_union_add(
            times[d], isl_union_pw_aff_val_on_domain(isl_union_set_copy(piece),
                                                     isl_val_zero(isl_union_set_get_ctx(piece))));
    return left >= 0;
}

static bool are_independent(isl_union_set *instances, isl_union_map *dependences)
{
    isl_union_set *later =
        isl_union_set_apply(isl_union_set_copy(instances), isl_union_map_copy(dependences));
    const bool are_apart = isl_union_set_is_disjoint(later, instances) == isl_bool_true;
    isl_union_set_free(later);
    return are_apart;
}

isl_schedule *schedule_by_sides(struct region *r, const struct site *site,
                                isl_union_map *dependences)
{
    isl_union_set *instances = keep_union_set(r, isl_schedule_node_get_domain(site->node));
    const struct list pieces = pieces_of(r, instances);
    if (pieces.count < 2 || pieces.count > MOST_SIDES)
        return NULL;
    isl_union_pw_aff *times[MAX_KERNEL_RANK] = {0};
    for (int d = 0; d < site->count - 1; d++)
        times[d] = isl_union_pw_aff_empty(isl_union_set_get_space(instances));
    bool are_sides = true;
    FOR_EACH_ITEM (isl_union_set, piece, pieces)
        are_sides = are_sides && add_side(site, piece, times);

    isl_multi_union_pw_aff *band = isl_multi_union_pw_aff_from_union_pw_aff(times[0]);
    for (int d = 1; d < site->count - 1; d++)
        band = isl_multi_union_pw_aff_flat_range_product(
            band, isl_multi_union_pw_aff_from_union_pw_aff(times[d]));
    if (!are_sides || !are_independent(instances, dependences)) {
        isl_multi_union_pw_aff_free(band);
        return NULL;
    }
    isl_schedule_node *top =
        isl_schedule_node_child(isl_schedule_node_from_domain(isl_union_set_copy(instances)), 0);
    top = isl_schedule_node_band_set_permutable(
        isl_schedule_node_insert_partial_schedule(top, band), 1);
    isl_schedule *schedule = isl_schedule_node_get_schedule(top);
    isl_schedule_node_free(top);
    return schedule;
}

static isl_union_set *instances_of(const struct analysis *analysis, int first, int end)
{
    isl_union_set *part = isl_union_set_empty_ctx(analysis->ctx);
    for (int i = first; i < end; i++)
        part = isl_union_set_add_set(
            part, isl_union_set_extract_set(analysis->instances,
                                            statement_space(analysis->statements.items[i])));
    return part;
}

/* Schedule the nests that have the statements from FIRST to before END, about AT_ONCE statements at
   a time.  Nests that take too much work together are tried one by one. */
static isl_schedule *schedule_nests(struct region *r, int first, int end, int at_once)
{
    const struct analysis *analysis = r->analysis;
    const int middle = end_of_nest(analysis, first + at_once < end ? first + at_once : end);
    isl_schedule *schedule =
        try_scheduler(r, instances_of(analysis, first, middle), analysis->dependences);
    if (!schedule && end_of_nest(analysis, first + 1) < middle)
        schedule = schedule_nests(r, first, middle, 1);
    if (!schedule)
        schedule = as_written(r, instances_of(analysis, first, middle));
    return middle < end ? isl_schedule_sequence(schedule, schedule_nests(r, middle, end, at_once))
                        : schedule;
}

/* Schedule the statements from FIRST on.  On the CPU, the order that a rule has given is kept. */
static isl_schedule *schedule_from(struct region *r, int first, bool is_cpu)
{
    const struct list all = r->analysis->statements;
    const bool is_kept = is_cpu && keeps_its_order(r, all.items[first]);
    int end = first + 1;
    while (end < all.count && (is_cpu && keeps_its_order(r, all.items[end])) == is_kept)
        end++;
    isl_schedule *schedule =
        is_kept ? join_loops_for_tiles(r, as_written(r, instances_of(r->analysis, first, end)))
                : schedule_nests(r, first, end, r->options.is_brief ? 1 : STATEMENTS_AT_ONCE);
    return end < all.count ? isl_schedule_sequence(schedule, schedule_from(r, end, is_cpu))
                           : schedule;
}

static isl_schedule *compute_schedule(struct region *r, bool is_cpu)
{
    return r->analysis->statements.count
               ? schedule_from(r, 0, is_cpu)
               : isl_schedule_empty(isl_space_params_alloc(r->analysis->ctx, 0));
}

struct plan *plan_best(struct region *r, const struct mapping *mapping)
{
    const bool fuses =
        !mapping->is_cpu || r->analysis->statements.count < 2 || choose(r, CHOICE_FUSION, true);
    set_options(r->analysis->ctx, mapping->has_wavefronts, fuses);
    isl_schedule *schedule = keep_schedule(r, compute_schedule(r, mapping->is_cpu));
    struct plan *plan = plan_new(r, schedule, mapping);
    if (plan && budget_held(r))
        return plan;
    budget_renew(r);
    if (mapping->may_reshape) {
        struct mapping plainer = *mapping;
        plainer.may_reshape = false;
        plan = plan_new(r, schedule, &plainer);
        if (plan && budget_held(r))
            return plan;
        budget_renew(r);
    }
    return plan_new(r, r->analysis->original, mapping);
}
