/* rotate.h: time loops that swap their buffers. */
#ifndef C2CUDA_ROTATE_H
#define C2CUDA_ROTATE_H

#include "passes/ir/region.h"

/* Unroll each loop that passes pointers around until an iteration brings them all back.  Every
   access then has one array. */
bool unroll_rotations(struct region *r);

#endif
