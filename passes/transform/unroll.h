/* unroll.h: small local arrays as variables, which can have lanes. */
#ifndef C2CUDA_UNROLL_H
#define C2CUDA_UNROLL_H

#include "passes/analysis/analysis.h"

/* Turn the local arrays that each iteration of LOOP has to itself into variables of CODE, a copy of
   its body, by unrolling short loops.  Return false if one is left.  LOOP is in the list ROOT, and
   STORES_APART says that no two iterations store to the same subscripts. */
bool dissolve_storage(struct region *r, struct stmt **code, const struct stmt *root,
                      const struct stmt *loop, bool stores_apart);

#endif
