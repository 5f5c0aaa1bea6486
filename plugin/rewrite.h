/* rewrite.h: calling the generated code, with the original as the fallback. */
#ifndef C2CUDA_PLUGIN_REWRITE_H
#define C2CUDA_PLUGIN_REWRITE_H

#include "plugin/lift.h"

namespace c2cuda
{

/* Turn each of the current function's PIECES into:

       outcome = C2CUDA_ORIGINAL;
       if (the call may be large) {
           store the inputs in an argument block;
           outcome = symbol (&block, &stay);
       }
       if (outcome == C2CUDA_DONE) {
           load the final values;
       } else {
           the piece;
           if (outcome == C2CUDA_WATCHED) { store the final values; symbol_finish (&block); }
       }

   STAYS has one for each piece, or null. */
void rewrite(const std::vector<lifted_piece> &pieces, const std::vector<tree> &stays);

/* Declare the function SYMBOL of the generated code. */
tree declare_generated(const char *symbol, tree type);

} // namespace c2cuda

#endif
