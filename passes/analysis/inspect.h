/* inspect.h: ranges that only the data can tell, such as that of x[column[k]].

   A survey finds the limits of each such subscript, and those become parameters of its relation. */
#ifndef C2CUDA_INSPECT_H
#define C2CUDA_INSPECT_H

#include "passes/analysis/analysis.h"

/* Give a relation to every access that needs one, or refuse.  Every array must have its subscripts.
 */
bool inspect_ranges(struct region *r);

/* Once the loops have been tested: refuse if those inside an inspected one would do better on their
   own. */
bool check_inspected_loops(struct region *r);

#endif
