/* gpu.c: a thread for each point of up to three independent dimensions.

   Axis 0 is x, and gets the dimension along which neighbouring threads touch neighbouring
   addresses.  Each thread runs the rest of the schedule in order. */
#include "passes/gpu/gpu.h"

#include <isl/ilp.h>

#include "passes/analysis/context.h"
#include "passes/analysis/survey.h"
#include "passes/gpu/points.h"
#include "passes/gpu/slabs.h"
#include "passes/gpu/wavefront.h"
#include "passes/transform/generate.h"
#include "passes/transform/plan.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

enum {
    LARGEST_LOCAL_BYTES = 1 << 14,
    FEW_VALUES = 8,    /* As many as the members of a structure. */
    LOADS_AT_ONCE = 16 /* In a thread that walks down a column. */
};

static bool takes_few_values(const struct site *site, isl_multi_union_pw_aff *times, int member)
{
    isl_union_pw_aff *time = isl_union_pw_aff_intersect_domain(
        isl_multi_union_pw_aff_get_at(times, member), isl_union_set_copy(site->instances));
    isl_val *most = isl_union_pw_aff_max_val(isl_union_pw_aff_copy(time));
    isl_val *span = isl_val_sub(most, isl_union_pw_aff_min_val(time));
    const bool is_few =
        isl_val_is_int(span) == isl_bool_true && isl_val_cmp_si(span, FEW_VALUES) < 0;
    isl_val_free(span);
    return is_few;
}

/* Store SITE's independent members in MEMBERS, from the most contiguous to the least. */
static void sort_members(struct region *r, const struct site *site, const struct kernel *kernel,
                         isl_multi_union_pw_aff *times, int *members)
{
    const struct statement *statement = heaviest(kernel->statements);
    int ratings[MAX_KERNEL_RANK];
    for (int i = 0; i < site->independent; i++) {
        const struct movement movement = movement_along(statement, times, site->members[i]);
        const int rating = movement.moves ? contiguity(r, statement, &movement) : INT32_MIN;
        int at = i;
        for (; at > 0 && ratings[at - 1] <= rating; at--) {
            ratings[at] = ratings[at - 1];
            members[at] = members[at - 1];
        }
        ratings[at] = rating;
        members[at] = site->members[i];
    }
}

/* Return how many of those MEMBERS are too short to be x, and are better as loops in a thread. */
static int count_short(const struct site *site, isl_multi_union_pw_aff *times, const int *members)
{
    int count = 0;
    while (site->independent > 1 && count < site->independent &&
           takes_few_values(site, times, members[count]))
        count++;
    return count < site->independent ? count : 0;
}

static int64_t block_size(const struct region *r, int rank, int axis)
{
    static const int shapes[GRID_RANK][GRID_RANK] = {{256}, {32, 8}, {32, 4, 2}};
    if (r->options.block[0])
        return r->options.block[axis];
    const int usual = shapes[rank - 1][axis];
    return axis > 1 ? usual : choose(r, axis ? CHOICE_BLOCK_Y : CHOICE_BLOCK_X, usual);
}

struct descent {
    struct region *r;
    struct var *x;
};

/* A kernel of one axis may have few threads, and each must then keep many loads under way. */
static void unroll_descent(struct stmt *s, void *data)
{
    const struct descent *descent = data;
    struct list loads = {0};
    if (s->kind != STMT_FOR || loop_is_short(s) || stmts_have_loop(s->body) || s->var->unroll ||
        (s->loop && s->loop->unroll) || stmts_size(s->body) > LOADS_AT_ONCE * 4)
        return;
    collect_sure_loads(descent->r, s->body, &loads);
    FOR_EACH_ITEM (struct expr, load, loads)
        if (expr_uses(load, descent->x) && element_step(descent->r, load, s->var) == UNKNOWN_STEP)
            s->var->unroll = LOADS_AT_ONCE;
}

/* Give KERNEL the first mapping that suits it, and return which that is. */
static enum technique make_tiles(struct region *r, const struct origin *origin,
                                 struct kernel *kernel)
{
    const struct list tables = find_tables(r, kernel);
    const bool may_reshape = !r->options.block[0];
    const bool may_stage = may_reshape && choose(r, CHOICE_SHARED_MEMORY, true);
    if (may_stage && tile_product(r, kernel))
        return TECHNIQUE_PRODUCT;
    if (may_reshape && (!stmts_have_loop(kernel->body) || choose(r, CHOICE_TEAMS, true)) &&
        split_points(r, kernel))
        return TECHNIQUE_TEAMS;
    enum technique technique = TECHNIQUE_NONE;
    if (may_stage && stage_rows(r, kernel))
        technique = TECHNIQUE_ROW_PANELS;
    else if (may_stage && stage_windows(r, origin, kernel))
        technique = TECHNIQUE_WINDOWS;
    else if (may_reshape && run_in_columns(r, kernel))
        technique = TECHNIQUE_COLUMNS;
    if (!tables.count || choose(r, CHOICE_CONSTANT_TABLES, true))
        pass_tables(r, kernel, tables);
    return technique;
}

