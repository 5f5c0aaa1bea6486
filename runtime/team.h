/* SPDX-License-Identifier: MIT-0 */
/* team.h: threads from libgomp, clear of its traps. */
#ifndef C2CUDA_RUNTIME_TEAM_H
#define C2CUDA_RUNTIME_TEAM_H

#include "runtime/abi.h"
#include "runtime/crew.h"

/* How many threads a team may have just now. */
int team_limit(void);

/* From now on, start teams only of the size that the program's own OpenMP code would take. */
void team_keep_whole(void);

/* Why a call of WORK operations could get fewer threads here than from OpenMP, or null. */
const char *team_why_smaller(const struct c2cuda_region *region, double work);

/* Call DRIVER with CALL on a thread that may start teams, if there can be one.  The
   threads that it gathers stay together until it returns. */
void team_host(struct c2cuda_call *call, void (*driver)(struct c2cuda_call *call));

/* Return how many threads CALL should plan for to do WORK.  Earlier calls and timings have no say,
   since a compiler that may fuse can round the edges of a tile differently from its middle. */
int team_size(struct c2cuda_call *call, double work);

/* Return how many of WANTED threads stand ready for CALL, this one among them. */
int team_gather(struct c2cuda_call *call, int wanted);

/* Run JOB on as many MEMBERS as were just gathered, all in this thread's floating-point mode. */
void team_run(struct c2cuda_call *call, int members, crew_job *job, void *data);

/* The crew that runs CALL's jobs of several members. */
const struct crew *team_crew(const struct c2cuda_call *call);

/* Start from nothing in the child of a fork. */
void team_forget(void);

#endif
