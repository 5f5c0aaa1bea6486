/* SPDX-License-Identifier: MIT-0 */
/* share.c: independent tiles, dealt out to threads.

   The tiles of the shared dimensions are numbered in lexicographic order, and each thread has a
   stretch of those numbers, the same on each call, so that it finds its data still in its cache.
   If tiles are uneven, or the launch is so long that threads drift apart, a thread goes through its
   stretch in short runs.  When none is left, it steals the far half of another's. */
#include <limits.h>
#include <stdatomic.h>

#include "runtime/team.h"
#include "runtime/tiles.h"
#include "runtime/util.h"

enum {
    /* With this many tiles for each thread, the last one to finish hardly matters. */
    AMPLE_TILES = 16,
    /* Runs are all of one length, as the heavy tiles may come first or last. */
    RUNS_PER_THREAD = 64,
    /* A tile that packs more points takes so long that a late thread must be able to pass it on. */
    LARGE_PLANE = 200 * 200,
    RUN_BITS = 31,
    SAMPLES = 4,
    TILE_WORK = 30000, /* Enough to hide the start of a tile, with its data still in cache. */
    /* With this much for each thread, a search for something to steal costs next to nothing. */
    DRIFTING_WORK = 1000000
};

/* The share of the threads' time that must be busy for fewer tiles to do. */
static const double good_balance = 0.93;

void share_coarsen(struct grid *grid, int threads, double work)
{
    const long most = grid_tiles(grid, 0) / ((long)RUNS_PER_THREAD * threads);
    double wanted_work = TILE_WORK;

    if (most < 2)
        return;
    for (int d = 0; d < grid->tiling->rank; d++)
        wanted_work *= (double)grid_tiles(grid, d);
    grid->size[0] *=
        wanted_work >= work * (double)most ? most : max_long((long)(wanted_work / work), 1);
}

static bool is_balanced(const struct grid *grid, int depth, struct census census, int threads)
{
    const struct c2cuda_tiling *tiling = grid->tiling;
    double tile = 1;

    if (census.tiles >= grid_ample(grid, AMPLE_TILES) * threads)
        return true;
    for (int d = 0; d < depth; d++)
        tile *= (double)grid->size[d];
    if (tiling->uneven || (tiling->packs && (depth < tiling->independent || tile > LARGE_PLANE)))
        return false;
    return census.points >=
           good_balance * tile * (double)divide_up(census.tiles, threads) * threads;
}

/* Like grid_count, from a few tiles of each strip: the leader plans while all others wait.  It is
   exact for a rectangle, and close for a triangle. */
static struct census estimate(const struct grid *grid, int from, int to, struct c2cuda_range *box)
{
    if (from == to - 1)
        return grid_count(grid, from, to, box, LONG_MAX);
    const struct strip strip = grid_strip(grid, from, box);
    const long samples = min_long(strip.count, SAMPLES);
    struct census sum = {0};

    if (!samples)
        return sum;
    for (long i = 0; i < samples; i++) {
        box[from] = grid_tile(grid, from, &strip, (2 * i + 1) * strip.count / (2 * samples));
        const struct census inner = estimate(grid, from + 1, to, box);
        sum.tiles += inner.tiles;
        sum.points += inner.points;
    }
    return (struct census){sum.tiles * strip.count / samples,
                           sum.points * (double)range_length(strip.points) / (double)samples};
}

/* Set PLAN to share as few dimensions as give a balance, and return whether any number does. */
static bool choose_depth(const struct grid *grid, struct share_plan *plan)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];

    for (int depth = 1; depth <= grid->tiling->independent; depth++) {
        struct census census = estimate(grid, 0, depth, box);

        if (census.tiles < 2)
            census = grid_count(grid, 0, depth, box, LONG_MAX);
        plan->depth = depth;
        plan->tiles = census.tiles;
        if (!census.tiles || is_balanced(grid, depth, census, plan->threads))
            return true;
    }
    return false;
}

