/* extremes.h: searches for a minimum or a maximum that are spelt unlike a reduction. */
#ifndef C2CUDA_EXTREMES_H
#define C2CUDA_EXTREMES_H

#include "passes/ir/region.h"

/* Give "if (a[i] < a[best]) best = i;" a variable for a[best], and take the "else" out of
   "if (x < low) low = x; else if (x > high) high = x;". */
bool expose_extremes(struct region *r);

#endif
