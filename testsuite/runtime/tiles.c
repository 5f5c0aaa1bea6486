/* tiles.c: every point of a space runs once, after all that it may depend on. */
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>

#include "runtime/libgomp.h"
#include "testsuite/runtime/support.h"

enum {
    RANK = 3,
    SIDE = 24, /* Points lie at most this far from the origin. */
    WIDTH = 2 * SIDE + 1
};

/* Dimension D runs from LOW[D] + LOW_SLOPE[D] * X to HIGH[D] + HIGH_SLOPE[D] * X, where X is the
   coordinate before it.  With a HOLE, rows that start at a multiple of it are empty. */
struct space {
    int rank, independent;
    long low[RANK], high[RANK], low_slope[RANK], high_slope[RANK], hole;
};

/* When each point started and ended, on a clock that ticks at both.  0 if it has not run. */
static struct visit {
    long start, end;
} visits[WIDTH][WIDTH][WIDTH];
static atomic_long ticks;

static struct c2cuda_range range_at(const struct space *space, int dimension, long outer)
{
    if (dimension >= space->rank)
        return (struct c2cuda_range){0, 0};
    if (dimension == 1 && space->hole && outer % space->hole == 0)
        return (struct c2cuda_range){1, 0};
    return (struct c2cuda_range){
        max_long(space->low[dimension] + space->low_slope[dimension] * outer, -SIDE),
        min_long(space->high[dimension] + space->high_slope[dimension] * outer, SIDE)};
}

static bool within(struct c2cuda_range range, long x)
{
    return range.first <= x && x <= range.last;
}

static bool contains(const struct space *space, long i, long j, long k)
{
    return within(range_at(space, 0, 0), i) && within(range_at(space, 1, i), j) &&
           within(range_at(space, 2, j), k);
}

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    const struct c2cuda_range outer = dimension ? box[dimension - 1] : (struct c2cuda_range){0, 0};
    struct c2cuda_range hull = {LONG_MAX, LONG_MIN};

    CHECK(outer.first <= outer.last);
    for (long x = outer.first; x <= outer.last; x++) {
        const struct c2cuda_range range = range_at(environment, dimension, x);

        if (range.first <= range.last)
            hull = (struct c2cuda_range){min_long(hull.first, range.first),
                                         max_long(hull.last, range.last)};
    }
    box[dimension] = hull;
}

static void run_tile(const void *environment, const struct c2cuda_range *tile)
{
    const struct space *space = environment;
    struct c2cuda_range box[RANK] = {{0}};
    long start = ++ticks;

    for (int d = 0; d < space->rank; d++) {
        narrow(space, d, box);
        CHECK(tile[d].first <= tile[d].last);
        CHECK(within(box[d], tile[d].first) && within(box[d], tile[d].last));
        box[d] = tile[d];
    }
    if (start % 7 == 0)
        sched_yield(); /* Let a thread that does not wait overtake this one. */
    for (long i = box[0].first; i <= box[0].last; i++)
        for (long j = box[1].first; j <= box[1].last; j++)
            for (long k = box[2].first; k <= box[2].last; k++)
                if (contains(space, i, j, k)) {
                    struct visit *visit = &visits[i + SIDE][j + SIDE][k + SIDE];

                    CHECK(!visit->start);
                    visit->start = ++ticks;
                    visit->end = ++ticks;
                }
}

/* Check a point and clear it, leaving in END the last time of all points that it may depend on. */
static void check_point(const struct space *space, int i, int j, int k)
{
    struct visit *visit = &visits[i][j][k];
    long latest = 0;

    if (i && space->independent < 1)
        latest = visits[i - 1][j][k].end;
    if (j && space->independent < 2)
        latest = max_long(latest, visits[i][j - 1][k].end);
    if (k && space->independent < 3)
        latest = max_long(latest, visits[i][j][k - 1].end);
    CHECK(contains(space, i - SIDE, j - SIDE, k - SIDE) ? visit->start > latest : !visit->start);
    *visit = (struct visit){0, visit->start ? visit->end : latest};
}

