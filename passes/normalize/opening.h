/* opening.h: the loads that a region is sure to make on its way into its first innermost loop. */
#ifndef C2CUDA_OPENING_H
#define C2CUDA_OPENING_H

#include "passes/ir/region.h"

/* LOAD is made whenever CONDITION holds on entry.  If its address is constant, that is the address
   that it has on entry.  CONDITION is made of constants and of loads that were visited before. */
typedef void opening_visitor(const struct expr *load, struct expr *condition, void *data);

/* This is for the tree whose loops are not counted yet. */
void visit_opening(struct region *r, opening_visitor *visit, void *data);

#endif
