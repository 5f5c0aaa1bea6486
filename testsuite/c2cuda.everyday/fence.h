// Memory between two pages that fault when touched.
#ifndef FENCE_H
#define FENCE_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Returns size zeroed bytes that end where an inaccessible page begins.
static inline void *allocate_fenced(size_t size)
{
    size_t page = sysconf(_SC_PAGESIZE), rounded = (size + page - 1) / page * page;
    char *map = mmap(NULL, rounded + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (map == MAP_FAILED || mprotect(map + page, rounded, PROT_READ | PROT_WRITE))
        abort();
    return map + page + rounded - size;
}

#endif
