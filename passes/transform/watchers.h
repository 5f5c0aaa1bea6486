/* watchers.h: variables that follow the values of a table as it is filled, such as the best score
   of an alignment and its place.  They would tie each cell to all the cells before it. */
#ifndef C2CUDA_WATCHERS_H
#define C2CUDA_WATCHERS_H

#include "passes/ir/region.h"

/* Move the statements that assign them to a nest of their own, which reads the finished table. */
bool separate_watchers(struct region *r);

#endif
