/* SPDX-License-Identifier: MIT-0 */
/* tiles.h: the two ways to run a grid on several threads.

   Each plan shrinks GRID's tiles until THREADS can share them evenly.  Sizes keep to their
   multiples, unless the work would stay in one piece and MUST_SPLIT is set.  It then runs on
   the MEMBERS that have been gathered, who may be fewer. */
#ifndef C2CUDA_RUNTIME_TILES_H
#define C2CUDA_RUNTIME_TILES_H

#include "runtime/grid.h"

/* The tiles of the first DEPTH dimensions, all independent, are dealt out to THREADS. */
struct share_plan {
    int threads, depth;
    long tiles;
    double points; /* In those dimensions. */
};

/* Lengthen tiles along the first dimension, which is independent, if each holds so little of WORK
   that starting it would show.  THREADS still have plenty each. */
void share_coarsen(struct grid *grid, int threads, double work);

struct share_plan share_plan(struct grid *grid, int threads, bool must_split);

/* Return the number of the first tile in the even share of MEMBER, from 0 to MEMBERS. */
long share_start(const struct grid *grid, const struct share_plan *plan, int member, int members);

void share_run(struct c2cuda_call *call, const struct grid *grid, const struct share_plan *plan,
               int members, double work);

/* Return how many threads a pipeline over the first dimension keeps busy with WORK. */
int pipeline_plan(struct grid *grid, int threads, double work, bool must_split);
void pipeline_run(struct c2cuda_call *call, const struct grid *grid, int members);

/* See run_tiles in abi.h. */
void tiles_run(struct c2cuda_call *call, const struct c2cuda_tiling *tiling,
               const void *environment, double work);

#endif
