/* ranges.h: bounds on subscripts that depend on local variables and on data.

   They come from the tests and assignments on the way to an access: the clamp before a lookup, the
   guard of a histogram, the ends of a binary search that only move inwards. */
#ifndef C2CUDA_RANGES_H
#define C2CUDA_RANGES_H

#include "passes/analysis/analysis.h"

/* Return a map from the counters around ACCESS to all the values that its subscript D may have, or
   null if those are not bounded.  The statements must be numbered.  The budget is renewed. */
__isl_give isl_map *subscript_range(struct region *r, const struct access *access, int d);

#endif
