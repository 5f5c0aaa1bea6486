/* SPDX-License-Identifier: MIT-0 */
#include "runtime/grid.h"

#include <math.h>

#include "runtime/util.h"

/* Cutting the innermost dimension shortens vector loops and prefetched runs, so it is cut only
   when its tiles are this many times coarser than another's. */
enum {
    INNERMOST_RELUCTANCE = 8
};

/* The regular parts of a smaller tile would be too small to gain. */
enum {
    GRAIN = 8,
    LEAST_BISECTED = 3 * GRAIN
};

bool grid_start(struct grid *grid, const struct c2cuda_tiling *tiling, const void *environment,
                enum c2cuda_isa isa)
{
    grid->tiling = tiling;
    grid->environment = environment;
    grid->run = tiling->run[isa];
    for (int d = 0; d < tiling->rank; d++) {
        tiling->narrow(environment, d, grid->bounds);
        if (grid->bounds[d].last < grid->bounds[d].first)
            return false;
        grid->size[d] = min_long(max_long(tiling->size[d], 1), range_length(grid->bounds[d]));
    }
    return true;
}

long grid_tiles(const struct grid *grid, int dimension)
{
    return divide_up(range_length(grid->bounds[dimension]), grid->size[dimension]);
}

struct strip grid_strip(const struct grid *grid, int dimension, struct c2cuda_range *box)
{
    const struct c2cuda_range bounds = grid->bounds[dimension];
    const long size = grid->size[dimension];
    struct strip strip = {.points = bounds, .count = 1};

    if (dimension > 0) {
        grid->tiling->narrow(grid->environment, dimension, box);
        strip.points.first = max_long(box[dimension].first, bounds.first);
        strip.points.last = min_long(box[dimension].last, bounds.last);
    }
    if (strip.points.last < strip.points.first) {
        strip.count = 0;
    } else if (size < range_length(bounds)) {
        strip.first = (strip.points.first - bounds.first) / size;
        strip.count = (strip.points.last - bounds.first) / size - strip.first + 1;
    }
    return strip;
}

struct c2cuda_range grid_tile(const struct grid *grid, int dimension, const struct strip *strip,
                              long index)
{
    long size = grid->size[dimension];
    long start = grid->bounds[dimension].first + (strip->first + index) * size;

    return (struct c2cuda_range){max_long(start, strip->points.first),
                                 start + min_long(size - 1, strip->points.last - start)};
}

/* Would BOX be regular if it were one point thick along DIMENSION? */
static bool is_obstacle(const struct grid *grid, struct c2cuda_range *box, int dimension)
{
    const struct c2cuda_range whole = box[dimension];

    box[dimension].first = box[dimension].last = whole.first + range_length(whole) / 2;
    const bool is_regular = grid->tiling->is_regular(grid->environment, box);
    box[dimension] = whole;
    return is_regular;
}

/* A diagonal runs across two dimensions.  Return the longer, or the longest of all if BOX is on
   more than one diagonal; or -1 if that is too short to cut. */
static int dimension_to_bisect(const struct grid *grid, struct c2cuda_range *box)
{
    int longest = 0, longest_obstacle = -1, obstacles = 0;

    for (int d = 0; d < grid->tiling->rank; d++) {
        const long length = range_length(box[d]);

        if (length > range_length(box[longest]))
            longest = d;
        if (is_obstacle(grid, box, d) &&
            (!obstacles++ || length > range_length(box[longest_obstacle])))
            longest_obstacle = d;
    }
    const int best = obstacles > 1 ? longest_obstacle : longest;
    return range_length(box[best]) > LEAST_BISECTED ? best : -1;
}

/* Return the length of the longest regular start of BOX along DIMENSION, in whole grains. */
static long regular_start(const struct grid *grid, struct c2cuda_range *box, int dimension)
{
    const struct c2cuda_range whole = box[dimension];
    long good = 0, bad = divide_up(range_length(whole), GRAIN);

    while (bad - good > 1) {
        const long middle = good + (bad - good) / 2;

        box[dimension].last = whole.first + middle * GRAIN - 1;
        *(grid->tiling->is_regular(grid->environment, box) ? &good : &bad) = middle;
    }
    box[dimension] = whole;
    return good * GRAIN;
}

static void run_tile(const struct grid *grid, struct c2cuda_range *box);

