/* SPDX-License-Identifier: MIT-0 */
/* rows.h: the rows of an array.  A flat array has one, at its base. */
#ifndef C2CUDA_RUNTIME_ROWS_H
#define C2CUDA_RUNTIME_ROWS_H

#include <stdbool.h>

#include "runtime/abi.h"

static inline bool has_table(const struct c2cuda_array *array)
{
    return array->flags & C2CUDA_ARRAY_ROWS;
}

/* Whether memory that ARRAY describes must be probed before it is read. */
static inline bool needs_probes(const struct c2cuda_array *array)
{
    return (array->flags & C2CUDA_ARRAY_UNSURE) ||
           (has_table(array) && (array->flags & C2CUDA_ARRAY_MASKED));
}

/* Whether ARRAY has too many rows to walk.  What follows is only for arrays that do not. */
bool table_too_long(const struct c2cuda_array *array);

/* The number of ARRAY's rows, absent ones included. */
long row_count(const struct c2cuda_array *array);

/* The entries of ARRAY's table that are read, counted from its base. */
struct c2cuda_span table_span(const struct c2cuda_array *array);

/* A walk over the rows that are present, which are those whose entries are readable and not null.
   All but ARRAY starts as zero. */
struct row_walk {
    const struct c2cuda_array *array;
    long number; /* The current row's, counted from the array's first. */
    char *base;  /* The current row's. */
    long next, readable_end;
};

/* Step WALK to its next row, or return false. */
bool row_next(struct row_walk *walk);

#endif
