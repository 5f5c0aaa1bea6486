/* SPDX-License-Identifier: MIT-0 */
/* fetch.c: bringing host memory up to date from a residence.

   Host memory changes in one of two ways, so that the history can always be repeated: by a part,
   which the history records, or all at once, after the last download that could fail. */
#include <string.h>

#include "runtime/host.h"
#include "runtime/residence.h"
#include "runtime/util.h"

enum {
    LEAST_HISTORY = 4 << 20
};

/* A stale stretch on its way home. */
struct parcel {
    const struct resident *resident;
    struct stretch stretch;
    char *bytes;
};

struct parcels {
    struct parcel *items;
    long count, room;
};

/* Start SPAN of RESIDENT on its way to TO, where it IS_HELD or not. */
static bool send_home(struct residence *residence, const struct resident *resident,
                      struct c2cuda_span span, char *to, bool is_held)
{
    struct plane plane = plane_of_run(to, resident_address(resident, span.begin), span_size(span));

    plane.is_held = is_held;
    residence->transfers++;
    return residence_enter(residence) && transfer_down(residence->channel, &plane);
}

/* Give PARCEL its bytes, which the caller frees even after a failure, and send for them. */
static bool download(struct residence *residence, struct parcel *parcel)
{
    const struct c2cuda_span span = parcel->stretch.span;

    parcel->bytes = host_scratch(span_size(span));
    return parcel->bytes ? send_home(residence, parcel->resident, span, parcel->bytes, false)
                         : channel_out_of_memory(residence->channel);
}

/* Return whether the downloads, which were all STARTED, have arrived. */
static bool arrive(struct residence *residence, bool started)
{
    if (!residence->entered || (started && channel_wait(residence->channel)))
        return started;
    channel_abandon(residence->channel);
    return false;
}

/* What the host had where PARCEL goes. */
static char *old_bytes(const struct parcel *parcel)
{
    const long address = parcel->stretch.span.begin;

    return parcel->stretch.standing == STANDING_DOUBTFUL
               ? resident_shadow(parcel->resident, address)
               : host_pointer(address);
}

/* TO and FROM stand for the start of SPAN. */
static void copy_stripes(const struct residence *residence, struct c2cuda_span span, char *to,
                         const char *from)
{
    for (int i = 0; i < residence->stripe_count; i++)
        box_copy_part(&residence->stripes[i], span, to, from);
}

static void deliver_whole(const struct residence *residence, const struct parcel *parcel)
{
    const struct c2cuda_span span = parcel->stretch.span;

    if (parcel->stretch.standing == STANDING_STRIPED) {
        copy_stripes(residence, span, host_pointer(span.begin), parcel->bytes);
        return;
    }
    if (parcel->stretch.standing == STANDING_DOUBTFUL)
        store_changes(host_pointer(span.begin), parcel->bytes, old_bytes(parcel), span_size(span),
                      parcel->resident->grain);
    memcpy(old_bytes(parcel), parcel->bytes, (size_t)span_size(span));
}

struct arrival {
    const struct residence *residence;
    const struct parcel *parcel;
};

/* Pages are counted from the one that the parcel starts in, so that no grain is divided. */
static void deliver_pages(void *data, long first, long last)
{
    const struct arrival *arrival = data;
    const struct c2cuda_span whole = arrival->parcel->stretch.span;
    const long start = whole.begin / PAGE * PAGE;
    struct parcel part = *arrival->parcel;

    part.stretch.span =
        span_common(whole, (struct c2cuda_span){start + first * PAGE, start + (last + 1) * PAGE});
    part.bytes += part.stretch.span.begin - whole.begin;
    deliver_whole(arrival->residence, &part);
}

static void deliver(const struct residence *residence, const struct parcel *parcel)
{
    const struct c2cuda_span span = parcel->stretch.span;

    host_stream(deliver_pages, &(struct arrival){residence, parcel},
                divide_up(span.end, PAGE) - span.begin / PAGE, PAGE);
}

static bool download_resident(struct residence *residence, const struct resident *resident,
                              struct parcels *parcels)
{
    FOR_EACH_STRETCH (stretch, &residence->ledger, resident->span) {
        if (stretch.standing == STANDING_STORED &&
            !send_home(residence, resident, stretch.span, host_pointer(stretch.span.begin), true))
            return false;
        if (stretch.standing == STANDING_STORED || !host_is_stale(stretch.standing))
            continue;
        struct parcel *items =
            with_room(parcels->items, &parcels->room, parcels->count + 1, sizeof *items);
        if (!items)
            return channel_out_of_memory(residence->channel);
        parcels->items = items;
        items[parcels->count] = (struct parcel){resident, stretch, NULL};
        if (!download(residence, &items[parcels->count++]))
            return false;
    }
    return true;
}

