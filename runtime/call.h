/* SPDX-License-Identifier: MIT-0 */
/* call.h: what the runtime keeps for a region, and for one entry into it. */
#ifndef C2CUDA_RUNTIME_CALL_H
#define C2CUDA_RUNTIME_CALL_H

#include <pthread.h>
#include <stdbool.h>

#include "runtime/abi.h"

/* It points to nothing in the object, which may be unloaded. */
struct region_state {
    /* For C2CUDA_VERIFY: how many calls it has taken, and what it has reported. */
    _Atomic long trials;
    _Atomic bool has_differed, was_undecided;
    struct record *record;            /* Null unless profiling. */
    _Atomic double stay_error;        /* For struct hardware, from the last stay that it moved. */
    struct kernel *_Atomic kernels[]; /* Each is null until its first launch. */
};

struct call_counts {
    long parallel_launches, bytes_to_device, bytes_from_device;
    long verified, undecided, differences;         /* Calls, by what C2CUDA_VERIFY found. */
    long kernel_nanoseconds, transfer_nanoseconds; /* By the device's clock. */
    long cpu_nanoseconds;                          /* In the CPU code, while profiling. */
    long opening_nanoseconds;                      /* Likewise, in starting a device. */
};

/* The last time that the original loops would have set errno. */
struct errno_note {
    pthread_mutex_t lock;
    bool present;
    int value, length;
    long order[C2CUDA_MAX_ORDER];
};

struct call_state {
    bool named;              /* The target was asked for, so cost is no argument. */
    bool is_alone;           /* One thread runs all the tiles. */
    double weight;           /* See choice_weight. */
    struct team *team;       /* Set while the call is on the CPU. */
    struct offload *offload; /* Set while the call is on a device. */
    struct journal *journal; /* Null if the region has no output. */
    long *wasted_record;     /* Takes every record of a call that is being repeated. */
    struct call_counts counts;
    struct errno_note error;
};

/* Return REGION's state, made on first use, or null if memory ran out. */
struct region_state *region_state(struct c2cuda_region *region);

/* Whether a device has launched any of REGION's kernels. */
bool region_is_loaded(const struct c2cuda_region *region);

void call_start(struct call_state *state, bool named);

/* See note_errno in abi.h. */
void call_note_errno(struct c2cuda_call *call, int value, const long *order, int length);

/* Give CALL a journal if its region needs one.  If memory runs out, record that and return false.
 */
bool call_open_journal(struct c2cuda_call *call);

/* See note_output in abi.h. */
long *call_note_output(struct c2cuda_call *call);

#endif
