/* SPDX-License-Identifier: MIT-0 */
/* share.c: independent tiles, dealt out to threads.

   The tiles of the shared dimensions are numbered in lexicographic order, and a thread takes runs
   of those numbers.  If tiles are even it takes one run, the same on each call, and finds its data
   still in its cache.  Otherwise it takes short runs until none is left. */
#include <limits.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/team.h"
#include "runtime/tiles.h"
#include "runtime/util.h"

enum {
    /* With this many tiles for each thread, the last one to finish hardly matters. */
    AMPLE_TILES = 16,
    /* Uneven runs are all of one length, as the heavy tiles may come first or last. */
    RUNS_PER_THREAD = 64
};

/* The share of the threads' time that must be busy for fewer tiles to do. */
static const double good_balance = 0.93;

static bool is_balanced(const struct grid *grid, int depth, struct census census, int threads)
{
    double longest_share = (double)divide_up(census.tiles, threads);

    if (census.tiles >= (long)AMPLE_TILES * threads)
        return true;
    for (int d = 0; d < depth; d++)
        longest_share *= (double)grid->size[d];
    return !grid->tiling->uneven && census.points >= good_balance * longest_share * threads;
}

/* Set PLAN to share as few dimensions as give a balance, and return whether any number does. */
static bool choose_depth(const struct grid *grid, struct share_plan *plan)
{
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];

    for (int depth = 1; depth <= grid->tiling->independent; depth++) {
        const struct census census = grid_count(grid, 0, depth, box, LONG_MAX);

        plan->depth = depth;
        plan->tiles = census.tiles;
        plan->points = census.points;
        if (!census.tiles || is_balanced(grid, depth, census, plan->threads))
            return true;
    }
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
    grid_shrink(grid, dimension, range_length(grid->bounds[dimension]), wanted);
    return true;
}

struct share_plan share_plan(struct grid *grid, int threads, bool must_split)
{
    struct share_plan plan = {.threads = threads};

    while (!choose_depth(grid, &plan))
        if (!refine(grid, &plan) &&
            !(must_split && plan.tiles == 1 && grid_halve(grid, 0, grid->tiling->independent)))
            break;
    plan.threads = (int)min_long(threads, plan.tiles);
    return plan;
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
    alignas(CACHE_PADDING) atomic_long runs_taken; /* Beyond each thread's first. */
    alignas(CACHE_PADDING) const struct grid *grid;
    struct share_plan plan;
    long run_length; /* 0 if each thread takes one run. */
};

/* One thread's way through the tiles. */
struct hand {
    struct deal *deal;
    int members;
    long next, end; /* What is left of its run. */
    long passed;    /* The tiles in the strips behind it. */
    struct c2cuda_range box[C2CUDA_MAX_TILE_RANK];
};

static void take_run(struct hand *hand, long run)
{
    hand->next = run * hand->deal->run_length;
    hand->end = min_long(hand->next + hand->deal->run_length, hand->deal->plan.tiles);
}

static void play_strip(struct hand *hand, int dimension, const struct strip *strip)
{
    struct deal *deal = hand->deal;

    while (hand->next < min_long(hand->end, hand->passed + strip->count)) {
        hand->box[dimension] = grid_tile(deal->grid, dimension, strip, hand->next - hand->passed);
        grid_walk(deal->grid, dimension + 1, hand->box);
        if (++hand->next == hand->end && deal->run_length)
            take_run(hand, hand->members + atomic_fetch_add_explicit(&deal->runs_taken, 1,
                                                                     memory_order_relaxed));
    }
    hand->passed += strip->count;
}

/* Runs come in rising order, so one pass over the strips meets them all.  There are few strips,
   or the plan would not be this deep. */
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

static void run_member(void *data, int member, int members)
{
    struct hand hand = {.deal = data, .members = members};

    if (hand.deal->run_length) {
        take_run(&hand, member);
    } else {
        hand.next = share_start(hand.deal->grid, &hand.deal->plan, member, members);
        hand.end = share_start(hand.deal->grid, &hand.deal->plan, member + 1, members);
    }
    play(&hand, 0);
}

void share_run(struct c2cuda_call *call, const struct grid *grid, const struct share_plan *plan)
{
    struct deal deal = {.grid = grid, .plan = *plan};

    if (grid->tiling->uneven)
        deal.run_length = max_long(plan->tiles / ((long)plan->threads * RUNS_PER_THREAD), 1);
    team_run(call, plan->threads, run_member, &deal);
}
