/* times.h: the dimensions of a schedule, one by one, and what moving along each does. */
#ifndef C2CUDA_TIMES_H
#define C2CUDA_TIMES_H

#include <isl/ctx.h>
#include <isl/schedule_node.h>

#include "passes/analysis/analysis.h"

/* The whole schedule of the subtree at NODE, with a dimension for each band member and each
   sequence.  The members of the band at NODE come first.  Null if it has no dimensions. */
__isl_give isl_multi_union_pw_aff *subtree_times(__isl_keep isl_schedule_node *node);

/* TIMES as one map for each statement of INSTANCES. */
__isl_give isl_map_list *times_by_statement(__isl_keep isl_union_set *instances,
                                            __isl_take isl_multi_union_pw_aff *times);

/* TIME for STATEMENT, in terms of as few counters as can be. */
__isl_give isl_pw_aff *statement_time(const struct statement *statement,
                                      __isl_keep isl_union_pw_aff *time);

__isl_give isl_union_map *dependences_among(__isl_keep isl_union_map *dependences,
                                            __isl_take isl_union_set *instances);

/* Does TIME, which is a member of the band at NODE, take several values within one iteration of the
   loops around it?  Only the instances in PIECE count, if that is not null. */
bool takes_several_values(__isl_keep isl_schedule_node *node, __isl_keep isl_union_set *piece,
                          __isl_keep isl_union_pw_aff *time);

/* Might TIME differ between the ends of one of DEPENDENCES? */
bool time_carries(__isl_keep isl_union_pw_aff *time, __isl_keep isl_union_map *dependences);

/* How the counters of a statement change when one dimension of its schedule grows by one. */
struct movement {
    bool moves; /* False if the other dimensions decide that one. */
    int64_t steps[MAX_DEPTH];
};

struct movement movement_along(const struct statement *statement,
                               __isl_keep isl_multi_union_pw_aff *times, int dimension);

enum stride {
    STRIDE_NONE,
    STRIDE_UNIT, /* To the next element. */
    STRIDE_NEAR, /* A few bytes either way. */
    STRIDE_FAR
};

/* How far ACCESS, which is in STATEMENT, goes in memory with MOVEMENT. */
enum stride stride_of(struct region *r, const struct statement *statement,
                      const struct access *access, const struct movement *movement);

/* Rate MOVEMENT as the one between neighbouring lanes or threads: higher is better. */
int contiguity(struct region *r, const struct statement *statement,
               const struct movement *movement);

/* The first of the statements with the most loops around their accesses. */
struct statement *heaviest(struct list statements);

/* The most loops around an access of STATEMENT, not counting those of a few fixed iterations. */
int statement_depth(const struct statement *statement);

#endif
