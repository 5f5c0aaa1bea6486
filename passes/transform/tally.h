/* tally.h: the code that lets the parts of a loop update the same elements. */
#ifndef C2CUDA_TALLY_H
#define C2CUDA_TALLY_H

#include "passes/analysis/updates.h"
#include "passes/transform/plan.h"

/* Where the parts of a loop gather the terms of one tally. */
struct bins {
    const struct tally *tally;
    enum type type;
    /* Either each of PARTS has STRIDE elements of ARRAY to itself, or, if that is null, all of
       them update one set atomically. */
    struct array *array;
    struct expr *parts, *stride;
    /* If not null, bins count by ones and wrap around, and one that does sets the element this much
       further on.  That takes fewer instructions than to stop each count at a limit. */
    struct expr *carries;
    struct expr
        *run; /* If not null, each run of so many parts is folded before they are settled. */
    struct array *block; /* A block's own set, used if the tally fits in it.  May be null. */
};

/* Can a device do the updates of TALLY with atomic operations, in any order? */
bool tally_is_atomic(const struct tally *tally);

/* The element that was OLD, after all the terms, which make TOTAL. */
struct expr *tally_settled(struct region *r, const struct tally *tally, struct expr *old,
                           struct expr *total);

/* Put CODE in the place of UPDATE in the LIST, which is a copy of the loop's. */
void update_replace(const struct update *update, struct stmt **list, struct stmt *code);

/* How many such bins fit in BYTES. */
int tally_room(const struct tally *tally, int bytes);

/* Return how many parts of LOOP to give bins of their own on the CPU, which is at most MOST. */
struct expr *parts_for_threads(struct region *r, const struct loop *loop, struct expr *most);

/* PARTS is null for atomic bins.  Those may take BLOCK_BYTES of a block's shared memory. */
struct bins *bins_new(struct region *r, const struct tally *tally, bool is_device,
                      struct expr *parts, int block_bytes);

/* The work of a kernel that visits each of BINS. */
struct expr *bins_work(struct region *r, const struct bins *bins);

/* Have the updates in CODE, a copy of the loop, go to the bins of PART. */
void bins_take_updates(struct region *r, const struct bins *bins, struct stmt *code,
                       struct expr *part);

/* Return the code that empties the bins of PART, or element SLOT of their array. */
struct stmt *bins_clear_part(struct region *r, const struct bins *bins, struct expr *part);
struct stmt *bins_clear_slot(struct region *r, const struct bins *bins, struct expr *slot);

/* Have each block of KERNEL empty its own bins first, and pass them on last. */
void bins_give_to_blocks(struct region *r, const struct bins *bins, struct kernel *kernel);

/* Return the code that merges the bins for SLOT of the parts of RUN into that of its first. */
struct stmt *bins_fold(struct region *r, const struct bins *bins, struct expr *slot,
                       struct expr *run);

/* Return the code that brings the element for SLOT up to date.  It leaves alone one that the loop
   did not reach, which may not exist. */
struct stmt *bins_settle(struct region *r, const struct bins *bins, struct expr *slot);

#endif
