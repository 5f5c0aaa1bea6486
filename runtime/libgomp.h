/* SPDX-License-Identifier: MIT-0 */
/* libgomp.h: the part of omp.h that the runtime uses.  GCC's own header is closed to Clang's
   tools. */
#ifndef C2CUDA_RUNTIME_LIBGOMP_H
#define C2CUDA_RUNTIME_LIBGOMP_H

int omp_get_active_level(void);
int omp_get_level(void);
int omp_get_max_active_levels(void);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_proc_bind(void); /* 0 if threads are not bound. */
int omp_get_thread_limit(void);
int omp_get_thread_num(void);

/* The two ends of a parallel region, from libgomp's ABI.  The other threads of the team call WORK,
   while the caller goes on as its first. */
void GOMP_parallel_start(void (*work)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

/* ThreadSanitizer cannot see how libgomp orders a region's fork and its join.  These stand before
   and after each, with an address that names it. */
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define HAPPENS_BEFORE(address) __tsan_release(address)
#define HAPPENS_AFTER(address) __tsan_acquire(address)
#else
#define HAPPENS_BEFORE(address) ((void)0)
#define HAPPENS_AFTER(address) ((void)0)
#endif

#endif
