/* cpu.c: a kernel runs one rectangular tile of a permutable band.

   The tile's corners are parameters, so the runtime can choose its size and hand out the tiles. */
#include "passes/cpu/cpu.h"

#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/rules/apply.h"
#include "passes/rules/stand_in.h"
#include "passes/transform/accumulate.h"
#include "passes/cpu/contraction.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

static bool is_counter(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind != VAR_INPUT && e->var->kind != VAR_DERIVED;
}

static bool has_varying_length(const struct stmt *s, const void *data)
{
    if (s->kind == STMT_FOR)
        return expr_any(s->first, is_counter, data) || expr_any(s->last, is_counter, data);
    return s->kind == STMT_LOOP || (s->value && expr_has_op(s->value, OP_INVOKE));
}

static bool is_uneven(const struct kernel *kernel)
{
    const struct stmt *s = heaviest(kernel->statements)->stmt;
    for (int k = kernel->outer.count + 1; k < s->scope->depth; k++)
        if (has_varying_length(s->scope->loops[k], NULL))
            return true;
    return stmt_any(s, has_varying_length, NULL);
}

static struct var *corner(struct region *r, const char *name, const char *end)
{
    return var_new(r, VAR_COUNTER, TYPE_I64,
                   arena_printf(r->arena, "%s_%s", name ? name : "c", end));
}

static bool has_order_of_rule(const struct region *r, const struct kernel *kernel)
{
    FOR_EACH_ITEM (struct statement, statement, kernel->statements)
        if (keeps_its_order(r, statement))
            return true;
    return false;
}

static struct stmt *code_as_written(struct region *r, const struct site *site, isl_union_set *tile,
                                    struct nest_shape *shape)
{
    isl_schedule *order = isl_schedule_from_domain(isl_union_set_copy(tile));
    isl_multi_union_pw_aff *times = subtree_times(site->node);
    *shape = (struct nest_shape){.inner = -1, .lanes = -1, .rows = -1};
    for (int d = 0; d < site->count && site->count > 1; d++)
        shape->inner = site->members[d] > shape->inner ? site->members[d] : shape->inner;
    return generate_code(r, times ? isl_schedule_insert_partial_schedule(order, times) : order,
                         site->context);
}

static struct stmt *tile_code(struct region *r, const struct site *site,
                              const struct kernel *kernel, isl_union_set *tile,
                              isl_union_map *dependences, isl_multi_union_pw_aff *times,
                              struct nest_shape *shape)
{
    if (has_order_of_rule(r, kernel))
        return code_as_written(r, site, tile, shape);
    struct stmt *code = generate_code(
        r, order_tile(r, isl_union_set_copy(tile), dependences, times, shape), site->context);
    shape->is_diagonal &= mark_sweeps(r, code);
    shape->is_packed =
        !kernel->is_brief && budget_held(r) && pack_contractions(r, code) && shape->rows >= 0;
    return code;
}

/* The one axis along which the heaviest statement keeps adding to one element, or -1. */
static int axis_of_terms(struct region *r, const struct site *site, const struct kernel *kernel,
                         isl_multi_union_pw_aff *times)
{
    const struct statement *statement = heaviest(kernel->statements);
    int found = -1, count = 0;
    for (int d = site->independent; d < site->count && is_accumulation(statement); d++) {
        const struct movement movement = movement_along(statement, times, site->members[d]);
        if (stride_of(r, statement, statement->stmt->target->access, &movement) == STRIDE_NONE) {
            found = d;
            count++;
        }
    }
    return count == 1 && site->count > 1 ? found : -1;
}

/* Return SITE with AXIS last, so that each element takes all its terms before the next tile. */
static struct site with_axis_last(struct site site, int axis)
{
    const int member = site.members[axis];
    for (int d = axis; d < site.count - 1; d++)
        site.members[d] = site.members[d + 1];
    site.members[site.count - 1] = member;
    return site;
}

/* The dependences of SITE that only its last axis carries. */
static isl_union_map *dependences_in_place(struct region *r, const struct site *site,
                                           isl_multi_union_pw_aff *times)
{
    isl_union_map *in_place = isl_union_map_copy(site->dependences);
    for (int d = 0; d < site->count - 1; d++)
        in_place = isl_union_map_eq_at_multi_union_pw_aff(
            in_place, isl_multi_union_pw_aff_from_union_pw_aff(
                          isl_multi_union_pw_aff_get_at(times, site->members[d])));
    return keep_union_map(r, in_place);
}

/* In a factorisation or a triangular solve, elements wait for each other only in the tiles on a
   diagonal.  Give the other tiles code of their own, if it has a better SHAPE. */
static void add_regular_tiles(struct region *r, const struct site *site, struct kernel *kernel,
                              isl_union_set *tile, isl_multi_union_pw_aff *times,
                              struct nest_shape *shape)
{
    isl_union_map *in_place = dependences_in_place(r, site, times);
    isl_union_map *crossing =
        isl_union_map_subtract(isl_union_map_copy(site->dependences), isl_union_map_copy(in_place));
    crossing = isl_union_map_intersect_domain(crossing, isl_union_set_copy(tile));
    crossing = isl_union_map_intersect_range(crossing, isl_union_set_copy(tile));
    isl_set *irregular = isl_set_coalesce(isl_set_remove_divs(isl_union_map_params(crossing)));
    keep_set(r, irregular);
    if (isl_set_is_empty(irregular) != isl_bool_false)
        return;

