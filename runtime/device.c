/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/device.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/settings.h"
#include "runtime/util.h"

struct device *device_of(enum c2cuda_target target)
{
    static struct device cuda = {.backend = &cuda_backend, .lock = PTHREAD_MUTEX_INITIALIZER};
    static struct device opencl = {.backend = &opencl_backend, .lock = PTHREAD_MUTEX_INITIALIZER};

    return target == C2CUDA_TARGET_CUDA ? &cuda : &opencl;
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

static void note_exit(int status, void *device)
{
    (void)status;
    ((struct device *)device)->is_closing = true;
}

/* The exit handlers that a driver has just registered run after ours. */
static void open_once(struct device *device, bool is_quiet)
{
    if (device->opened)
        return;
    pthread_mutex_lock(&device->lock);
    if (!device->opened) {
        sigset_t mask;

        process_block_signals(&mask);
        enum device_presence presence = device->backend->open(
            settings.device, &device->limits, device->why_unusable, sizeof device->why_unusable);
        process_unblock_signals(&mask);
        if (presence == DEVICE_UNUSABLE && !is_quiet)
            complain("%s; running on the CPU", device->why_unusable);
        if (presence == DEVICE_READY)
            on_exit(note_exit, device);
        device->unusable = presence != DEVICE_READY;
        device->is_absent = presence == DEVICE_ABSENT;
        device->opened = true;
    }
    pthread_mutex_unlock(&device->lock);
}

static atomic_bool lacks_opencl_gpu;

static void look_for_opencl_gpu(void)
{
    lacks_opencl_gpu = !opencl_may_have_gpu();
}

enum c2cuda_target device_choose(const struct c2cuda_region *region)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct device *cuda = device_of(C2CUDA_TARGET_CUDA);

    if (!region->opencl_source || process_forked())
        return C2CUDA_TARGET_CUDA;
    if (region->cuda_image) {
        open_once(cuda, false);
        if (!cuda->is_absent)
            return C2CUDA_TARGET_CUDA;
    }
    pthread_once(&once, look_for_opencl_gpu);
    return lacks_opencl_gpu ? C2CUDA_TARGET_CUDA : C2CUDA_TARGET_OPENCL;
}

/* The one that device_choose would give, as far as is known; or null if it cannot run REGION. */
static const struct device *likely_device(const struct c2cuda_region *region)
{
    const struct device *device = device_of(C2CUDA_TARGET_CUDA);

    if (!region->on_device || process_forked())
        return NULL;
    if (!region->cuda_image || (device->opened && device->is_absent))
        device =
            region->opencl_source && !lacks_opencl_gpu ? device_of(C2CUDA_TARGET_OPENCL) : NULL;
    return device && device->opened && (device->unusable || device->limits.is_host) ? NULL : device;
}

struct hardware device_best(void)
{
    return (struct hardware){.threads = settings.processors,
                             .multiprocessors = POLICY_BEST_MULTIPROCESSORS,
                             .double_cost = POLICY_BEST_DOUBLE_COST,
                             .chores = CHORE_DRIVER};
}

struct hardware device_outlook(const struct c2cuda_region *region)
{
    const struct device *device = likely_device(region);
    struct hardware hardware = device_best();

    if (!device)
        return (struct hardware){.threads = hardware.threads};
    if (device->backend == &opencl_backend)
        hardware.chores |= CHORE_BUILD;
    if (!device->opened)
        return hardware;
    hardware.multiprocessors =
        (int)min_long(device->limits.multiprocessors, hardware.multiprocessors);
    hardware.double_cost = (int)max_long(device->limits.double_cost, hardware.double_cost);
    if (region->flags & C2CUDA_REGION_SAME_ON_DEVICE) {
        const struct region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);

        hardware.chores &= region_is_loaded(region) ? 0 : CHORE_BUILD;
        hardware.error = state ? state->stay_error : 0;
    }
    return hardware;
}

bool device_pays(const struct c2cuda_region *region, const struct demand *demand)
{
    if (demand->work < POLICY_LEAST_DEVICE_WORK)
        return false;
    const struct hardware hardware = device_outlook(region);

    return policy_device_pays(demand, &hardware);
}

static const char *start(struct device *device, bool is_quiet)
{
    if (process_forked())
        return "the child of a fork cannot use a device";
    open_once(device, is_quiet);
    if (device->is_closing)
        return "the program is ending, and the driver may have shut down";
    return device->unusable ? device->why_unusable : NULL;
}

const char *device_start(struct device *device)
{
    return start(device, true);
}

const char *device_admit(struct device *device, const struct c2cuda_call *call)
{
    const unsigned any_mode = C2CUDA_REGION_FAST_MATH | C2CUDA_REGION_NO_FLOATS;

    if (!(call->region->flags & any_mode) && !in_default_float_mode())
        return "a device needs the default floating-point mode";
    const char *obstacle = start(device, false);
    return obstacle || !device->backend->obstacle ? obstacle
                                                  : device->backend->obstacle(call->region);
}

static void describe(const struct device *device, const char *action, device_status status,
                     char text[static sizeof device->why_unusable])
{
    (void)snprintf(text, sizeof device->why_unusable, "%s failed to %s: %s", device->backend->name,
                   action, device->backend->describe(status));
}

static void retire(struct device *device, const char *why)
{
    pthread_mutex_lock(&device->lock);
    if (!device->unusable) {
        (void)snprintf(device->why_unusable, sizeof device->why_unusable, "%s", why);
        device->unusable = true;
    }
    pthread_mutex_unlock(&device->lock);
}

void device_report(struct device *device, struct c2cuda_region *region, const char *action,
                   device_status status)
{
    char text[sizeof device->why_unusable];

    describe(device, action, status, text);
    profile_reason(region, "%s", text);
    if (region && !device->is_closing && !atomic_exchange(&device->complained, true))
        complain("%s:%d: %s; running on the CPU", region->file, region->line, text);
    if (device->backend->is_fatal(status))
        retire(device, text);
}

void device_report_stuck(struct device *device, device_status status)
{
    char text[sizeof device->why_unusable];

    device->is_stuck = true;
    describe(device, "finish its work", status, text);
    retire(device, text);
}

void device_report_no_memory(struct c2cuda_region *region)
{
    profile_reason(region, "the host has too little memory to use a device");
}
