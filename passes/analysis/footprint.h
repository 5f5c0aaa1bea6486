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

/* The least and greatest subscripts of some elements, and offsets.  Null stands for no elements. */
struct extent {
    struct expr *low[MAX_RANK], *high[MAX_RANK];
    struct expr *first, *last;
};

/* As struct c2cuda_cut. */
struct cut {
    int dimension;
    int64_t scale;
    struct expr *low, *high;
};

/* As struct c2cuda_array.  What only a device needs is set only if one is wanted. */
struct footprint {
    struct span touched, written, needed;
    struct expr *first_entry[MAX_TABLE_DEPTH], *last_entry[MAX_TABLE_DEPTH]; /* Of each table. */
    bool is_unsure, is_masked;
    int alignment;
    /* The box that is stored, if the array is stored to and not masked. */
    struct expr *start, *run, *count[MAX_RANK], *stride[MAX_RANK];
    /* As struct c2cuda_shape, if every access has its bounds.  STRIDES count units. */
    bool has_shape;
    struct expr *strides[MAX_RANK];
    const struct extent *touched_extent, *needed_extent, *written_extent;
    struct cut cuts[C2CUDA_MAX_CUTS];
    struct var *pitch;
};

/* Assume what the relations of ARRAY rest on, without giving it a footprint. */
void assume_subscripts_hold(struct region *r, const struct array *array);

/* Should the runtime be told the shape of ARRAY, which has a footprint? */
bool shape_matters(const struct array *array);

/* A numbering, from 0 to LENGTH - 1, of the units that some accesses to ARRAY may reach. */
struct cover {
    struct array *array;
    struct expr *first, *width;    /* Offsets in a row. */
    struct expr *first_row, *rows; /* Null without a table. */
    struct expr *length;           /* LONGEST_COVER stands for that or more. */
};

static const int64_t LONGEST_COVER = (int64_t)1 << 40;

/* Set COVER for ACCESSES, which have one array; return false if there is none. */
bool cover_find(struct region *r, struct list accesses, struct cover *cover);
struct expr *cover_holds(struct region *r, const struct cover *cover, struct expr *offset);
/* The number of the unit at OFFSET, and the reverse. */
struct expr *cover_slot(struct region *r, const struct cover *cover, struct expr *offset);
struct expr *cover_offset(struct region *r, const struct cover *cover, struct expr *slot);

#endif
