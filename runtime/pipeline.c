/* SPDX-License-Identifier: MIT-0 */
/* pipeline.c: a wavefront without barriers.

   A row is one tile of the first dimension.  Threads take rows in order, and each follows the row
   before its own at a distance.  Positions number the tiles of the whole grid in lexicographic
   order, and a row's progress is a position that it AND EVERY EARLIER ROW have reached in theirs.
   So rows end in order, no more are under way than there are threads, and a ring of counters
   serves them all.  What an old row left in a counter reads as no progress. */
#include <limits.h>
#include <stdatomic.h>

#include "runtime/team.h"
#include "runtime/tiles.h"
#include "runtime/util.h"

enum {
    AMPLE_ROWS = 8,        /* For each thread. */
    FILL_SHARE = 16,       /* Filling the pipeline should take one part in this many. */
    LEAST_TILE_WORK = 4000 /* Several times the cost of passing a counter between cores. */
};

/* Set BOX[0] to row ROW, and return its strip in dimension 1. */
static struct strip enter_row(const struct grid *grid, long row, struct c2cuda_range *box)
{
    const struct strip rows = grid_strip(grid, 0, box);

    box[0] = grid_tile(grid, 0, &rows, row);
    return grid_strip(grid, 1, box);
}

/* In a skewed space a row cannot start until the one before has come as far as its first point.
   Return whether that delay leaves room for THREADS rows at once. */
static bool rows_overlap(const struct grid *grid, int threads)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
    long middle = grid_tiles(grid, 0) / 2;
    const struct strip before = enter_row(grid, middle - 1, box);
    const struct strip after = enter_row(grid, middle, box);

    return !before.count || !after.count ||
           after.points.first - before.points.first <= range_length(before.points) / (4L * threads);
}

static bool rows_suffice(const struct grid *grid, int threads)
{
    const double good_balance = 0.9;
    long rows = grid_tiles(grid, 0);
    double longest_share = (double)divide_up(rows, threads) * (double)grid->size[0];
    bool balanced = !grid->tiling->uneven &&
                    (double)range_length(grid->bounds[0]) >= good_balance * longest_share * threads;

    return (balanced || rows >= grid_ample(grid, AMPLE_ROWS) * threads) && rows >= threads &&
           rows_overlap(grid, threads);
}

static void plan_rows(struct grid *grid, int threads, long most_rows)
{
    while (!rows_suffice(grid, threads) && grid_coarsest(grid, 0, 1) == 0) {
        long rounds = grid_tiles(grid, 0) / threads;
        long rows = (rounds + 1 + rounds / 4) * threads;

        if (rounds > 0 && rows > most_rows)
            return;
        grid_shrink(grid, 0, range_length(grid->bounds[0]), rows);
    }
}

/* Return the number of tiles, up to about ENOUGH, in a typical row, or 0 if none was found. */
static long count_columns(const struct grid *grid, long enough)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
    long rows = grid_tiles(grid, 0), columns = 0;
    const long samples[] = {rows / 2, 0, rows - 1};

    for (size_t i = 0; i < COUNT(samples) && !columns; i++) {
        enter_row(grid, samples[i], box);
        columns = grid_count(grid, 1, grid->tiling->rank, box, enough).tiles;
    }
    return columns;
}

/* Cut the rows into WANTED tiles each if the multiples allow, and return how many they have. */
static long plan_columns(struct grid *grid, long wanted)
{
    for (;;) {
        long columns = count_columns(grid, wanted);
        int dimension = grid_coarsest(grid, 1, grid->tiling->rank);

        if (!columns)
            return wanted; /* The samples tell nothing. */
        if (columns >= wanted || dimension < 0)
            return columns;
        grid_shrink(grid, dimension, grid->size[dimension], 2);
    }
}

static bool positions_fit(const struct grid *grid)
{
    long positions = 2;

    for (int d = 0; d < grid->tiling->rank; d++)
        if (__builtin_mul_overflow(positions, grid_tiles(grid, d), &positions))
            return false;
    return true;
}

