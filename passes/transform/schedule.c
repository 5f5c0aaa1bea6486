/* schedule.c: interchange, distribution, fusion and skewing, all by isl's scheduler. */
#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/transform/plan.h"

/* The scheduler's work grows faster than the number of statements, so it sees a long region a few
   nests at a time.  Larger skews and shifts than these give loops that do not pay. */
enum {
    STATEMENTS_AT_ONCE = 24,
    LARGEST_COEFFICIENT = 20,
    LARGEST_SHIFT = 20
};

static void set_options(isl_ctx *ctx, const struct mapping *mapping)
{
    isl_options_set_schedule_outer_coincidence(ctx, !mapping->has_wavefronts);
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

static isl_schedule *reordered(struct region *r, isl_union_set *instances)
{
    budget_renew(r);
    isl_union_map *dependences = isl_union_map_copy(r->analysis->dependences);
    dependences = isl_union_map_intersect_domain(dependences, isl_union_set_copy(instances));
    dependences = isl_union_map_intersect_range(dependences, isl_union_set_copy(instances));

    isl_schedule_constraints *wanted =
        isl_schedule_constraints_on_domain(isl_union_set_copy(instances));
    wanted = isl_schedule_constraints_set_validity(wanted, isl_union_map_copy(dependences));
    wanted = isl_schedule_constraints_set_coincidence(wanted, isl_union_map_copy(dependences));
    wanted = isl_schedule_constraints_set_proximity(wanted, dependences);
    isl_schedule *schedule = isl_schedule_constraints_compute_schedule(wanted);

    if (!budget_held(r))
        schedule = isl_schedule_free(schedule);
    budget_renew(r);
    if (!schedule)
        return as_written(r, instances);
    isl_union_set_free(instances);
    return schedule;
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
    set_options(r->analysis->ctx, mapping);
    isl_schedule *schedule = keep_schedule(r, compute_schedule(r));
    struct plan *plan = plan_new(r, schedule, mapping);
    if (plan && budget_held(r))
        return plan;
    budget_renew(r);
    return plan_new(r, r->analysis->original, mapping);
}
