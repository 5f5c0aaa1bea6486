/* scratch.h: arrays that each iteration fills before it reads them.

   Each can work on a copy, and the last one stores its copy to the array. */
#ifndef C2CUDA_SCRATCH_H
#define C2CUDA_SCRATCH_H

#include "passes/analysis/analysis.h"

/* Is ARRAY such an array for LOOP, and used nowhere else in the region? */
bool is_scratch(struct region *r, const struct array *array, const struct stmt *loop);

/* Give the accesses of the scratch ARRAY to private storage, and add the final stores. */
void privatise_scratch(struct region *r, struct array *array);

#endif
