/* collective.c: instructions that involve several threads, and control flow. */
#include "testsuite/gpusim/machine/operation.h"
#include "testsuite/gpusim/machine/undefined.h"

enum shuffle {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX
};

/* Return the lanes, of those that arrived, with which LANE carries out IN. */
static uint32_t partners(const struct warp *warp, const struct instruction *in, uint32_t lanes,
                         unsigned lane)
{
    return lanes & (uint32_t)operand(warp, in, in->operand_count - 1)[lane];
}

static void set_results(struct warp *warp, const struct instruction *in, uint32_t lanes,
                        const uint64_t *results)
{
    FOR_EACH_LANE (lane, lanes)
        operand(warp, in, 0)[lane] = results[lane];
}

/* Return the lane that LANE reads, or -1 if that lies outside its segment. */
static int shuffle_source(enum shuffle kind, int lane, int distance, uint64_t control)
{
    int segment = (int)(control >> 8 & 31);
    int bound = (lane & segment) | ((int)(control & 31) & ~segment);
    int source = (lane & segment) | (distance & ~segment);

    if (kind == SHUFFLE_UP)
        return lane - distance >= bound ? lane - distance : -1;
    if (kind == SHUFFLE_DOWN)
        source = lane + distance;
    else if (kind == SHUFFLE_BUTTERFLY)
        source = lane ^ distance;
    return source <= bound ? source : -1;
}

/* Reading a lane that takes no part is legal, and gives an arbitrary value. */
static void shuffle(struct warp *warp, const struct instruction *in, uint32_t lanes,
                    enum shuffle kind)
{
    uint64_t results[WARP_SIZE] = {0};
    int sources[WARP_SIZE] = {0};

    FOR_EACH_LANE (lane, lanes) {
        int source = shuffle_source(kind, (int)lane, (int)(operand(warp, in, 2)[lane] & 31),
                                    operand(warp, in, 3)[lane]);
        unsigned from = source < 0 ? lane : (unsigned)source;
        bool present = partners(warp, in, lanes, lane) >> from & 1;
        results[lane] = present ? operand(warp, in, 1)[from] : POISON_BYTE * 0x01010101U;
        sources[lane] = present ? (int)from : -1;
        if (in->second_result != NO_ROW)
            warp->rows[in->second_result][lane] = source >= 0;
    }
    if (warp->marked_rows)
        shuffle_marks(warp, in, lanes, sources);
    set_results(warp, in, lanes, results);
}

#define SHUFFLE(name, kind)                                                                        \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        shuffle(warp, in, lanes, kind);                                                            \
    }
SHUFFLE(shuffle_up, SHUFFLE_UP)
SHUFFLE(shuffle_down, SHUFFLE_DOWN)
SHUFFLE(shuffle_butterfly, SHUFFLE_BUTTERFLY)
SHUFFLE(shuffle_index, SHUFFLE_INDEX)

/* VALUE is an expression in the sets of lanes 'voters' and 'ayes'. */
#define VOTE(name, value)                                                                          \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        uint32_t all_ayes = lanes_where(operand(warp, in, 1), lanes);                              \
        FOR_EACH_LANE (lane, lanes) {                                                              \
            uint32_t voters = partners(warp, in, lanes, lane), ayes = all_ayes & voters;           \
            operand(warp, in, 0)[lane] = (value);                                                  \
        }                                                                                          \
    }
VOTE(vote_all, ayes == voters)
VOTE(vote_any, ayes != 0)
VOTE(vote_uniform, ayes == 0 || ayes == voters)
VOTE(vote_ballot, ayes)

static void match_any(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    const uint64_t *values = operand(warp, in, 1);
    uint64_t results[WARP_SIZE] = {0};

    FOR_EACH_LANE (lane, lanes)
        FOR_EACH_LANE (other, partners(warp, in, lanes, lane))
            if (((values[lane] ^ values[other]) & in->mode.type.mask) == 0)
                results[lane] |= 1U << other;
    set_results(warp, in, lanes, results);
}

