/* loop.h: what is known about each loop of the source. */
#ifndef C2CUDA_LOOP_H
#define C2CUDA_LOOP_H

#include "passes/ir/remark.h"

/* Of the source's loops.  Several passes take time that is exponential in the depth. */
enum {
    MAX_NESTING = 12
};

/* How the plans spread a loop's iterations over threads.  A verdict gives the last that applies. */
enum spread {
    SPREAD_NONE,
    SPREAD_PARALLEL,
    SPREAD_WAVEFRONT
};

struct loop {
    const char *name; /* Of its counter, or null. */
    struct location location;
    struct loop *original; /* If it is a copy that unrolling made. */
    int unroll;            /* As in struct block. */
    bool stays_uncounted;
    bool is_vouched_for; /* Only the independent clause says that its iterations do not conflict. */

    /* Why the iterations may conflict: WHY_NONE if they do not. */
    enum why why;
    const char *cause;
    const char *condition; /* What the entry checks must rule out, or null. */

    struct list reductions; /* struct reduction: the iterations conflict in nothing else. */

    enum spread spread;
};

#endif
