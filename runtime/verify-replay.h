/* SPDX-License-Identifier: MIT-0 */
/* verify-replay.h: running a region's script, in the original order and on memory of its own.

   A replay explains: which statement stored an element, how much rounding may move its value, what
   is printed, and whether iterations conflict.  It is far slower than the original. */
#ifndef C2CUDA_RUNTIME_VERIFY_REPLAY_H
#define C2CUDA_RUNTIME_VERIFY_REPLAY_H

#include "runtime/verify-shadow.h"

/* A SCRIPT_ARGUMENT with its value, or the call that follows those. */
struct printed {
    const struct c2cuda_step *step;
    struct value value;
};

/* The vouched loop that was entered last, and the values of its counter. */
struct vouched_loop {
    const struct c2cuda_step *step;
    long first, stride;
};

struct replay {
    const struct c2cuda_script *script;
    bool is_vendors; /* It allows for a device's library. */
    /* It reached the end, or a call that ends the program.  Otherwise it met a conflict or a trap,
       or ran out of memory. */
    bool is_complete;
    struct value *registers;
    const struct c2cuda_step **assignments; /* The last to each register that is a variable. */
    struct shadow shadow;
    struct vouched_loop loop;
    /* Null, or the first branch or store whose way rounding may decide.  Another evaluation may
       then run other statements. */
    const struct c2cuda_step *fork;
    bool doubts_errno;
    double scale; /* The largest magnitude of a finite real that it has loaded. */
    struct printed *output;
    long output_count, output_room;
};

/* SLOTS is the call's argument block.  It changes errno. */
void replay_run(struct replay *replay, const struct c2cuda_script *script, const char *slots,
                const struct copies *copies, bool is_vendors);

/* REPLAY may be all zeroes, and is so afterwards. */
void replay_free(struct replay *replay);

#endif
