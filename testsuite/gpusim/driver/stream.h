/* stream.h: contexts, their streams, and the work that goes into them. */
#ifndef GPUSIM_STREAM_H
#define GPUSIM_STREAM_H

#include "testsuite/gpusim/driver/driver.h"
#include "testsuite/gpusim/driver/order.h"

#include <pthread.h>

struct kernel_work {
    struct kernel *kernel;
    struct geometry geometry;
    unsigned char *parameters; /* Owned. */
};

/* Where the rows of a copy or fill lie. */
struct rows {
    uint64_t start, pitch, slice_pitch;
    bool is_on_device;
};

struct copy_work {
    struct rows to, from;
    size_t width, height, depth;
    uint32_t pattern; /* What a fill writes in place of FROM, repeated to four bytes. */
};

struct work {
    enum {
        WORK_KERNEL,
        WORK_COPY,
        WORK_FILL
    } kind;
    struct kernel_work launch;
    struct copy_work copy;
};

/* Check the arguments of a launch, and copy them into WORK. */
CUresult kernel_work_new(struct work *work, CUfunction function, const struct geometry *geometry,
                         void **arguments, void **extra);

/* Carry WORK out as the next operation of CLOCK.  SUFFIX ends its line in the log. */
void kernel_work_run(const struct kernel_work *work, struct clock *clock, const char *suffix);
void copy_work_run(const struct work *work, struct clock *clock, const char *suffix);
void work_run(const struct work *work, struct clock *clock, const char *suffix);

struct stream {
    char suffix[24]; /* How the log names it. */
    bool is_non_blocking, was_queried;
    struct clock clock;

    struct graph *capture; /* Where its work goes instead, or null. */
    CUstreamCaptureMode capture_mode;
    pthread_t capturer;
};

struct context {
    unsigned references;
    CUresult lasting_error;
    VECTOR(struct handle) handles;
    struct stream legacy;
    struct clock blocking, all; /* The work of the streams that LEGACY waits for, and of all. */
};

struct context *current_context(void);

/* Return the stream that HANDLE names, or null if there is none. */
struct stream *stream_find(CUstream handle);

/* Return the clock of STREAM, ready for more work, which stream_leave must follow. */
struct clock *stream_enter(struct stream *stream);
void stream_leave(struct stream *stream);

/* Carry WORK out, or capture it.  It is taken over. */
CUresult stream_submit(CUstream handle, struct work work);

/* Let the host wait for the operations in CLOCK. */
void host_wait(const struct clock *clock);

/* Add WORK, which is taken over, to GRAPH after its last node. */
void graph_append(struct graph *graph, struct work work);

/* It is a fault if any stream is capturing for which FORBIDS holds.  WHAT says what is forbidden.
 */
void capture_forbid(const char *what, bool forbids(const struct stream *));

#endif
