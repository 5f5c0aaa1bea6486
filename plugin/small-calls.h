/* small-calls.h: the inline test by which a small call goes straight to the original loops. */
#ifndef C2CUDA_PLUGIN_SMALL_CALLS_H
#define C2CUDA_PLUGIN_SMALL_CALLS_H

#include "plugin/lift.h"

namespace c2cuda
{

/* Return an expression that is true only if LIFTED's entry would do nothing but return 0, or null
   if there is none.  STAY may be null. */
tree small_call_test(const lifted_piece &lifted, tree stay);

} // namespace c2cuda

#endif
