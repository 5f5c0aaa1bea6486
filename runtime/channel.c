/* SPDX-License-Identifier: MIT-0 */
#include "runtime/channel.h"

#include "runtime/settings.h"
#include "runtime/util.h"

struct channel *channel_take(struct device *device, struct call_counts *counts)
{
    pthread_mutex_lock(&device->lock);
    struct channel *channel = device->pool.channels;
    if (channel)
        device->pool.channels = channel->next;
    pthread_mutex_unlock(&device->lock);
    if (!channel && !(channel = calloc(1, sizeof *channel)))
        return NULL;
    channel->device = device;
    channel->counts = counts;
    channel->failed = channel->has_lost = channel->is_frugal = false;
    channel->shortage = channel->failure = 0;
    channel->launches_in_a_row = 0;
    return channel;
}

void channel_give(struct channel *channel)
{
    struct device *device = channel->device;

    pthread_mutex_lock(&device->lock);
    channel->next = device->pool.channels;
    device->pool.channels = channel;
    pthread_mutex_unlock(&device->lock);
}

bool channel_check(struct channel *channel, const char *action, device_status status)
{
    if (status && !channel->failed)
        device_report(channel->device, channel->region, action, status);
    if (status && !channel->failure) {
        channel->failure = status;
        channel->failed_action = action;
    }
    channel->failed |= status != 0;
    return !status;
}

bool channel_out_of_memory(struct channel *channel)
{
    device_report_no_memory(channel->region);
    pool_drop_trays(channel->device);
    channel->failed = true;
    return false;
}

static const struct backend *backend_of(const struct channel *channel)
{
    return channel->device->backend;
}

static bool is_in_use(const struct channel *channel, enum role role)
{
    return channel->is_split || role == ROLE_KERNEL;
}

device_queue channel_queue(const struct channel *channel, enum role role)
{
    return channel->queues[is_in_use(channel, role) ? role : ROLE_KERNEL];
}

bool channel_start(struct channel *channel, bool is_split)
{
    channel->is_split = is_split;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        device_queue queue = channel->queues[role];

        if (!queue && is_in_use(channel, role) &&
            !channel_check(channel, "make a queue", backend_of(channel)->open_queue(&queue)))
            return false;
        channel->queues[role] = queue;
    }
    return true;
}

/* A device hands out its memory in large pages, and what is free may be in pieces. */
static bool is_short_of(struct device *device, long size)
{
    const size_t slack = (size_t)size / 4 + (4 << 20);

    return !device->backend->free_memory || pool_available(device) < (size_t)size + slack;
}

bool channel_allocate(struct channel *channel, long size, struct buffer *out)
{
    struct device *device = channel->device;
    const device_status status =
        pool_take_buffer(device, size, channel->is_frugal ? size : 2 * size, out);

    if (status && !device->backend->is_fatal(status) && is_short_of(device, size)) {
        channel->shortage = status;
        channel->failed = true;
    }
    return channel_check(channel, "allocate memory", status);
}

bool channel_set_mark(struct channel *channel, enum role role, bool is_timed, device_mark *mark)
{
    return channel_check(channel, "order its work",
                         backend_of(channel)->mark(channel_queue(channel, role), is_timed, mark));
}

bool channel_reach(struct channel *channel, device_mark mark)
{
    return channel_check(channel, "run a kernel", backend_of(channel)->wait_for_mark(mark));
}

static bool add_up_laps(struct channel *channel)
{
    for (; channel->lap_count; channel->lap_count--) {
        const struct lap *lap = &channel->laps[channel->lap_count - 1];
        long time = 0;

        if (!channel_check(channel, "time its work",
                           backend_of(channel)->time_between(lap->start, lap->end, &time)))
            return false;
        *lap->total += time;
    }
    return true;
}

static bool make_room_for_lap(struct channel *channel)
{
    if (channel->lap_count < MOST_LAPS)
        return true;
    for (int i = 0; i < MOST_LAPS; i++)
        if (!channel_reach(channel, channel->laps[i].end))
            return false;
    return add_up_laps(channel);
}

bool channel_start_lap(struct channel *channel, enum role role)
{
    return !settings.profiling ||
           (make_room_for_lap(channel) &&
            channel_set_mark(channel, role, true, &channel->laps[channel->lap_count].start));
}

