/* cpu.h: the mapping to threads, cache tiles and vectors. */
#ifndef C2CUDA_CPU_H
#define C2CUDA_CPU_H

#include "passes/transform/plan.h"

enum {
    CACHE_LINE = 64,
    SWEEP_ROWS = 16 /* The most that go by diagonals together. */
};

/* An axis of this size is cut only to share it among threads. */
static const int64_t UNCUT = (int64_t)1 << 40;

/* Set the region's CPU plan, unless it has no parallelism. */
bool map_to_cpu(struct region *r);

/* What the loops inside a tile look like for its heaviest statement. */
struct nest_shape {
    int inner; /* The dimensions with these parts to play, or -1. */
    int lanes, rows;
    uint64_t terms; /* The set of those inside the lanes, along which one sum goes on. */
    bool is_diagonal;
    bool is_packed; /* They became a STMT_CONTRACT. */
};

/* Return an order for INSTANCES that respects DEPENDENCES and suits vectors, made from the
   dimensions of TIMES, which is such an order but for its speed. */
__isl_give isl_schedule *order_tile(struct region *r, __isl_take isl_union_set *instances,
                                    __isl_keep isl_union_map *dependences,
                                    __isl_keep isl_multi_union_pw_aff *times,
                                    struct nest_shape *shape);

/* Set the tile sizes of KERNEL, whose tiles have SHAPE in terms of TIMES. */
void choose_sizes(struct region *r, const struct site *site, struct kernel *kernel,
                  __isl_keep isl_multi_union_pw_aff *times, struct nest_shape shape);

/* Can the iterations of STATEMENT go side by side in the lanes of a vector? */
bool fits_in_lanes(struct region *r, const struct statement *statement);

/* Can S be done to whole vectors at once? */
bool is_vector_assignment(const struct region *r, const struct stmt *s);

/* Return a copy of BODY for ISA, with register tiles, other loops in lanes, and interiors apart
   from their borders; or null if it has none of these. */
struct stmt *tile_registers(struct region *r, const struct stmt *body, enum c2cuda_isa isa);

/* Give KERNEL such a body for each instruction set. */
void add_variants(struct region *r, struct kernel *kernel);
/* The widest instruction set that a kernel of R has code for, apart from its contractions. */
int widest_variant(const struct region *r);

/* If the body of KERNEL is one loop over independent rows, without jumps, and in that one loop over
   any second axis: return the axis of the rows.  Otherwise -1. */
int row_axis(const struct kernel *kernel);

/* If KERNEL is a stage of butterflies, return a branch that runs a tile whose rows are short, and
   has no other arm yet.  Otherwise null. */
struct stmt *when_rows_are_short(struct region *r, const struct kernel *kernel);

/* If the rows of the tiles of KERNEL share costly values, compute those once for each tile. */
void tabulate_columns(struct region *r, struct kernel *kernel);

/* If KERNEL reverses the bits of its counter, give its points an order that suits the caches. */
void order_reversal(struct region *r, struct kernel *kernel);

/* Set IS_SWEPT for the loops of ROLE_SWEEP in BODY that deserve it.  Return whether any do. */
bool mark_sweeps(struct region *r, struct stmt *body);

/* Return what replaces ROWS, which is such a loop, or null. */
struct stmt *sweep_diagonals(struct region *r, const struct stmt *rows, enum c2cuda_isa isa);

/* Have each innermost vector loop in BODY load what it keeps using before it starts. */
void hoist_loads(struct region *r, struct stmt *body);

/* Let the selections in BODY evaluate both operands where that is safe, to avoid branches. */
void speculate_loads(struct region *r, struct stmt *body);

/* As the REDUCE of struct mapping. */
void map_cpu_reduction(struct region *r, const struct site *site, struct kernel *kernel);

#endif
