/* generate.h: from a schedule back to a tree, through isl's AST generator. */
#ifndef C2CUDA_GENERATE_H
#define C2CUDA_GENERATE_H

#include "passes/analysis/analysis.h"

/* The name of a tuple whose user pointer is a struct kernel rather than a struct statement. */
#define LAUNCH_NAME "launch"

/* Return the code for SCHEDULE, given that the parameters are in CONTEXT, which may be null. */
struct stmt *generate_code(struct region *r, __isl_take isl_schedule *schedule,
                           __isl_keep isl_set *context);

/* Change *COPY, a copy of a statement that still has the source's counters.  It may become a list.
 */
typedef void statement_rewriter(struct region *r, struct stmt **copy, const void *data);

/* Like generate_code, with REWRITE applied to each statement. */
struct stmt *generate_rewritten(struct region *r, __isl_take isl_schedule *schedule,
                                __isl_keep isl_set *context, statement_rewriter *rewrite,
                                const void *data);

/* Return BODY inside a loop over TIME, which will be at DEPTH in the whole and have ROLE. */
__isl_give isl_schedule *schedule_in_loop(struct region *r, __isl_take isl_schedule *body,
                                          __isl_take isl_union_pw_aff *time, int depth,
                                          enum role role);

#endif
