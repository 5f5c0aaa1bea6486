/* SPDX-License-Identifier: MIT-0 */
/* residence.c: finding room on the device, and filling it.  fetch.c has the way back. */
#include "runtime/residence.h"

#include <stdint.h>
#include <string.h>

#include "runtime/host.h"
#include "runtime/profile.h"
#include "runtime/util.h"

enum {
    EXACT_GROWTHS = 2, /* After these a resident grows by halves, as for a moving window. */
    LARGEST_GRAIN = 8
};

static long padding(struct c2cuda_span span)
{
    return (long)((unsigned long)span.begin % KEPT_ALIGNMENT);
}

device_address resident_address(const struct resident *resident, long address)
{
    return resident->buffer.address +
           (device_address)(padding(resident->span) + address - resident->span.begin);
}

char *resident_shadow(const struct resident *resident, long address)
{
    const long begin = resident->span.begin;

    return resident->shadow + ((uintptr_t)begin - (uintptr_t)resident->shadow) % KEPT_ALIGNMENT +
           (address - begin);
}

struct resident *residence_find(const struct residence *residence, long address)
{
    long low = 0, high = residence->count;

    while (low < high) {
        const long middle = (low + high) / 2;

        if (residence->residents[middle].span.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return residence->residents + low;
}

bool residence_set(struct residence *residence, struct c2cuda_span span, enum standing standing)
{
    return ledger_set(&residence->ledger, span, standing) ||
           channel_out_of_memory(residence->channel);
}

static bool give_shadow(struct residence *residence, struct resident *resident)
{
    if (!resident->shadow)
        resident->shadow = host_scratch(span_size(resident->span) + KEPT_ALIGNMENT);
    return resident->shadow || channel_out_of_memory(residence->channel);
}

static void release_resident(const struct residence *residence, struct resident *resident)
{
    pool_give_buffer(residence->channel->device, &resident->buffer);
    free(resident->shadow);
}

/* Copy what FROM holds into TO, which covers it. */
static bool move_in(struct residence *residence, struct resident *to, const struct resident *from)
{
    const struct c2cuda_span span = from->span;

    to->grain = min_long(to->grain, from->grain);
    if (from->shadow && !give_shadow(residence, to))
        return false;
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (once_fetched(stretch.standing) == STANDING_SHADOWED)
            memcpy(resident_shadow(to, stretch.span.begin),
                   resident_shadow(from, stretch.span.begin), (size_t)span_size(stretch.span));
    return channel_copy(residence->channel, resident_address(to, span.begin),
                        resident_address(from, span.begin), span_size(span));
}

/* Return a resident, with no memory yet, for SPAN and for FIRST up to END, which meet it. */
static struct resident plan_resident(const struct residence *residence, struct c2cuda_span span,
                                     const struct resident *first, const struct resident *end)
{
    struct resident plan = {.span = span, .grain = LARGEST_GRAIN};

    if (first == end)
        return plan;
    const struct c2cuda_span old = {first->span.begin, end[-1].span.end};
    plan.span = (struct c2cuda_span){min_long(span.begin, old.begin), max_long(span.end, old.end)};
    plan.growths = (int)max_long(first->growths, end[-1].growths) + 1;
    const long slack = plan.growths > EXACT_GROWTHS ? span_size(plan.span) / 2 : 0;
    if (span.begin < old.begin)
        plan.span.begin = max_long(span.begin - slack,
                                   first > residence->residents ? first[-1].span.end : LONG_MIN);
    if (span.end > old.end)
        plan.span.end =
            min_long(span.end + slack,
                     end < residence->residents + residence->count ? end->span.begin : LONG_MAX);
    return plan;
}

/* Put one resident for SPAN in the place of FIRST up to END. */
static bool replace(struct residence *residence, struct c2cuda_span span, struct resident *first,
                    struct resident *end)
{
    struct channel *channel = residence->channel;
    struct resident made = plan_resident(residence, span, first, end);

    if (!channel_allocate(channel, padding(made.span) + span_size(made.span), &made.buffer))
        return false;
    bool is_moved = true;
    for (const struct resident *old = first; is_moved && old < end; old++)
        is_moved = move_in(residence, &made, old);
    if (!is_moved || (first < end && !channel_wait(channel))) {
        channel_abandon(channel);
        release_resident(residence, &made);
        return false;
    }
    for (struct resident *old = first; old < end; old++) {
        residence->size -= span_size(old->span);
        release_resident(residence, old);
    }
    memmove(first + 1, end, (size_t)(residence->residents + residence->count - end) * sizeof *end);
    *first = made;
    residence->count += 1 - (end - first);
    residence->size += span_size(made.span);
    return true;
}

bool residence_cover(struct residence *residence, struct c2cuda_span span)
{
    if (!span_size(span))
        return true;
    struct resident *all =
        with_room(residence->residents, &residence->room, residence->count + 1, sizeof *all);
    if (!all)
        return channel_out_of_memory(residence->channel);
    residence->residents = all;

    struct resident *first = residence_find(residence, span.begin), *end = first;
    while (end < all + residence->count && end->span.begin < span.end)
        end++;
    return (end > first && first->span.begin <= span.begin && span.end <= first->span.end) ||
           replace(residence, span, first, end);
}

/* What is shadowed goes up from the shadow, so that the two agree even if the range takes in
   memory that another thread is changing. */
static bool upload(struct residence *residence, const struct resident *resident,
                   struct c2cuda_span span, enum standing standing)
{
    const size_t size = (size_t)span_size(span);
    const char *from = host_pointer(span.begin);

    if (standing == STANDING_SHADOWED) {
        copy_rows(resident_shadow(resident, span.begin), 0, from, 0, (long)size, 1);
        from = resident_shadow(resident, span.begin);
    }
    const struct plane plane =
        plane_of_run(from, resident_address(resident, span.begin), (long)size);
    return transfer_up(residence->channel, &plane) && residence_set(residence, span, standing);
}

bool residence_supply(struct residence *residence, struct c2cuda_span span, long grain, bool probes)
{
    if (!span_size(span))
        return true;
    struct resident *resident = residence_find(residence, span.begin);
    const enum standing goal = grain ? STANDING_SHADOWED : STANDING_SHARED;

    if (grain && !give_shadow(residence, resident))
        return false;
    if (grain)
        resident->grain = min_long(resident->grain, grain);
    FOR_EACH_STRETCH (stretch, &residence->ledger, span) {
        if (stretch.standing != STANDING_ABSENT && !(grain && stretch.standing == STANDING_SHARED))
            continue;
        FOR_EACH_READABLE (part, NULL, stretch.span, probes)
            if (!upload(residence, resident, part, goal))
                return false;
    }
    return true;
}

bool residence_doubt(struct residence *residence, struct c2cuda_span span)
{
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if ((stretch.standing == STANDING_SHADOWED || stretch.standing == STANDING_SHARED) &&
            !residence_set(residence, stretch.span,
                           stretch.standing == STANDING_SHARED ? STANDING_STRIPED
                                                               : STANDING_DOUBTFUL))
            return false;
    return true;
}

void residence_end_call(struct residence *residence)
{
    residence->calls++;
    residence->transfers = 0;
}

/* The original code holds no cancellation point, but a driver does. */
bool residence_enter(struct residence *residence)
{
    if (residence->entered)
        return true;
    residence->time_entered = nanoseconds();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &residence->cancellation);
    residence->entered = channel_check(residence->channel, "enter its context",
                                       residence->channel->device->backend->enter());
    if (!residence->entered)
        pthread_setcancelstate(residence->cancellation, NULL);
    return residence->entered;
}

void residence_exit(struct residence *residence)
{
    if (!residence->entered)
        return;
    residence->channel->device->backend->leave();
    pthread_setcancelstate(residence->cancellation, NULL);
    residence->entered = false;
}

void residence_close(struct residence *residence)
{
    struct channel *channel = residence->channel;

    if ((residence->spoiled || channel->has_lost || !residence_settle(residence)) &&
        residence->history.first) {
        profile_reason(channel->region, "the CPU repeated calls whose results were on the device");
        history_repeat(&residence->history);
    }
    history_clear(&residence->history);
    residence_enter(residence);
    if (channel->is_owing)
        channel_abandon(channel);
    for (long i = 0; i < residence->count; i++)
        release_resident(residence, &residence->residents[i]);
    free(residence->residents);
    ledger_free(&residence->ledger);
}
