/* partners.h: loops in which each iteration reaches its own element and that of a partner. */
#ifndef C2CUDA_PARTNERS_H
#define C2CUDA_PARTNERS_H

#include "passes/analysis/affine.h"

/* Return bounds on SUBSCRIPT, if it is a counter of SCOPE with the bits of a constant flipped or
   set, times a number and plus another.  They are tight for a loop over a power of two. */
struct interval partner_bounds(struct region *r, struct scope *scope, struct poly subscript);

/* Return what must hold on entry for no two iterations of the outermost LOOP to reach one element
   of ARRAY, or null if the form of its subscripts does not show that. */
struct expr *partners_are_apart(struct region *r, const struct stmt *loop,
                                const struct array *array);

#endif