/* Return the number of parallel launches. */
static long check_space(const struct space *space, double work, enum c2cuda_target target)
{
    struct c2cuda_tiling tiling = line_tiling(narrow, run_tile);

    tiling.rank = space->rank;
    tiling.independent = space->independent;
    tiling.uneven = (int)random_between(0, 1);
    for (int d = 0; d < space->rank; d++) {
        tiling.multiple[d] = 1L << random_between(0, 3);
        tiling.size[d] =
            random_between(0, 2) ? tiling.multiple[d] * random_between(1, 4) : 1L << 40;
    }
    long launches = run_tiling(&tiling, space, work, target, NULL);
    for (int i = 0; i < WIDTH; i++)
        for (int j = 0; j < WIDTH; j++)
            for (int k = 0; k < WIDTH; k++)
                check_point(space, i, j, k);
    return launches;
}

/* A named target must split SPACE however it is tiled, and even if it has no work. */
static void check_splits(struct space space)
{
    for (space.independent = 0; space.independent <= space.rank; space.independent++)
        for (int round = 0; round < 6; round++) {
            bool splits = omp_get_max_threads() > 1 && (space.independent || space.rank > 1);

            CHECK(check_space(&space, round % 2 ? 1e9 : 1, C2CUDA_TARGET_CPU) == splits);
        }
}

static void rectangles(void)
{
    for (int rank = 1; rank <= RANK; rank++) {
        check_splits((struct space){.rank = rank, .low = {-20, -3, 2}, .high = {22, 24, 19}});
        check_splits((struct space){.rank = rank, .high = {1, 0, 0}});
    }
}

static void triangles(void)
{
    check_splits((struct space){.rank = 3, .high = {SIDE}, .high_slope = {0, 1, 1}});
    check_splits((struct space){.rank = 2, .high = {SIDE, SIDE}, .low_slope = {0, 1}});
}

static void skewed(void)
{
    for (long slope = -2; slope <= 2; slope++)
        check_splits((struct space){.rank = 3,
                                    .low = {-9, -4, -6},
                                    .high = {9, 4, 6},
                                    .low_slope = {0, slope, 1},
                                    .high_slope = {0, slope, 1}});
}

static void empty(void)
{
    for (int dimension = 0; dimension < RANK; dimension++) {
        struct space space = {.rank = RANK, .independent = dimension, .high = {9, 9, 9}};

        space.high[dimension] = -1;
        CHECK(check_space(&space, 1e9, C2CUDA_TARGET_CPU) == 0);
    }
    CHECK(check_space(&(struct space){.rank = 2, .independent = 2}, 1e9, C2CUDA_TARGET_CPU) == 0);
}

static void random_spaces(void)
{
    for (int round = 0; round < 200; round++) {
        struct space space = {.rank = (int)random_between(1, RANK), .hole = random_between(0, 5)};

        space.independent = random_between(0, 1) ? (int)random_between(1, space.rank) : 0;
        for (int d = 0; d < RANK; d++) {
            space.low[d] = random_between(-SIDE, 4);
            space.high[d] = random_between(-4, SIDE);
            space.low_slope[d] = random_between(-2, 2);
            space.high_slope[d] = random_between(0, 1) ? space.low_slope[d] : random_between(-2, 2);
        }
        CHECK(check_space(&space, (double)(1L << random_between(13, 30)),
                          round % 2 ? C2CUDA_TARGET_CPU : C2CUDA_TARGET_AUTO) >= 0);
    }
}

static void narrow_to_given(const void *environment, int dimension, struct c2cuda_range *box)
{
    box[dimension] = *(const struct c2cuda_range *)environment;
}

static atomic_long points;

static void count_points(const void *environment, const struct c2cuda_range *tile)
{
    const struct c2cuda_range *range = environment;

    CHECK(within(*range, tile->first) && within(*range, tile->last));
    points += tile->last - tile->first + 1;
}

static void extreme_bounds(void)
{
    const struct c2cuda_range ranges[] = {
        {LONG_MAX - 1000, LONG_MAX}, {LONG_MIN, LONG_MIN + 1000}, {-(1L << 44), 1L << 44}};
    const struct c2cuda_tiling tiling = line_tiling(narrow_to_given, count_points);

    for (size_t i = 0; i < COUNT(ranges); i++) {
        points = 0;
        CHECK(run_tiling(&tiling, &ranges[i], 1e9, C2CUDA_TARGET_CPU, NULL) >= 0);
        CHECK(points == ranges[i].last - ranges[i].first + 1);
    }
}

const struct test_case test_cases[] = {
    {"rectangles", rectangles},
    {"triangles", triangles},
    {"skewed", skewed},
    {"empty", empty},
    {"random", random_spaces},
    {"extreme-bounds", extreme_bounds},
    {NULL, NULL},
};
