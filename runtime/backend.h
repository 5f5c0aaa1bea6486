/* SPDX-License-Identifier: MIT-0 */
/* backend.h: the primitives of a kind of device.  What to copy, when to commit and where to fall
   back is decided once, above this table. */
#ifndef C2CUDA_RUNTIME_BACKEND_H
#define C2CUDA_RUNTIME_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi.h"

/* The bytes of one allocation have consecutive addresses, which a back end may make up. */
typedef unsigned long long device_address;

enum {
    DEVICE_ALIGNMENT = 256, /* Of every allocation. */
    KEPT_ALIGNMENT = 16     /* An array's base is as far from a multiple of it as on the host. */
};

/* The back end's own code for what went wrong, or 0. */
typedef int device_status;

/* A queue does its work in order, and waits for no other unless it is told to.  A mark is a moment
   in a queue.  Both last as long as the process. */
typedef void *device_queue, *device_mark;

struct device_limits {
    int multiprocessors;
    int double_cost; /* Of an operation on doubles, over one on floats; or 0 if it is not known. */
    int grid[3], block[3];
    size_t memory, largest_allocation;
    bool can_map; /* The device works in the host's memory, and has map. */
    bool has_graphs;
    bool is_host; /* It is the CPU under another name. */
};

/* It lasts as long as the process. */
struct kernel {
    void *handle;
    int max_threads;  /* In a block. */
    int best_threads; /* Likewise, for filling a multiprocessor; or 0 if that is not known. */
};

/* SIZE bytes at VALUE or, if that is null, ADDRESS.  An address may lie outside the allocation that
   the kernel reaches through it, so HOME lies inside, or is 0 if there is none.  ROWS_HOME is the
   same for all the addresses in a table.  SIZE with no VALUE is that much of OpenCL's local
   memory. */
struct kernel_argument {
    const void *value;
    int size;
    bool is_table;
    bool is_bare; /* ADDRESS is the start of its allocation, and the kernel takes no offset. */
    device_address address, home, rows_home;
};

struct kernel_launch {
    const struct kernel *kernel;
    unsigned grid[3], block[3];
    unsigned shared_bytes; /* CUDA's dynamic shared memory.  A graph has none. */
    int argument_count;
    const struct kernel_argument *arguments;
};

/* ROWS runs of WIDTH bytes.  They lie end to end at HOST, and PITCH >= WIDTH apart in one
   allocation of the device. */
struct device_copy {
    device_address device;
    void *host;
    size_t width, rows, pitch;
};

enum device_presence {
    DEVICE_READY,
    DEVICE_ABSENT, /* No driver or no device, which is nothing to complain of. */
    DEVICE_UNUSABLE
};

/* A back end drives one device.  All operations from find_kernel on stand between enter and leave.
   Several threads may use them at once, each with queues and marks of its own.  No memory is given
   back while a queue may still use it. */
struct backend {
    const char *name;
    enum c2cuda_target target;
    /* Called once.  Unless the device is ready, say why in the SIZE bytes at WHY. */
    enum device_presence (*open)(int number, struct device_limits *limits, char *why, size_t size);
    /* Return why the open device cannot run REGION, or null.  It may be null itself. */
    const char *(*obstacle)(const struct c2cuda_region *region);
    const char *(*describe)(device_status status);
    /* Whether nothing will work after STATUS. */
    bool (*is_fatal)(device_status status);
    device_status (*enter)(void);
    void (*leave)(void);

    device_status (*find_kernel)(const struct c2cuda_region *region, int index, struct kernel *out);
    device_status (*allocate)(size_t size, device_address *out);
    void (*release)(device_address address);
    device_status (*open_queue)(device_queue *out);

    /* These add to QUEUE, and may return at once.  A copy uses its host memory until the host has
       waited for it; all else that is passed is free on return. */
    device_status (*upload)(device_queue queue, const struct device_copy *copy);
    device_status (*download)(device_queue queue, const struct device_copy *copy);
    device_status (*copy)(device_queue queue, device_address to, device_address from, size_t size);
    /* Store COUNT times the low UNIT bytes of VALUE.  UNIT is 1, 2 or 4, and TO is aligned to it.
     */
    device_status (*fill)(device_queue queue, device_address to, unsigned value, int unit,
                          size_t count);
    device_status (*launch)(device_queue queue, const struct kernel_launch *launch);
    /* Move *MARK, which is null at first, to the end of QUEUE, and have the device start on what
       comes before it.  A mark is always timed, or never. */
    device_status (*mark)(device_queue queue, bool is_timed, device_mark *mark);
    /* Have QUEUE wait for the place that MARK has now. */
    device_status (*follow)(device_queue queue, device_mark mark);

    /* Have the host wait.  A fault in the work that it waits for must show here. */
    device_status (*wait)(device_queue queue);
    device_status (*wait_for_mark)(device_mark mark);
    /* For timed marks of one queue that have been waited for. */
    device_status (*time_between)(device_mark start, device_mark end, long *nanoseconds);

    /* The rest may be null. */

    device_status (*free_memory)(size_t *out);
    /* Host memory that is copied to and from fastest, aligned to 16. */
    device_status (*pin)(size_t size, void **out);
    void (*unpin)(void *memory);
    /* Make SIZE bytes at HOST an allocation that kernels only read, with the same low four bits. */
    device_status (*map)(const void *host, size_t size, device_address *out);
    void (*unmap)(const void *host, device_address address);
    /* Add COUNT launches to QUEUE at once.  *GRAPH is null at first and after a failure.  Otherwise
       it is from the last time, which had the same COUNT, and differed only in those that CHANGED
       says. */
    device_status (*launch_graph)(device_queue queue, void **graph,
                                  const struct kernel_launch *launches, const bool *changed,
                                  int count);
};

extern const struct backend cuda_backend, opencl_backend;

/* Whether a search for an OpenCL GPU is worth its time: some drivers take 0.1 s to load. */
bool opencl_may_have_gpu(void);

#endif
