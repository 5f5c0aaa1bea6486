/* stream.c: streams, events, and the capture of streams into graphs. */
#include "testsuite/gpusim/driver/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    STREAM_NON_BLOCKING = 1,
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD = 2,
    EVENT_BLOCKING_SYNC = 1,
    EVENT_DISABLE_TIMING = 2
};

enum capture_mode {
    CAPTURE_GLOBAL,
    CAPTURE_THREAD_LOCAL,
    CAPTURE_RELAXED
};

struct event {
    unsigned flags;
    bool recorded, was_queried;
    struct timespec time;
    struct clock clock;
};

void capture_forbid(const char *what, bool forbids(const struct stream *))
{
    const struct context *context = current_context();

    for (size_t i = 0; i < context->handles.count; i++) {
        const struct stream *stream = context->handles.items[i].object;
        if (context->handles.items[i].kind == HANDLE_STREAM && stream->capture && forbids(stream))
            fault("%s during the capture of%s", what, stream->suffix);
    }
}

static bool guards_this_thread(const struct stream *stream)
{
    return stream->capture_mode == CAPTURE_GLOBAL ||
           (stream->capture_mode == CAPTURE_THREAD_LOCAL &&
            pthread_equal(stream->capturer, pthread_self()));
}

void capture_check_unsafe(const char *caller)
{
    capture_forbid(caller, guards_this_thread);
}

static bool is_blocking(const struct stream *stream)
{
    return !stream->is_non_blocking;
}

struct stream *stream_find(CUstream handle)
{
    if ((uintptr_t)handle <= STREAM_LEGACY)
        return &current_context()->legacy;
    if ((uintptr_t)handle == STREAM_PER_THREAD)
        fault("unsupported per-thread stream");
    return handle_is_live(HANDLE_STREAM, handle) ? handle : NULL;
}

struct clock *stream_enter(struct stream *stream)
{
    struct context *context = current_context();

    if (stream->capture)
        fault("unsupported call during the capture of%s", stream->suffix);
    if (stream == &context->legacy) {
        capture_forbid("use of the legacy stream", is_blocking);
        clock_join(&stream->clock, &context->blocking);
    } else if (is_blocking(stream)) {
        clock_join(&stream->clock, &context->legacy.clock);
    }
    return &stream->clock;
}

void stream_leave(struct stream *stream)
{
    struct context *context = current_context();

    stream->was_queried = false;
    clock_join(&context->all, &stream->clock);
    if (is_blocking(stream))
        clock_join(&context->blocking, &stream->clock);
}

void work_run(const struct work *work, struct clock *clock, const char *suffix)
{
    if (work->kind == WORK_KERNEL)
        kernel_work_run(&work->launch, clock, suffix);
    else
        copy_work_run(work, clock, suffix);
}

CUresult stream_submit(CUstream handle, struct work work)
{
    struct stream *stream = stream_find(handle);

    if (stream && stream->capture) {
        graph_append(stream->capture, work);
        return CUDA_SUCCESS;
    }
    if (stream) {
        work_run(&work, stream_enter(stream), stream->suffix);
        stream_leave(stream);
    }
    free(work.launch.parameters);
    return stream ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

void host_wait(const struct clock *clock)
{
    run_counters.synchronisations++;
    order_wait(clock);
}

/* Work is never ready when it is first asked about, so that callers meet both answers. */
static CUresult query(const struct clock *clock, bool *was_queried)
{
    if (*was_queried)
        order_wait(clock);
    *was_queried = true;
    return order_has_waited(clock) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult stream_create(CUstream *stream, unsigned flags)
{
    static unsigned created;

    if (!stream || flags & ~STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *stream = allocate(1, sizeof **stream);
    (*stream)->is_non_blocking = flags & STREAM_NON_BLOCKING;
    snprintf((*stream)->suffix, sizeof(*stream)->suffix, " stream %u", ++created);
    handle_add(HANDLE_STREAM, *stream);
    return CUDA_SUCCESS;
}

CUresult stream_destroy(CUstream stream)
{
    return handle_destroy(HANDLE_STREAM, stream);
}

CUresult stream_wait(CUstream handle)
{
    struct stream *stream = stream_find(handle);

    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    host_wait(stream_enter(stream));
    return CUDA_SUCCESS;
}

CUresult stream_query(CUstream handle)
{
    struct stream *stream = stream_find(handle);

    return stream ? query(stream_enter(stream), &stream->was_queried) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult stream_wait_for(CUstream handle, CUevent event, unsigned flags)
{
    struct stream *stream = stream_find(handle);

    if (!stream || !handle_is_live(HANDLE_EVENT, event))
        return CUDA_ERROR_INVALID_HANDLE;
    if (flags)
        return CUDA_ERROR_INVALID_VALUE;
    clock_join(stream_enter(stream), &event->clock);
    stream_leave(stream);
    return CUDA_SUCCESS;
}

CUresult capture_begin(CUstream handle, CUstreamCaptureMode mode)
{
    struct stream *stream = stream_find(handle);

    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    if (mode > CAPTURE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    if (stream == &current_context()->legacy)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->capture)
        return CUDA_ERROR_ILLEGAL_STATE;
    stream->capture_mode = mode;
    stream->capturer = pthread_self();
    return graph_create(&stream->capture, 0);
}

CUresult capture_end(CUstream handle, CUgraph *graph)
{
    struct stream *stream = stream_find(handle);

    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!graph)
        return CUDA_ERROR_INVALID_VALUE;
    if (!stream->capture)
        return CUDA_ERROR_ILLEGAL_STATE;
    if (stream->capture_mode != CAPTURE_RELAXED && !pthread_equal(stream->capturer, pthread_self()))
        return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    *graph = stream->capture;
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult event_create(CUevent *event, unsigned flags)
{
    if (!event || flags & ~(EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING))
        return CUDA_ERROR_INVALID_VALUE;
    *event = allocate(1, sizeof **event);
    (*event)->flags = flags;
    handle_add(HANDLE_EVENT, *event);
    return CUDA_SUCCESS;
}

CUresult event_destroy(CUevent event)
{
    return handle_destroy(HANDLE_EVENT, event);
}

CUresult event_record(CUevent event, CUstream handle)
{
    struct stream *stream = stream_find(handle);

    if (!stream || !handle_is_live(HANDLE_EVENT, event))
        return CUDA_ERROR_INVALID_HANDLE;
    *event =
        (struct event){.flags = event->flags, .recorded = true, .clock = *stream_enter(stream)};
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return CUDA_SUCCESS;
}

CUresult event_wait(CUevent event)
{
    if (!handle_is_live(HANDLE_EVENT, event))
        return CUDA_ERROR_INVALID_HANDLE;
    host_wait(&event->clock);
    return CUDA_SUCCESS;
}

CUresult event_query(CUevent event)
{
    if (!handle_is_live(HANDLE_EVENT, event))
        return CUDA_ERROR_INVALID_HANDLE;
    return query(&event->clock, &event->was_queried);
}

static bool has_time(CUevent event)
{
    return handle_is_live(HANDLE_EVENT, event) && event->recorded &&
           !(event->flags & EVENT_DISABLE_TIMING);
}

CUresult event_interval(float *milliseconds, CUevent start, CUevent end)
{
    if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
    if (!has_time(start) || !has_time(end))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!order_has_waited(&start->clock) || !order_has_waited(&end->clock))
        return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3F +
                    (float)(end->time.tv_nsec - start->time.tv_nsec) / 1e6F;
    return CUDA_SUCCESS;
}
