/* SPDX-License-Identifier: MIT-0 */
#include "runtime/stay.h"

#include <assert.h>
#include <errno.h>
#include <math.h>

#include "runtime/choice.h"
#include "runtime/offload.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/residence.h"
#include "runtime/util.h"

/* They bound the cost of keeping the residents and the ledger sorted. */
enum {
    MOST_RESIDENTS = 4096,
    MOST_BOUNDARIES = 16384
};

/* What a stay has done on the CPU, in the stay's own words. */
struct __attribute__((may_alias)) account {
    double work, launches;
    float bytes;  /* The most that one call would move. */
    short losses; /* Moves that did not pay.  Each doubles the work that the next one takes. */
    bool barred;  /* The device has failed it. */
};

static_assert(sizeof(struct account) <= sizeof((struct c2cuda_stay *)0)->own, "no room");

struct held {
    struct residence residence;
    struct c2cuda_region *mover; /* Whose call brought the stay to the device. */
    struct demand done;          /* On the device. */
    /* For the calls that had their code loaded already: what the host would have taken, and how
       long it has waited for the device instead. */
    double host_seconds, device_seconds;
    long visits; /* Since the last call. */
};

static struct account *account_of(const struct c2cuda_stay *stay)
{
    return (struct account *)stay->own;
}

static struct demand earlier_demand(const struct c2cuda_stay *stay,
                                    const struct c2cuda_region *region)
{
    const struct account *account = account_of(stay);

    return policy_demand(region, ldexp(account->work, -account->losses),
                         ldexp(account->launches, -account->losses));
}

bool stay_can_repeat(const struct c2cuda_region *region)
{
    return region->on_cpu && region->on_device && !(region->flags & C2CUDA_REGION_BORROWS);
}

static bool is_repeatable(const struct c2cuda_stay *stay, const struct c2cuda_region *region)
{
    return stay && !account_of(stay)->barred && stay_can_repeat(region);
}

static struct forecast forecast_of(const struct held *held, const struct demand *demand)
{
    struct hardware hardware = device_outlook(held->mover);

    hardware.error = 0;
    return policy_forecast(demand, &hardware);
}

/* Timings have a say only if no call of the stay could give other bits for it. */
static bool is_measured(const struct held *held)
{
    return held->mover->flags & C2CUDA_REGION_SAME_ON_DEVICE && held->host_seconds > 0;
}

/* How much longer HELD's calls have taken than they would have on the host. */
static double seconds_lost(const struct held *held)
{
    if (is_measured(held))
        return held->device_seconds - held->host_seconds;
    const struct forecast forecast = forecast_of(held, &held->done);

    return forecast.seconds[WAY_DEVICE] - policy_host_seconds(&forecast);
}

/* Have later stays expect what HELD has found. */
static void correct_forecast(const struct held *held)
{
    struct region_state *state = is_measured(held) ? region_state(held->mover) : NULL;
    const struct forecast forecast = forecast_of(held, &held->done);

    if (state)
        state->stay_error = held->device_seconds / held->host_seconds *
                            policy_host_seconds(&forecast) / forecast.seconds[WAY_DEVICE];
}

/* End a dealing with HELD's device. */
static void report(struct held *held)
{
    struct residence *residence = &held->residence;
    const long bytes = residence->counts.bytes_to_device + residence->counts.bytes_from_device;

    if (residence->entered)
        held->device_seconds += 1e-9 * (double)(nanoseconds() - residence->time_entered);
    residence_exit(residence);
    if (!bytes && !residence->counts.kernel_nanoseconds)
        return;
    held->done.bytes += (double)bytes;
    profile_traffic(residence->channel->region, &residence->counts);
    residence->counts = (struct call_counts){0};
}

void stay_leave(struct c2cuda_stay *stay)
{
    struct held *held = stay ? stay->held : NULL;

    if (!held)
        return;
    struct account *account = account_of(stay);
    struct channel *channel = held->residence.channel;

    residence_close(&held->residence);
    report(held);
    correct_forecast(held);
    if (!policy_stay_has_paid(seconds_lost(held)))
        *account = (struct account){.losses = (short)min_long(account->losses + 1, SHRT_MAX)};
    account->barred = channel->failed || held->residence.spoiled;
    channel_give(channel);
    stay->held = NULL;
    free(held);
}

/* Return false if the stay had better leave. */
static bool serve(struct held *held, enum c2cuda_visit visit, struct c2cuda_span span)
{
    struct residence *residence = &held->residence;

    if (visit == C2CUDA_VISIT_LEAVE || residence->ledger.count > MOST_BOUNDARIES ||
        !policy_visits_pay(++held->visits, residence->transfers, (double)residence->size))
        return false;
    if (visit == C2CUDA_VISIT_READ_ANY)
        return residence_settle(residence);
    return (visit == C2CUDA_VISIT_READ ? residence_load : residence_store)(residence, span);
}

