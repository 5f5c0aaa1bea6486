/* affine.h: expressions as isl's functions and sets over the counters of a scope.

   Whatever depends only on constants is affine, since it can be a parameter.  A result holds only
   once what was added to OBLIGATIONS has been discharged. */
#ifndef C2CUDA_AFFINE_H
#define C2CUDA_AFFINE_H

#include "passes/analysis/analysis.h"

/* The isl parameter or AST iterator that stands for VAR. */
__isl_give isl_id *var_id(struct region *r, struct var *var);

/* Return null if P is not quasi-affine. */
__isl_give isl_pw_aff *affine_of_poly(struct region *r, const struct scope *scope, struct poly p,
                                      struct list *obligations);

/* Return where the comparison OP holds; null if either side is. */
__isl_give isl_set *affine_comparison(enum op op, __isl_take isl_pw_aff *left,
                                      __isl_take isl_pw_aff *right);

/* Bounds on a value.  Either is null if there is none; they are one pointer if the value is
   affine.  The holder owns a reference to each. */
struct interval {
    isl_pw_aff *low, *high;
};

/* These discharge their own obligations. */
struct interval interval_of_poly(struct region *r, struct scope *scope, struct poly p);
struct interval interval_of(struct region *r, struct scope *scope, struct expr *e);
bool interval_is_exact(struct interval interval);
void interval_free(struct interval interval);
/* Take BOUNDS, and return the map to the WIDTH values from each one in it; null if it is open. */
__isl_give isl_map *values_within(struct interval bounds, int width);

/* Return the part of SCOPE's domain where CONDITION may have the value WANTED.  Clear IS_EXACT
   unless it certainly has. */
__isl_give isl_set *where_may_be(struct region *r, struct scope *scope, struct expr *condition,
                                 bool wanted, bool *is_exact);

#endif
