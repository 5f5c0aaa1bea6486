/* SPDX-License-Identifier: MIT-0 */
/* policy.h: where work pays.  These are pure functions of sizes and hardware, so that a program
   makes the same choices, and gives the same bits, on each run. */
#ifndef C2CUDA_RUNTIME_POLICY_H
#define C2CUDA_RUNTIME_POLICY_H

#include <stdbool.h>

#include "runtime/abi.h"

enum {
    POLICY_START_WORK = 1500000,      /* As long as it takes to start a thread. */
    POLICY_LAUNCHES_FOR_CALL = 4,     /* What moving the scalars and waiting cost in a stay. */
    POLICY_BEST_MULTIPROCESSORS = 200 /* Assumed of a device that is not open yet. */
};

struct demand {
    double work, launches, bytes; /* BYTES go to or from a device. */
    bool has_cpu_code;
};

struct hardware {
    int processors;
    int multiprocessors; /* 0 if no device can take the call. */
};

/* The target that `auto' takes.  CUDA stands for the device. */
enum c2cuda_target policy_target(const struct demand *demand, const struct hardware *hardware);

/* Whether a device that was already started did all that is DONE sooner than the CPU would. */
bool policy_stay_has_paid(const struct demand *done, const struct hardware *hardware);

/* Whether it has at least lost no more time than the CPU spent on the EARLIER calls. */
bool policy_stay_goes_on(const struct demand *done, const struct demand *earlier,
                         const struct hardware *hardware);

/* Whether the VISITS between two calls, and the small TRANSFERS that they have caused, cost less
   than taking all the BYTES that the stay holds to the host and back. */
bool policy_visits_pay(long visits, long transfers, double bytes);

/* How many threads, of at most LIMIT, WORK operations keep busy. */
int policy_threads(double work, int limit, bool named);

/* How many threads, of at most LIMIT, are worth starting for a caller whose calls have held WORK
   operations in all. */
int policy_threads_started(double work, int limit);

#endif