bool residence_settle(struct residence *residence)
{
    struct parcels parcels = {0};
    bool done = true;

    if (!residence->history.first)
        return true;
    for (long i = 0; done && i < residence->count; i++)
        done = download_resident(residence, &residence->residents[i], &parcels);
    done = arrive(residence, done);
    if (done)
        transfer_commit(residence->channel);
    for (long i = 0; i < parcels.count; i++) {
        if (done)
            deliver(residence, &parcels.items[i]);
        free(parcels.items[i].bytes);
    }
    free(parcels.items);
    if (done) {
        ledger_settle(&residence->ledger);
        history_clear(&residence->history);
    }
    return done;
}

/* Settling moves no more than the residents hold, so it costs no more than the history did. */
bool residence_can_remember(const struct residence *residence, long size)
{
    return residence->history.size + size <= max_long(residence->size, LEAST_HISTORY);
}

/* The history must see no change between the stripes, whatever the host has there by now. */
static bool remember_fetch(struct residence *residence, const struct parcel *parcel)
{
    const struct c2cuda_span span = parcel->stretch.span;
    char *before = NULL;

    if (parcel->stretch.standing == STANDING_STRIPED) {
        before = malloc((size_t)span_size(span));
        if (!before)
            return channel_out_of_memory(residence->channel);
        memcpy(before, parcel->bytes, (size_t)span_size(span));
        copy_stripes(residence, span, before, host_pointer(span.begin));
    }
    const bool done =
        history_add_fetch(&residence->history, host_pointer(span.begin), span_size(span),
                          before ? before : old_bytes(parcel), parcel->bytes);
    free(before);
    return done || channel_out_of_memory(residence->channel);
}

static bool fetch(struct residence *residence, const struct resident *resident,
                  struct stretch stretch)
{
    const struct c2cuda_span span = stretch.span;
    struct parcel parcel = {resident, stretch, NULL};

    if (!residence_can_remember(residence, 2 * span_size(span)))
        return residence_settle(residence);
    const bool done =
        arrive(residence, download(residence, &parcel)) && remember_fetch(residence, &parcel);
    if (done)
        deliver(residence, &parcel);
    free(parcel.bytes);
    return done && residence_set(residence, span, once_fetched(stretch.standing));
}

static bool any_stale(const struct residence *residence, struct c2cuda_span span)
{
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (host_is_stale(stretch.standing))
            return true;
    return false;
}

/* Each fetch takes in as much again as all since the last call, so that a scan needs few. */
static bool fetch_around(struct residence *residence, struct resident *resident,
                         struct c2cuda_span span)
{
    if (resident->fetched_after != residence->calls)
        resident->fetched = 0;
    resident->fetched_after = residence->calls;
    const long margin = resident->fetched;
    const struct c2cuda_span wider =
        span_common(resident->span, (struct c2cuda_span){span.begin - margin, span.end + margin});

    FOR_EACH_STRETCH (stretch, &residence->ledger, wider) {
        if (!host_is_stale(stretch.standing))
            continue;
        if (!fetch(residence, resident, stretch))
            return false;
        resident->fetched += span_size(stretch.span);
    }
    return true;
}

bool residence_load(struct residence *residence, struct c2cuda_span span)
{
    if (!any_stale(residence, span))
        return true;
    const struct resident *end = residence->residents + residence->count;
    for (struct resident *resident = residence_find(residence, span.begin);
         resident < end && resident->span.begin < span.end; resident++) {
        const struct c2cuda_span part = span_common(resident->span, span);

        if (any_stale(residence, part) && !fetch_around(residence, resident, part))
            return false;
    }
    return true;
}

bool residence_has_stripe(const struct residence *residence, const struct c2cuda_box *box)
{
    for (int i = 0; i < residence->stripe_count; i++)
        if (box_contains(&residence->stripes[i], box))
            return true;
    return false;
}

bool residence_expect(struct residence *residence, const struct c2cuda_box *box,
                      struct c2cuda_span span)
{
    if (box && residence_has_stripe(residence, box))
        return true;
    if (box && residence->stripe_count < MOST_STRIPES) {
        residence->stripes[residence->stripe_count++] = *box;
        return true;
    }
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (stretch.standing == STANDING_STRIPED && !residence_load(residence, stretch.span))
            return false;
    return true;
}

static bool remember_store(struct residence *residence, struct c2cuda_span span)
{
    if (!residence->history.first)
        return true;
    if (!residence_can_remember(residence, 2 * span_size(span)))
        return residence_settle(residence);
    return history_add_store(&residence->history, host_pointer(span.begin), span_size(span)) ||
           channel_out_of_memory(residence->channel);
}

/* No call has used the present value of what is absent, so the history can do without it. */
bool residence_store(struct residence *residence, struct c2cuda_span span)
{
    const long boundaries = residence->ledger.count;

    if (!residence_load(residence, span))
        return false;
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (stretch.standing != STANDING_ABSENT &&
            !(remember_store(residence, stretch.span) &&
              residence_set(residence, stretch.span, STANDING_ABSENT)))
            return false;
    residence->transfers += residence->ledger.count > boundaries; /* A new gap to fill. */
    return true;
}
