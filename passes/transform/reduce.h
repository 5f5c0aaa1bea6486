/* reduce.h: the kernels of a loop with reductions. */
#ifndef C2CUDA_REDUCE_H
#define C2CUDA_REDUCE_H

#include "passes/transform/plan.h"

/* SITE is one statement that reduces.  Make KERNEL run the parts of its loop, and chain to it the
   kernels that combine their results. */
void map_reduction(struct region *r, const struct mapping *mapping, const struct site *site,
                   struct kernel *kernel);

#endif
