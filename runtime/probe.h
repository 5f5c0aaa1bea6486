/* SPDX-License-Identifier: MIT-0 */
/* probe.h: finding out whether threads can be had, before libgomp stakes the process on it. */
#ifndef C2CUDA_RUNTIME_PROBE_H
#define C2CUDA_RUNTIME_PROBE_H

/* Return how many of WANTED more threads libgomp can safely be asked to create now. */
int probe_threads(int wanted);

#endif
