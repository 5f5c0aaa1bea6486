/* stay.h: letting a device keep arrays from one piece of a region to the next. */
#ifndef C2CUDA_PLUGIN_STAY_H
#define C2CUDA_PLUGIN_STAY_H

#include "plugin/plan.h"

namespace c2cuda
{

/* Give a struct c2cuda_stay to each region of the current function in which one piece with device
   code can follow another, and have the code between them call VISIT_SYMBOL before it uses memory.
   Return the stay of each of the plan's improved pieces, or null.  This comes just before the
   rewrite, which repairs the SSA form of memory. */
std::vector<tree> add_stays(const function_plan &plan, const char *visit_symbol);

} // namespace c2cuda

#endif
