/* folds.h: a nest of rows, lanes and steps, taken apart into a state and its operands. */
#ifndef C2CUDA_FOLDS_H
#define C2CUDA_FOLDS_H

#include "passes/transform/bindings.h"

/* Each point runs BEFORE, then LOOP, then AFTER.  LOOP counts upwards, and assigns only locals. */
struct fold {
    struct var *row, *lane;
    struct var *has_steps; /* To be 0 unless the point certainly has steps.  It spares a test. */
    struct stmt *before, *loop, *after;
    struct list locals; /* struct var */
    /* struct binding: the locals that outlive a step, each with its value after one more.  That is
       made of these locals, the operands and constants, by operations that cannot fault. */
    struct list states;
    /* struct binding: what each step certainly computes alike for all lanes, or for all rows. */
    struct list row_operands, lane_operands;
};

/* Return whether BODY, which runs for each ROW and LANE independently, is a fold with operands of
   both kinds, and if so fill in FOLD. */
bool find_fold(struct region *r, struct var *row, struct var *lane, const struct stmt *body,
               struct fold *fold);

#endif
