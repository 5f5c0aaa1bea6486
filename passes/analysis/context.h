/* context.h: a region's isl context: who frees what, and how much work is allowed. */
#ifndef C2CUDA_CONTEXT_H
#define C2CUDA_CONTEXT_H

#include "passes/analysis/analysis.h"

void analysis_open(struct region *r);
/* Free all that was kept.  R may have no analysis. */
void analysis_close(struct region *r);

/* These take an object and lend it back until the analysis is closed. */
isl_set *keep_set(struct region *r, __isl_take isl_set *set);
isl_map *keep_map(struct region *r, __isl_take isl_map *map);
isl_id *keep_id(struct region *r, __isl_take isl_id *id);
isl_union_set *keep_union_set(struct region *r, __isl_take isl_union_set *set);
isl_union_map *keep_union_map(struct region *r, __isl_take isl_union_map *map);
isl_schedule *keep_schedule(struct region *r, __isl_take isl_schedule *schedule);
isl_union_pw_aff *keep_time(struct region *r, __isl_take isl_union_pw_aff *time);

/* Allow isl a fresh budget of operations.  Once it is spent every isl call fails, and nothing
   that was computed since may be trusted. */
void budget_renew(struct region *r);
/* Have the budget count as spent, for work that isl does not see. */
void budget_exhaust(struct region *r);
/* Allow only this SHARE of the budget, until it is renewed. */
void budget_scale(struct region *r, double share);
/* Has every isl call succeeded since the budget was renewed? */
bool budget_held(const struct region *r);

/* Free SET and return whether it was certainly empty. */
bool set_was_empty(__isl_take isl_set *set);

#endif
