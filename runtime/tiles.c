/* SPDX-License-Identifier: MIT-0 */
#include "runtime/tiles.h"

#include "runtime/call.h"
#include "runtime/pace.h"
#include "runtime/policy.h"
#include "runtime/settings.h"
#include "runtime/team.h"

static _Thread_local struct pace pace;

/* Return how many of PLAN's threads were gathered, which is one if the launch is to run ALONE. */
static int run_plan(struct c2cuda_call *call, const struct grid *grid,
                    const struct share_plan *plan, double work, bool alone)
{
    const int members = alone ? 1 : team_gather(call, plan->threads);

    if (grid->tiling->independent > 0)
        share_run(call, grid, plan, members, work);
    else
        pipeline_run(call, grid, members);
    return members;
}

static void run_paced(struct c2cuda_call *call, const struct grid *grid,
                      const struct share_plan *plan, double work)
{
    const bool is_timed = pace_is_on_trial(&pace);
    const long start = is_timed ? nanoseconds() : 0;

    if (run_plan(call, grid, plan, work, pace.is_alone) > 1 || pace.is_alone)
        pace_count(&pace, work, plan->threads, is_timed ? (double)(nanoseconds() - start) : 0);
}

/* Return false, with nothing run, if one thread is best.  GRID is a copy, since one thread is
   better off with the preferred sizes. */
static bool run_on_threads(struct c2cuda_call *call, struct grid grid, int threads, double work)
{
    const struct call_state *state = call->state;
    const struct share_plan plan =
        grid.tiling->independent > 0
            ? share_plan(&grid, threads, state->named)
            : (struct share_plan){.threads = pipeline_plan(&grid, threads, work, state->named)};

    if (plan.threads < 2)
        return false;
    if (state->named || state->is_alone || work > PACE_MOST_WORK)
        run_plan(call, &grid, &plan, work, state->is_alone);
    else
        run_paced(call, &grid, &plan, work);
    return true;
}

/* Where tiles may show in the bits, sizes alone decide them, whatever runs them. */
static bool plans_for_one(const struct c2cuda_call *call)
{
    const struct call_state *state = call->state;

    if (call->region->flags & C2CUDA_REGION_TILES_SHOW)
        return !state->named && policy_is_brief(call->region->flags, call->work);
    return state->is_alone;
}

__attribute__((noinline)) static void run_grid(struct c2cuda_call *call,
                                               const struct c2cuda_tiling *tiling,
                                               const void *environment, double work)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
    struct grid grid;

    if (!grid_start(&grid, tiling, environment, settings.isa))
        return;
    grid_fit_cache(&grid, settings.cache_size);
    const bool may_share = (tiling->independent > 0 || tiling->rank > 1) && !plans_for_one(call);
    const int threads = may_share ? team_size(call, work) : 1;
    if (tiling->independent > 0)
        share_coarsen(&grid, threads, work);
    if (threads == 1 || !run_on_threads(call, grid, threads, work))
        grid_walk(&grid, 0, box);
}

/* Return false, with nothing run, if the space needs several tiles. */
static bool run_as_one_tile(const struct c2cuda_tiling *tiling, const void *environment)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];

    for (int d = 0; d < tiling->rank; d++) {
        tiling->narrow(environment, d, box);
        if (box[d].last < box[d].first)
            return true;
        if (range_length(box[d]) > tiling->size[d])
            return false;
    }
    tiling->run[settings.isa](environment, box);
    return true;
}

void tiles_run(struct c2cuda_call *call, const struct c2cuda_tiling *tiling,
               const void *environment, double work)
{
    const struct call_state *state = call->state;
    const double load = work * state->weight;
    const bool is_small =
        (!state->named && load < 2 * C2CUDA_WORK_PER_THREAD) || plans_for_one(call);

    if (!is_small || !run_as_one_tile(tiling, environment))
        run_grid(call, tiling, environment, load);
}