bool channel_end_lap(struct channel *channel, enum role role)
{
    if (!settings.profiling)
        return true;
    struct lap *lap = &channel->laps[channel->lap_count++];
    lap->total = role == ROLE_KERNEL ? &channel->counts->kernel_nanoseconds
                                     : &channel->counts->transfer_nanoseconds;
    return channel_set_mark(channel, role, true, &lap->end);
}

/* Have the role after ROLE follow its work. */
static bool hand_over(struct channel *channel, enum role role)
{
    channel->is_ahead[role] = false;
    channel->is_ahead[role + 1] = true;
    return !channel->is_split || (channel_set_mark(channel, role, false, &channel->handover) &&
                                  channel_check(channel, "order its work",
                                                backend_of(channel)->follow(
                                                    channel->queues[role + 1], channel->handover)));
}

/* Queue all that has been put off. */
static bool flush(struct channel *channel)
{
    if (!channel->is_running_kernels)
        return transfer_flush(channel);
    channel->is_running_kernels = false;
    return batch_flush(channel) && channel_end_lap(channel, ROLE_KERNEL);
}

bool channel_turn_to(struct channel *channel, enum role role)
{
    if (channel->is_running_kernels && role == ROLE_KERNEL)
        return true;
    if (!flush(channel))
        return false;
    for (enum role earlier = 0; earlier < role; earlier++)
        if (channel->is_ahead[earlier] && !hand_over(channel, earlier))
            return false;
    channel->is_ahead[role] = true;
    channel->is_running_kernels = role == ROLE_KERNEL;
    if (role != ROLE_KERNEL)
        channel->launches_in_a_row = 0;
    return role != ROLE_KERNEL || channel_start_lap(channel, role);
}

static bool turn_to_single(struct channel *channel)
{
    return channel_turn_to(channel, ROLE_KERNEL) && batch_flush(channel);
}

bool channel_launch(struct channel *channel, const struct kernel_launch *launch, bool may_wait)
{
    channel->launches_in_a_row++;
    if (may_wait)
        return channel_turn_to(channel, ROLE_KERNEL) && batch_add(channel, launch);
    return turn_to_single(channel) &&
           channel_check(channel, "launch a kernel",
                         backend_of(channel)->launch(channel->queues[ROLE_KERNEL], launch));
}

bool channel_fill(struct channel *channel, device_address to, unsigned value, int unit, long count)
{
    return turn_to_single(channel) &&
           channel_check(channel, "fill memory",
                         backend_of(channel)->fill(channel->queues[ROLE_KERNEL], to, value, unit,
                                                   (size_t)count));
}

bool channel_copy(struct channel *channel, device_address to, device_address from, long size)
{
    return turn_to_single(channel) &&
           channel_check(
               channel, "copy on the device",
               backend_of(channel)->copy(channel->queues[ROLE_KERNEL], to, from, (size_t)size));
}

bool channel_set_milestone(struct channel *channel, int number)
{
    return channel_turn_to(channel, ROLE_DOWNLOAD) &&
           channel_set_mark(channel, ROLE_DOWNLOAD, false, &channel->milestones[number]);
}

bool channel_reach_milestone(struct channel *channel, int number)
{
    return channel_reach(channel, channel->milestones[number]);
}

bool channel_wait(struct channel *channel)
{
    if (!flush(channel))
        return false;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (is_in_use(channel, role) &&
            !channel_check(channel, "run a kernel",
                           backend_of(channel)->wait(channel->queues[role])))
            return false;
        channel->is_ahead[role] = false;
    }
    channel->is_owing = false;
    channel->launches_in_a_row = 0;
    transfer_end(channel, false);
    return add_up_laps(channel);
}

bool channel_leave_running(struct channel *channel, bool may_wait)
{
    if (!may_wait && !flush(channel))
        return false;
    return channel->is_owing = true;
}

void channel_abandon(struct channel *channel)
{
    channel->has_lost |= channel->is_owing;
    channel->is_owing = false;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const device_status status =
            channel->queues[role] ? backend_of(channel)->wait(channel->queues[role]) : 0;

        if (status)
            device_report_stuck(channel->device, status);
        channel->is_ahead[role] = false;
    }
    channel->is_running_kernels = false;
    channel->lap_count = channel->batch.count = 0;
    transfer_end(channel, true);
}
