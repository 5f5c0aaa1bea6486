/* SPDX-License-Identifier: MIT-0 */
/* overlap.h: whether what a call stores through one array or row may meet another. */
#ifndef C2CUDA_RUNTIME_OVERLAP_H
#define C2CUDA_RUNTIME_OVERLAP_H

#include "runtime/abi.h"

enum overlap_kind {
    OVERLAP_NONE,
    OVERLAP_ARRAYS,  /* What ARRAY stores may meet OTHER, or its table. */
    OVERLAP_ROWS,    /* What a row of ARRAY stores may meet another of its rows, or its table. */
    OVERLAP_UNKNOWN, /* ARRAY has too many rows for the time or the memory. */
};

struct overlap {
    enum overlap_kind kind;
    int array, other;
};

/* Return the first overlap among COUNT ARRAYS. */
struct overlap overlap_find(const struct c2cuda_array *arrays, int count);

#endif