int pipeline_plan(struct grid *grid, int threads, double work, bool must_split)
{
    long most_tiles = work < 1e18 ? (long)(work / LEAST_TILE_WORK) : LONG_MAX;

    plan_rows(grid, threads, most_tiles / (2L * threads));
    if (must_split && grid_tiles(grid, 0) == 1)
        grid_halve(grid, 0, 1);
    long rows = grid_tiles(grid, 0);
    threads = (int)min_long(threads, rows);
    if (threads == 1)
        return 1;
    long to_fill = divide_up((long)FILL_SHARE * threads * (threads - 1), rows);
    long affordable = max_long(most_tiles / rows, threads);
    long columns = plan_columns(grid, min_long(max_long(to_fill, 4L * threads), affordable));
    if (!positions_fit(grid))
        return 1;
    return (int)min_long(threads, max_long(columns, 1 + must_split));
}

struct pipeline {
    struct counter rows_taken; /* Beyond each thread's first. */
    const struct grid *grid;
    long stride[C2CUDA_MAX_TILE_RANK]; /* In positions. */
    struct counter *ring;
    const struct crew *crew;
};

struct row {
    const struct pipeline *pipeline;
    atomic_long *own, *before;
    long cleared; /* Earlier rows have passed the positions before this one. */
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
};

/* Wait until earlier rows have passed the positions before END.  This row has no tile left before
   END - 1, so meanwhile it passes their progress on. */
static void wait_for_earlier_rows(struct row *row, long end)
{
    for (unsigned long attempts = 0; row->cleared < end; attempts++) {
        long seen =
            atomic_load_explicit(row->before, memory_order_acquire) + row->pipeline->stride[0];

        if (seen <= row->cleared) {
            crew_relax(row->pipeline->crew, attempts);
            continue;
        }
        row->cleared = seen;
        if (seen < end)
            atomic_store_explicit(row->own, seen, memory_order_release);
    }
}

static void walk_row(struct row *row, int dimension, long position)
{
    const struct grid *grid = row->pipeline->grid;

    if (dimension == grid->tiling->rank) {
        wait_for_earlier_rows(row, position + 1);
        grid_walk(grid, grid->tiling->rank, row->box);
        atomic_store_explicit(row->own, position + 1, memory_order_release);
        return;
    }
    const struct strip strip = grid_strip(grid, dimension, row->box);
    for (long i = 0; i < strip.count; i++) {
        row->box[dimension] = grid_tile(grid, dimension, &strip, i);
        walk_row(row, dimension + 1,
                 position + (strip.first + i) * row->pipeline->stride[dimension]);
    }
}

static void run_member(void *data, int member, int members)
{
    struct pipeline *pipeline = data;
    struct row row = {.pipeline = pipeline};
    const struct strip rows = grid_strip(pipeline->grid, 0, row.box);

    for (long number = member; number < rows.count;
         number = members + atomic_fetch_add(&pipeline->rows_taken.value, 1)) {
        long start = number * pipeline->stride[0], end = start + pipeline->stride[0];

        row.own = &pipeline->ring[number % (members + 1)].value;
        row.before = &pipeline->ring[(number + members) % (members + 1)].value;
        row.cleared = number ? start : end;
        row.box[0] = grid_tile(pipeline->grid, 0, &rows, number);
        walk_row(&row, 1, start);
        wait_for_earlier_rows(&row, end);
        atomic_store_explicit(row.own, end, memory_order_release);
    }
}

void pipeline_run(struct c2cuda_call *call, const struct grid *grid, int members)
{
    struct counter ring[members + 1];
    struct pipeline pipeline = {.grid = grid, .ring = ring, .crew = team_crew(call)};
    long stride = 1;

    for (int i = 0; i <= members; i++)
        atomic_init(&ring[i].value, 0);
    for (int d = grid->tiling->rank - 1; d >= 0; d--) {
        pipeline.stride[d] = stride;
        stride *= grid_tiles(grid, d);
    }
    team_run(call, members, run_member, &pipeline);
}
