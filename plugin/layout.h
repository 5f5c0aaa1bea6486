/* layout.h: C types as the text of runtime/script.h, by which C2CUDA_VERIFY names an element. */
#ifndef C2CUDA_PLUGIN_LAYOUT_H
#define C2CUDA_PLUGIN_LAYOUT_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* The layout of an object of TYPE, or with IS_POINTEE of the elements that a pointer leads to.
   It belongs to R.  Null if TYPE is incomplete, or too large to describe. */
const char *layout_of(ir::region *r, tree type, bool is_pointee);

} // namespace c2cuda

#endif
