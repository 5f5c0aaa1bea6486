/* SPDX-License-Identifier: MIT-0 */
/* policy.h: where work pays.  These are pure functions of sizes and hardware, so that a program
   whose bits depend on the target makes the same choices on each run. */
#ifndef C2CUDA_RUNTIME_POLICY_H
#define C2CUDA_RUNTIME_POLICY_H

#include <stdbool.h>

#include "runtime/abi.h"

enum {
    POLICY_START_WORK = 1500000,         /* As long as it takes to start a thread. */
    POLICY_LAUNCHES_FOR_CALL = 4,        /* What moving the scalars and waiting cost in a stay. */
    POLICY_LEAST_DEVICE_WORK = 40000000, /* No call or stay with less repays a device's start. */
    /* Assumed of a device that is not open yet.  None counts as better. */
    POLICY_BEST_MULTIPROCESSORS = 200,
    POLICY_BEST_DOUBLE_COST = 2
};

enum way {
    WAY_ORIGINAL,
    WAY_ONE_THREAD,
    WAY_THREADS,
    WAY_DEVICE,
    WAY_COUNT
};

struct demand {
    double work, launches, bytes; /* BYTES go to or from a device. */
    double chain;                 /* As in struct c2cuda_call. */
    unsigned flags;               /* The region's. */
    bool has_cpu_code;
};

/* What a device has yet to do before it can run a region. */
enum chore {
    CHORE_DRIVER = 1, /* Start, and make a context. */
    CHORE_BUILD = 2   /* Compile OpenCL. */
};

struct hardware {
    int threads;
    int multiprocessors; /* 0 if no device can take the call. */
    int double_cost;     /* Of the device's operations on doubles, over those on floats. */
    unsigned chores;
    double error; /* The device's measured times over its forecasts, or 0 if they are not known. */
};

/* SECONDS are infinite for a way that is closed.  The device's first call takes START more. */
struct forecast {
    double seconds[WAY_COUNT];
    double start;
};

/* That of WORK operations and that many LAUNCHES in REGION, if nothing need move. */
struct demand policy_demand(const struct c2cuda_region *region, double work, double launches);

/* The original loops are closed to a region whose CPU code may give other bits. */
struct forecast policy_forecast(const struct demand *demand, const struct hardware *hardware);

/* The fastest way for one call, which pays for the start. */
enum way policy_way(const struct forecast *forecast);

/* Whether that is the device. */
bool policy_device_pays(const struct demand *demand, const struct hardware *hardware);

/* The seconds of the fastest way on the host. */
double policy_host_seconds(const struct forecast *forecast);

/* Whether a call of WORK operations in a region with FLAGS would be over before a team is up. */
bool policy_is_brief(unsigned flags, double work);

/* How many times over its work counts, if a call on the CPU takes PACE seconds an operation. */
double policy_weight(double pace);

/* Whether a stay has gained, if its calls took LOST seconds more on the device than on the host. */
bool policy_stay_has_paid(double lost);

/* Whether the VISITS between two calls, and the small TRANSFERS that they have caused, cost less
   than taking all the BYTES that the stay holds to the host and back. */
bool policy_visits_pay(long visits, long transfers, double bytes);

/* How many threads, of at most LIMIT, WORK operations keep busy. */
int policy_threads(double work, int limit, bool named);

/* How many threads, of at most LIMIT, are worth starting for a caller whose calls have held WORK
   operations in all. */
int policy_threads_started(double work, int limit);

#endif
