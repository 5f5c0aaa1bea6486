/* SPDX-License-Identifier: MIT-0 */
#include "runtime/pace.h"

#include <math.h>

enum {
    FIRST_REST = 200, /* Launches for each worker.  Fewer could not repay a trial. */
    BATCH = 6,        /* Whole steps, if a step has one, two or three launches. */
    /* Each way.  The best batch counts, as caches are cold in one and interrupts strike another. */
    TRIAL = 3 * BATCH,
    /* A rest is this many times what its trial lost, within limits that are counted in trials. */
    PATIENCE = 64,
    LEAST_REST = 16,
    MOST_REST_ALONE = 256
};

/* Noise must not make a team lose. */
static const double margin = 1.15;

static void decide(struct pace *pace)
{
    const double gain = pace->best_rate[true] / pace->best_rate[false];
    const bool is_alone = gain > margin;
    const double trials =
        is_alone ? fmin(PATIENCE * (gain - 1), MOST_REST_ALONE) : PATIENCE * (1 / gain - 1);

    *pace = (struct pace){.is_alone = is_alone,
                          .has_begun = true,
                          .rest = fmax(trials, LEAST_REST) * pace->trial_work / 2};
}

static void end_batch(struct pace *pace)
{
    double *best = &pace->best_rate[pace->is_alone];

    *best = fmax(*best, pace->batch_work / fmax(pace->batch_time, 1));
    pace->trial_work += pace->batch_work;
    pace->batch_work = pace->batch_time = 0;
}

void pace_count(struct pace *pace, double work, int threads, double time)
{
    if (!pace->has_begun)
        *pace = (struct pace){.has_begun = true, .rest = FIRST_REST * work * (threads - 1)};
    if (!pace_is_on_trial(pace)) {
        pace->rest -= work;
        pace->is_alone &= pace->rest > 0;
        return;
    }
    pace->batch_work += work;
    pace->batch_time += time;
    if (++pace->launches % BATCH == 0)
        end_batch(pace);
    if (pace->launches == TRIAL)
        pace->is_alone = true;
    else if (pace->launches == 2 * TRIAL)
        decide(pace);
}
