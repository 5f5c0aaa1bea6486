/* SPDX-License-Identifier: MIT-0 */
/* roster.h: which of a thread's workers have ended.  libgomp ends some whenever the program's own
   OpenMP code takes a smaller team, and exits if it cannot create them again. */
#ifndef C2CUDA_RUNTIME_ROSTER_H
#define C2CUDA_RUNTIME_ROSTER_H

struct roster;

/* Return the roster of this thread, which leads teams, or null if memory ran out.  Subtract the
   workers that have ended since the last time from *WORKERS. */
struct roster *roster_call(int *workers);

/* This thread is a worker of ROSTER's leader. */
void roster_join(struct roster *roster);

#endif
