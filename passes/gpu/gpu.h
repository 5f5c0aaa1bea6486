/* gpu.h: the mapping to a grid of threads. */
#ifndef C2CUDA_GPU_H
#define C2CUDA_GPU_H

#include "passes/transform/plan.h"

/* Set the region's GPU plan, or say why it has none. */
bool map_to_gpu(struct region *r);

/* Have KERNEL read from shared memory the arrays that ask for it, as far as they fit. */
void stage_shared_arrays(struct region *r, struct kernel *kernel);

#endif
