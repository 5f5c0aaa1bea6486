/* SPDX-License-Identifier: MIT-0 */
/* policy.h: where work pays.  These are pure functions of sizes and hardware, so that a program
   makes the same choices, and gives the same bits, on each run. */
#ifndef C2CUDA_RUNTIME_POLICY_H
#define C2CUDA_RUNTIME_POLICY_H

#include <stdbool.h>

#include "runtime/abi.h"

enum {
    POLICY_LEAST_WORK = 8000, /* Below it, entering the runtime costs more than it gains. */
    POLICY_WORK_PER_THREAD = 20000,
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

/* How many threads, of at most LIMIT, WORK operations keep busy. */
int policy_threads(double work, int limit, bool named);

#endif
