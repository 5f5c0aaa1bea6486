/* SPDX-License-Identifier: MIT-0 */
#include "runtime/tiles.h"

#include <errno.h>

#include "runtime/call.h"
#include "runtime/settings.h"
#include "runtime/team.h"

/* Return false, with nothing run, if one thread is best.  GRID is a copy, since one thread is
   better off with the preferred sizes. */
static bool run_on_threads(struct c2cuda_call *call, struct grid grid, int threads, double work)
{
    const struct call_state *state = call->state;

    if (grid.tiling->independent > 0) {
        const struct share_plan plan = share_plan(&grid, threads, state->named);

        if (plan.threads > 1)
            share_run(call, &grid, &plan, work);
        return plan.threads > 1;
    }
    threads = pipeline_plan(&grid, threads, work, state->named);
    if (threads > 1)
        pipeline_run(call, &grid, threads);
    return threads > 1;
}

void tiles_run(struct c2cuda_call *call, const struct c2cuda_tiling *tiling,
               const void *environment, double work)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
    struct grid grid;
    int saved_errno = errno;

    if (!grid_start(&grid, tiling, environment, settings.isa))
        return;
    grid_fit_cache(&grid, settings.cache_size);
    int threads = tiling->independent > 0 || tiling->rank > 1 ? team_size(call, work) : 1;
    if (threads == 1 || !run_on_threads(call, grid, threads, work))
        grid_walk(&grid, 0, box);
    errno = saved_errno;
}
