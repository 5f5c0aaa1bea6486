/* gpu.h: the mapping to a grid of threads. */
#ifndef C2CUDA_GPU_H
#define C2CUDA_GPU_H

#include "passes/transform/plan.h"

/* Set the region's GPU plan, or say why it has none. */
bool map_to_gpu(struct region *r);

/* Keep in variables the elements that the loops in BODY store to again and again. */
void hold_elements(struct region *r, struct stmt **body);

/* What a kernel with a thread for each point was generated from.  Everything is lent. */
struct origin {
    const struct site *site;
    isl_union_map *times[GRID_RANK]; /* From an instance to its place along each axis. */
    isl_schedule *schedule;          /* Of one point. */
    isl_set *context;
};

/* Each of these takes a KERNEL with a thread for each point.  If it is of the right kind, they make
   it blockwise and return true. */

/* A contraction: its operands go through shared memory to tiles of points in registers. */
bool tile_product(struct region *r, struct kernel *kernel);
/* Points whose long loops may be split: a team of threads shares those out. */
bool split_points(struct region *r, struct kernel *kernel);
/* Threads that each walk along a row: the block fetches pieces of all its rows together. */
bool stage_rows(struct region *r, struct kernel *kernel);
/* Filters, transposes and structures: what a tile reaches is copied to shared memory and back. */
bool stage_windows(struct region *r, const struct origin *origin, struct kernel *kernel);
/* Maps and stencils: a thread takes several points, and keeps what they share in registers. */
bool run_in_columns(struct region *r, struct kernel *kernel);

/* Return the struct tables that KERNEL, with a thread for each point, should take by value. */
struct list find_tables(struct region *r, const struct kernel *kernel);
void pass_tables(struct region *r, struct kernel *kernel, struct list tables);

/* Spare PLAN the launches of code for one thread, where a neighbour can run it. */
void fuse_launches(struct region *r, struct plan *plan);

/* As the REDUCE of struct mapping. */
void map_gpu_reduction(struct region *r, const struct site *site, struct kernel *kernel);

/* Have KERNEL read from shared memory the arrays that ask for it, as far as they fit. */
void stage_shared_arrays(struct region *r, struct kernel *kernel);

/* A kernel that is one STORE of a constant, at ORIGIN plus a step for each of a point's
 * coordinates. */
struct fill {
    const struct stmt *store;
    struct expr *origin, *steps[GRID_RANK];
};

bool find_fill(struct region *r, const struct kernel *kernel, struct fill *fill);

#endif
