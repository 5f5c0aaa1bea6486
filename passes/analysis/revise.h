/* revise.h: changing the tree once its accesses are known. */
#ifndef C2CUDA_REVISE_H
#define C2CUDA_REVISE_H

#include "passes/analysis/analysis.h"

/* Is E an element of the user's memory whose subscripts are affine? */
bool is_plain_element(const struct expr *e);

/* Return the load or variable E as a new access to its array, made where and how USE is. */
struct expr *access_like(struct region *r, const struct expr *e, const struct access *use);

/* Take S, which must be numbered and have a parent, out of the tree, with its accesses. */
void remove_statement(struct region *r, struct stmt *s);

/* Put CODE after the statement BEFORE.  It is made of copies, with no load that a statement may
   skip, and gets scopes, accesses and loops of its own.  False on a refusal. */
bool insert_copy(struct region *r, struct stmt *before, struct stmt *code);

#endif
