/* SPDX-License-Identifier: MIT-0 */
/* pool.h: what a device keeps from one call to the next, because it is slow to get.  Any thread
   that has entered the device may use it. */
#ifndef C2CUDA_RUNTIME_POOL_H
#define C2CUDA_RUNTIME_POOL_H

#include "runtime/backend.h"

struct device;

enum {
    POOL_BUFFERS = 256,
    TRAY_SIZE = 2 << 20
};

/* An allocation on a device.  SIZE is 0 if it is not one to give back. */
struct buffer {
    device_address address;
    long size;
};

/* TRAY_SIZE bytes of host memory that copies pass through. */
struct tray {
    struct tray *next;
    char *bytes;
    bool is_pinned;
    long used;
    struct delivery *deliveries;
    long delivery_count, delivery_room;
};

/* It starts as zeroes, and the device's lock guards it. */
struct pool {
    struct buffer buffers[POOL_BUFFERS]; /* Idle, and the oldest first. */
    int buffer_count;
    size_t idle_bytes;
    struct tray *trays;       /* Idle. */
    struct tray *stuck_trays; /* The device may yet use them. */
    int pinned_count;         /* Idle or not. */
    struct channel *channels;
};

/* Set *OUT to a buffer of SIZE to MOST bytes. */
device_status pool_take_buffer(struct device *device, long size, long most, struct buffer *out);

/* Take back BUFFER, which no queue is using unless the device is stuck, and zero it. */
void pool_give_buffer(struct device *device, struct buffer *buffer);

/* Return an empty tray, pinned if that can be, or null. */
struct tray *pool_take_tray(struct device *device);
void pool_give_tray(struct device *device, struct tray *tray);

/* Give the driver all idle buffers, or all idle trays.  Return whether there were any. */
bool pool_drop_buffers(struct device *device);
bool pool_drop_trays(struct device *device);

/* About how many bytes could be taken at once. */
size_t pool_available(struct device *device);

#endif
