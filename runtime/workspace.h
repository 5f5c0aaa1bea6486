/* SPDX-License-Identifier: MIT-0 */
/* workspace.h: memory that each thread keeps from one call to the next. */
#ifndef C2CUDA_RUNTIME_WORKSPACE_H
#define C2CUDA_RUNTIME_WORKSPACE_H

/* Return SIZE bytes, aligned to a page and not cleared, or null.  They are the caller's until
   workspace_put, so a signal handler that asks meanwhile gets null.  errno is left alone. */
void *workspace_get(long size);

/* Give back what workspace_get returned, if that was not null. */
void workspace_put(void);

#endif
