/* loop.h: what is known about each loop of the source. */
#ifndef C2CUDA_LOOP_H
#define C2CUDA_LOOP_H

#include "passes/ir/expr.h"
#include "passes/ir/limits.h"
#include "passes/ir/remark.h"

/* How the plans spread a loop's iterations over threads.  A verdict gives the last that applies. */
enum spread {
    SPREAD_NONE,
    SPREAD_PARALLEL,
    SPREAD_WAVEFRONT
};

/* What says that the iterations of a loop do not conflict in memory. */
enum warrant {
    WARRANT_PROOF,
    WARRANT_CLAUSE,
    WARRANT_SURVEY,
    WARRANT_PARTNERS
};

/* Scalars that a loop only accumulates into; see analysis/reductions.h. */
struct reduction {
    /* OP_SELECT if some iteration's values are chosen.  Otherwise what combines two values of
       the one variable: an operator, or OP_CALL for FUNCTION.  With OP_AND and OP_OR only its
       truth matters. */
    enum op op;
    const struct math_function *function;
    bool may_regroup; /* Floating sums and products are allowed. */
    struct list vars;
    /* A choice is made when a candidate stands in the relation TEST to the first variable, as in
       "if (x < low) { low = x; at = i; }".  Without a key, the last assignment wins. */
    bool has_key;
    enum op test;
    /* The key is kept if the candidate stands in that relation to it, and otherwise replaced, as in
       "high = high > x ? high : x".  A NaN then wipes out all before it. */
    bool forgets;
    /* struct array: a part may load elements of these that the whole loop would pass over. */
    struct list speculated;
};

struct loop {
    const char *name; /* Of its counter, or null. */
    struct location location;
    struct loop *original; /* If it is a copy that unrolling made. */
    int unroll;            /* As in struct block. */
    bool stays_uncounted;
    bool is_reversal; /* An OP_REVERSE has taken its place. */
    bool is_replaced; /* The result of a rewrite rule has. */
    bool keeps_order; /* A rewrite rule has put it where it is. */
    bool stays_whole; /* That rule has headers of its own, as for tiles, so it gets no others. */
    enum warrant warrant;
    struct list vouched; /* struct array: those whose conflicts only the clause rules out. */

    /* Why the iterations may conflict: WHY_NONE if they do not. */
    enum why why;
    const char *cause;
    const struct var *carried; /* For WHY_SCALAR. */
    const char *condition;     /* What the entry checks must rule out, or null. */

    /* The iterations conflict in nothing but these. */
    struct list reductions; /* struct reduction */
    struct list tallies;    /* struct tally */

    enum spread spread;
    int lanes; /* How many of its iterations share a vector on the CPU, or 0. */
};

static inline bool loop_reduces(const struct loop *loop)
{
    return loop->reductions.count || loop->tallies.count;
}

#endif
