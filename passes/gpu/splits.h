/* splits.h: a team of threads for each point, which shares out the long loops of that point. */
#ifndef C2CUDA_SPLITS_H
#define C2CUDA_SPLITS_H

#include "passes/gpu/teams.h"

/* BODY is what runs for one value of POINT, if that EXISTS.  Return null if it has a long loop that
   cannot be shared out. */
struct splitter *splitter_new(struct region *r, const struct stmt *body, struct var *point,
                              struct expr *exists);

/* Has the body long loops, of which none has a sum that must keep its order? */
bool splitter_is_free(const struct splitter *s);

/* What else could be done for the points. */
struct prospects {
    struct expr *bits;  /* Of their number. */
    bool are_in_line;   /* They have one dimension, and so may well be few. */
    bool may_be_staged; /* Threads could keep their rows, and read them through shared memory. */
};

/* Return the bits of a team, or null if teams would gain nothing. */
struct expr *splitter_bits(const struct splitter *s, struct prospects prospects);

/* Return what each thread of KERNEL runs, in a team of BITS that is at the point VALUE; or null.
   Variables that outlive the body end up right in the team's first thread alone. */
struct stmt *splitter_code(struct splitter *s, struct kernel *kernel, struct expr *bits,
                           struct expr *value);

#endif
