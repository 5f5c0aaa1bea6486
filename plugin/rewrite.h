/* rewrite.h: calling the generated code, with the original as the fallback. */
#ifndef C2CUDA_PLUGIN_REWRITE_H
#define C2CUDA_PLUGIN_REWRITE_H

#include "plugin/lift.h"

namespace c2cuda
{

/* Turn each of the current function's PIECES into:

       store the inputs in an argument block;
       if (symbol (&block)) load the final values; else the piece; */
void rewrite(const std::vector<lifted_piece> &pieces);

} // namespace c2cuda

#endif
