/* SPDX-License-Identifier: MIT-0 */
/* backend.h: the primitives of a kind of device.  What to copy, when to commit and where to fall
   back is decided once, above this table. */
#ifndef C2CUDA_RUNTIME_BACKEND_H
#define C2CUDA_RUNTIME_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi.h"

typedef unsigned long long device_address;

/* Every allocation is aligned to it. */
enum {
    DEVICE_ALIGNMENT = 256
};

/* The back end's own code for what went wrong, or 0. */
typedef int device_status;

struct device_limits {
    int multiprocessors;
    int grid[3], block[3];
};

/* It lasts as long as the process. */
struct kernel {
    void *handle;
    int max_threads; /* In a block. */
};

struct launch_shape {
    unsigned grid[3], block[3];
};

enum device_presence {
    DEVICE_READY,
    DEVICE_ABSENT, /* No driver or no device, which is nothing to complain of. */
    DEVICE_UNUSABLE
};

/* A back end drives one device.  All operations from find_kernel on stand between enter and
   leave, on one thread, and take effect in order. */
struct backend {
    const char *name;
    enum c2cuda_target target;
    /* Called once.  Unless the device is ready, say why in the SIZE bytes at WHY. */
    enum device_presence (*open)(int number, struct device_limits *limits, char *why, size_t size);
    const char *(*describe)(device_status status);
    /* Whether nothing will work after STATUS. */
    bool (*is_fatal)(device_status status);
    device_status (*enter)(void);
    void (*leave)(void);

    device_status (*find_kernel)(const struct c2cuda_region *region, int index, struct kernel *out);
    device_status (*allocate)(size_t size, device_address *out);
    void (*release)(device_address address);
    device_status (*clear)(device_address address, size_t size);
    device_status (*upload)(device_address to, const void *from, size_t size);
    device_status (*copy)(device_address to, device_address from, size_t size);
    /* The bytes are there when it returns. */
    device_status (*download)(void *to, device_address from, size_t size);
    device_status (*launch)(const struct kernel *kernel, const struct launch_shape *shape,
                            void **arguments);
    device_status (*wait)(void);
};

extern const struct backend cuda_backend;

#endif
