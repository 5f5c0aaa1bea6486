/* warp.h: the state of a running kernel. */
#ifndef GPUSIM_WARP_H
#define GPUSIM_WARP_H

#include "testsuite/gpusim/machine/kernel.h"

#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (uint32_t rest_##lane = (lanes), lane = 0;                                                 \
         rest_##lane && ((lane) = (uint32_t)__builtin_ctz(rest_##lane), true);                     \
         rest_##lane &= rest_##lane - 1)

/* The load that an undefined value comes from. */
struct origin {
    const struct instruction *load;
    uint64_t address;
    uint64_t serial; /* Earlier loads of a warp have lower ones. */
    enum space space;
    unsigned lane;
};

/* Block number BLOCK started at TIME, and those up to the next mark at one tick each. */
struct block_mark {
    uint64_t time, block;
};

/* Blocks run one after another.  Time ticks when one starts and when threads synchronise. */
struct launch {
    struct kernel *kernel;
    struct geometry geometry;
    unsigned char *parameters;
    struct counters *counters; /* Null if nothing is counted. */
    struct footprint footprint;
    unsigned thread_count; /* In a block. */
    uint64_t block;        /* The one that is running, counted along x first. */
    unsigned block_index[3];
    uint64_t now, start, block_start, last_barrier;
    VECTOR(struct block_mark) marks;
    unsigned barrier_arrivals, barrier_votes; /* At the barrier that is opening. */
};

/* What is known of a byte of memory.  Only local ones can be marked. */
enum byte_state {
    BYTE_UNWRITTEN,
    BYTE_DEFINED,
    BYTE_MARKED /* An undefined value was stored in it. */
};

struct warp {
    struct launch *launch;
    unsigned first_thread;
    uint32_t live;                      /* Lanes that have not exited. */
    uint32_t at_barrier, at_collective; /* Lanes that wait. */
    uint32_t carry;
    uint32_t pc[WARP_SIZE];             /* Out of date for the lanes that are running. */
    uint64_t met[WARP_SIZE][WARP_SIZE]; /* When two lanes last synchronised. */
    unsigned char *frames, *frames_defined;
    uint64_t (*rows)[WARP_SIZE];

    /* Undefined values; see undefined.h.  Each array is null until it is needed. */
    uint32_t marked_rows; /* While there are none, nothing is tracked. */
    uint32_t *marked;     /* For each row, the lanes in which it is undefined. */
    struct origin (*origins)[WARP_SIZE];
    struct origin *frame_origins; /* For each byte of FRAMES. */
    uint64_t last_serial;
};

/* Report a fault of LANE in IN, and end the process. */
_Noreturn void lane_fault(const struct warp *warp, const struct instruction *in, unsigned lane,
                          const char *format, ...) PRINTF_LIKE(4, 5);

/* Set INDEX to the coordinates of point NUMBER of SHAPE. */
static inline void unflatten(uint64_t number, const unsigned shape[3], unsigned index[3])
{
    index[0] = (unsigned)(number % shape[0]);
    index[1] = (unsigned)(number / shape[0] % shape[1]);
    index[2] = (unsigned)(number / shape[0] / shape[1]);
}

static inline uint64_t *operand(const struct warp *warp, const struct instruction *in, unsigned n)
{
    return warp->rows[in->operands[n]];
}

static inline unsigned first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline uint64_t lane_count(uint32_t lanes)
{
    return (uint64_t)__builtin_popcount(lanes);
}

/* Return those of LANES for which the predicate in ROW holds. */
static inline uint32_t lanes_where(const uint64_t *row, uint32_t lanes)
{
    uint32_t result = 0;

    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        result |= (uint32_t)(row[lane] & 1) << lane;
    return result & lanes;
}

#endif
