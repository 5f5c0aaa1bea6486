/* reductions.h: scalars that a loop only accumulates into.

   Parts of such a loop can each work on a copy, and the copies be combined afterwards. */
#ifndef C2CUDA_REDUCTIONS_H
#define C2CUDA_REDUCTIONS_H

#include "passes/analysis/analysis.h"

struct reduction {
    /* OP_SELECT if some iteration's values are chosen.  Otherwise what combines two values of
       the one variable: an operator, or OP_CALL for FUNCTION. */
    enum op op;
    const struct math_function *function;
    struct list vars;
    /* A choice is made when a candidate stands in the relation TEST to the first variable, as in
       "if (x < low) { low = x; at = i; }".  Without a key, the last assignment wins. */
    bool has_key;
    enum op test;
};

/* Return the reduction that VAR is part of in the counted loop LOOP, or null. */
struct reduction *reduction_of_var(struct region *r, const struct stmt *loop, struct var *var);

/* May the floating sums and products into VAR be regrouped? */
bool may_regroup(const struct region *r, const struct var *var);

#endif