/* The parts of a tile may run one after the other, like tiles. */
static void run_in_two(const struct grid *grid, struct c2cuda_range *box, int dimension,
                       long length)
{
    const struct c2cuda_range whole = box[dimension];

    box[dimension].last = whole.first + length - 1;
    run_tile(grid, box);
    box[dimension] = (struct c2cuda_range){whole.first + length, whole.last};
    run_tile(grid, box);
    box[dimension] = whole;
}

/* On the diagonal of a factorisation, cutting leaves nearly all the work in regular parts. */
static void run_tile(const struct grid *grid, struct c2cuda_range *box)
{
    if (!grid->tiling->is_regular || grid->tiling->is_regular(grid->environment, box)) {
        grid->run(grid->environment, box);
        return;
    }
    const int last = grid->tiling->rank - 1;
    const long start = regular_start(grid, box, last);
    const int dimension = start ? last : dimension_to_bisect(grid, box);

    if (dimension < 0)
        grid->run(grid->environment, box);
    else
        run_in_two(grid, box, dimension,
                   start ? start : round_up(range_length(box[dimension]) / 2, GRAIN));
}

void grid_walk(const struct grid *grid, int dimension, struct c2cuda_range *box)
{
    if (dimension == grid->tiling->rank) {
        run_tile(grid, box);
        return;
    }
    const struct strip strip = grid_strip(grid, dimension, box);
    for (long i = 0; i < strip.count; i++) {
        box[dimension] = grid_tile(grid, dimension, &strip, i);
        grid_walk(grid, dimension + 1, box);
    }
}

struct census grid_count(const struct grid *grid, int from, int to, struct c2cuda_range *box,
                         long enough)
{
    const struct strip strip = grid_strip(grid, from, box);
    struct census total = {0};

    if (from == to - 1 && strip.count)
        return (struct census){strip.count, (double)range_length(strip.points)};
    for (long i = 0; i < strip.count && total.tiles < enough; i++) {
        box[from] = grid_tile(grid, from, &strip, i);
        struct census inner = grid_count(grid, from + 1, to, box, enough - total.tiles);
        total.tiles += inner.tiles;
        total.points += inner.points * (double)range_length(box[from]);
    }
    return total;
}

static long multiple_of(const struct grid *grid, int dimension)
{
    return max_long(grid->tiling->multiple[dimension], 1);
}

void grid_fit_cache(struct grid *grid, long cache_size)
{
    const unsigned elastic = grid->tiling->elastic;

    if (!elastic || cache_size == C2CUDA_USUAL_CACHE)
        return;
    const double scale =
        pow((double)cache_size / C2CUDA_USUAL_CACHE, 1.0 / __builtin_popcount(elastic));
    for (int d = 0; d < grid->tiling->rank; d++) {
        if (!(elastic >> d & 1))
            continue;
        const long multiple = multiple_of(grid, d), length = range_length(grid->bounds[d]);
        const double size = scale * (double)grid->tiling->size[d] + 0.5;

        grid->size[d] = size >= (double)length
                            ? length
                            : min_long(max_long((long)size / multiple, 1) * multiple, length);
    }
}

int grid_coarsest(const struct grid *grid, int from, int to)
{
    int coarsest = -1;
    double most = 0;

    for (int d = from; d < to; d++) {
        double coarseness = (double)grid->size[d] / (double)multiple_of(grid, d);

        if (grid->tiling->packs)
            coarseness = (double)grid->size[d];
        else if (d == grid->tiling->rank - 1)
            coarseness /= INNERMOST_RELUCTANCE;
        if (grid->size[d] > multiple_of(grid, d) && coarseness > most) {
            coarsest = d;
            most = coarseness;
        }
    }
    return coarsest;
}

void grid_shrink(struct grid *grid, int dimension, long length, long pieces)
{
    long multiple = multiple_of(grid, dimension);
    long fitting = divide_up(divide_up(length, pieces), multiple);
    long next_smaller = (grid->size[dimension] - 1) / multiple;

    if (next_smaller > 0)
        grid->size[dimension] = max_long(min_long(fitting, next_smaller), 1) * multiple;
}

bool grid_even_out(struct grid *grid, int dimension)
{
    const long length = range_length(grid->bounds[dimension]), before = grid->size[dimension];
    const long even =
        round_up(divide_up(length, grid_tiles(grid, dimension)), multiple_of(grid, dimension));

    grid->size[dimension] = min_long(even, before);
    return even < before;
}

bool grid_halve(struct grid *grid, int from, int to)
{
    for (int d = from; d < to; d++)
        if (grid->size[d] > 1) {
            grid->size[d] = divide_up(grid->size[d], 2);
            return true;
        }
    return false;
}
