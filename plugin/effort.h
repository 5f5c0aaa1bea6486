/* effort.h: how hard GCC itself works on a function that has a very long region.

   Several of its passes take time that is quadratic in the number of loops.  These change nothing
   that the function's results depend on. */
#ifndef C2CUDA_PLUGIN_EFFORT_H
#define C2CUDA_PLUGIN_EFFORT_H

namespace c2cuda
{

enum class effort {
    full,
    no_ranges, /* Without the propagation of value ranges, the costliest of those passes. */
    light      /* About as under -Og. */
};

/* Lower the options of the current function.  It then differs from its callees, which can no longer
   be lifted or inlined. */
void limit_effort(effort most);

} // namespace c2cuda

#endif
