/* SPDX-License-Identifier: MIT-0 */
/* pace.h: whether short launches run faster on one thread.

   Steps that pass their data from core to core can be several times slower on a team, which no
   count of operations shows.  So now and then a few launches are timed each way.  The tiles are the
   same either way, and so are the results. */
#ifndef C2CUDA_RUNTIME_PACE_H
#define C2CUDA_RUNTIME_PACE_H

#include <stdbool.h>

enum {
    PACE_MOST_WORK = 10000000 /* A longer launch has more data than a core's own caches hold. */
};

/* The launches of one thread.  It starts as zeroes. */
struct pace {
    bool is_alone; /* How the next launch should run. */
    bool has_begun;
    int launches; /* In this trial. */
    double rest;  /* The work to do before the next trial. */
    double batch_work, batch_time, trial_work;
    double best_rate[2]; /* In this trial, by IS_ALONE. */
};

/* Whether the time of the next launch is needed. */
static inline bool pace_is_on_trial(const struct pace *pace)
{
    return pace->rest <= 0;
}

/* Count a launch of WORK operations for THREADS, which ran as PACE said and took TIME. */
void pace_count(struct pace *pace, double work, int threads, double time);

#endif
