/* SPDX-License-Identifier: MIT-0 */
/* workspace.h: memory that each thread keeps from one call to the next. */
#ifndef C2CUDA_RUNTIME_WORKSPACE_H
#define C2CUDA_RUNTIME_WORKSPACE_H

/* Return SIZE bytes, aligned to a page and not cleared, or null.  They are this thread's until it
   asks again or ends.  errno is left alone. */
void *workspace_get(long size);

#endif
