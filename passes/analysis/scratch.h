/* scratch.h: arrays that each iteration of a loop fills before it reads them.

   Each iteration can work on a copy.  It fetches the elements that the loop only reads, and stores
   back those that no later iteration stores to, unless nothing will read them. */
#ifndef C2CUDA_SCRATCH_H
#define C2CUDA_SCRATCH_H

#include "passes/analysis/analysis.h"

struct scratch;

/* Return how to give the iterations of LOOP copies of ARRAY, or null if they cannot have any. */
struct scratch *plan_scratch(struct region *r, struct array *array, const struct stmt *loop);

/* Is the array a matrix of unknown size, and so as likely as not to be too large to copy? */
bool may_be_image(const struct scratch *scratch);

/* Give the accesses in the loop to private storage, and add the copying. */
void privatise_scratch(struct region *r, struct scratch *scratch);

#endif
