/* SPDX-License-Identifier: MIT-0 */
#include "runtime/offload.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/journal.h"
#include "runtime/policy.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/residence.h"
#include "runtime/rows.h"
#include "runtime/settings.h"
#include "runtime/util.h"

enum {
    LEAST_SPLIT_BYTES = 64 << 10, /* Less is not worth the marks between queues. */
    FIRST_OUTPUT_BYTES = 16 << 20,
    MOST_OUTPUT_BYTES = 256 << 20
};

/* Of the free memory of a device, which rounds allocations up and needs some for itself. */
static const double usable_share = 0.875;

bool goes_to_device(const struct c2cuda_array *array)
{
    return !(array->flags & C2CUDA_ARRAY_ENTRY_ONLY) && array->touched.begin < array->touched.end &&
           !table_too_long(array) && row_count(array);
}

static double rough_size(struct c2cuda_span span)
{
    return span.begin < span.end ? (double)span.end - (double)span.begin : 0;
}

/* One copy takes SPAN of all the rows, and so what lies between them too. */
static double copy_size(const struct c2cuda_array *array, struct c2cuda_span span)
{
    if (span.begin >= span.end)
        return 0;
    return (double)(row_count(array) - 1) * rough_size(array->touched) + rough_size(span);
}

static double array_bytes(const struct c2cuda_array *array)
{
    return copy_size(array, array->needed) + copy_size(array, array->written) +
           (double)tables_size(array);
}

double offload_bytes(const struct c2cuda_call *call)
{
    double bytes = 0;

    for (int i = 0; i < call->array_count; i++)
        if (goes_to_device(&call->arrays[i]))
            bytes += array_bytes(&call->arrays[i]);
    return bytes;
}

static bool rows_are_aligned(const struct c2cuda_array *array)
{
    for (struct row_walk walk = {.array = array}; array->alignment > 1 && row_next(&walk);)
        if ((uintptr_t)walk.base % (unsigned)array->alignment)
            return false;
    return true;
}

static bool arrays_suit_device(const struct c2cuda_call *call)
{
    const double beyond_any_device = 0x1p60;

    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];

        if (!goes_to_device(array))
            continue;
        if (!rows_are_aligned(array)) {
            profile_reason(call->region, "'%s' is not aligned to %d bytes, as a device needs",
                           array->name, array->alignment);
            return false;
        }
        if (copy_size(array, array->touched) > beyond_any_device) {
            profile_reason(call->region, "the range of '%s' is too wide for a device", array->name);
            return false;
        }
    }
    return true;
}

static bool prepare_output(struct offload *offload)
{
    const long size = record_size(&offload->call->region->output);
    const struct output_header header = {0, offload->output_room};

    if (!size)
        return true;
    if (!channel_allocate(offload->channel, (long)sizeof header + header.room * size,
                          &offload->output))
        return false;
    const struct plane plane = plane_of_run(&header, offload->output.address, sizeof header);
    return transfer_up(offload->channel, &plane);
}

static bool prepare_errors(struct offload *offload)
{
    return !(offload->call->region->flags & C2CUDA_REGION_RAISES_ERRORS) ||
           (channel_allocate(offload->channel, sizeof(unsigned), &offload->errors) &&
            channel_fill(offload->channel, offload->errors.address, 0, sizeof(unsigned), 1));
}

/* The mirrors of slab NUMBER.  There is a set for each slab on the device, and one for the next. */
static struct mirror *mirrors_of(const struct offload *offload, long number)
{
    return offload->all_mirrors +
           number % (offload->slicing.depth + 1) * offload->call->array_count;
}

static void release_slab(struct offload *offload, long number)
{
    struct mirror *mirrors = mirrors_of(offload, number);

    for (int i = 0; i < offload->call->array_count; i++)
        mirror_release(offload->channel->device, &mirrors[i]);
}

