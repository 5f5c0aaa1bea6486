/* Arrays that touch an unreadable page, for tests of loads that must not be made. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Return BYTES that end at such a page, or if AT_START begin after one. */
static inline void *guarded(size_t bytes, int at_start)
{
    const size_t page = 4096, room = (bytes + page - 1) / page * page;
    char *pages = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, room, PROT_READ | PROT_WRITE))
        abort();
    return pages + page + (at_start ? 0 : room - bytes);
}

static inline void print_hash(const char *name, const void *data, size_t bytes)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3u;
    printf("%s %lx\n", name, (unsigned long)hash);
}
