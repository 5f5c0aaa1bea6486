/* updates.h: arrays that a loop only accumulates into, such as histograms.

   Parts of such a loop can each work on a copy, and the copies be combined afterwards. */
#ifndef C2CUDA_UPDATES_H
#define C2CUDA_UPDATES_H

#include "passes/analysis/footprint.h"
#include "passes/analysis/reductions.h"

enum tally_kind {
    TALLY_OPERATOR,   /* An element is combined with terms.  A real's OP_MIN keeps the first. */
    TALLY_SATURATING, /* Terms, none negative, are added to it as far as LIMIT. */
    TALLY_MARKING     /* It is set to LIMIT. */
};

/* The elements of an array that are updated in one way.  An array of structures may have several.
 */
struct tally {
    enum tally_kind kind;
    struct reduction how; /* Its variable stands for the element's old value. */
    struct expr *limit;
    bool keeps_excess; /* An element that starts above LIMIT stays there. */
    struct list stores, updates;
    struct cover cover;
};

/* Some statements that change one element, and do nothing else. */
struct update {
    struct list members; /* They are siblings, in order. */
    /* What can take the place of the last: branches around assignments to the element.  Their
       value is the new one for TALLY_OPERATOR, and otherwise the term. */
    struct stmt *code;
};

/* Add to TALLIES those that account for all that LOOP does to ARRAY, or return false. */
bool find_tallies(struct region *r, const struct stmt *loop, struct array *array, bool may_regroup,
                  struct list *tallies);

/* Have the entry check what TALLY needs. */
void assume_tally(struct region *r, const struct tally *tally);

static inline struct var *old_value(const struct tally *tally)
{
    return tally->how.vars.items[0];
}

#endif