/* Make the mirrors of slab NUMBER current.  It takes over those of the last that it can use. */
static void find_windows(struct offload *offload, long number)
{
    const struct c2cuda_call *call = offload->call;
    struct mirror *last = offload->mirrors;

    offload->mirrors = mirrors_of(offload, number);
    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];
        struct mirror *mirror = &offload->mirrors[i];

        window_find(array, offload->slicing.depth ? call->slab : NULL, &mirror->window);
        window_set_pitch(&mirror->window);
        if (last && window_repeats(&mirror->window, &last[i].window)) {
            *mirror = last[i];
            last[i] = (struct mirror){0};
        } else if (last) {
            mirror->size = last[i].size;
        }
    }
}

static bool retire_slab(struct offload *offload, long number)
{
    if (!channel_reach_milestone(offload->channel, (int)(number % offload->slicing.depth)))
        return false;
    release_slab(offload, number);
    return true;
}

static bool run_slab(struct offload *offload, long number)
{
    const int depth = offload->slicing.depth;

    find_windows(offload, number);
    if ((depth && number >= depth && !retire_slab(offload, number - depth)) ||
        (offload->residence && !lodge_arrays(offload)) || !mirrors_allocate(offload, !number) ||
        (offload->residence && !lodge_stores(offload)))
        return false;
    offload->call->region->on_device(offload->call);
    return !offload->channel->failed && collect_slab(offload) &&
           (!depth || channel_set_milestone(offload->channel, (int)(number % depth)));
}

static bool run_slabs(struct offload *offload)
{
    const bool is_split = !offload->residence && offload_bytes(offload->call) >= LEAST_SPLIT_BYTES;
    long number = 0;

    if (!channel_start(offload->channel, is_split) || !launches_prepare(offload) ||
        !prepare_output(offload) || !prepare_errors(offload))
        return false;
    slab_first(offload->call, &offload->slicing);
    do
        if (!run_slab(offload, number++))
            return false;
    while (slab_next(offload->call, &offload->slicing));
    return commit_results(offload);
}

static void release_all(struct offload *offload)
{
    struct device *device = offload->channel->device;

    for (int number = 0; number <= offload->slicing.depth; number++)
        release_slab(offload, number);
    pool_give_buffer(device, &offload->group);
    pool_give_buffer(device, &offload->errors);
    pool_give_buffer(device, &offload->output);
    while (offload->marks) {
        struct marks *first = offload->marks;

        offload->marks = first->next;
        free(first);
    }
    free(offload->all_mirrors);
}

/* Run the call of OFFLOAD, which has only what the caller chooses, on a device that is entered. */
static bool attempt(struct offload *offload)
{
    struct call_state *state = offload->call->state;
    const size_t count = (size_t)(offload->slicing.depth + 1) * (size_t)offload->call->array_count;

    offload->all_mirrors = calloc(count + 1, sizeof *offload->all_mirrors);
    if (!offload->all_mirrors)
        return channel_out_of_memory(offload->channel);
    state->offload = offload;
    const bool done = run_slabs(offload);
    state->offload = NULL;
    if (done) {
        state->counts.parallel_launches += offload->parallel_launches;
    } else {
        if (offload->channel->shortage && offload->channel->is_owing)
            channel_wait(offload->channel); /* The earlier calls of a stay need not be lost. */
        channel_abandon(offload->channel);
        state->error.present = false;
        journal_clear(state->journal);
    }
    release_all(offload);
    return done;
}

/* Most of the calls that an estimate counts are never made, so the first room is modest. */
static long first_output_room(const struct c2cuda_call *call)
{
    const long size = record_size(&call->region->output), least = 64;
    const long most = size ? FIRST_OUTPUT_BYTES / size : 0;

    return call->records >= 0 && call->records < (double)most ? (long)call->records + least : most;
}

/* Results that replace their own inputs wait on the host for the last slab.  They may be far larger
   than the device, and Linux would sooner end the process than refuse the memory.  Those with a
   mask wait once for each slab whose span covers them. */
static bool host_can_hold(const struct c2cuda_call *call, const struct slicing *slicing)
{
    double held = slicing_cost(call, slicing).marked;

    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];

        if (goes_to_device(array) && array_is_held(array) && !mask_size(array))
            held += copy_size(array, array->written);
    }
    return held <= process_available_memory() / 2;
}

