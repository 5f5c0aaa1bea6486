/* SPDX-License-Identifier: MIT-0 */
/* transfer.c: copies between the host and a device.

   Each passes through trays, so that the device can work on one tray while the host packs or
   unpacks another, and so that the driver never touches the program's own memory. */
#include <limits.h>
#include <string.h>

#include "runtime/channel.h"
#include "runtime/memory.h"
#include "runtime/util.h"

enum {
    LONGEST_GAP = 16 << 10, /* Moving this much more costs less than another copy does. */
    LEAST_PIECE = 64 << 10,
    ROW_COST = 128 /* A row of a pitched copy costs about as much as this many bytes. */
};

/* A downloaded plane whose rows lie STEP apart from BYTES. */
struct delivery {
    struct plane plane;
    const char *bytes;
    long step;
};

static void deliver(const struct delivery *delivery)
{
    const struct plane *plane = &delivery->plane;

    if (plane->marks)
        mask_store(plane->marks, plane->width / plane->grain, plane->grain, plane->host,
                   delivery->bytes);
    else
        copy_rows(plane->host, plane->host_pitch, delivery->bytes, delivery->step, plane->width,
                  plane->rows);
}

/* Store what has arrived in TRAY and is not held, and return whether anything is left. */
static bool unpack(struct tray *tray)
{
    long kept = 0;

    for (long i = 0; i < tray->delivery_count; i++)
        if (tray->deliveries[i].plane.is_held)
            tray->deliveries[kept++] = tray->deliveries[i];
        else
            deliver(&tray->deliveries[i]);
    tray->delivery_count = kept;
    return kept;
}

/* The copies of the tray at *PLACE have finished.  Empty it, or else hold it and clear *PLACE. */
static void retire(struct channel *channel, struct tray **place)
{
    struct tray *tray = *place;

    if (!unpack(tray)) {
        tray->used = 0;
        return;
    }
    tray->next = channel->held;
    channel->held = tray;
    *place = NULL;
}

static void end_ring(struct channel *channel, struct ring *ring, bool has_failed)
{
    for (int i = 0; i < RING_LENGTH; i++) {
        if (ring->trays[i] && !has_failed)
            retire(channel, &ring->trays[i]);
        if (ring->trays[i])
            pool_give_tray(channel->device, ring->trays[i]);
        ring->trays[i] = NULL;
    }
}

static void release_held(struct channel *channel, bool must_store)
{
    while (channel->held) {
        struct tray *tray = channel->held;

        for (long i = 0; must_store && i < tray->delivery_count; i++)
            deliver(&tray->deliveries[i]);
        channel->held = tray->next;
        pool_give_tray(channel->device, tray);
    }
}

void transfer_end(struct channel *channel, bool has_failed)
{
    channel->growing.rows = 0;
    end_ring(channel, &channel->uploads, has_failed);
    end_ring(channel, &channel->downloads, has_failed);
    if (has_failed)
        release_held(channel, false);
}

void transfer_commit(struct channel *channel)
{
    release_held(channel, true);
}

bool transfer_flush(struct channel *channel)
{
    const struct backend *backend = channel->device->backend;
    struct device_copy copy = channel->growing;
    const enum role role = channel->growing_role;
    const bool is_up = role == ROLE_UPLOAD;

    if (!copy.rows)
        return true;
    channel->growing.rows = 0;
    if (copy.rows == 1)
        copy.pitch = copy.width;
    if (!channel_start_lap(channel, role) ||
        !channel_check(
            channel, is_up ? "copy to the device" : "copy from the device",
            (is_up ? backend->upload : backend->download)(channel_queue(channel, role), &copy)))
        return false;
    *(is_up ? &channel->counts->bytes_to_device : &channel->counts->bytes_from_device) +=
        (long)(copy.width * copy.rows);
    return channel_end_lap(channel, role);
}

/* Leave the current tray of RING to the device, and go on to the oldest. */
static bool turn_ring(struct channel *channel, enum role role, struct ring *ring)
{
    if (!transfer_flush(channel) ||
        !channel_set_mark(channel, role, false, &ring->marks[ring->current]))
        return false;
    ring->current = (ring->current + 1) % RING_LENGTH;
    if (!ring->trays[ring->current])
        return true;
    if (!channel_reach(channel, ring->marks[ring->current]))
        return false;
    retire(channel, &ring->trays[ring->current]);
    return true;
}

/* What a piece may take, besides the gap or the padding before it. */
static long room_in(const struct tray *tray)
{
    return TRAY_SIZE - LONGEST_GAP - tray->used;
}

/* A tray that was held before it was full takes more downloads. */
static struct tray *next_tray(struct channel *channel, enum role role)
{
    struct tray *tray = channel->held;

    if (role == ROLE_UPLOAD || !tray || room_in(tray) < LEAST_PIECE)
        return pool_take_tray(channel->device);
    channel->held = tray->next;
    return tray;
}

/* Return a tray of ROLE that has room for SIZE <= LEAST_PIECE bytes, or null. */
static struct tray *find_tray(struct channel *channel, enum role role, long size)
{
    struct ring *ring = role == ROLE_UPLOAD ? &channel->uploads : &channel->downloads;
    const struct tray *current = ring->trays[ring->current];

