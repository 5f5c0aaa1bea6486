/* race.c: finding accesses that nothing orders.

   A cell remembers the last writes and reads of a grain of memory by their time, so what earlier
   launches left is simply too old to matter and nothing is ever cleared.  A buffer's grain is the
   size of its smallest access so far, which makes the check exact to the byte. */
#include "testsuite/gpusim/machine/race.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Accesses by one thread, or by two that stand for several which nothing orders. */
struct stamp {
    uint64_t thread : 10, other : 10, atomic : 1, time : 43;
};

struct cell {
    struct stamp write, read;
};

const char *space_name(enum space space)
{
    static const char *const spaces[] = {"generic", "global", "constant",
                                         "shared",  "local",  "parameter"};

    return spaces[space];
}

void access_fault(const struct access *access, const char *problem)
{
    const char *verb = access->reads ? "update" : "write";

    lane_fault(access->warp, access->in, access->lane,
               "%s: %s of %u bytes at %s address 0x%" PRIx64, problem,
               access->writes ? verb : "read", access->size, space_name(access->space),
               access->address);
}

static void refine(struct buffer *buffer, unsigned grain_log)
{
    size_t count = buffer->size >> grain_log;
    struct cell *cells = allocate(count + 1, sizeof *cells);

    for (size_t i = 0; buffer->cells && i < count; i++) {
        const struct cell *old = &buffer->cells[i >> (buffer->grain_log - grain_log)];
        if (old->write.time || old->read.time) /* Untouched pages cost no memory. */
            cells[i] = *old;
    }
    free(buffer->cells);
    buffer->cells = cells;
    buffer->grain_log = grain_log;
}

/* Return whether what THREAD did at TIME, in this launch, comes before ACCESS. */
static inline bool precedes(uint64_t time, unsigned thread, const struct access *access)
{
    const struct warp *warp = access->warp;
    unsigned lane = thread - warp->first_thread;

    if (time < warp->launch->block_start)
        return false;
    if (lane == access->lane || time < warp->launch->last_barrier)
        return true;
    return lane < WARP_SIZE && time < warp->met[access->lane][lane];
}

static inline bool is_ordered(struct stamp stamp, uint64_t horizon, const struct access *access)
{
    return stamp.time < horizon || (precedes(stamp.time, stamp.thread, access) &&
                                    precedes(stamp.time, stamp.other, access));
}

static uint64_t block_at(const struct launch *launch, uint64_t time)
{
    uint64_t last = launch->block;
    size_t i = launch->marks.count - 1;

    while (launch->marks.items[i].time > time)
        last = launch->marks.items[i--].block - 1;
    uint64_t block = launch->marks.items[i].block + (time - launch->marks.items[i].time);
    return block < last ? block : last;
}

static _Noreturn void report_race(struct stamp stamp, const char *what, const struct access *access)
{
    const struct launch *launch = access->warp->launch;
    unsigned thread[3], block[3];
    char text[160];

    unflatten(precedes(stamp.time, stamp.thread, access) ? stamp.other : stamp.thread,
              launch->geometry.block, thread);
    unflatten(block_at(launch, stamp.time), launch->geometry.grid, block);
    snprintf(text, sizeof text, "race with a %s by thread (%u,%u,%u) of block (%u,%u,%u)", what,
             thread[0], thread[1], thread[2], block[0], block[1], block[2]);
    access_fault(access, text);
}

/* Add ACCESS to STAMP, keeping the threads that later accesses can least be ordered after. */
static inline void record(struct stamp *stamp, uint64_t horizon, const struct access *access)
{
    const struct launch *launch = access->warp->launch;
    unsigned thread = access->warp->first_thread + access->lane;
    struct stamp merged = *stamp;

    if (is_ordered(merged, horizon, access)) {
        *stamp = (struct stamp){thread, thread, access->in->mode.atomic, launch->now};
        return;
    }
    merged.atomic &= access->in->mode.atomic;
    if (merged.time >= launch->block_start) {
        merged.time = launch->now;
        if (merged.thread / WARP_SIZE == merged.other / WARP_SIZE && merged.thread != thread)
            merged.other = thread;
    }
    *stamp = merged;
}