int stay_is_stale(const struct c2cuda_stay *stay, const void *address, long size)
{
    const struct held *held = stay->held;
    struct c2cuda_span span = {(long)address, 0};

    if (__builtin_add_overflow(span.begin, size, &span.end))
        return true;
    FOR_EACH_STRETCH (stretch, &held->residence.ledger, span)
        if (host_is_stale(stretch.standing))
            return true;
    return false;
}

void stay_visit(struct c2cuda_stay *stay, enum c2cuda_visit visit, const void *address, long size)
{
    const int saved_errno = errno;
    struct c2cuda_span span = {(long)address, 0};

    if (!stay->held)
        return;
    const bool is_outermost = reentry_begin(NULL);
    if (size < 0 || __builtin_add_overflow(span.begin, size, &span.end))
        visit = C2CUDA_VISIT_LEAVE;
    if (serve(stay->held, visit, span))
        report(stay->held);
    else
        stay_leave(stay);
    if (is_outermost)
        reentry_end();
    errno = saved_errno;
}

static void tidy(struct c2cuda_stay *stay)
{
    const struct residence *residence = &((struct held *)stay->held)->residence;

    if (residence->count > MOST_RESIDENTS || residence->ledger.count > MOST_BOUNDARIES)
        stay_leave(stay);
    else if (!residence_can_remember(residence, 0))
        stay_visit(stay, C2CUDA_VISIT_READ_ANY, NULL, 0);
}

void stay_count(struct c2cuda_stay *stay, const struct c2cuda_region *region, double work,
                double launches)
{
    if (!is_repeatable(stay, region))
        return;
    account_of(stay)->work += work;
    account_of(stay)->launches += launches + POLICY_LAUNCHES_FOR_CALL;
}

void stay_begin_call(const struct c2cuda_call *call)
{
    struct c2cuda_stay *stay = call->stay;

    if (!stay)
        return;
    if (stay->held)
        tidy(stay);
    for (int i = 0; i < call->array_count && stay->held; i++) {
        const struct c2cuda_span table = table_addresses(&call->arrays[i]);

        if (span_size(table))
            stay_visit(stay, C2CUDA_VISIT_READ, host_pointer(table.begin), span_size(table));
    }
}

bool stay_may_move(const struct c2cuda_stay *stay, const struct c2cuda_region *region)
{
    if (!is_repeatable(stay, region) || account_of(stay)->work < POLICY_LEAST_DEVICE_WORK)
        return false;
    const struct demand earlier = earlier_demand(stay, region);

    return device_pays(region, &earlier);
}

bool stay_pays(const struct c2cuda_call *call)
{
    if (!is_repeatable(call->stay, call->region))
        return false;
    const struct held *held = call->stay->held;

    if (!held && !stay_may_move(call->stay, call->region))
        return false;
    struct account *account = account_of(call->stay);
    struct demand earlier = earlier_demand(call->stay, call->region);

    if (held) {
        const struct forecast forecast = forecast_of(held, &earlier);

        return seconds_lost(held) < policy_host_seconds(&forecast);
    }
    earlier.bytes = account->bytes = fmaxf(account->bytes, (float)offload_bytes(call));
    return device_pays(call->region, &earlier);
}

bool stay_is_timed(const struct c2cuda_call *call)
{
    return is_repeatable(call->stay, call->region) && call->stay->held &&
           is_measured(call->stay->held);
}

bool stay_can_hold(const struct c2cuda_call *call)
{
    return is_repeatable(call->stay, call->region) && call_can_lodge(call);
}

/* Return what STAY holds, which may be new, or null. */
static struct held *hold(struct c2cuda_stay *stay, struct c2cuda_region *region,
                         struct device *device)
{
    if (stay->held)
        return stay->held;
    struct held *held = malloc(sizeof *held);
    struct channel *channel = held ? channel_take(device, &held->residence.counts) : NULL;
    if (!channel) {
        free(held);
        return NULL;
    }
    *held = (struct held){
        .residence.channel = channel, .mover = region, .done = policy_demand(region, 0, 0)};
    return stay->held = held;
}

bool stay_run(struct c2cuda_call *call, struct device *device)
{
    struct held *held = hold(call->stay, call->region, device);
    const bool is_typical = region_is_loaded(call->region);

    if (held)
        held->residence.channel->region = call->region;
    if (!held || !lodge_expect(call, &held->residence) ||
        !history_add_call(&held->residence.history, call)) {
        stay_leave(call->stay);
        return offload_run(call, device);
    }
    const enum offload_outcome outcome = offload_run_lodged(call, &held->residence);
    if (outcome != OFFLOAD_DONE) {
        history_retract(&held->residence.history);
        stay_leave(call->stay);
        return outcome == OFFLOAD_LACKS_ROOM && offload_run(call, device);
    }
    held->residence.spoiled = false;
    held->visits = 0;
    held->done.work += call->work;
    held->done.launches += call->launches + POLICY_LAUNCHES_FOR_CALL;
    held->done.chain += call->chain;
    if (is_typical)
        held->host_seconds += choice_host_seconds(call);
    else
        held->residence.time_entered = nanoseconds();
    report(held);
    return true;
}
