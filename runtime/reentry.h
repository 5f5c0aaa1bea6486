/* SPDX-License-Identifier: MIT-0 */
/* reentry.h: a signal handler may enter a region while its thread is in the runtime, which may hold
   a lock or be inside malloc.  Such a call must take the original loops. */
#ifndef C2CUDA_RUNTIME_REENTRY_H
#define C2CUDA_RUNTIME_REENTRY_H

#include <stdbool.h>

#include "runtime/abi.h"

/* Enter the runtime on this thread, or return false if it has been entered already.  The profile
   then gets a call of REGION in the original loops, unless that is null. */
bool reentry_begin(struct c2cuda_region *region);

/* It keeps errno. */
void reentry_end(void);

#endif