/* Make the tiles of some dimension as alike as their number allows, if they are not. */
static bool even_out(struct grid *grid)
{
    for (int d = 0; d < grid->tiling->independent; d++)
        if (grid_even_out(grid, d))
            return true;
    return false;
}

/* Aim for the next number of tiles that could be balanced. */
static bool refine(struct grid *grid, const struct share_plan *plan)
{
    int dimension = grid_coarsest(grid, 0, grid->tiling->independent);

    if (dimension < 0 || !plan->tiles)
        return false;
    long rounds = grid->tiling->uneven ? AMPLE_TILES : plan->tiles / plan->threads + 1;
    long pieces = grid_tiles(grid, dimension);
    long wanted = max_long(pieces * rounds * plan->threads / plan->tiles, pieces + 1);
    if (grid->tiling->packs)
        wanted = pieces + 1 + pieces / 4; /* So the dimensions take turns. */
    grid_shrink(grid, dimension, range_length(grid->bounds[dimension]), wanted);
    return true;
}

struct share_plan share_plan(struct grid *grid, int threads, bool must_split)
{
    struct share_plan plan = {.threads = threads};
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];

    while (!choose_depth(grid, &plan))
        if (!even_out(grid) && !refine(grid, &plan) &&
            !(must_split && plan.tiles == 1 && grid_halve(grid, 0, grid->tiling->independent)))
            break;
    const struct census census = grid_count(grid, 0, plan.depth, box, LONG_MAX);
    return (struct share_plan){(int)min_long(threads, census.tiles), plan.depth, census.tiles,
                               census.points};
}

struct search {
    int depth;
    double points_left;
    long tiles_passed;
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
};

/* Pass tiles up to the edge that is nearest to the points left.  The tile around them has WEIGHT
   points in the dimensions before DIMENSION. */
static void pass_points(const struct grid *grid, struct search *search, int dimension,
                        double weight)
{
    const struct strip strip = grid_strip(grid, dimension, search->box);

    if (dimension < search->depth - 1) {
        for (long i = 0; i < strip.count && search->points_left > 0; i++) {
            search->box[dimension] = grid_tile(grid, dimension, &strip, i);
            pass_points(grid, search, dimension + 1,
                        weight * (double)range_length(search->box[dimension]));
        }
    } else if (strip.count) {
        double tiles = search->points_left / weight / (double)grid->size[dimension] + 0.5;

        search->points_left -= weight * (double)range_length(strip.points);
        search->tiles_passed +=
            search->points_left >= 0 ? strip.count : min_long((long)tiles, strip.count);
    }
}

/* Few tiles were sized to be shared by number.  Many were not, and those at the edges are small. */
long share_start(const struct grid *grid, const struct share_plan *plan, int member, int members)
{
    if (plan->tiles < (long)AMPLE_TILES * members || member == 0 || member == members)
        return member * (plan->tiles / members) + min_long(member, plan->tiles % members);
    struct search search = {.depth = plan->depth, .points_left = plan->points * member / members};
    pass_points(grid, &search, 0, 1);
    return search.tiles_passed;
}

struct deal {
    const struct grid *grid;
    struct share_plan plan;
    long run_length;
    struct counter *stretches; /* The runs that each thread has left.  Null if none is stolen. */
};

/* The runs from FIRST up to but not including END, as one number. */
static long stretch(long first, long end)
{
    return first << RUN_BITS | end;
}

static long first_of(long runs)
{
    return runs >> RUN_BITS;
}

static long end_of(long runs)
{
    return runs & ((1L << RUN_BITS) - 1);
}

/* Take the first run of OWN, and return it, or -1 if there is none. */
static long take_first(atomic_long *own)
{
    long runs = atomic_load_explicit(own, memory_order_relaxed);

    while (first_of(runs) < end_of(runs))
        if (atomic_compare_exchange_weak(own, &runs, stretch(first_of(runs) + 1, end_of(runs))))
            return first_of(runs);
    return -1;
}

