/* footprint.h: the bytes that a kernel, copy or fill reads and writes. */
#ifndef GPUSIM_FOOTPRINT_H
#define GPUSIM_FOOTPRINT_H

#include "testsuite/gpusim/machine/buffer.h"

struct ranges {
    struct range *items;
    size_t count, capacity;
};

struct footprint {
    struct ranges reads, writes;
    bool has_host_memory;
};

/* Note an access to SIZE bytes of BUFFER at ADDRESS, before it is made.  If they are the host's,
   the device holds them from now on: they must not change, and those that it WRITES are poisoned.
 */
void footprint_add(struct footprint *footprint, struct buffer *buffer, uint64_t address,
                   uint64_t size, bool writes);

/* Sort and merge the ranges, as the functions below need. */
void footprint_close(struct footprint *footprint);
void footprint_free(struct footprint *footprint);

/* Return the first bytes that A and B have in common, which may be none. */
struct range ranges_overlap(const struct ranges *a, const struct ranges *b);

/* Give the host memory in FOOTPRINT back to the host, with what the device wrote there, or take it
   again.  It is a fault if the host has changed it. */
void footprint_release(const struct footprint *footprint);
void footprint_hold(const struct footprint *footprint);

#endif
