/* panels.h: a loop that a block takes in chunks, with values fetched into shared memory for each.

   There are two buffers.  While the threads work on one, their loads for the other are under way,
   so a chunk needs one barrier. */
#ifndef C2CUDA_PANELS_H
#define C2CUDA_PANELS_H

#include "passes/gpu/blocks.h"

struct chunks {
    const struct kernel *kernel;
    struct var *counter;       /* Of the loop. */
    struct expr *first, *last; /* Over all the points of a block. */
    int length;                /* How many steps a chunk has: a power of two. */
    struct var *number;        /* Of the chunk that is being worked on. */
    struct list panels;
};

/* VALUE for each step of a chunk and each POINT of a block along AXIS. */
struct panel {
    struct expr *value;
    struct var *point;
    const struct axis *axis;
    /* Whether some thread would compute that value.  It holds for one run of steps, and only rises
       or only falls with POINT.  Other values are 0, and nothing is loaded for them. */
    struct expr *is_needed;
    bool is_output;        /* VALUE is an element, which the threads assign through the panel. */
    struct array *buffers; /* Null for new ones, or else those of a like panel of another loop. */

    bool follows_steps; /* Memory is contiguous along the steps, and not along the points. */
    int pitch;          /* From one step to the next in BUFFERS. */
    struct list loads;  /* struct binding: what is fetched ahead; see panels.c. */
};

struct chunks chunks_of(struct region *r, const struct kernel *kernel, const struct stmt *loop,
                        int length);
/* The first step of the chunk that is being worked on, and its last one that any point takes. */
struct expr *chunk_first(struct region *r, const struct chunks *chunks);
struct expr *chunk_last(struct region *r, const struct chunks *chunks);

/* The most shared memory that a panel takes. */
int64_t panel_bytes(enum type type, int width, int length);
/* Give CHUNKS the panel whose first six members are those of WANTED, and return it.  It must have
   at least one value for each thread. */
struct panel *add_panel(struct region *r, struct kernel *kernel, struct chunks *chunks,
                        struct panel wanted);
/* The value for the STEP and the PLACE that count from the start of the chunk and of the block. */
struct expr *panel_value(struct region *r, const struct chunks *chunks, const struct panel *panel,
                         struct expr *step, struct expr *place);

/* Return the loop that fills the panels and runs WORK for each chunk.  All threads are done with
   the panels when it ends, and see their output. */
struct stmt *for_chunks(struct region *r, const struct chunks *chunks, struct stmt *work);

#endif
