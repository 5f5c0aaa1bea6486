/* order.c: which operations come before which. */
#include "testsuite/gpusim/driver/order.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct operation {
    struct footprint footprint;
    char description[DESCRIPTION_SIZE];
};

/* The pending operations of each track, which follow the HOST.done[] that have ended. */
static VECTOR(struct operation) tracks[MAX_TRACKS];
static unsigned track_count;
static struct clock host; /* Its threads are taken to tell each other what they have waited for. */

void clock_join(struct clock *clock, const struct clock *other)
{
    for (unsigned t = 0; t < track_count; t++)
        if (clock->done[t] < other->done[t])
            clock->done[t] = other->done[t];
}

/* Return how many of the pending operations of TRACK are in CLOCK. */
static size_t pending_in(const struct clock *clock, unsigned track)
{
    return clock->done[track] > host.done[track] ? clock->done[track] - host.done[track] : 0;
}

static void check_pair(const struct operation *late, bool late_writes,
                       const struct operation *early, bool early_writes)
{
    struct range common =
        ranges_overlap(late_writes ? &late->footprint.writes : &late->footprint.reads,
                       early_writes ? &early->footprint.writes : &early->footprint.reads);

    if (common.size)
        fault("missing synchronisation: %s %s %" PRIu64 " bytes at 0x%" PRIx64 "\n  that %s %s",
              late->description, late_writes ? "writes" : "reads", common.size, common.base,
              early->description, early_writes ? "writes" : "reads");
}

static void check_conflicts(const struct operation *operation, const struct clock *clock)
{
    for (unsigned t = 0; t < track_count; t++)
        for (size_t i = pending_in(clock, t); i < tracks[t].count; i++) {
            check_pair(operation, false, &tracks[t].items[i], true);
            check_pair(operation, true, &tracks[t].items[i], true);
            check_pair(operation, true, &tracks[t].items[i], false);
        }
}

/* Return a track that lies wholly within CLOCK. */
static unsigned choose_track(const struct clock *clock)
{
    for (unsigned i = 0; i < track_count; i++) {
        unsigned t = (clock->track + i) % track_count;
        if (pending_in(clock, t) == tracks[t].count)
            return t;
    }
    if (track_count == MAX_TRACKS)
        fault("unsupported: over %d operations that may all run at once", MAX_TRACKS);
    return track_count++;
}

void order_add(struct clock *clock, struct footprint footprint, const char *description)
{
    struct operation operation = {.footprint = footprint};

    snprintf(operation.description, sizeof operation.description, "%s", description);
    footprint_close(&operation.footprint);
    check_conflicts(&operation, clock);
    unsigned t = clock->track = choose_track(clock);
    PUSH(tracks[t]) = operation;
    clock->done[t] = host.done[t] + tracks[t].count;
}

/* End the first COUNT pending operations of TRACK.  Return whether they held host memory. */
static bool retire(unsigned track, size_t count)
{
    struct operation *operations = tracks[track].items;
    bool held = false;

    if (count == 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        held |= operations[i].footprint.has_host_memory;
        footprint_release(&operations[i].footprint);
        footprint_free(&operations[i].footprint);
    }
    tracks[track].count -= count;
    memmove(operations, operations + count, tracks[track].count * sizeof *operations);
    host.done[track] += count;
    return held;
}

void order_wait(const struct clock *clock)
{
    bool released = false;

    for (unsigned t = 0; t < track_count; t++)
        released |= retire(t, pending_in(clock, t));
    /* Later operations may want the same bytes. */
    for (unsigned t = 0; released && t < track_count; t++)
        for (size_t i = 0; i < tracks[t].count; i++)
            if (tracks[t].items[i].footprint.has_host_memory)
                footprint_hold(&tracks[t].items[i].footprint);
}

bool order_has_waited(const struct clock *clock)
{
    for (unsigned t = 0; t < track_count; t++)
        if (pending_in(clock, t))
            return false;
    return true;
}

void order_require_idle(const struct buffer *buffer, const char *caller)
{
    struct range whole = {buffer->base, buffer->size};
    struct operation release = {.footprint.writes = {&whole, 1, 1}};

    snprintf(release.description, sizeof release.description, "%s, which releases memory,", caller);
    check_conflicts(&release, &host);
}
