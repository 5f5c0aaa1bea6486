/* trust.h: what is still asked of a result that is taken on the user's word. */
#ifndef C2CUDA_RULES_TRUST_H
#define C2CUDA_RULES_TRUST_H

#include "passes/rules/builder.h"

/* Give B an obstacle if RESULT loses a variable that is needed afterwards. */
void check_variables(struct builder *b, struct stmt *result);

/* Does RESULT visibly store to every element that the matched code does? */
bool repeats_stores(const struct builder *b, struct stmt *result);

#endif
