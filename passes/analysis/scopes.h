/* scopes.h: narrowing a scope by a condition. */
#ifndef C2CUDA_SCOPES_H
#define C2CUDA_SCOPES_H

#include "passes/analysis/analysis.h"

/* Return the part of SCOPE where CONDITION has the value WANTED, as far as that is known.  Clear
   IS_EXACT if it is not. */
struct scope *scope_where(struct region *r, struct scope *scope, struct expr *condition,
                          bool wanted, bool *is_exact);

/* Give the statements from FIRST, which run in SCOPE, their scopes.  False on a refusal. */
bool scope_statements(struct region *r, struct stmt *first, struct scope *scope);

/* Return whether this is the last time that SCOPE runs, for given counters above DEPTH. */
struct expr *is_last_time(struct region *r, const struct scope *scope, int depth);

/* Return P, for a message, with the user's counters in place of those of SCOPE where it can. */
struct poly in_source_terms(struct region *r, const struct scope *scope, struct poly p);

#endif
