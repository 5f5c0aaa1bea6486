/* trial.h: the usual analyses, of a copy of the tree as it stands between two rules.

   While a trial is open, its analysis is the region's. */
#ifndef C2CUDA_RULES_TRIAL_H
#define C2CUDA_RULES_TRIAL_H

#include "passes/analysis/analysis.h"
#include "passes/rules/match.h"

struct trial {
    struct region *r;
    bool is_open;
    const char *failure; /* Null, or why the tree cannot be analysed. */
    struct analysis *real;
    struct list twins; /* struct stmt: the copies, by number. */
    int array_count;
};

/* Open T unless it is open.  The tree must be numbered.  This may ask for a restart. */
void trial_open(struct trial *t);
/* Close T if it is open.  With IS_RELIED_ON, the region assumes all that T has. */
void trial_close(struct trial *t, bool is_relied_on);

static inline struct stmt *twin_of(const struct trial *t, const struct stmt *s)
{
    return t->twins.items[s->number];
}

/* The struct accesses in the twins of RUN, to arrays and variables that the region stores to. */
struct list accesses_in(const struct trial *t, struct run run);

/* Is ACCESS, which is in the twins of RUN, a store that other code could see? */
bool is_seen_outside(const struct access *access, struct run run);

/* The pairs of instances of A and B in which that of A runs first, within one iteration of the
   OUTER loops.  Each has its scope and its number from one tree. */
__isl_give isl_map *instances_in_order(const struct scope *a, int a_number, const struct scope *b,
                                       int b_number, int outer);

/* The pairs of instances of A and B that reach one element, if one of them stores to it.  The
   counters of the first SHARED loops are equal in each.  Null if there can be none. */
__isl_give isl_map *instances_in_conflict(const struct access *a, const struct access *b,
                                          int shared);

/* What ACCESS reaches: in quotes, or in words if the program has no name for it. */
const char *describe_target(struct region *r, const struct access *access);

/* Such as "'a[i-1][j]' reads what 'a[i][j]' wrote". */
const char *describe_conflict(struct region *r, const struct access *first,
                              const struct access *second);

#endif
