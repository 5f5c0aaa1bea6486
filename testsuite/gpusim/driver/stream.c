/* stream.c: streams and events.  Work is done when it is queued, so nothing ever waits. */
#include "testsuite/gpusim/driver/driver.h"

#include <time.h>

enum {
    STREAM_NON_BLOCKING = 1,
    LAST_BUILT_IN_STREAM = 2, /* Null, legacy and per-thread. */
    EVENT_BLOCKING_SYNC = 1,
    EVENT_DISABLE_TIMING = 2
};

struct stream {
    unsigned flags;
};

struct event {
    unsigned flags;
    bool recorded;
    struct timespec time;
};

CUresult stream_create(CUstream *stream, unsigned flags)
{
    if (!stream || flags & ~STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *stream = allocate(1, sizeof **stream);
    (*stream)->flags = flags;
    handle_add(HANDLE_STREAM, *stream);
    return CUDA_SUCCESS;
}

CUresult stream_destroy(CUstream stream)
{
    return handle_destroy(HANDLE_STREAM, stream);
}

CUresult stream_check(CUstream stream)
{
    bool valid = (uintptr_t)stream <= LAST_BUILT_IN_STREAM || handle_is_live(HANDLE_STREAM, stream);

    return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult stream_wait_for(CUstream stream, CUevent event, unsigned flags)
{
    if (stream_check(stream) || event_check(event))
        return CUDA_ERROR_INVALID_HANDLE;
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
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

CUresult event_check(CUevent event)
{
    return handle_is_live(HANDLE_EVENT, event) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult event_record(CUevent event, CUstream stream)
{
    if (stream_check(stream) || event_check(event))
        return CUDA_ERROR_INVALID_HANDLE;
    event->recorded = true;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    return CUDA_SUCCESS;
}

static bool has_time(CUevent event)
{
    return !event_check(event) && event->recorded && !(event->flags & EVENT_DISABLE_TIMING);
}

CUresult event_interval(float *milliseconds, CUevent start, CUevent end)
{
    if (!milliseconds)
        return CUDA_ERROR_INVALID_VALUE;
    if (!has_time(start) || !has_time(end))
        return CUDA_ERROR_INVALID_HANDLE;
    *milliseconds = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3F +
                    (float)(end->time.tv_nsec - start->time.tv_nsec) / 1e6F;
    return CUDA_SUCCESS;
}
