/* SPDX-License-Identifier: MIT-0 */
/* merge.h: records of output from many sorted runs, in the order of their times. */
#ifndef C2CUDA_RUNTIME_MERGE_H
#define C2CUDA_RUNTIME_MERGE_H

#include <stdbool.h>

#include "runtime/abi.h"

/* A sorted run in a file, and the room that it is read through.  Sizes are in bytes, and whole
   numbers of records. */
struct filed_run {
    int file;
    long offset, size;
    long *window, window_size;
};

/* All but FORMAT starts as zero.  Among equal times, the run that was added first comes first. */
struct merge {
    const struct c2cuda_output *format;
    struct cursor *heap;
    long count, room;
    bool started;
    bool failed; /* Memory ran out, or a file could not be read. */
};

/* Add the sorted runs that make up the COUNT RECORDS, which must outlast the merge. */
void merge_add_records(struct merge *merge, const long *records, long count);

/* Add RUN, which is not empty, and which the merge uses up. */
void merge_add_file(struct merge *merge, struct filed_run *run);

/* Return the next record, which lasts until the next call, or null at the end or on failure.
   Unless it fails, errno is kept. */
const long *merge_next(struct merge *merge);

void merge_free(struct merge *merge);

#endif
