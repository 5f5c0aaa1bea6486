/* gpu.h: the mapping to a grid of threads. */
#ifndef C2CUDA_GPU_H
#define C2CUDA_GPU_H

#include "passes/transform/plan.h"

/* Set the region's GPU plan, or say why it has none. */
bool map_to_gpu(struct region *r);

/* Keep in variables the elements that the loops in BODY store to again and again. */
void hold_elements(struct region *r, struct stmt **body);

/* Each of these takes a KERNEL with a thread for each point.  If it is of the right kind, they make
   it blockwise and return true. */

/* A contraction: its operands go through shared memory to tiles of points in registers. */
bool tile_product(struct region *r, struct kernel *kernel);
/* Threads that each walk along a row: the block fetches pieces of all its rows together. */
bool stage_rows(struct region *r, struct kernel *kernel);

/* Have KERNEL read from shared memory the arrays that ask for it, as far as they fit. */
void stage_shared_arrays(struct region *r, struct kernel *kernel);

#endif