static void match_all(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    uint32_t groups[WARP_SIZE] = {0};

    FOR_EACH_LANE (lane, lanes)
        groups[lane] = partners(warp, in, lanes, lane);
    match_any(warp, in, lanes);
    FOR_EACH_LANE (lane, lanes) {
        bool alike = operand(warp, in, 0)[lane] == groups[lane];
        operand(warp, in, 0)[lane] = alike ? groups[lane] : 0;
        if (in->second_result != NO_ROW)
            warp->rows[in->second_result][lane] = alike;
    }
}

static void synchronise_warp(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    uint64_t now = ++warp->launch->now;

    FOR_EACH_LANE (lane, lanes)
        FOR_EACH_LANE (other, (uint32_t)operand(warp, in, 0)[lane])
            warp->met[lane][other] = now;
}

#define UNIFORM(name, value)                                                                       \
    static void name(struct warp *warp, const struct instruction *in, uint32_t lanes)              \
    {                                                                                              \
        FOR_EACH_LANE (lane, lanes)                                                                \
            operand(warp, in, 0)[lane] = (value);                                                  \
    }
UNIFORM(active_lanes, lanes)
UNIFORM(barrier_count, warp->launch->barrier_votes)
UNIFORM(barrier_any, warp->launch->barrier_votes > 0)
UNIFORM(barrier_all, warp->launch->barrier_votes == warp->launch->barrier_arrivals)

/* Every store is visible at once, so a fence has nothing to do. */
static void fence(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)warp, (void)in, (void)lanes;
}

static void trap(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    lane_fault(warp, in, first_lane(lanes), "trap");
}

const struct operation warp_operations[] = {
    {"bra", TYPE_NONE, 0, NULL, FLOW_BRANCH},
    {"exit", TYPE_NONE, 0, NULL, FLOW_EXIT},
    {"trap", TYPE_NONE, 0, trap, FLOW_NEXT},
    {"membar", TYPE_NONE, 0, fence, FLOW_NEXT},
    {"fence", TYPE_NONE, 0, fence, FLOW_NEXT},
    {"bar.sync", TYPE_NONE, 1, NULL, FLOW_BARRIER},
    {"barrier.sync", TYPE_NONE, 1, NULL, FLOW_BARRIER},
    {"bar.red.popc", TYPE_INTEGER, 3, barrier_count, FLOW_BARRIER},
    {"bar.red.or", TYPE_PREDICATE, 3, barrier_any, FLOW_BARRIER},
    {"bar.red.and", TYPE_PREDICATE, 3, barrier_all, FLOW_BARRIER},
    {"bar.warp.sync", TYPE_NONE, 1, synchronise_warp, FLOW_COLLECTIVE},
    {"activemask", TYPE_INTEGER, 1, active_lanes, FLOW_NEXT},
    {"shfl.sync.up", TYPE_INTEGER, 5, shuffle_up, FLOW_COLLECTIVE},
    {"shfl.sync.down", TYPE_INTEGER, 5, shuffle_down, FLOW_COLLECTIVE},
    {"shfl.sync.bfly", TYPE_INTEGER, 5, shuffle_butterfly, FLOW_COLLECTIVE},
    {"shfl.sync.idx", TYPE_INTEGER, 5, shuffle_index, FLOW_COLLECTIVE},
    {"vote.sync.all", TYPE_PREDICATE, 3, vote_all, FLOW_COLLECTIVE},
    {"vote.sync.any", TYPE_PREDICATE, 3, vote_any, FLOW_COLLECTIVE},
    {"vote.sync.uni", TYPE_PREDICATE, 3, vote_uniform, FLOW_COLLECTIVE},
    {"vote.sync.ballot", TYPE_INTEGER, 3, vote_ballot, FLOW_COLLECTIVE},
    {"match.any.sync", TYPE_INTEGER, 3, match_any, FLOW_COLLECTIVE},
    {"match.all.sync", TYPE_INTEGER, 3, match_all, FLOW_COLLECTIVE},
    {0},
};
