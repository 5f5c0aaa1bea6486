/* reduce.h: a loop with reductions, as a chain of kernels.

   One runs the parts of the loop, and the others combine their results.  The number of parts of a
   regrouped sum depends on sizes alone, and not on the threads, so neither does the sum. */
#ifndef C2CUDA_REDUCE_H
#define C2CUDA_REDUCE_H

#include "passes/transform/partial.h"
#include "passes/transform/tally.h"

/* What the targets have in common. */
struct reducer {
    struct region *r;
    const struct stmt *loop;
    struct kernel *first, *last;
    struct expr *parts; /* How many there are. */
    struct var *part;
    struct partials *partials;
    struct list results;     /* The shelves that the last kernel merges. */
    struct list bins;        /* For each tally. */
    const struct stmt *code; /* The loop, in the tests that say whether it runs. */
};

/* KERNEL has one statement, which reduces.  It becomes the first of the chain. */
struct reducer reducer_new(struct region *r, struct kernel *kernel);

/* How many bins each part has to itself, as TYPE_F64; null for none. */
struct expr *own_bins(const struct reducer *c, bool is_device);
/* As many parts as the loop's work pays for, if each has BINS of its own. */
struct expr *parts_for_bins(const struct reducer *c, struct expr *bins);

/* Once C has its parts and its partials, give it the rest: room for RESULTS sets of partial
   results, and the code of SITE. */
void reducer_prepare(struct reducer *c, const struct site *site, bool is_device, int results);

/* Add to the chain a kernel that has neither axes nor a body yet. */
struct kernel *reducer_add_kernel(struct reducer *c);

/* Return what replaces LOOP, a copy that it may use. */
typedef struct stmt *loop_rewriter(const struct reducer *c, struct stmt *loop, void *data);
/* Return the code with its loop rewritten. */
struct stmt *reducer_rewrite(const struct reducer *c, loop_rewriter *rewrite, void *data);
/* Return CODE in the tests around the loop, so that all of the kernels run or none. */
struct stmt *in_place_of_loop(const struct reducer *c, struct stmt *code);

#endif
