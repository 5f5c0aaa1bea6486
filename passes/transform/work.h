/* work.h: rough counts of operations, as expressions for the region's entry.

   A loop counts as its number of iterations times its middle one.  A region's work is made of sums
   and products of real constants and of lengths, which are integers converted to TYPE_F64. */
#ifndef C2CUDA_WORK_H
#define C2CUDA_WORK_H

#include "passes/transform/plan.h"

/* The operations of a typical run of S, and how many runs there are; both have TYPE_F64. */
struct expr *work_of(struct region *r, const struct stmt *s);
struct expr *runs_of(struct region *r, const struct stmt *s);

/* How often a typical run of the source's loop S runs its body, as TYPE_F64; null if the data
   decide that. */
struct expr *typical_length(struct region *r, const struct stmt *s);

/* Set the region's work. */
bool estimate_work(struct region *r);

/* Do the data decide how long some loop or call of the region takes? */
bool is_work_guessed(struct region *r);

/* The region's work, in constants alone, if no counted loop has over that many ITERATIONS. */
struct expr *work_within(struct region *r, int iterations);

/* The value of the estimate WORK if each loop of unknown length has LENGTH iterations. */
double work_at(const struct expr *work, int length);

/* The operations of one thread in each launch of a device's PLAN, added up. */
struct expr *chain_of(struct region *r, const struct plan *plan);

/* Set PLAN's number of launches, whether it is futile, and the work of each kernel that has none
   yet. */
void estimate_launches(struct region *r, struct plan *plan);

#endif
