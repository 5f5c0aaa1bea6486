/* reductions.h: scalars that a loop only accumulates into.

   Parts of such a loop can each work on a copy, and the copies be combined afterwards. */
#ifndef C2CUDA_REDUCTIONS_H
#define C2CUDA_REDUCTIONS_H

#include "passes/analysis/analysis.h"

/* Return the reduction that VAR is part of in the counted loop LOOP, or null. */
struct reduction *reduction_of_var(struct region *r, const struct stmt *loop, struct var *var);

bool reductions_have(struct list reductions, const struct var *var);

/* May the floating sums and products into VAR be regrouped? */
bool may_regroup(const struct region *r, const struct var *var);
bool is_named_in_clause(const struct region *r, const struct array *array);

/* Is E the first variable of REDUCTION, combined with other values by one operator?  If there is no
   operator yet, OP is OP_VAR, and this sets it. */
bool is_accumulated(struct reduction *reduction, const struct expr *e);

/* The type to accumulate in for a variable of TYPE.  Partial sums of signed numbers may overflow
   where the whole does not. */
enum type accumulator_type(const struct reduction *reduction, enum type type);
/* Return E, an accumulation into VAR, as one into ACCUMULATOR, which has such a type. */
struct expr *accumulation_into(struct region *r, struct expr *e, struct var *var,
                               struct expr *accumulator);
/* What changes no value of TYPE under OP, which is not a minimum or a maximum. */
struct expr *identity_of(struct region *r, enum op op, enum type type);
struct expr *combined(struct region *r, const struct reduction *reduction, struct expr *a,
                      struct expr *b);
/* What E, an update of VAR in a reduction by OP_AND or OP_OR, gives if VAR has that TRUTH. */
struct expr *truth_given(struct region *r, struct expr *e, struct var *var, bool truth);
/* Return E as an OP_SELECT if it is a minimum or a maximum, and otherwise as it is. */
struct expr *as_selection(struct region *r, struct expr *e);

#endif
