/* effort.h: how hard GCC itself works on a function that has a very long region.

   Several of its passes take time that is quadratic in the number of loops.  These change nothing
   that the function's results depend on. */
#ifndef C2CUDA_PLUGIN_EFFORT_H
#define C2CUDA_PLUGIN_EFFORT_H

namespace c2cuda
{

/* Leave out the propagation of value ranges, the costliest of them, in the current function. */
void skip_value_ranges();

/* Optimise it about as -Og would.  Return false if it would not have been optimised more. */
bool optimise_lightly();

} // namespace c2cuda

#endif
