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

struct cursor {
    const long *next, *end;
    long rank;
    struct filed_run *rest; /* Or null. */
};

/* All but FORMAT starts as zero, unless HEAP has ROOM for every run and is not freed.  Among equal
 * times, the run that was added first comes first. */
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

/* Write all of MERGE as RUN, through its window. */
bool merge_write(struct merge *merge, const struct filed_run *run);

void merge_free(struct merge *merge);

/* Sort RUN, which is in any order, with no memory but a little stack.  It may move to as many bytes
   at SPARE_OFFSET in its file. */
bool merge_sort_file(const struct c2cuda_output *format, struct filed_run *run, long spare_offset);

bool write_all(int file, const char *from, long size, long offset);

#endif
