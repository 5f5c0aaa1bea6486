/* stand_in.h: the matched code, kept for the analyses beside a result that they cannot see into.

   A stand-in is a branch around that code, on a call whose result is unknown.  The code then counts
   toward dependences, footprints and work as something that may run.  Once those are known the
   branch is emptied.  So the entry tests for overlap all that the original reaches, and
   C2CUDA_VERIFY compares all that it stores.

   A result with a call that acts is one block with its stand-in, and so one statement of the model.
   The stand-in then also updates a variable, which keeps the loops around it in order. */
#ifndef C2CUDA_RULES_STAND_IN_H
#define C2CUDA_RULES_STAND_IN_H

#include "passes/rules/match.h"

/* Return RESULT with a stand-in for RUN.  TURN is null, or that variable if RESULT acts. */
struct stmt *with_stand_in(struct region *r, struct stmt *result, struct run run, struct var *turn);

/* Is S such a branch or block? */
bool stmt_is_stand_in(const struct stmt *s);
/* Does S hold a call that acts? */
bool stmt_acts(const struct stmt *s);

/* The user's flat array that POINTER points into, or null. */
struct array *array_pointed_into(struct region *r, struct expr *pointer);

/* Empty the stand-ins, and have each call that acts take its pointers from the kernel's arrays. */
bool settle_stand_ins(struct region *r);

#endif
