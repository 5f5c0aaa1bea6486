/* SPDX-License-Identifier: MIT-0 */
/* grid.h: a CPU kernel's space, cut into tiles.

   Each dimension has one grid, which starts at its least point.  Tiles are found level by level
   through the kernel's narrow function, so the empty corners of a skewed space cost nothing. */
#ifndef C2CUDA_RUNTIME_GRID_H
#define C2CUDA_RUNTIME_GRID_H

#include <stdbool.h>

#include "runtime/abi.h"

struct grid {
    const struct c2cuda_tiling *tiling;
    const void *environment;
    c2cuda_tile_function *run;
    struct c2cuda_range bounds[C2CUDA_MAX_TILE_RANK];
    long size[C2CUDA_MAX_TILE_RANK];
};

/* The tiles of one dimension that lie inside one tile of each dimension before it. */
struct strip {
    struct c2cuda_range points;
    long first, count; /* Numbers on the grid. */
};

static inline long range_length(struct c2cuda_range range)
{
    return range.last - range.first + 1;
}

/* How many tiles are ample for a thread, if USUALLY that many are.  Tiles that pack cost more. */
static inline long grid_ample(const struct grid *grid, long usually)
{
    return grid->tiling->packs ? usually / 2 : usually;
}

/* Set up GRID with the preferred sizes.  Return false if the space is empty. */
bool grid_start(struct grid *grid, const struct c2cuda_tiling *tiling, const void *environment,
                enum c2cuda_isa isa);

/* Scale the elastic sizes of a GRID that has just started to a cache of CACHE_SIZE bytes. */
void grid_fit_cache(struct grid *grid, long cache_size);

/* The number of tiles across the bounds of DIMENSION. */
long grid_tiles(const struct grid *grid, int dimension);

/* Return the strip inside BOX[0] to BOX[DIMENSION - 1].  It changes BOX[DIMENSION]. */
struct strip grid_strip(const struct grid *grid, int dimension, struct c2cuda_range *box);

/* Return the points of tile INDEX of STRIP, counted from 0. */
struct c2cuda_range grid_tile(const struct grid *grid, int dimension, const struct strip *strip,
                              long index);

/* Run the tiles inside BOX[0] to BOX[DIMENSION - 1] in lexicographic order. */
void grid_walk(const struct grid *grid, int dimension, struct c2cuda_range *box);

struct census {
    long tiles;
    double points;
};

/* Count the tiles of dimensions FROM to TO - 1 inside BOX[0] to BOX[FROM - 1], and their points.
   Counting may stop once it reaches ENOUGH. */
struct census grid_count(const struct grid *grid, int from, int to, struct c2cuda_range *box,
                         long enough);

/* Return the dimension, of FROM to TO - 1, that loses least by smaller tiles, or -1 if all are
   down to their multiple. */
int grid_coarsest(const struct grid *grid, int from, int to);

/* Shrink the tiles of DIMENSION, keeping to its multiple, so that about PIECES of them cover
   LENGTH points.  They do shrink, unless they are down to the multiple. */
void grid_shrink(struct grid *grid, int dimension, long length, long pieces);

/* Make the tiles of DIMENSION as alike as their number and its multiple allow.  Return false if
   they are already. */
bool grid_even_out(struct grid *grid, int dimension);

/* Halve the tiles of the first dimension of FROM to TO - 1 that allows it, whatever its multiple.
   Return false if there is none. */
bool grid_halve(struct grid *grid, int from, int to);

#endif
