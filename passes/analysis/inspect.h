/* inspect.h: ranges that only the data can tell, such as that of x[column[k]].

   The entry runs the loops around such a load with nothing in them but the load's offset. */
#ifndef C2CUDA_INSPECT_H
#define C2CUDA_INSPECT_H

#include "passes/analysis/analysis.h"

struct inspection {
    struct stmt *code;
    struct var *least, *greatest; /* It lowers and raises these, from the values of no range. */
    struct list arrays;           /* What it loads from. */
};

/* Return an inspection of the accesses to ARRAY that have no relation, or null if they depend on
   anything that the region computes.  Every array must have its subscripts. */
struct inspection *plan_inspection(struct region *r, const struct array *array);

#endif
