/* scopes.h: narrowing a scope by a condition. */
#ifndef C2CUDA_SCOPES_H
#define C2CUDA_SCOPES_H

#include "passes/analysis/analysis.h"

/* Return the part of SCOPE where CONDITION has the value WANTED, as far as that is known.  Clear
   IS_EXACT if it is not. */
struct scope *scope_where(struct region *r, struct scope *scope, struct expr *condition,
                          bool wanted, bool *is_exact);

#endif
