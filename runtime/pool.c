/* SPDX-License-Identifier: MIT-0 */
#include "runtime/pool.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"
#include "runtime/host.h"

enum {
    MOST_PINNED = (256 << 20) / TRAY_SIZE
};

static struct buffer remove_buffer(struct pool *pool, int index)
{
    const struct buffer buffer = pool->buffers[index];

    memmove(pool->buffers + index, pool->buffers + index + 1,
            (size_t)(--pool->buffer_count - index) * sizeof buffer);
    pool->idle_bytes -= (size_t)buffer.size;
    return buffer;
}

/* Among equals the oldest goes first, so that a call finds its arrays where it left them. */
static bool take_idle(struct device *device, long size, long most, struct buffer *out)
{
    struct pool *pool = &device->pool;
    int best = -1;

    pthread_mutex_lock(&device->lock);
    for (int i = 0; i < pool->buffer_count; i++)
        if (size <= pool->buffers[i].size && pool->buffers[i].size <= most) {
            best = i;
            most = pool->buffers[i].size - 1;
        }
    if (best >= 0)
        *out = remove_buffer(pool, best);
    pthread_mutex_unlock(&device->lock);
    return best >= 0;
}

/* Release the oldest idle buffer, unless there are at most COUNT, of BYTES in all. */
static bool release_oldest(struct device *device, int count, size_t bytes)
{
    struct pool *pool = &device->pool;
    struct buffer oldest = {0};

    pthread_mutex_lock(&device->lock);
    if (pool->buffer_count > count || pool->idle_bytes > bytes)
        oldest = remove_buffer(pool, 0);
    pthread_mutex_unlock(&device->lock);
    if (oldest.size)
        device->backend->release(oldest.address);
    return oldest.size;
}

bool pool_drop_buffers(struct device *device)
{
    bool any = false;

    while (release_oldest(device, 0, 0))
        any = true;
    return any;
}

/* Trays count too, where the host and the device have one memory. */
static bool make_room(struct device *device)
{
    return pool_drop_buffers(device) || (device->limits.can_map && pool_drop_trays(device));
}

device_status pool_take_buffer(struct device *device, long size, long most, struct buffer *out)
{
    device_address address = 0;
    device_status status;

    if (take_idle(device, size, most, out))
        return 0;
    do
        status = device->backend->allocate((size_t)size, &address);
    while (status && !device->backend->is_fatal(status) && make_room(device));
    if (!status)
        *out = (struct buffer){address, size};
    return status;
}

static bool add_idle(struct device *device, struct buffer buffer)
{
    struct pool *pool = &device->pool;

    pthread_mutex_lock(&device->lock);
    const bool has_room = pool->buffer_count < POOL_BUFFERS;
    if (has_room) {
        pool->buffers[pool->buffer_count++] = buffer;
        pool->idle_bytes += (size_t)buffer.size;
    }
    pthread_mutex_unlock(&device->lock);
    return has_room;
}

/* Half of the device is left to other programs, and to this one's own device code. */
void pool_give_buffer(struct device *device, struct buffer *buffer)
{
    const size_t most = device->limits.memory / 2;

    if (device->is_stuck)
        buffer->size = 0;
    if (buffer->size && ((size_t)buffer->size > most || !add_idle(device, *buffer)))
        device->backend->release(buffer->address);
    else if (buffer->size)
        while (release_oldest(device, POOL_BUFFERS - 1, most))
            continue;
    *buffer = (struct buffer){0};
}

size_t pool_available(struct device *device)
{
    size_t unused = 0;

    if (!device->backend->free_memory || device->backend->free_memory(&unused) != 0)
        return device->limits.memory;
    pthread_mutex_lock(&device->lock);
    unused += device->pool.idle_bytes;
    pthread_mutex_unlock(&device->lock);
    return unused;
}

static struct tray *take_idle_tray(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    struct tray *tray = device->pool.trays;
    if (tray)
        device->pool.trays = tray->next;
    pthread_mutex_unlock(&device->lock);
    return tray;
}

/* Add CHANGE to the number of pinned trays, and return whether that is within its limit. */
static bool count_pinned(struct device *device, int change)
{
    pthread_mutex_lock(&device->lock);
    const bool is_within = (device->pool.pinned_count += change) <= MOST_PINNED;
    pthread_mutex_unlock(&device->lock);
    return is_within;
}

static struct tray *new_tray(struct device *device)
{
    struct tray *tray = calloc(1, sizeof *tray);
    void *bytes = NULL;

    if (!tray)
        return NULL;
    tray->is_pinned = count_pinned(device, 1) && device->backend->pin &&
                      device->backend->pin(TRAY_SIZE, &bytes) == 0;
    if (!tray->is_pinned) {
        count_pinned(device, -1);
        bytes = host_scratch(TRAY_SIZE);
    }
    tray->bytes = bytes;
    if (bytes)
        return tray;
    free(tray);
    return NULL;
}

struct tray *pool_take_tray(struct device *device)
{
    struct tray *tray = take_idle_tray(device);

    return tray ? tray : new_tray(device);
}

static void free_tray(struct device *device, struct tray *tray)
{
    if (tray->is_pinned) {
        device->backend->unpin(tray->bytes);
        count_pinned(device, -1);
    } else {
        free(tray->bytes);
    }
    free(tray->deliveries);
    free(tray);
}

void pool_give_tray(struct device *device, struct tray *tray)
{
    const bool is_stuck = device->is_stuck;
    struct tray **list = is_stuck ? &device->pool.stuck_trays : &device->pool.trays;

    if (!tray->is_pinned && !is_stuck) {
        free_tray(device, tray);
        return;
    }
    tray->used = tray->delivery_count = 0;
    pthread_mutex_lock(&device->lock);
    tray->next = *list;
    *list = tray;
    pthread_mutex_unlock(&device->lock);
}

bool pool_drop_trays(struct device *device)
{
    bool any = false;

    for (struct tray *tray; (tray = take_idle_tray(device)); any = true)
        free_tray(device, tray);
    return any;
}
