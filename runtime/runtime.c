/* SPDX-License-Identifier: MIT-0 */
/* runtime.c: the entry points, and the way of a call from a device down to the original loops. */
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>

#include "runtime/call.h"
#include "runtime/choice.h"
#include "runtime/contract.h"
#include "runtime/host.h"
#include "runtime/journal.h"
#include "runtime/memory.h"
#include "runtime/offload.h"
#include "runtime/overlap.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/settings.h"
#include "runtime/stay.h"
#include "runtime/team.h"
#include "runtime/tiles.h"
#include "runtime/verify.h"

static bool arrays_overlap(const struct c2cuda_call *call)
{
    const struct overlap found = overlap_find(call->arrays, call->array_count);

    if (found.kind == OVERLAP_NONE)
        return false;
    const char *name = call->arrays[found.array].name;
    if (found.kind == OVERLAP_ARRAYS)
        profile_reason(call->region, "'%s' overlaps '%s'", name, call->arrays[found.other].name);
    else if (found.kind == OVERLAP_ROWS)
        profile_reason(call->region, "the rows of '%s' overlap", name);
    else
        profile_reason(call->region, "'%s' has too many rows to check for overlap", name);
    return true;
}

/* Record REASON, and return false. */
static bool refuse(const struct c2cuda_call *call, const char *reason)
{
    profile_reason(call->region, "%s", reason);
    return false;
}

static bool open_and_offload(struct c2cuda_call *call, struct device *device)
{
    struct call_state *state = call->state;
    const long start = profile_clock();
    const char *obstacle = device_admit(device, call);

    state->counts.opening_nanoseconds += profile_clock() - start;
    if (obstacle)
        return refuse(call, obstacle);
    if (!state->named && device->limits.is_host)
        return refuse(call, "the OpenCL device is the CPU itself");
    const bool pays_alone = state->named || choice_confirms_device(call);
    if ((pays_alone || stay_pays(call)) && stay_can_hold(call))
        return stay_run(call, device);
    if (!pays_alone)
        return refuse(call, "this device would be slower than the CPU");
    stay_leave(call->stay);
    return offload_run(call, device);
}

/* Why REGION has no kernels for TARGET, or null. */
static const char *why_no_kernels(const struct c2cuda_region *region, enum c2cuda_target target)
{
    if (!region->on_device || (target == C2CUDA_TARGET_CUDA && !region->cuda_image))
        return region->why_no_device ? region->why_no_device : "the region has no device code";
    if (target == C2CUDA_TARGET_OPENCL && !region->opencl_source)
        return "the file was compiled without the opencl target";
    return NULL;
}

