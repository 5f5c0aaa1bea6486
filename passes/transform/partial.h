/* partial.h: the copies of a loop's reduced scalars that each part works on, and their merging. */
#ifndef C2CUDA_PARTIAL_H
#define C2CUDA_PARTIAL_H

#include "passes/analysis/reductions.h"

enum {
    WARP = 32
};

/* RESULTS is how many sets of results there is room for. */
struct partials *partials_new(struct region *r, const struct loop *loop, bool is_device,
                              int results);

/* Does the order in which parts are merged matter, beyond rounding? */
bool partials_need_order(const struct partials *partials);

/* Is the result the same, however the loop is cut into parts? */
bool partials_are_exact(const struct partials *partials);

/* Return a block that declares the copies and gives them their starting values. */
struct stmt *partials_start(const struct partials *partials);

/* Have LOOP, a copy of the loop, work on the copies. */
void partials_take_over(const struct partials *partials, struct stmt *loop);

/* Return the code that stores the copies as the results at INDEX, or merges those results, which
   come later in the loop, into them. */
struct stmt *partials_store(const struct partials *partials, struct expr *index);
struct stmt *partials_merge(const struct partials *partials, struct expr *index);

/* Return the code that leaves the merged copies of a whole warp in its first lane, in order. */
struct stmt *partials_merge_warp(const struct partials *partials);

/* Return the code that takes the copies into the variables themselves. */
struct stmt *partials_finish(const struct partials *partials);

#endif
