/* scans.h: loops that store to the next element of an array in each iteration. */
#ifndef C2CUDA_SCANS_H
#define C2CUDA_SCANS_H

#include "passes/transform/plan.h"

/* Is STORE, a statement of the body of LOOP, the loop's only store to its array, to a new element
   each time, and one whose values the loop does not load again?  It may load them from variables
   instead: those are added to LOCALS, and the statements that start them to BEFORE.  LOOP counts
   upwards by one, and runs its whole body each time. */
bool make_scan(struct region *r, struct stmt *loop, struct stmt *store, struct list *locals,
               struct stmt **before);

#endif
