/* footprint.h: the bytes of an array that a region reaches, as expressions for its entry. */
#ifndef C2CUDA_FOOTPRINT_H
#define C2CUDA_FOOTPRINT_H

#include "passes/analysis/analysis.h"

/* Beyond any offset, yet safe to multiply by a unit.  An empty range runs from FAR to -FAR. */
static const int64_t FAR = (int64_t)1 << 56;

/* As struct c2cuda_span. */
struct span {
    struct expr *begin, *end;
};

/* As struct c2cuda_array.  What only a device needs is set only if one is wanted. */
struct footprint {
    struct span touched, written, needed;
    struct span known;                 /* TOUCHED, but for what an inspection finds. */
    struct expr *first_row, *last_row; /* Of a table. */
    bool is_unsure, is_masked;
    int alignment;
    /* The box that is stored, if the array is stored to and not masked. */
    struct expr *start, *run, *count[MAX_RANK], *stride[MAX_RANK];
};

#endif
