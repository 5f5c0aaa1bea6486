/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/host.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/call.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/settings.h"
#include "runtime/team.h"
#include "runtime/util.h"

enum {
    SCRATCH_ALIGNMENT = 64,
    HUGE_PAGE = 2 << 20,
    ALWAYS_MAPPED = 32 << 20, /* The C library maps a block of this size anew each time. */
    PARTS_PER_THREAD = 8,
    STRIDE_BYTES = 256 << 10 /* The least that a thread takes of a stream. */
};

/* Return MEMORY, of SIZE bytes, with fewer faults to come if its pages are new. */
static void *with_huge_pages(char *memory, long size)
{
    if (memory && size >= ALWAYS_MAPPED) {
        const long skipped = (long)(-(uintptr_t)memory % HUGE_PAGE);

        (void)madvise(memory + skipped, (size_t)((size - skipped) / HUGE_PAGE * HUGE_PAGE),
                      MADV_HUGEPAGE);
    }
    return memory;
}

void *host_scratch(long size)
{
    void *memory;

    if (posix_memalign(&memory, SCRATCH_ALIGNMENT, (size_t)size) != 0)
        return NULL;
    return with_huge_pages(memory, size);
}

bool host_run(struct c2cuda_call *call)
{
    if (!call->region->on_cpu) {
        profile_reason(call->region, "the region has no CPU code");
        return false;
    }
    call->scratch = call->scratch_size ? host_scratch(call->scratch_size) : NULL;
    if (call->scratch_size && !call->scratch) {
        profile_reason(call->region, "the host has too little memory for the CPU code");
        return false;
    }
    struct call_state *state = call->state;
    const long start = profile_clock();
    team_host(call, call->region->on_cpu);
    state->counts.cpu_nanoseconds += profile_clock() - start;
    free(call->scratch);
    call->scratch = NULL;
    return true;
}

struct sharing {
    c2cuda_part_function *part;
    void *data;
    long count;
    atomic_long parts_taken; /* Beyond each thread's first. */
};

static void take_parts(void *data, int member, int members)
{
    struct sharing *sharing = data;
    const long length = max_long(sharing->count / ((long)members * PARTS_PER_THREAD), 1);
    const long parts = divide_up(sharing->count, length);

    for (long i = member; i < parts; i = members + atomic_fetch_add(&sharing->parts_taken, 1)) {
        const long first = i * length;

        sharing->part(sharing->data, first, first + min_long(length, sharing->count - first) - 1);
    }
}

static void drive_sharing(struct c2cuda_call *call)
{
    struct sharing *sharing = call->environment;
    const int threads = (int)min_long(team_size(call, call->work), sharing->count);

    if (threads > 1)
        team_run(call, team_gather(call, threads), take_parts, sharing);
    else
        sharing->part(sharing->data, 0, sharing->count - 1);
}

/* As host_share, from inside the runtime. */
static void share(c2cuda_part_function *part, void *data, long count, double work)
{
    const int saved_errno = errno;
    struct sharing sharing = {part, data, count, 0};
    struct call_state state;
    struct c2cuda_call call = {.environment = &sharing, .work = work, .state = &state};

    call_start(&state, settings.target != C2CUDA_TARGET_AUTO);
    team_host(&call, drive_sharing);
    errno = saved_errno;
}

void host_share(c2cuda_part_function *part, void *data, long count, double work, int forked)
{
    const int saved_errno = errno;

    if (count < 1)
        return;
    if (forked)
        process_note_fork();
    if (settings.target == C2CUDA_TARGET_SERIAL || !reentry_begin(NULL)) {
        part(data, 0, count - 1);
    } else {
        share(part, data, count, work);
        reentry_end();
    }
    errno = saved_errno;
}

struct stream {
    c2cuda_part_function *part;
    void *data;
    long count, stride;
};

static void stream_strides(void *data, long first, long last)
{
    const struct stream *stream = data;

    stream->part(stream->data, first * stream->stride,
                 min_long((last + 1) * stream->stride, stream->count) - 1);
}

void host_stream(c2cuda_part_function *part, void *data, long count, long size)
{
    struct stream stream = {part, data, count, divide_up(STRIDE_BYTES, max_long(size, 1))};

    if (count >= 2 * stream.stride)
        share(stream_strides, &stream, divide_up(count, stream.stride), (double)(count * size));
    else if (count > 0)
        part(data, 0, count - 1);
}

void *host_allocate(long size)
{
    const int saved_errno = errno;

    if (size < 0 || !reentry_begin(NULL))
        return NULL;
    void *memory = with_huge_pages(calloc(1, (size_t)max_long(size, 1)), size);
    reentry_end();
    errno = saved_errno;
    return memory;
}

void host_release(void *memory)
{
    const int saved_errno = errno;

    if (!reentry_begin(NULL))
        return; /* Nothing was allocated either. */
    free(memory);
    reentry_end();
    errno = saved_errno;
}
