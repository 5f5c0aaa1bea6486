/* inline.h: putting the body of a function of this file in the place of a call.

   The lifter inlines a call that lies inside one piece.  This is for the others: the loops of the
   callee can then be pieces of their own, and its loads and stores can be seen by a stay. */
#ifndef C2CUDA_PLUGIN_INLINE_H
#define C2CUDA_PLUGIN_INLINE_H

#include "plugin/gcc.h"

namespace c2cuda
{

/* The function that STMT calls, if this file defines it and it has no region of its own. */
function *unmarked_callee(const gimple *stmt);

/* Are there loops in FUN, or in the unmarked functions that it calls? */
bool reaches_loops(function *fun);

/* How many statements FUN has, without those for the debugger. */
int statement_count(function *fun);

/* May CALL, which has an unmarked callee, be inlined? */
bool can_inline(const gcall *call);

/* Inline CALL, which can be.  Of the blocks that were there, only that of CALL changes, and only
   those that its exceptions led to can be removed.  Dominators are lost, and loops are no longer in
   normal form. */
void inline_call(gcall *call);

} // namespace c2cuda

#endif
