/* blocks.h: the parts of kernels whose threads work together. */
#ifndef C2CUDA_BLOCKS_H
#define C2CUDA_BLOCKS_H

#include "passes/transform/plan.h"

enum {
    WARP = 32,
    SECTOR_BYTES = 32, /* The least that global memory delivers. */
    BANKS = 32,        /* Of shared memory. */
    BANK_BYTES = 4,
    BANK_ROW_BYTES = BANKS * BANK_BYTES,
    SHARED_BYTES = 48 * 1024 /* What any CUDA device lets a kernel declare. */
};

/* Make KERNEL blockwise, in blocks of X by Y threads.  Its axes must have their sizes, and a HIGH
   of their own if those exceed 1. */
void make_blockwise(struct region *r, struct kernel *kernel, int x, int y);
/* A thread's place along axis D of its block. */
struct expr *thread_place(struct region *r, const struct kernel *kernel, int d);

/* Its number among all the threads of its block, and how many those are. */
struct expr *thread_number(struct region *r, const struct kernel *kernel);
int block_threads(const struct kernel *kernel);

/* Give KERNEL an array in shared memory. */
struct array *shared_array(struct region *r, struct kernel *kernel, const char *name,
                           enum type type, int64_t length);
/* The bytes of shared memory that KERNEL declares, and that it still may. */
int64_t shared_bytes(const struct kernel *kernel);
int64_t shared_room(const struct kernel *kernel);
/* Have BLOCK declare an array for each thread.  It stays in registers if its indices are made of
   the counters of unrolled loops. */
struct array *thread_array(struct region *r, struct stmt *block, const char *name, enum type type,
                           int64_t length);

/* Have the body of COMPOUND end with MORE. */
void append(struct stmt *compound, struct stmt *more);
/* Copy COUNT elements from the load FROM on to those from TO on: a STMT_MOVE if there are several.
 */
struct stmt *move_elements(struct region *r, struct expr *to, struct expr *from, int count);
static inline int registers_for(enum type type)
{
    return (type_size(type) + 3) / 4;
}

struct stmt *barrier(struct region *r);
/* An empty loop from 0 to COUNT - 1 that is to be unrolled. */
struct stmt *unrolled_loop(struct region *r, const char *name, int64_t count);

#endif
