/* boxes.h: the elements that a tile of a schedule reaches, kept in a block's shared memory. */
#ifndef C2CUDA_BOXES_H
#define C2CUDA_BOXES_H

#include "passes/gpu/blocks.h"

/* What one block runs. */
struct tile {
    struct list statements;
    isl_union_set *instances; /* Its corners are parameters. */
    isl_set *context;         /* What is known of them where elements are moved. */
    /* How the counters of the heaviest statement differ between a warp's first thread and each. */
    int64_t lanes[WARP][MAX_DEPTH];
};

/* A rectangle of one size for all tiles. */
struct extent {
    struct expr *origin[MAX_RANK];
    int64_t sizes[MAX_RANK];
    isl_map *places; /* From an element to its distance from ORIGIN. */
};

struct box {
    struct array *array;
    struct list statements, accesses; /* Each access, and the statement that it is in. */
    struct extent extent;             /* Padded against bank conflicts. */
    int64_t length;
    bool is_stored;
    bool is_written_through; /* Not every store is sure, so each goes to ARRAY as well. */
    struct array *copy;      /* Null until the box is placed. */
};

/* Return a struct box for each array that can have one, those that TILE stores to first. */
struct list boxes_find(struct region *r, const struct tile *tile);
int64_t boxes_bytes(struct list boxes);
/* Return those of BOXES that fit in the shared memory of KERNEL, having put them there. */
struct list boxes_place(struct region *r, struct list boxes, struct kernel *kernel);

/* Have CODE, a copy of a statement of the tile, use BOXES in place of their arrays. */
void boxes_take_over(struct region *r, struct list boxes, struct stmt **code);

/* Return the code with which the threads of KERNEL fetch the values that TILE takes from outside,
   or store those that it leaves.  No other element is touched, since other blocks may be at it. */
struct stmt *boxes_fetch(struct region *r, struct list boxes, const struct tile *tile,
                         const struct kernel *kernel);
struct stmt *boxes_store(struct region *r, struct list boxes, const struct tile *tile,
                         const struct kernel *kernel);

#endif