/* Take the far half of VICTIM.  Return its first run and leave the rest in OWN, or return -1. */
static long steal(atomic_long *victim, atomic_long *own)
{
    long runs = atomic_load_explicit(victim, memory_order_relaxed);

    while (first_of(runs) < end_of(runs)) {
        const long middle = (first_of(runs) + end_of(runs)) / 2;

        if (atomic_compare_exchange_weak(victim, &runs, stretch(first_of(runs), middle))) {
            atomic_store_explicit(own, stretch(middle + 1, end_of(runs)), memory_order_relaxed);
            return middle;
        }
    }
    return -1;
}

/* One thread's way through the tiles. */
struct hand {
    const struct deal *deal;
    atomic_long *own; /* Its stretch, or null. */
    long next, end;   /* What is left of its run. */
    long passed;      /* The tiles in the strips behind it. */
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
};

/* Return false if RUN is -1. */
static bool start_run(struct hand *hand, long run)
{
    if (run < 0)
        return false;
    hand->next = run * hand->deal->run_length;
    hand->end = min_long(hand->next + hand->deal->run_length, hand->deal->plan.tiles);
    return true;
}

static void play_strip(struct hand *hand, int dimension, const struct strip *strip)
{
    const struct grid *grid = hand->deal->grid;

    while (hand->next < min_long(hand->end, hand->passed + strip->count)) {
        hand->box[dimension] = grid_tile(grid, dimension, strip, hand->next - hand->passed);
        grid_walk(grid, dimension + 1, hand->box);
        if (++hand->next == hand->end && hand->own)
            start_run(hand, take_first(hand->own));
    }
    hand->passed += strip->count;
}

/* The runs of a stretch come in rising order, so one pass over the strips meets them all.  There
   are few strips, or the plan would not be this deep. */
static void play(struct hand *hand, int dimension)
{
    const struct grid *grid = hand->deal->grid;
    const struct strip strip = grid_strip(grid, dimension, hand->box);

    if (dimension == hand->deal->plan.depth - 1) {
        play_strip(hand, dimension, &strip);
        return;
    }
    for (long i = 0; i < strip.count && hand->next < hand->end; i++) {
        hand->box[dimension] = grid_tile(grid, dimension, &strip, i);
        play(hand, dimension + 1);
    }
}

static void play_fixed_share(void *data, int member, int members)
{
    const struct deal *deal = data;
    struct hand hand = {.deal = deal,
                        .next = share_start(deal->grid, &deal->plan, member, members),
                        .end = share_start(deal->grid, &deal->plan, member + 1, members)};

    play(&hand, 0);
}

static long first_run(const struct deal *deal, int member, int members)
{
    return divide_up(deal->plan.tiles, deal->run_length) * member / members;
}

static void play_and_steal(void *data, int member, int members)
{
    const struct deal *deal = data;
    struct hand hand = {.deal = deal, .own = &deal->stretches[member].value};

    for (long run = first_run(deal, member, members); start_run(&hand, run);) {
        hand.passed = 0;
        play(&hand, 0);
        run = -1;
        for (int i = 1; i < members && run < 0; i++)
            run = steal(&deal->stretches[(member + i) % members].value, hand.own);
    }
}

/* Each thread starts with its first run in hand. */
static void deal_runs(struct c2cuda_call *call, struct deal deal, int members)
{
    struct counter stretches[members];

    deal.stretches = stretches;
    deal.run_length = max_long(deal.plan.tiles / ((long)members * RUNS_PER_THREAD), 1);
    for (int i = 0; i < members; i++)
        atomic_init(&stretches[i].value,
                    stretch(first_run(&deal, i, members) + 1, first_run(&deal, i + 1, members)));
    team_run(call, members, play_and_steal, &deal);
}

void share_run(struct c2cuda_call *call, const struct grid *grid, const struct share_plan *plan,
               int members, double work)
{
    struct deal deal = {.grid = grid, .plan = *plan};

    if (plan->tiles > members && (grid->tiling->uneven || work >= (double)DRIFTING_WORK * members))
        deal_runs(call, deal, members);
    else
        team_run(call, members, play_fixed_share, &deal);
}
