/* SPDX-License-Identifier: MIT-0 */
#include "runtime/stay.h"

#include <assert.h>
#include <errno.h>
#include <math.h>

#include "runtime/offload.h"
#include "runtime/policy.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/residence.h"
#include "runtime/settings.h"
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
    struct demand done; /* On the device. */
    long visits;        /* Since the last call. */
};

static struct account *account_of(struct c2cuda_stay *stay)
{
    return (struct account *)stay->own;
}

static struct demand earlier_demand(const struct account *account)
{
    return (struct demand){.work = ldexp(account->work, -account->losses),
                           .launches = ldexp(account->launches, -account->losses),
                           .bytes = account->bytes,
                           .has_cpu_code = true};
}

/* Whether the CPU could repeat CALL after its entry has returned. */
static bool is_repeatable(const struct c2cuda_call *call)
{
    const struct c2cuda_region *region = call->region;

    return call->stay && !account_of(call->stay)->barred && region->on_cpu && region->on_device &&
           !(region->flags & C2CUDA_REGION_BORROWS);
}

/* End a dealing with HELD's device. */
static void report(struct held *held)
{
    struct residence *residence = &held->residence;
    const long bytes = residence->counts.bytes_to_device + residence->counts.bytes_from_device;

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
    const struct hardware hardware = {settings.processors, channel->device->limits.multiprocessors};

    residence_close(&held->residence);
    report(held);
    if (!policy_stay_has_paid(&held->done, &hardware))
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

/* A small call does not count, since its entry tells the runtime of it only for the profile. */
static bool counts(const struct c2cuda_call *call)
{
    return is_repeatable(call) && call->work >= C2CUDA_LEAST_WORK;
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
    if (!stay->held && counts(call)) {
        struct account *account = account_of(stay);

        account->work += call->work;
        account->launches += call->launches + POLICY_LAUNCHES_FOR_CALL;
        account->bytes = fmaxf(account->bytes, (float)offload_bytes(call));
    }
}

bool stay_pays(const struct c2cuda_call *call, int multiprocessors)
{
    if (!is_repeatable(call))
        return false;
    const struct hardware hardware = {settings.processors, multiprocessors};
    const struct demand earlier = earlier_demand(account_of(call->stay));
    const struct held *held = call->stay->held;

    if (held)
        return policy_stay_goes_on(&held->done, &earlier, &hardware);
    return counts(call) && policy_target(&earlier, &hardware) == C2CUDA_TARGET_CUDA;
}

bool stay_can_hold(const struct c2cuda_call *call)
{
    return is_repeatable(call) && call_can_lodge(call);
}

/* Return what STAY holds, which may be new, or null. */
static struct held *hold(struct c2cuda_stay *stay, struct device *device)
{
    if (stay->held)
        return stay->held;
    struct held *held = malloc(sizeof *held);
    struct channel *channel = held ? channel_take(device, &held->residence.counts) : NULL;
    if (!channel) {
        free(held);
        return NULL;
    }
    *held = (struct held){.residence.channel = channel, .done.has_cpu_code = true};
    return stay->held = held;
}

bool stay_run(struct c2cuda_call *call, struct device *device)
{
    struct held *held = hold(call->stay, device);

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
    report(held);
    return true;
}
