/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/cache.h"

#include <sched.h>
#include <stdio.h>

#include "runtime/abi.h"
#include "runtime/process.h"
#include "runtime/util.h"

long cache_share(const char *size, const char *sharers)
{
    char *unit;
    const long kibibytes = strtol(size, &unit, 10);
    long threads = 0;

    if (kibibytes <= 0 || *unit != 'K')
        return C2CUDA_USUAL_CACHE;
    for (const char *digit = sharers; *digit; digit++)
        threads += __builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
    const long share = (min_long(kibibytes, 1L << 30) << 10) / max_long(threads, 1);
    return min_long(max_long(share, CACHE_LEAST), CACHE_MOST);
}

/* The first two caches in Linux's list are the first level's, for data and for instructions. */
static void read_attribute(const char *name, char *text, size_t size)
{
    char path[96];

    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%ld/cache/index2/%s",
                   max_long(sched_getcpu(), 0), name);
    process_read(path, text, size);
}

long cache_size(void)
{
    char size[32], sharers[512];

    read_attribute("size", size, sizeof size);
    read_attribute("shared_cpu_map", sharers, sizeof sharers);
    return cache_share(size, sharers);
}
