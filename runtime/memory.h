/* SPDX-License-Identifier: MIT-0 */
/* memory.h: the host's side of arrays. */
#ifndef C2CUDA_RUNTIME_MEMORY_H
#define C2CUDA_RUNTIME_MEMORY_H

#include <stdbool.h>

#include "runtime/abi.h"
#include "runtime/util.h"

static inline long span_size(struct c2cuda_span span)
{
    return span.begin < span.end ? span.end - span.begin : 0;
}

static inline struct c2cuda_span span_common(struct c2cuda_span a, struct c2cuda_span b)
{
    return (struct c2cuda_span){max_long(a.begin, b.begin), min_long(a.end, b.end)};
}

static inline char *host_pointer(long address)
{
    return (char *)address;
}

/* See readable in abi.h. */
int memory_readable(const void *address, long size);

/* Return the first stretch of SPAN, counted from BASE, that can be read.  It is empty if
   there is none. */
struct c2cuda_span first_readable_part(const char *base, struct c2cuda_span span);

/* For each such stretch PART of SPAN.  That is all of it unless it NEEDS_PROBES. */
#define FOR_EACH_READABLE(part, base, span, needs_probes)                                          \
    for (struct c2cuda_span part = (needs_probes) ? first_readable_part(base, span) : (span);      \
         span_size(part);                                                                          \
         part = first_readable_part(base, (struct c2cuda_span){part.end, (span).end}))

/* Return the least span that covers BOX. */
struct c2cuda_span box_span(const struct c2cuda_box *box);

/* Whether BOX, which is not empty, names every byte of its span. */
bool box_is_contiguous(const struct c2cuda_box *box);

/* Return BOX, which is not empty, with each dimension that leaves no gaps folded into the run. */
struct c2cuda_box box_merge_runs(const struct c2cuda_box *box);

/* How many bytes BOX names, if its runs do not overlap but for those that merge. */
double box_size(const struct c2cuda_box *box);

/* Whether each run of BOX lies after the one before. */
bool box_ascends(const struct c2cuda_box *box);

bool box_equal(const struct c2cuda_box *a, const struct c2cuda_box *b);

/* A walk over all but the last dimension of a box.  OFFSET starts as the box's start. */
struct box_walk {
    long offset, index[C2CUDA_MAX_BOX_RANK];
};

/* Step WALK to the next plane of BOX, or return false. */
bool box_next_plane(const struct c2cuda_box *box, struct box_walk *walk);

/* Whether OUTER, which ascends, is seen at once to name every byte that INNER does. */
bool box_contains(const struct c2cuda_box *outer, const struct c2cuda_box *inner);

/* Copy the bytes of BOX, which ascends, that lie in SPAN.  TO and FROM stand for SPAN's start. */
void box_copy_part(const struct c2cuda_box *box, struct c2cuda_span span, char *to,
                   const char *from);

/* This and the next may use threads; see host_stream. */
void copy_rows(char *to, long to_pitch, const char *from, long from_pitch, long width, long rows);

/* Copy to TO each of the COUNT grains of FROM whose byte in MASK is set. */
void mask_store(const char *mask, long count, long grain, char *to, const char *from);

/* Copy to TO those of the SIZE bytes of FROM that differ from REFERENCE's, and with each perhaps
   the rest of its aligned GRAIN of TO.  GRAIN is a power of two. */
void store_changes(char *to, const char *from, const char *reference, long size, long grain);

#endif
