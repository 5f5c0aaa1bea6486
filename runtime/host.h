/* SPDX-License-Identifier: MIT-0 */
/* host.h: a call on the CPU, and the threads and memory that an entry borrows before its call. */
#ifndef C2CUDA_RUNTIME_HOST_H
#define C2CUDA_RUNTIME_HOST_H

#include <stdbool.h>

#include "runtime/abi.h"

/* Run CALL's CPU code.  If it cannot start, record why and return false. */
bool host_run(struct c2cuda_call *call);

/* Return SIZE bytes to free, aligned as a call's scratch is, or null. */
void *host_scratch(long size);

/* Have PART go through COUNT items of SIZE bytes, on several threads if they are many.  One thread
   copies far more slowly than a device's link does. */
void host_stream(c2cuda_part_function *part, void *data, long count, long size);

/* See share, allocate and release in abi.h. */
void host_share(c2cuda_part_function *part, void *data, long count, double work, int forked);
void *host_allocate(long size);
void host_release(void *memory);

#endif
