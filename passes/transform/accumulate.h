/* accumulate.h: loops that keep adding to one element. */
#ifndef C2CUDA_ACCUMULATE_H
#define C2CUDA_ACCUMULATE_H

#include "passes/analysis/analysis.h"

/* Might A and B, which are in one loop, reach one element in one iteration? */
bool accesses_may_meet(const struct access *a, const struct access *b);

/* Is STATEMENT "x = f(x)" for an element x that it reaches in no other way? */
bool is_accumulation(const struct statement *statement);

/* SUM must be loaded from ELEMENT before a loop and stored after it, if it HAS_WORK. */
struct held_element {
    struct expr *element, *sum, *has_work;
};

/* Have LOOP use a new variable in place of the element that STORE assigns.  STORE must be in its
   body, or in that of a rectangular nest which is its body.  Return false, with LOOP spoilt, if the
   element moves or may be reached in another way. */
bool hold_element(struct region *r, struct stmt *loop, const struct stmt *store,
                  struct held_element *held);

#endif
