/* SPDX-License-Identifier: MIT-0 */
/* libgomp.h: the part of omp.h that the runtime uses.  GCC's own header is closed to Clang's
   tools. */
#ifndef C2CUDA_RUNTIME_LIBGOMP_H
#define C2CUDA_RUNTIME_LIBGOMP_H

int omp_get_level(void);
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_proc_bind(void); /* 0 if threads are not bound. */
int omp_get_thread_limit(void);
int omp_get_thread_num(void);

#endif
