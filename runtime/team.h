/* SPDX-License-Identifier: MIT-0 */
/* team.h: threads from libgomp, clear of its traps. */
#ifndef C2CUDA_RUNTIME_TEAM_H
#define C2CUDA_RUNTIME_TEAM_H

#include "runtime/abi.h"

/* The part of thread MEMBER, of MEMBERS that run at once. */
typedef void team_job(void *data, int member, int members);

/* How many threads a team may have just now. */
int team_limit(void);

/* Call DRIVER with CALL on a thread that may start teams, if there can be one. */
void team_host(struct c2cuda_call *call, void (*driver)(struct c2cuda_call *call));

/* Return how many threads CALL should ask for to do WORK. */
int team_size(struct c2cuda_call *call, double work);

/* Run JOB on 1 to WANTED threads, this one among them, all in this one's floating-point mode. */
void team_run(struct c2cuda_call *call, int wanted, team_job *job, void *data);

/* Start from nothing in the child of a fork. */
void team_forget(void);

#endif
