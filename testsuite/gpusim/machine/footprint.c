/* footprint.c: the bytes that a kernel, copy or fill reads and writes.

   The device works on a copy of page-locked memory.  It takes bytes from the host when it first
   wants them, and gives them back only when the host has waited, so a host that does not wait reads
   poison, and one that writes too early is found out. */
#include "testsuite/gpusim/machine/footprint.h"

#include <inttypes.h>
#include <stdlib.h>

enum hold {
    HOLD_NONE,
    HOLD_READ,
    HOLD_WRITTEN
};

/* Change the hold on SIZE bytes at ADDRESS: end it if HOLD is none, and else make it at least that.
 */
static void change_hold(struct buffer *buffer, uint64_t address, uint64_t size, enum hold hold)
{
    unsigned char *host = (unsigned char *)(uintptr_t)address;
    unsigned char *bytes = buffer->bytes + (address - buffer->base);
    unsigned char *holds = buffer->holds + (address - buffer->base);

    for (uint64_t i = 0; i < size; i++) {
        enum hold old = holds[i];
        if (old == HOLD_NONE)
            bytes[i] = host[i];
        else if (host[i] != (old == HOLD_WRITTEN ? POISON_BYTE : bytes[i]))
            fault("missing synchronisation: the host wrote to 0x%" PRIx64
                  " before it had waited for the device to %s it",
                  address + i, old == HOLD_WRITTEN ? "write" : "read");
        if (hold == HOLD_WRITTEN)
            host[i] = POISON_BYTE;
        else if (hold == HOLD_NONE && old == HOLD_WRITTEN)
            host[i] = bytes[i];
        if (hold == HOLD_NONE || hold > old)
            holds[i] = (unsigned char)hold;
    }
}

void footprint_add(struct footprint *footprint, struct buffer *buffer, uint64_t address,
                   uint64_t size, bool writes)
{
    struct ranges *ranges = writes ? &footprint->writes : &footprint->reads;
    struct range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

    if (last && last->base + last->size == address)
        last->size += size;
    else
        PUSH(*ranges) = (struct range){address, size};
    if (!buffer_is_host(buffer))
        return;
    if (writes && buffer->is_read_only)
        fault("the device writes to 0x%" PRIx64 ", which is registered as read-only", address);
    footprint->has_host_memory = true;
    change_hold(buffer, address, size, writes ? HOLD_WRITTEN : HOLD_READ);
}

static int lowest_first(const void *a, const void *b)
{
    const struct range *left = a, *right = b;

    return (left->base > right->base) - (left->base < right->base);
}

static void merge(struct ranges *ranges)
{
    size_t last = 0;

    if (ranges->count == 0)
        return;
    qsort(ranges->items, ranges->count, sizeof *ranges->items, lowest_first);
    for (size_t i = 1; i < ranges->count; i++) {
        struct range *kept = &ranges->items[last], next = ranges->items[i];
        if (next.base > kept->base + kept->size)
            ranges->items[++last] = next;
        else if (next.base + next.size > kept->base + kept->size)
            kept->size = next.base + next.size - kept->base;
    }
    ranges->count = ranges->capacity = last + 1;
    struct range *fitted = allocate(ranges->count, sizeof *fitted);
    memcpy(fitted, ranges->items, ranges->count * sizeof *fitted);
    free(ranges->items);
    ranges->items = fitted;
}

void footprint_close(struct footprint *footprint)
{
    merge(&footprint->reads);
    merge(&footprint->writes);
}

void footprint_free(struct footprint *footprint)
{
    free(footprint->reads.items);
    free(footprint->writes.items);
}

struct range ranges_overlap(const struct ranges *a, const struct ranges *b)
{
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        struct range common = range_intersect(a->items[i], b->items[j]);
        if (common.size)
            return common;
        if (a->items[i].base < b->items[j].base)
            i++;
        else
            j++;
    }
    return (struct range){0};
}

/* A range of host memory may span buffers that adjoin. */
static void change_holds(const struct ranges *ranges, enum hold hold)
{
    for (size_t i = 0; i < ranges->count; i++) {
        struct range rest = ranges->items[i];
        while (rest.size && !is_device_address(rest.base)) {
            struct buffer *buffer = buffer_at(rest.base);
            uint64_t size = range_intersect(rest, (struct range){buffer->base, buffer->size}).size;
            change_hold(buffer, rest.base, size, hold);
            rest = (struct range){rest.base + size, rest.size - size};
        }
    }
}

void footprint_release(const struct footprint *footprint)
{
    change_holds(&footprint->reads, HOLD_NONE);
    change_holds(&footprint->writes, HOLD_NONE);
}

void footprint_hold(const struct footprint *footprint)
{
    change_holds(&footprint->reads, HOLD_READ);
    change_holds(&footprint->writes, HOLD_WRITTEN);
}