    /* Pinning a tray takes a millisecond, which kernels should neither wait nor be charged for. */
    if (channel->is_running_kernels && !channel_turn_to(channel, role))
        return NULL;
    if (current && room_in(current) < size && !turn_ring(channel, role, ring))
        return NULL;
    struct tray **place = &ring->trays[ring->current];
    if (!*place && !(*place = next_tray(channel, role)))
        channel_out_of_memory(channel);
    return *place;
}

/* Return how far PIECE starts after the growing copy, or -1 if it cannot join that. */
static long gap_before(const struct channel *channel, enum role role, const struct plane *piece)
{
    const struct device_copy *growing = &channel->growing;
    const device_address gap = piece->device - (growing->device + growing->width);

    if (growing->rows != 1 || channel->growing_role != role || !piece->home ||
        channel->growing_home != piece->home || gap > LONGEST_GAP)
        return -1;
    return (long)gap;
}

/* Return the place in TRAY for a copy of PIECE, which takes SIZE bytes there; or null. */
static char *reserve(struct channel *channel, enum role role, struct tray *tray,
                     const struct plane *piece, bool is_pitched, long size)
{
    long gap = is_pitched ? -1 : gap_before(channel, role, piece);

    if (gap >= 0) {
        memset(tray->bytes + tray->used, 0, (size_t)gap);
        channel->growing.width += (size_t)(gap + size);
    } else {
        if (!channel_turn_to(channel, role))
            return NULL;
        gap = round_up(tray->used, DEVICE_ALIGNMENT) - tray->used;
        channel->growing_role = role;
        channel->growing_home = piece->home;
        channel->growing =
            (struct device_copy){piece->device, tray->bytes + tray->used + gap,
                                 (size_t)(is_pitched ? piece->width : size),
                                 is_pitched ? (size_t)piece->rows : 1, (size_t)piece->device_pitch};
    }
    tray->used += gap + size;
    return tray->bytes + tray->used - size;
}

/* PIECE's rows lie STEP apart in TRAY. */
static bool move_piece(struct channel *channel, enum role role, struct tray *tray,
                       const struct plane *piece, long step)
{
    const long size = (piece->rows - 1) * step + piece->width;
    char *bytes =
        reserve(channel, role, tray, piece, piece->rows > 1 && step != piece->device_pitch, size);

    if (!bytes)
        return false;
    if (role == ROLE_UPLOAD) {
        if (size > piece->rows * piece->width)
            memset(bytes, 0, (size_t)size);
        copy_rows(bytes, step, piece->host, piece->host_pitch, piece->width, piece->rows);
        return true;
    }
    struct delivery *deliveries = with_room(tray->deliveries, &tray->delivery_room,
                                            tray->delivery_count + 1, sizeof *deliveries);
    if (!deliveries)
        return channel_out_of_memory(channel);
    tray->deliveries = deliveries;
    deliveries[tray->delivery_count++] = (struct delivery){*piece, bytes, step};
    return true;
}

/* As much of PLANE as fits in ROOM, from COLUMN of ROW on: some whole rows, or part of one. */
static struct plane piece_of(const struct plane *plane, long row, long column, long step, long room)
{
    struct plane piece = *plane;

    piece.host += row * plane->host_pitch + column;
    piece.device += (device_address)(row * plane->device_pitch + column);
    if (plane->marks) {
        piece.marks += column / plane->grain;
        room -= room % plane->grain;
    }
    piece.width = min_long(plane->width - column, room);
    piece.rows = piece.width < plane->width || plane->device_pitch > INT_MAX
                     ? 1
                     : min_long(plane->rows - row, 1 + (room - piece.width) / step);
    return piece;
}

/* Is it worth leaving out what lies between PLANE's rows on the device? */
static bool has_wide_gaps(const struct plane *plane)
{
    const long gap = plane->device_pitch - plane->width;

    return plane->rows > 1 && gap >= ROW_COST && gap >= plane->width / 16;
}

static bool move(struct channel *channel, enum role role, const struct plane *plane)
{
    const long step = plane->rows == 1 || has_wide_gaps(plane) ? plane->width : plane->device_pitch;

    for (long row = 0, column = 0; row < plane->rows && plane->width > 0;) {
        struct tray *tray = find_tray(channel, role, min_long(plane->width - column, LEAST_PIECE));

        if (!tray)
            return false;
        const struct plane piece = piece_of(plane, row, column, step, room_in(tray));
        if (!move_piece(channel, role, tray, &piece, step))
            return false;
        column = (column + piece.width) % plane->width;
        row += column ? 0 : piece.rows;
    }
    return true;
}

/* Narrow gaps go up with the rows, unless one could hold a page that cannot be read. */
bool transfer_up(struct channel *channel, const struct plane *plane)
{
    struct plane whole = *plane;

    if (plane->host_pitch == plane->device_pitch && !has_wide_gaps(plane) &&
        plane->host_pitch - plane->width < PAGE) {
        whole.width += (plane->rows - 1) * plane->host_pitch;
        whole.rows = 1;
    }
    return move(channel, ROLE_UPLOAD, &whole);
}

bool transfer_down(struct channel *channel, const struct plane *plane)
{
    return move(channel, ROLE_DOWNLOAD, plane);
}
