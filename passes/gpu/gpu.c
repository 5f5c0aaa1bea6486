/* gpu.c: a thread for each point of up to three independent dimensions.

   Axis 0 is x, and gets the dimension along which neighbouring threads touch neighbouring
   addresses.  Each thread runs the rest of the schedule in order. */
#include "passes/gpu/gpu.h"

#include "passes/analysis/context.h"
#include "passes/analysis/survey.h"
#include "passes/gpu/points.h"
#include "passes/transform/generate.h"
#include "passes/transform/plan.h"
#include "passes/transform/times.h"

enum {
    LARGEST_LOCAL_BYTES = 1 << 14
};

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

static int64_t block_size(const struct region *r, int rank, int axis)
{
    static const int shapes[GRID_RANK][GRID_RANK] = {{256}, {32, 8}, {32, 4, 2}};
    return r->options.block[0] ? r->options.block[axis] : shapes[rank - 1][axis];
}

static void improve(struct region *r, const struct origin *origin, struct kernel *kernel)
{
    hold_elements(r, &kernel->body);
    if (!kernel->rank || r->options.block[0] || r->options.is_gpu_plain)
        return;
    if (!tile_product(r, kernel) && !stage_rows(r, kernel) && !stage_windows(r, origin, kernel))
        run_in_columns(r, kernel);
}

static void map_kernel(struct region *r, const struct site *site, struct kernel *kernel)
{
    isl_multi_union_pw_aff *times = subtree_times(site->node);
    int members[MAX_KERNEL_RANK] = {0};
    sort_members(r, site, kernel, times, members);
    kernel->rank = site->independent < GRID_RANK ? site->independent : GRID_RANK;
    kernel->independent = kernel->rank;

    isl_union_set *own = isl_union_set_copy(site->instances);
    struct origin origin = {.site = site};
    isl_set *context = isl_set_copy(site->context);
    for (int d = 0; d < kernel->rank; d++) {
        struct axis *axis = &kernel->axes[d];
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(times, members[d]);
        axis->low = axis->high = var_new(r, VAR_COUNTER, TYPE_I64, time_name(kernel, time));
        axis->size = block_size(r, kernel->rank, d);
        note_spread(kernel, time, SPREAD_PARALLEL);
        axis_set_bounds(r, axis, site->instances, isl_union_pw_aff_copy(time));
        origin.times[d] = keep_union_map(r, isl_union_map_from_union_pw_aff(isl_union_pw_aff_copy(time)));
        context = isl_set_intersect(context, axis_range(r, axis, axis->low));
        own = instances_between(r, own, time, axis->low, axis->high);
    }

    isl_schedule *schedule = isl_schedule_from_domain(own);
    if (times)
        schedule = isl_schedule_insert_partial_schedule(schedule, times);
    origin.schedule = keep_schedule(r, schedule);
    origin.context = keep_set(r, context);
    kernel->body = generate_code(r, isl_schedule_copy(schedule), context);
    if (budget_held(r))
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

bool map_to_gpu(struct region *r)
{
    static const struct mapping mapping = {.map = map_kernel, .parts = 131072, .is_device = true};
    r->why_no_gpu = find_obstacle(r);
    if (r->why_no_gpu)
        return true;

    r->gpu_plan = plan_best(r, &mapping);
    if (!budget_held(r))
        r->gpu_plan = NULL;
    if (!r->gpu_plan)
        r->why_no_gpu = "no loops were found for GPU threads";
    else
        FOR_EACH_ITEM (struct kernel, kernel, r->gpu_plan->kernels)
            stage_shared_arrays(r, kernel);
    budget_renew(r);
    return true;
}
