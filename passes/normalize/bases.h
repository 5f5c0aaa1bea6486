/* bases.h: which constant pointer each address is computed from.

   Addresses with different bases are taken to differ.  The overlap check on entry makes it so. */
#ifndef C2CUDA_BASES_H
#define C2CUDA_BASES_H

#include "passes/ir/walk.h"

/* Valid until an assignment to a pointer changes its meaning. */
struct bases *bases_find(struct region *r);

/* Return the base of ADDRESS, or null if it has several.  The pointers that are loaded from
   one base share a base, which has a TABLE. */
struct var *base_of(const struct bases *bases, const struct expr *address);

/* Might the statements from FIRST store to something that E loads? */
bool may_store_to(const struct bases *bases, const struct stmt *first, const struct expr *e);

/* Return the innermost structure member at a fixed address that ADDRESS is computed from, or
   null.  Such a member is an array of its own. */
struct expr *member_of(const struct region *r, struct expr *address);

#endif
