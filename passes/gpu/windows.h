/* windows.h: the part of an array that a block of independent points reaches, in shared memory.

   A window may be as large as a parameter says, such as a filter's radius. */
#ifndef C2CUDA_WINDOWS_H
#define C2CUDA_WINDOWS_H

#include "passes/gpu/blocks.h"
#include "passes/transform/generate.h"

enum {
    SHORT_ROW_BYTES = 64 /* Rows that are no longer than this are members of a structure. */
};

/* What one block runs. */
struct block_work {
    struct list statements;
    isl_union_set *instances; /* Its corners are parameters. */
    isl_set *context;
};

struct window;

/* Return the window of ARRAY for WORK, or null if it can have none.  Neighbouring threads reach
   elements STEP apart. */
struct window *window_find(struct region *r, const struct block_work *work, struct array *array,
                           int64_t step);
/* The shared memory that it needs, or 0 if that depends on parameters. */
int64_t window_bytes(struct region *r, const struct window *window);

/* Give WINDOW that memory in KERNEL, or else BYTES.  Have BLOCK find where the window lies, and
   return whether it fits. */
struct expr *window_place(struct region *r, struct window *window, struct kernel *kernel,
                          int64_t bytes, struct stmt *block);

enum direction {
    INWARDS,
    OUTWARDS,
    DIRECTIONS
};

/* Return the code with which the threads of KERNEL fetch the values that the block takes from
   outside, or store those that it leaves; null if there are none. */
struct stmt *window_move(struct region *r, const struct window *window, const struct kernel *kernel,
                         enum direction way);

/* Have a statement reach WINDOWS, a struct list, in place of their arrays. */
statement_rewriter use_windows;

#endif
