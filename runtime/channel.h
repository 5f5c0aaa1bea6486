/* SPDX-License-Identifier: MIT-0 */
/* channel.h: the queues through which one call, or one stay, drives a device.

   Work has one of three roles.  It follows all earlier work of its own role and of the roles before
   it, and may overlap with the rest.  Whatever returns false has recorded why, and channel_abandon
   must come before the channel is used again.  All but channel_take and channel_give need the
   device to have been entered. */
#ifndef C2CUDA_RUNTIME_CHANNEL_H
#define C2CUDA_RUNTIME_CHANNEL_H

#include "runtime/call.h"
#include "runtime/device.h"

enum role {
    ROLE_UPLOAD,
    ROLE_KERNEL,
    ROLE_DOWNLOAD,
    ROLE_COUNT
};

enum {
    RING_LENGTH = 4,
    MOST_MILESTONES = 3,
    MOST_LAPS = 64,
    BATCH_LENGTH = 60 /* Most cycles of kernels divide it, so that one batch is like the last. */
};

/* ROWS runs of WIDTH bytes on the host, and their places on the device. */
struct plane {
    char *host;
    device_address device;
    long width, rows, host_pitch, device_pitch;
    /* The allocation that it lies in, if what lies between planes there is of no account, so that
       near ones may share a copy; or else 0. */
    device_address home;
    bool is_held;      /* It is stored on the host by transfer_commit, and no sooner. */
    const char *marks; /* Or null.  It has one row, of which only the marked GRAINs are stored. */
    long grain;
};

/* The trays of one direction, used in turn.  Each but the current has a mark after its copies. */
struct ring {
    struct tray *trays[RING_LENGTH];
    device_mark marks[RING_LENGTH];
    int current;
};

/* A stretch of one queue, whose time is added to TOTAL. */
struct lap {
    device_mark start, end;
    long *total;
};

/* Launches that go to the device together. */
struct batch {
    void *graph;
    int count;
    struct kernel_launch launches[BATCH_LENGTH];
    long rooms[BATCH_LENGTH];   /* In bytes, for the arguments and then their values. */
    bool changed[BATCH_LENGTH]; /* Since the graph was last launched. */
};

struct channel {
    struct device *device;
    /* It is charged for what happens, in COUNTS.  Without one, nothing is printed. */
    struct c2cuda_region *region;
    struct call_counts *counts;
    long launches_in_a_row; /* Since the last copy or wait. */
    device_status shortage; /* If it failed for want of device memory, which is not yet reported. */
    device_status failure;  /* The first that channel_check has been shown, of FAILED_ACTION. */
    const char *failed_action;
    bool failed;
    bool is_owing;  /* There is work from before the last channel_leave_running. */
    bool has_lost;  /* Such work was abandoned. */
    bool is_frugal; /* Buffers must be no larger than is asked for. */

    /* The rest is for channel.c, transfer.c and batch.c. */
    struct channel *next;
    device_queue queues[ROLE_COUNT];
    device_mark handover, milestones[MOST_MILESTONES];
    bool is_split;
    bool is_ahead[ROLE_COUNT]; /* It has work that the next role does not follow yet. */
    bool is_running_kernels;   /* The last work had ROLE_KERNEL. */
    int lap_count;
    struct lap laps[MOST_LAPS];
    struct batch batch;
    struct ring uploads, downloads;
    struct tray *held;
    struct device_copy growing; /* Not yet queued, if it has rows. */
    device_address growing_home;
    enum role growing_role;
};

/* Return an idle channel of DEVICE, or null if memory ran out.  Give it back with no work left. */
struct channel *channel_take(struct device *device, struct call_counts *counts);
void channel_give(struct channel *channel);

/* Prepare CHANNEL for work, and in the same way if it still has some.  If it IS_SPLIT, each role
 * has its own queue.
 */
bool channel_start(struct channel *channel, bool is_split);

/* Return whether STATUS, the outcome of ACTION, is success. */
bool channel_check(struct channel *channel, const char *action, device_status status);

/* Fail for want of host memory, and return false. */
bool channel_out_of_memory(struct channel *channel);

bool channel_allocate(struct channel *channel, long size, struct buffer *out);

/* These have ROLE_KERNEL.  A launch that MAY_WAIT can be gathered with those after it. */
bool channel_launch(struct channel *channel, const struct kernel_launch *launch, bool may_wait);
bool channel_fill(struct channel *channel, device_address to, unsigned value, int unit, long count);
bool channel_copy(struct channel *channel, device_address to, device_address from, long size);

/* The host's side of an upload is read at once.  That of a download is stored, unless it is held,
   at some time up to the next channel_wait. */
bool transfer_up(struct channel *channel, const struct plane *plane);
bool transfer_down(struct channel *channel, const struct plane *plane);

static inline struct plane plane_of_run(const void *host, device_address device, long size)
{
    return (struct plane){.host = (char *)host, .device = device, .width = size, .rows = 1};
}

/* Put milestone NUMBER after all the work so far, or wait for it. */
bool channel_set_milestone(struct channel *channel, int number);
bool channel_reach_milestone(struct channel *channel, int number);

/* Wait for all the work.  Then store what is held, which cannot fail. */
bool channel_wait(struct channel *channel);
void transfer_commit(struct channel *channel);

/* Go on without waiting for the work, which has no downloads.  If it MAY_WAIT, launches go on being
   gathered. */
bool channel_leave_running(struct channel *channel, bool may_wait);

/* Wait, or else give up on the device, and store nothing more. */
void channel_abandon(struct channel *channel);

/* What follows is among the three files. */

device_queue channel_queue(const struct channel *channel, enum role role);

/* Have the queue of ROLE ready for work. */
bool channel_turn_to(struct channel *channel, enum role role);

bool channel_set_mark(struct channel *channel, enum role role, bool is_timed, device_mark *mark);
bool channel_reach(struct channel *channel, device_mark mark);

/* For the profile: time the work of ROLE that is queued between these. */
bool channel_start_lap(struct channel *channel, enum role role);
bool channel_end_lap(struct channel *channel, enum role role);

/* Queue what has been put off. */
bool transfer_flush(struct channel *channel);
bool batch_flush(struct channel *channel);

/* The device has finished.  Give back the trays that hold nothing, or all if it HAS_FAILED. */
void transfer_end(struct channel *channel, bool has_failed);

bool batch_add(struct channel *channel, const struct kernel_launch *launch);

#endif