/* Unless it was named, *TARGET stands for either device, and is set to the one that is tried. */
static bool run_on_device(struct c2cuda_call *call, enum c2cuda_target *target)
{
    const struct call_state *state = call->state;
    int cancellation;

    /* The original loops hold no cancellation point, but a driver does. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (!state->named)
        *target = device_choose(call->region);
    const char *reason = why_no_kernels(call->region, *target);
    const bool done = reason ? refuse(call, reason) : open_and_offload(call, device_of(*target));
    pthread_setcancelstate(cancellation, NULL);
    return done;
}

/* Under auto, CUDA stands for either device. */
static enum c2cuda_target take_way(struct c2cuda_call *call, enum way way)
{
    struct call_state *state = call->state;

    state->is_alone = way == WAY_ONE_THREAD;
    state->weight = choice_weight(call->region);
    return way == WAY_ORIGINAL ? C2CUDA_TARGET_SERIAL
           : way == WAY_DEVICE ? C2CUDA_TARGET_CUDA
                               : C2CUDA_TARGET_CPU;
}

/* Run CALL on TARGET or the next best, and return which that was. */
static enum c2cuda_target dispatch(struct c2cuda_call *call, enum c2cuda_target target)
{
    const struct call_state *state = call->state;

    if (target == C2CUDA_TARGET_SERIAL)
        refuse(call, "the serial target was asked for");
    else if (target == C2CUDA_TARGET_AUTO)
        target = take_way(call, choice_make(call));
    if (target == C2CUDA_TARGET_SERIAL || arrays_overlap(call) || !call_open_journal(call))
        return C2CUDA_TARGET_SERIAL;
    if (target != C2CUDA_TARGET_CPU) {
        if (run_on_device(call, &target))
            return target;
        if (!state->named && take_way(call, choice_fall_back(call)) == C2CUDA_TARGET_SERIAL)
            return C2CUDA_TARGET_SERIAL;
    }
    stay_leave(call->stay);
    return host_run(call) ? C2CUDA_TARGET_CPU : C2CUDA_TARGET_SERIAL;
}

static const char *consider(struct c2cuda_region *region, struct c2cuda_stay *stay, double work,
                            double launches)
{
    if (!reentry_begin(NULL))
        return NULL;
    const char *reason = region->flags & C2CUDA_REGION_OPENMP && !(stay && stay->held)
                             ? team_why_smaller(region, work)
                             : NULL;

    if (!reason)
        reason = choice_consider(region, stay, work, launches);
    reentry_end();
    return reason;
}

static void end_call(struct c2cuda_region *region, bool is_on_device)
{
    if (choice_is_timing(region) && reentry_begin(NULL)) {
        choice_end(region, is_on_device);
        reentry_end();
    }
}

static enum c2cuda_outcome take_original(const struct c2cuda_region *region)
{
    if (settings.profiling)
        profile_begin_original(region);
    return settings.profiling || choice_is_timing(region) ? C2CUDA_WATCHED : C2CUDA_ORIGINAL;
}

static enum c2cuda_outcome run(struct c2cuda_call *call)
{
    int saved_errno = errno;
    long start = profile_clock();
    enum c2cuda_target target =
        settings.target == C2CUDA_TARGET_AUTO ? call->region->preferred : settings.target;
    struct call_state state;

    if (!reentry_begin(call->region))
        return C2CUDA_ORIGINAL;
    if (call->forked)
        process_note_fork();
    if (call->trial && target == C2CUDA_TARGET_AUTO)
        target = verify_target(call);
    call_start(&state, target != C2CUDA_TARGET_AUTO);
    call->state = &state;
    stay_begin_call(call);
    target = dispatch(call, target);
    if (target == C2CUDA_TARGET_SERIAL || !journal_is_empty(state.journal))
        stay_leave(call->stay);
    call->state = NULL;
    profile_call(call->region, target, &state.counts, start);
    reentry_end();
    errno = state.error.present ? state.error.value : saved_errno;
    if (call->trial)
        return verify_take(call, target, state.journal);
    journal_perform(state.journal, call->environment);
    journal_free(state.journal);
    if (target == C2CUDA_TARGET_SERIAL)
        return take_original(call->region);
    end_call(call->region, target != C2CUDA_TARGET_CPU);
    return C2CUDA_DONE;
}

static enum c2cuda_outcome decline(struct c2cuda_region *region, const char *reason)
{
    if (settings.profiling && reentry_begin(region)) {
        int saved_errno = errno;

        profile_reason(region, "%s", reason);
        profile_call(region, C2CUDA_TARGET_SERIAL, &(struct call_counts){0}, profile_clock());
        reentry_end();
        errno = saved_errno;
    }
    return take_original(region);
}

static void finish(struct c2cuda_region *region, const char *slots)
{
    verify_finish(slots);
    end_call(region, false);
    if (settings.profiling && reentry_begin(NULL)) {
        profile_end_original(region);
        reentry_end();
    }
}

/* Vector code computes in lanes whose results it drops, and an entry evaluates what the original
   may skip.  For a region of integers, only the estimates of its work are real numbers. */
static int may_trap(const struct c2cuda_region *region)
{
    int enabled = fegetexcept();

#ifdef __x86_64__
    const unsigned masks = 0x3f; /* In the order of the FE_ flags. */

    enabled |= (int)(~__builtin_ia32_stmxcsr() >> 7 & masks);
#endif
    return enabled > 0 && (!(region->flags & C2CUDA_REGION_NO_FLOATS) || enabled & FE_INEXACT);
}

static struct c2cuda_runtime runtime = {
    .version = C2CUDA_ABI_VERSION,
    .run = run,
    .decline = decline,
    .consider = consider,
    .finish = finish,
    .may_trap = may_trap,
    .note_openmp = team_keep_whole,
    .readable = memory_readable,
    .run_tiles = tiles_run,
    .launch = offload_launch,
    .note_errno = call_note_errno,
    .note_output = call_note_output,
    .visit = stay_visit,
    .is_stale = stay_is_stale,
    .share = host_share,
    .allocate = host_allocate,
    .release = host_release,
    .contract = contract_run,
};

static void forget_parent(void)
{
    profile_forget();
    team_forget();
}

static void start(void)
{
    int cancellation;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    settings_read();
    process_watch(forget_parent);
    runtime.threads = settings.target == C2CUDA_TARGET_SERIAL ? 1 : team_limit();
    runtime.cache_size = settings.cache_size;
    runtime.isa = settings.isa;
    runtime.verify = settings.verifying ? verify_call : NULL;
    runtime.is_choosing = settings.target == C2CUDA_TARGET_AUTO && !settings.verifying;
    runtime.may_skip = !settings.profiling && runtime.is_choosing;
    pthread_setcancelstate(cancellation, NULL);
}

__attribute__((visibility("default"))) const struct c2cuda_runtime *c2cuda_runtime_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;

    pthread_once(&once, start);
    errno = saved_errno;
    return &runtime;
}
