/* partial.h: the copies of a loop's reduced scalars that each part works on, and their merging. */
#ifndef C2CUDA_PARTIAL_H
#define C2CUDA_PARTIAL_H

#include "passes/analysis/reductions.h"

/* REDUCTIONS are those of a nest, of whose loops the outermost DEPTH are cut into parts. */
struct partials *partials_new(struct region *r, struct list reductions, int depth);

/* Return a struct array for each copy, with room for LENGTH results.  They are in no list yet. */
struct list partials_shelves(const struct partials *partials, enum array_kind kind, int length);

/* Is the result the same, however the loop is cut into parts? */
bool partials_are_exact(const struct partials *partials);

/* Return a block that declares the copies and gives them their starting values. */
struct stmt *partials_start(const struct partials *partials);

/* Have LOOPS, which are those of a copy of the nest from the outermost, work on the copies. */
void partials_take_over(const struct partials *partials, struct stmt *const *loops);

/* Return the code that stores the copies at INDEX in SHELVES. */
struct stmt *partials_store(const struct partials *partials, struct list shelves,
                            struct expr *index);
/* Return the code that merges in the results of a later part: those at WHERE in SHELVES or, if that
   list is empty, the copies of the lane that is WHERE further on in a warp. */
struct stmt *partials_merge(const struct partials *partials, struct list shelves,
                            struct expr *where);

/* Return the code that takes the copies into the variables themselves. */
struct stmt *partials_finish(const struct partials *partials);

#endif