/* Slabs that are forced by memory may be too small, or move too much, to beat the CPU. */
static bool slabs_pay(const struct c2cuda_call *call, const struct slicing *slicing)
{
    const struct slicing_cost cost = slicing_cost(call, slicing);
    struct demand demand = policy_demand(call->region, call->work,
                                         cost.slabs * (call->launches + POLICY_LAUNCHES_FOR_CALL));

    demand.bytes = cost.traffic;
    return ((const struct call_state *)call->state)->named || device_pays(call->region, &demand);
}

/* Return whether SLICING can be used, or else record why not. */
static bool slicing_suits(const struct c2cuda_call *call, const struct slicing *slicing)
{
    if (!slicing->is_tight)
        return true;
    if (!slabs_pay(call, slicing)) {
        profile_reason(call->region, "this device would be slower than the CPU");
        return false;
    }
    if (host_can_hold(call, slicing))
        return true;
    device_report_no_memory(call->region);
    return false;
}

/* The device was short of memory for OFFLOAD.  Choose smaller slabs, or record why not. */
static bool choose_smaller_slabs(struct offload *offload)
{
    const struct c2cuda_call *call = offload->call;
    struct channel *channel = offload->channel;
    struct device *device = channel->device;
    const double memory = fmin(usable_share * (double)pool_available(device),
                               0.75 * slicing_cost(call, &offload->slicing).room);
    const device_status status = channel->shortage;

    channel->failed = false;
    channel->shortage = 0;
    return slicing_choose(call, &device->limits, memory, &offload->slicing) ||
           channel_check(channel, "allocate memory", status);
}

/* OFFLOAD has failed.  Change what it was short of, if that is why. */
static bool amend(struct offload *offload)
{
    struct c2cuda_region *region = offload->call->region;

    if (offload->channel->shortage)
        return choose_smaller_slabs(offload);
    if (offload->channel->failed || offload->output_wanted <= offload->output_room)
        return false;
    offload->output_room = offload->output_wanted;
    if ((double)offload->output_room * (double)record_size(&region->output) <= MOST_OUTPUT_BYTES)
        return true;
    profile_reason(region, "the call has too much output for a device");
    return false;
}

/* Asking how much memory is free is slow, so the first attempt counts on all of it. */
static bool run_entered(struct c2cuda_call *call, struct channel *channel)
{
    const struct device_limits *limits = &channel->device->limits;
    struct offload offload = {.output_room = first_output_room(call)};

    slicing_choose(call, limits, usable_share * (double)limits->memory, &offload.slicing);
    while (slicing_suits(call, &offload.slicing)) {
        channel->is_frugal = offload.slicing.is_tight;
        offload = (struct offload){.call = call,
                                   .channel = channel,
                                   .slicing = offload.slicing,
                                   .output_room = offload.output_room};
        if (attempt(&offload))
            return true;
        if (!amend(&offload))
            break;
    }
    return false;
}

bool offload_run(struct c2cuda_call *call, struct device *device)
{
    struct call_state *state = call->state;

    if (!arrays_suit_device(call))
        return false;
    struct channel *channel = channel_take(device, &state->counts);
    if (!channel) {
        device_report_no_memory(call->region);
        return false;
    }
    channel->region = call->region;
    bool done = channel_check(channel, "enter its context", device->backend->enter());
    if (done) {
        done = run_entered(call, channel);
        device->backend->leave();
    }
    channel_give(channel);
    return done;
}

enum offload_outcome offload_run_lodged(struct c2cuda_call *call, struct residence *residence)
{
    struct offload offload = {.call = call,
                              .channel = residence->channel,
                              .residence = residence,
                              .output_room = first_output_room(call)};
    const bool done = arrays_suit_device(call) && residence_enter(residence) && attempt(&offload);

    residence_end_call(residence);
    if (done)
        return OFFLOAD_DONE;
    return offload.channel->shortage || offload.output_wanted > offload.output_room
               ? OFFLOAD_LACKS_ROOM
               : OFFLOAD_FAILED;
}
