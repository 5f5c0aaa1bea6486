/* SPDX-License-Identifier: MIT-0 */
/* cache.h: how much second-level cache a thread has. */
#ifndef C2CUDA_RUNTIME_CACHE_H
#define C2CUDA_RUNTIME_CACHE_H

enum {
    CACHE_LEAST = 128 << 10,
    CACHE_MOST = 4 << 20
};

/* Return one thread's bytes, within those limits, of a cache that Linux describes by the texts
   SIZE, such as "1280K", and SHARERS, a mask of processors in hexadecimal. */
long cache_share(const char *size, const char *sharers);

/* Return that for the processor that the caller is on. */
long cache_size(void);

#endif
