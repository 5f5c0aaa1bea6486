/* homes.h: private variables that hide an accumulation from the scheduler.

   A variable makes one statement of all that lies between its first use and its last.  Without it
   the loops there can be tiled, like those of a product. */
#ifndef C2CUDA_HOMES_H
#define C2CUDA_HOMES_H

#include "passes/ir/region.h"

/* Replace such variables by an element that has their value or can be given it, or by that value.
 */
bool move_home(struct region *r);

#endif
