/* SPDX-License-Identifier: MIT-0 */
/* util.h: small arithmetic that the whole runtime shares. */
#ifndef C2CUDA_RUNTIME_UTIL_H
#define C2CUDA_RUNTIME_UTIL_H

#include <stdlib.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    /* Data that different threads write lies this far apart: cache lines are fetched in pairs. */
    CACHE_PADDING = 128,
    PAGE = 4096 /* Every page size is a multiple of it. */
};

static inline long min_long(long a, long b)
{
    return a < b ? a : b;
}

static inline long max_long(long a, long b)
{
    return a > b ? a : b;
}

/* A / B rounded up, for A >= 0 and B > 0. */
static inline long divide_up(long a, long b)
{
    return a / b + (a % b != 0);
}

static inline long round_up(long a, long b)
{
    return divide_up(a, b) * b;
}

static inline long nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* Return ITEMS, which has *ROOM for items of SIZE bytes, or its replacement with room for at least
   WANTED > 0.  If memory runs out, return null and change nothing. */
static inline void *with_room(void *items, long *room, long wanted, size_t size)
{
    if (wanted <= *room)
        return items;
    const long larger = max_long(max_long(wanted, 2 * *room), 8);
    void *moved = realloc(items, (size_t)larger * size);
    if (moved)
        *room = larger;
    return moved;
}

#endif
