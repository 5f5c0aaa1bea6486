/* assume.h: what cannot be proved is tested on entry. */
#ifndef C2CUDA_ASSUME_H
#define C2CUDA_ASSUME_H

#include "passes/analysis/analysis.h"

/* Assume that the invariant HOLDS is true.  REASON says what is wrong otherwise. */
void assume(struct region *r, struct expr *holds, const char *reason);

/* Assume that the parameters are not in EXCLUDED, unless their types or an earlier assumption
   rule that out. */
void assume_outside(struct region *r, __isl_take isl_set *excluded, const char *reason);

/* Where the runtime chooses the target, assume that OVERHEAD more operations are worth making. */
void assume_repaid(struct region *r, struct expr *overhead, const char *reason);

/* Make VAR a parameter, and assume it small enough that sums of its multiples cannot overflow. */
void assume_moderate(struct region *r, struct var *var);

/* Does every execution of SCOPE include a point of FAILING? */
bool always_reaches(const struct scope *scope, __isl_keep isl_set *failing);

/* Prove or assume, throughout SCOPE, each struct obligation of OBLIGATIONS.  Return false, having
   assumed none of them, if one cannot be tested or would fail whenever SCOPE runs. */
bool discharge(struct region *r, struct scope *scope, struct list obligations);

#endif