static inline void check_cell(struct cell *cell, uint64_t horizon, const struct access *access)
{
    const struct mode *mode = &access->in->mode;

    if (cell->write.time >= horizon) {
        if (!(mode->atomic && cell->write.atomic) && !is_ordered(cell->write, horizon, access))
            report_race(cell->write, "write", access);
        if (mode->read_only)
            access_fault(access, "non-coherent load of what this launch wrote");
    }
    if (!access->writes) {
        record(&cell->read, horizon, access);
        return;
    }
    if (!(mode->atomic && cell->read.atomic) && !is_ordered(cell->read, horizon, access))
        report_race(cell->read, "read", access);
    record(&cell->write, horizon, access);
}

static uint64_t horizon_of(const struct buffer *buffer, const struct launch *launch)
{
    return buffer->kind == BUFFER_SHARED ? launch->block_start : launch->start;
}

/* The times that sort stamps for one warp's plain accesses, as is_ordered would. */
struct moment {
    uint64_t horizon, block_start, last_barrier, now;
};

/* Return whether STAMP precedes whatever the running block does from now on. */
static inline bool is_past(struct stamp stamp, const struct moment *at)
{
    return stamp.time < at->horizon ||
           (stamp.time >= at->block_start && stamp.time < at->last_barrier);
}

/* Do as check_cell does for a plain access by THREAD, in the cases that are usual and cannot race.
   Return false if this is none of them. */
static ALWAYS_INLINE bool record_quickly(struct cell *cell, unsigned thread, bool writes,
                                         const struct moment *at)
{
    struct stamp read = cell->read, own = {thread, thread, false, at->now};

    if (!is_past(cell->write, at))
        return false;
    if (is_past(read, at)) {
        *(writes ? &cell->write : &cell->read) = own;
        return true;
    }
    if (writes || read.atomic)
        return false;
    if (read.time < at->block_start)
        return true;
    if (read.time != at->now)
        return false;
    if (read.thread / WARP_SIZE == read.other / WARP_SIZE && read.thread != thread) {
        read.other = thread;
        cell->read = read;
    }
    return true;
}

static ALWAYS_INLINE void check_lanes(struct buffer *buffer, struct access *access, uint32_t lanes,
                                      const uint64_t *offsets, bool writes)
{
    struct launch *launch = access->warp->launch;
    const struct moment at = {horizon_of(buffer, launch), launch->block_start, launch->last_barrier,
                              launch->now};
    const unsigned grain_log = buffer->grain_log, count = access->size >> grain_log;
    const unsigned first_thread = access->warp->first_thread;
    const bool is_atomic = access->in->mode.atomic, read_only = access->in->mode.read_only;
    struct cell *const all = buffer->cells;
    uint32_t newcomers = 0;

    FOR_EACH_LANE (lane, lanes) {
        struct cell *cells = &all[offsets[lane] >> grain_log];
        for (struct cell *cell = cells; cell < cells + count; cell++) {
            newcomers |= (uint32_t)((writes ? cell->write : cell->read).time < at.horizon) << lane;
            if (!is_atomic && !(read_only && cell->write.time >= at.horizon) &&
                record_quickly(cell, first_thread + lane, writes, &at))
                continue;
            access->lane = lane;
            access->address = buffer->base + offsets[lane];
            check_cell(cell, at.horizon, access);
        }
    }
    if (buffer->kind != BUFFER_SHARED)
        FOR_EACH_LANE (lane, newcomers)
            footprint_add(&launch->footprint, buffer, buffer->base + offsets[lane], access->size,
                          writes);
}

void race_check(struct buffer *buffer, struct access access, uint32_t lanes,
                const uint64_t offsets[WARP_SIZE])
{
    if (!buffer->cells || access.size >> buffer->grain_log == 0)
        refine(buffer, (unsigned)__builtin_ctzll(access.size | buffer->base));
    if (access.writes)
        check_lanes(buffer, &access, lanes, offsets, true);
    else
        check_lanes(buffer, &access, lanes, offsets, false);
}
