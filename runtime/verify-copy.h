/* SPDX-License-Identifier: MIT-0 */
/* verify-copy.h: copies of what a call stores to.  Its parallel code runs on those, so that only
   the original loops change the program's memory. */
#ifndef C2CUDA_RUNTIME_VERIFY_COPY_H
#define C2CUDA_RUNTIME_VERIFY_COPY_H

#include <stdbool.h>

#include "runtime/abi.h"

/* Readable bytes of one row of a result, which the call may store to. */
struct tract {
    const struct c2cuda_result *result;
    long row;            /* Counted from the first that the call has. */
    const char *base;    /* Of that row. */
    const char *address; /* In the program. */
    long size;
    char *before; /* As the call found them. */
    char *after;  /* As its parallel code leaves them. */
};

/* All zeroes is the empty one. */
struct copies {
    struct tract *tracts; /* In the order of the results, their rows and their addresses. */
    long count, room;
    const struct tract **sorted; /* By address, without the variables.  No two overlap. */
    long sorted_count;
    struct mapping *mappings;
    long mapping_count, mapping_room;
    struct c2cuda_array *arrays; /* The call's, but for the bases of those that were copied. */
};

/* Copy the COUNT RESULTS of CALL, whose arrays must not overlap, and point its environment and its
   arrays to the copies.  RESULTS must outlive COPIES.  Return null, or a result that is too large.
 */
const struct c2cuda_result *copies_make(struct copies *copies, struct c2cuda_call *call,
                                        const struct c2cuda_result *results, int count);

/* Once the parallel code has run, take its scalars out of the environment. */
void copies_collect(struct copies *copies);

/* The tract that holds ADDRESS, or null. */
const struct tract *tract_at(const struct copies *copies, const char *address);

void copies_free(struct copies *copies);

#endif
