/* wavefront.h: a band whose members are all crossed by dependences, by diagonals of tiles. */
#ifndef C2CUDA_WAVEFRONT_H
#define C2CUDA_WAVEFRONT_H

#include "passes/transform/plan.h"

/* SITE has several members, of which none is independent.  Make KERNEL run one diagonal of its
   tiles, and give it the waves that run them all. */
void map_wavefront(struct region *r, const struct site *site, struct kernel *kernel);

#endif