    struct nest_shape better;
    struct stmt *code = tile_code(r, site, kernel, tile, in_place, times, &better);
    if (better.rows < 0 && (better.lanes < 0 || shape->lanes >= 0))
        return;
    kernel->is_regular =
        expr_unary(r, OP_NOT, expr_from_set(r, isl_set_copy(irregular), site->context));
    kernel->body = stmt_if(r, nowhere, kernel->is_regular, code, kernel->body);
    *shape = better;
}

/* The loops of the source are shared with the plan for a device. */
static void unroll_vector_loop(struct stmt *s, void *region)
{
    if (s->role != ROLE_VECTOR || s->loop || s->var->unroll || stmts_have_loop(s->body))
        return;
    const int copies = (int)choose(region, CHOICE_UNROLL, 1);
    s->var->unroll = copies > 1 ? copies : 0;
}

static void map_kernel(struct region *r, const struct site *given, struct kernel *kernel)
{
    isl_multi_union_pw_aff *times = subtree_times(given->node);
    const int terms = axis_of_terms(r, given, kernel, times);
    const struct site ordered = terms < 0 ? *given : with_axis_last(*given, terms),
                      *site = &ordered;
    kernel->rank = site->count;
    kernel->independent = site->independent;
    kernel->is_uneven = is_uneven(kernel);
    if (kernel->independent)
        kernel->is_uneven = choose(r, CHOICE_STEALING, kernel->is_uneven);

    isl_union_set *tile = isl_union_set_copy(site->instances);
    for (int d = 0; d < kernel->rank; d++) {
        struct axis *axis = &kernel->axes[d];
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(times, site->members[d]);
        axis->low = corner(r, time_name(r, kernel, time), "first");
        axis->high = corner(r, time_name(r, kernel, time), "last");
        const enum spread rest = site->independent ? SPREAD_NONE : SPREAD_WAVEFRONT;
        add_dimension(r, kernel, time, d < site->independent ? SPREAD_PARALLEL : rest);
        axis_set_bounds(r, axis, tile, isl_union_pw_aff_copy(time));
        tile = instances_between(r, tile, time, axis->low, axis->high);
    }

    struct nest_shape shape;
    kernel->body =
        tile_code(r, site, kernel, keep_union_set(r, tile), site->dependences, times, &shape);
    if (terms >= 0 && shape.rows < 0 && !kernel->is_brief && budget_held(r))
        add_regular_tiles(r, site, kernel, tile, times, &shape);
    choose_sizes(r, site, kernel, times, shape);
    isl_multi_union_pw_aff_free(times);

    hoist_loads(r, kernel->body);
    FOR_EACH_STMT (s, kernel->body) /* What follows cannot see the memory that such calls reach. */
        kernel->is_brief |= stmt_acts(s);
    if (kernel->is_brief)
        return;
    speculate_loads(r, kernel->body);
    struct stmt *short_rows = when_rows_are_short(r, kernel);
    tabulate_columns(r, kernel);
    if (short_rows) {
        short_rows->technique = TECHNIQUE_SHORT_ROWS;
        short_rows->replaced = short_rows->body;
        short_rows->otherwise = kernel->body;
        kernel->body = short_rows;
    }
    order_reversal(r, kernel);
    stmts_visit(kernel->body, unroll_vector_loop, r);
    add_variants(r, kernel);
}

/* What a rule has made runs even if it is sequential.  No estimate can say what that or a rule's
   call gains, so neither has a cost test unless the region is automatic. */
static void give_rules_effect(struct region *r, const struct mapping *mapping)
{
    bool is_untested = !r->cpu_plan;
    FOR_EACH_STMT (s, r->body)
        is_untested |= stmt_acts(s);
    if (!r->cpu_plan && budget_held(r))
        r->cpu_plan = plan_on_one_thread(r, mapping);
    if (is_untested && !r->options.is_automatic && r->options.preferred == C2CUDA_TARGET_AUTO)
        r->options.preferred = C2CUDA_TARGET_CPU;
}

/* Is the deepest statement in a loop that is parallel by itself, inside one that is not? */
static bool has_time_loop(const struct region *r)
{
    if (!r->analysis->statements.count)
        return false;
    const struct scope *scope = heaviest(r->analysis->statements)->stmt->scope;
    bool is_repeated = false;
    for (int k = 0; k < scope->depth; k++) {
        const struct loop *loop = scope->loops[k]->loop;
        if (loop && loop->why == WHY_NONE && is_repeated)
            return true;
        is_repeated |= loop && loop->why != WHY_NONE;
    }
    return false;
}

bool map_to_cpu(struct region *r)
{
    struct mapping mapping = {.has_wavefronts = true,
                              .is_cpu = true,
                              .allowance = &r->options.allowance.cpu,
                              .map = map_kernel,
                              .reduce = map_cpu_reduction};
    if (!r->options.wants_cpu)
        return true;
    mapping.has_wavefronts = !has_time_loop(r) || choose(r, CHOICE_TIME_TILES, true);
    r->cpu_plan = plan_best(r, &mapping);
    if (r->is_rewritten)
        give_rules_effect(r, &mapping);
    return true;
}
