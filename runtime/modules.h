/* SPDX-License-Identifier: MIT-0 */
/* modules.h: the device code of a source file, given to a driver once for each process. */
#ifndef C2CUDA_RUNTIME_MODULES_H
#define C2CUDA_RUNTIME_MODULES_H

#include <pthread.h>

#include "runtime/backend.h"

/* Modules are known by their contents: an object may be unloaded, and another take its place. */
struct module {
    struct module *next;
    void *handle;
    device_status status;
    char error[160]; /* The driver's own words, if it has any. */
    size_t size;
    _Alignas(16) char image[];
};

/* Those of one back end. */
struct modules {
    device_status (*load)(struct module *module);
    device_status no_memory;
    pthread_mutex_t lock;
    struct module *first;
};

/* Store in OUT the module of the SIZE bytes at IMAGE, or null if memory ran out, and return its
   status.  An image that the driver refuses is not offered again, unless memory was short. */
device_status modules_load(struct modules *modules, const void *image, size_t size,
                           const struct module **out);

#endif
