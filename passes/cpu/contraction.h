/* contraction.h: nests in which each point of a plane folds a row's operands with a lane's.

   The runtime has the loops around their register tiles; see struct c2cuda_contraction. */
#ifndef C2CUDA_CONTRACTION_H
#define C2CUDA_CONTRACTION_H

#include "passes/transform/plan.h"

/* The fields of struct c2cuda_patch. */
enum patch_field {
    PATCH_ROW,
    PATCH_HAS_STEPS,
    PATCH_FIRST_LANE,
    PATCH_LAST_LANE,
    PATCH_FIRST_STEP,
    PATCH_LAST_STEP,
    PATCH_BLOCK_LANE,
    PATCH_BLOCK_STEP,
    PATCH_STRIP_LANE,
    PATCH_WIDTH,
    PATCH_FIELDS
};

enum buffer {
    BUFFER_STATES,
    BUFFER_ROW_PANEL,
    BUFFER_LANE_PANEL,
    BUFFERS
};

/* What depends on the instruction set. */
struct register_tile {
    int rows, lanes;
    struct stmt *pack_lanes, *multiply;
};

struct contraction {
    struct var *patch[PATCH_FIELDS];
    /* For each value in a buffer, an ARRAY_PANEL of its type that starts where the buffer does. */
    struct list views[BUFFERS];
    int unit; /* The bytes that each of those values is given. */

    struct var *lane;
    struct expr *first_lane, *last_lane, *first_step, *last_step;
    struct stmt *begin, *end, *advance, *pack_row, *foresee;
    struct register_tile tiles[C2CUDA_ISA_COUNT];
};

/* Turn each nest of rows and lanes in BODY that is a contraction into a STMT_CONTRACT.  Return
   whether there was one. */
bool pack_contractions(struct region *r, struct stmt *body);

#endif
