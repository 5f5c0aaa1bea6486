/* slice.h: the part of a region that decides where some accesses go. */
#ifndef C2CUDA_SLICE_H
#define C2CUDA_SLICE_H

#include "passes/analysis/survey.h"

/* Return a block, with locals of its own, that runs what BUILD makes for each of ACCESSES at least
   whenever the region would make that access.  Null if that needs memory that the region stores to.
   It may run more often, where a test needs such memory. */
struct stmt *slice_region(struct region *r, struct list accesses, probe_builder *build, void *data);

#endif
