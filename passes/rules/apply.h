/* apply.h: the pass that applies the user's rewrite rules. */
#ifndef C2CUDA_RULES_APPLY_H
#define C2CUDA_RULES_APPLY_H

#include "passes/analysis/analysis.h"

bool apply_rules(struct region *r);

/* Must the CPU run the nest of STATEMENT in the order that it is written in? */
bool keeps_its_order(const struct region *r, const struct statement *statement);

#endif
