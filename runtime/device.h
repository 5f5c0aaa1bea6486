/* SPDX-License-Identifier: MIT-0 */
/* device.h: a back end's device, opened on first use. */
#ifndef C2CUDA_RUNTIME_DEVICE_H
#define C2CUDA_RUNTIME_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/policy.h"
#include "runtime/pool.h"

struct device {
    const struct backend *backend;
    pthread_mutex_t lock;
    atomic_bool opened, unusable, complained, is_closing;
    atomic_bool is_stuck; /* It may never finish with the memory that it has been given. */
    bool is_absent;
    struct device_limits limits;
    char why_unusable[200];
    struct pool pool;
};

/* Return the device of TARGET, which is CUDA or OpenCL.  It may not be open yet. */
struct device *device_of(enum c2cuda_target target);

/* Which of those `auto' considers for REGION.  The answer never changes. */
enum c2cuda_target device_choose(const struct c2cuda_region *region);

/* What is assumed of a device that has not started. */
struct hardware device_best(void);

/* What is known or assumed of that device, without opening it.  If REGION's bits may depend on the
   target, every call is charged for the start: else equal calls could give different bits. */
struct hardware device_outlook(const struct c2cuda_region *region);

/* Whether DEMAND pays on it. */
bool device_pays(const struct c2cuda_region *region, const struct demand *demand);

/* Open DEVICE if need be, and print nothing.  Return null if it can be used, or else why not. */
const char *device_start(struct device *device);

/* Likewise for CALL, with a line on stderr for a driver that does not start. */
const char *device_admit(struct device *device, const struct c2cuda_call *call);

/* Record that DEVICE gave STATUS when asked to do ACTION for REGION, which may be null. */
void device_report(struct device *device, struct c2cuda_region *region, const char *action,
                   device_status status);

/* Record that waiting for DEVICE gave STATUS, and that no other wait will follow. */
void device_report_stuck(struct device *device, device_status status);

/* Record that REGION cannot use a device for want of host memory. */
void device_report_no_memory(struct c2cuda_region *region);

#endif
