/* SPDX-License-Identifier: MIT-0 */
/* crew.h: one OpenMP team that stays together for many jobs.

   A parallel region costs two of libgomp's barriers, each with a system call.  A crew opens one
   region, and its workers wait inside it for the leader's jobs. */
#ifndef C2CUDA_RUNTIME_CREW_H
#define C2CUDA_RUNTIME_CREW_H

#include <fenv.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/util.h"

enum {
    CREW_MOST = 512, /* Jobs keep a cache line for each member on the stack. */
    CREW_GROUPS = 8
};

/* The part of thread MEMBER, of MEMBERS that run at once. */
typedef void crew_job(void *data, int member, int members);

/* A number that threads wait for a change of. */
struct bell {
    atomic_ulong value;
    atomic_uint naps; /* Odd if a thread may be asleep. */
};

struct counter {
    alignas(CACHE_PADDING) atomic_long value;
};

struct crew {
    alignas(CACHE_PADDING) struct bell order; /* A job's number and its members. */
    crew_job *job;
    void *data;
    void (*settle)(const void *data);
    const void *settle_data;
    int size; /* With the leader. */
    bool is_crowded;
    fenv_t mode;
    alignas(CACHE_PADDING) struct bell finished; /* The last order that was carried out. */
    /* Workers report in groups, so that few contend for one counter. */
    struct counter workers_done[CREW_GROUPS], groups_done;
};

/* Start CREW with at most SIZE threads, the caller among them, which libgomp must be able to have.
   Each worker calls SETTLE with DATA, and takes over the caller's floating-point mode.  If the
   crew IS_CROWDED, a thread that waits gives up its processor at once. */
void crew_open(struct crew *crew, int size, bool is_crowded, void (*settle)(const void *data),
               const void *data);

/* Run JOB on the first MEMBERS of CREW, at least two, and wait for them. */
void crew_run(struct crew *crew, int members, crew_job *job, void *data);

void crew_close(struct crew *crew);

/* Let a moment pass in a member of CREW that has found ATTEMPTS times that it must wait. */
void crew_relax(const struct crew *crew, unsigned long attempts);

#endif
