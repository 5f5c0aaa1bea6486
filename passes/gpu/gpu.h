/* gpu.h: the mapping to a grid of threads. */
#ifndef C2CUDA_GPU_H
#define C2CUDA_GPU_H

#include "passes/ir/region.h"

/* Set the region's GPU plan, or say why it has none. */
bool map_to_gpu(struct region *r);

#endif
