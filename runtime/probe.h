/* SPDX-License-Identifier: MIT-0 */
/* probe.h: finding out whether threads can be had, before libgomp stakes the process on it. */
#ifndef C2CUDA_RUNTIME_PROBE_H
#define C2CUDA_RUNTIME_PROBE_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>

/* Return how many of WANTED more threads libgomp can safely be asked to create now. */
int probe_threads(int wanted);

/* Return ACTION (DATA), which runs while a probe waits, if there can be one.

   Where main has ended by pthread_exit, the C library does not count the thread that runs the exit
   handlers.  If that starts threads and they all end, it calls exit again, without waiting. */
int probe_escort(int (*action)(void *data), void *data);

/* Return whether there is the memory that libgomp allocates for a team of SIZE. */
bool probe_memory(int size);

/* Which keys have a value in this thread. */
struct thread_keys {
    bool is_set[PTHREAD_KEYS_MAX];
};

void probe_keys(struct thread_keys *keys);

/* Set *OUT to a key that has been given a value since BEFORE, or return false. */
bool probe_new_key(const struct thread_keys *before, pthread_key_t *out);

#endif
