/* SPDX-License-Identifier: MIT-0 */
#include "runtime/reentry.h"

#include <errno.h>
#include <stdatomic.h>

#include "runtime/profile.h"

/* Only this thread and its signal handlers use it. */
static _Thread_local struct {
    volatile bool is_inside;
    struct c2cuda_region *volatile refused; /* The first since the profile last heard of one. */
    atomic_long refusals;                   /* Of that region. */
} own;

bool reentry_begin(struct c2cuda_region *region)
{
    if (!own.is_inside) {
        own.is_inside = true;
        atomic_signal_fence(memory_order_seq_cst);
        return true;
    }
    if (!own.refused)
        own.refused = region;
    if (region && region == own.refused)
        own.refusals++;
    return false;
}

__attribute__((cold)) static void record_refusals(void)
{
    struct c2cuda_region *region = own.refused;
    const int saved_errno = errno;

    profile_reason(region, "a signal handler or a kernel made the call during another");
    own.refused = NULL;
    for (long count = atomic_exchange(&own.refusals, 0); count; count--)
        profile_call(region, C2CUDA_TARGET_SERIAL, &(struct call_counts){0}, profile_clock());
    errno = saved_errno;
}

void reentry_end(void)
{
    if (own.refused)
        record_refusals();
    atomic_signal_fence(memory_order_seq_cst);
    own.is_inside = false;
}
