/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/device.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>

#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/settings.h"

struct device *device_of(enum c2cuda_target target)
{
    static struct device cuda = {.backend = &cuda_backend, .lock = PTHREAD_MUTEX_INITIALIZER};

    return target == C2CUDA_TARGET_CUDA ? &cuda : NULL;
}

/* Round to nearest, keep subnormal numbers, and trap nothing. */
static bool in_default_float_mode(void)
{
#ifdef __x86_64__
    const unsigned raised_flags = 0x3f, default_mode = 0x1f80;

    return (__builtin_ia32_stmxcsr() & ~raised_flags) == default_mode;
#else
    volatile double least = DBL_TRUE_MIN;

    return fegetround() == FE_TONEAREST && fegetexcept() <= 0 && least + least > 0;
#endif
}

static void open_once(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    if (!device->opened) {
        enum device_presence presence = device->backend->open(
            settings.device, &device->limits, device->why_unusable, sizeof device->why_unusable);

        if (presence == DEVICE_UNUSABLE)
            complain("%s; running on the CPU", device->why_unusable);
        device->unusable = presence != DEVICE_READY;
        device->opened = true;
    }
    pthread_mutex_unlock(&device->lock);
}

const char *device_admit(struct device *device, const struct c2cuda_call *call)
{
    const unsigned any_mode = C2CUDA_REGION_FAST_MATH | C2CUDA_REGION_NO_FLOATS;

    if (process_forked())
        return "the child of a fork cannot use a device";
    if (!(call->region->flags & any_mode) && !in_default_float_mode())
        return "a device needs the default floating-point mode";
    if (!device->opened)
        open_once(device);
    return device->unusable ? device->why_unusable : NULL;
}

void device_report(struct device *device, struct c2cuda_region *region, const char *action,
                   device_status status)
{
    const struct backend *backend = device->backend;
    char text[sizeof device->why_unusable];

    (void)snprintf(text, sizeof text, "%s failed to %s: %s", backend->name, action,
                   backend->describe(status));
    profile_reason(region, "%s", text);
    if (!atomic_exchange(&device->complained, true))
        complain("%s:%d: %s; running on the CPU", region->file, region->line, text);
    if (!backend->is_fatal(status))
        return;
    pthread_mutex_lock(&device->lock);
    if (!device->unusable) {
        (void)snprintf(device->why_unusable, sizeof device->why_unusable, "%s", text);
        device->unusable = true;
    }
    pthread_mutex_unlock(&device->lock);
}

void device_report_no_memory(struct c2cuda_region *region)
{
    profile_reason(region, "the host has too little memory to use a device");
}
