/* SPDX-License-Identifier: MIT-0 */
/* opencl-cache.h: built programs on disk.  Any number of processes may use one folder at once, and
   whatever goes wrong there is only a miss. */
#ifndef C2CUDA_RUNTIME_OPENCL_CACHE_H
#define C2CUDA_RUNTIME_OPENCL_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* Make the absolute FOLDER if need be.  Return whether it is there, and is this user's alone to
   write. */
bool opencl_cache_prepare(const char *folder);

/* Return a new copy of the *SIZE bytes that were added under KEY, or null. */
unsigned char *opencl_cache_find(const char *folder, const char *key, size_t *size);

/* It also removes the entries that have long been unused. */
void opencl_cache_add(const char *folder, const char *key, const unsigned char *bytes, size_t size);

#endif