static void improve(struct region *r, const struct origin *origin, struct kernel *kernel)
{
    struct kernel *untiled = NEW(r->arena, struct kernel);
    *untiled = *kernel;
    untiled->body = stmts_copy(r, kernel->body);
    kernel->technique = make_tiles(r, origin, kernel);
    /* The axes of teams no longer count points. */
    if (kernel->technique != TECHNIQUE_TEAMS && kernel->is_blockwise && kernel->rank > 1)
        kernel->untiled = untiled;
    if (!kernel->is_blockwise && kernel->rank == 1)
        stmts_visit(kernel->body, unroll_descent, &(struct descent){r, kernel->axes[0].low});
}

static void map_kernel(struct region *r, const struct site *site, struct kernel *kernel)
{
    if (site->count && !site->independent) {
        map_wavefront(r, site, kernel);
        return;
    }
    isl_multi_union_pw_aff *times = subtree_times(site->node);
    int members[MAX_KERNEL_RANK] = {0};
    sort_members(r, site, kernel, times, members);
    const int skipped = r->options.block[0] ? 0 : count_short(site, times, members);
    kernel->rank =
        site->independent - skipped < GRID_RANK ? site->independent - skipped : GRID_RANK;
    kernel->independent = kernel->rank;

    isl_union_set *own = isl_union_set_copy(site->instances);
    struct origin origin = {.site = site};
    isl_set *context = isl_set_copy(site->context);
    for (int d = 0; d < kernel->rank; d++) {
        struct axis *axis = &kernel->axes[d];
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(times, members[skipped + d]);
        axis->low = axis->high = var_new(r, VAR_COUNTER, TYPE_I64, time_name(r, kernel, time));
        axis->size = block_size(r, kernel->rank, d);
        add_dimension(r, kernel, time, SPREAD_PARALLEL);
        axis_set_bounds(r, axis, site->instances, isl_union_pw_aff_copy(time));
        note_axis(r, site, axis, time);
        origin.times[d] =
            keep_union_map(r, isl_union_map_from_union_pw_aff(isl_union_pw_aff_copy(time)));
        context = isl_set_intersect(context, axis_range(r, axis, axis->low));
        own = instances_between(r, own, time, axis->low, axis->high);
    }

    isl_schedule *schedule = isl_schedule_from_domain(own);
    if (times)
        schedule = isl_schedule_insert_partial_schedule(schedule, times);
    origin.schedule = keep_schedule(r, schedule);
    origin.context = keep_set(r, context);
    kernel->body = generate_code(r, isl_schedule_copy(schedule), context);
    hold_elements(r, &kernel->body);
    if (budget_held(r) && kernel->rank && !kernel->is_brief && !r->options.is_gpu_plain)
        improve(r, &origin, kernel);
}

static bool is_long_double(const struct expr *e, const void *data)
{
    (void)data;
    return e->type == TYPE_LONG_DOUBLE;
}

static void find_pure_call(struct expr *e, void *name)
{
    if (e->callee && e->callee->kind == CALLEE_PURE)
        *(const char **)name = e->callee->name;
}

static void find_inexact_call(struct expr *e, void *name)
{
    if (e->function && !e->function->is_exact)
        *(const char **)name = e->function->name;
}

static const char *find_obstacle(const struct region *r)
{
    const char *callee = NULL;
    if (!r->options.wants_gpu)
        return "the file was compiled without a GPU target";
    stmts_visit_exprs(r->body, find_pure_call, &callee);
    if (callee)
        return arena_printf(r->arena, "a GPU cannot call '%s'", callee);
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps)
            stmt_visit_exprs(sweep, find_inexact_call, &callee);
    if (callee)
        return arena_printf(r->arena, "a subscript depends on '%s', which a GPU rounds differently",
                            callee);
    FOR_EACH_STMT (s, r->body)
        if (stmt_any_expr(s, is_long_double, NULL))
            return "a GPU has no long double";
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_STORAGE && array->var->object_size > LARGEST_LOCAL_BYTES)
            return arena_printf(r->arena, "'%s' is too large for each GPU thread", array->name);
    return NULL;
}

static void finish_kernels(struct region *r, struct list *kernels)
{
    for (int i = 0; i < kernels->count; i++) {
        struct kernel *kernel = kernels->items[i];
        stage_shared_arrays(r, kernel);
        if (kernel->untiled) {
            kernel->untiled->number = kernels->count;
            list_add(r->arena, kernels, kernel->untiled);
        }
    }
}

bool map_to_gpu(struct region *r)
{
    const struct mapping mapping = {.may_reshape = !r->options.is_gpu_plain,
                                    .allowance = &r->options.allowance.gpu,
                                    .map = map_kernel,
                                    .reduce = map_gpu_reduction};
    r->why_no_gpu = find_obstacle(r);
    if (r->why_no_gpu)
        return true;

    free_pitches(r);
    r->gpu_plan = plan_best(r, &mapping);
    if (!budget_held(r))
        r->gpu_plan = NULL;
    if (r->gpu_plan && !r->options.is_gpu_plain &&
        (r->gpu_plan->kernels.count < 2 || choose(r, CHOICE_LAUNCH_FUSION, true)))
        fuse_launches(r, r->gpu_plan);
    if (!r->gpu_plan)
        r->why_no_gpu = "no loops were found for GPU threads";
    else
        finish_kernels(r, &r->gpu_plan->kernels);
    if (r->gpu_plan && choose(r, CHOICE_SLABS, true))
        find_cuts(r, r->gpu_plan);
    budget_renew(r);
    return true;
}
