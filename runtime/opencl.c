/* SPDX-License-Identifier: MIT-0 */
/* opencl.c: the back end's memory and commands.

   OpenCL 1.2 has no device addresses, so they are made up: a buffer's number, and below it an
   offset.  It also leaves it undefined if one queue changes a buffer that another is using, even
   in other bytes, so all queues are one. */
#include "runtime/opencl.h"

#include <pthread.h>
#include <stdio.h>

#include "runtime/util.h"

enum {
    OFFSET_BITS = 44,
    MOST_BUFFERS = (1 << 18) - 1,
    MOST_PENDING = 1024,
    PIN_HEADER = 4096 /* It holds the buffer's handle, and keeps pages whole. */
};

/* It guards all of these, the arguments of kernels, and the order of commands. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static cl_mem *buffers; /* Null where a number is free. */
static long buffer_count, buffer_room;

/* Only its event tells whether a command has failed.  These have yet to be asked, oldest first. */
static cl_event pending[MOST_PENDING];
static long first_pending, pending_count;
static cl_int fault;

const char *opencl_describe(device_status status)
{
    static _Thread_local char text[48];

    switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "out of memory";
    case CL_OUT_OF_RESOURCES:
        return "out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "out of host memory";
    case CL_BUILD_PROGRAM_FAILURE:
        return *opencl_build_error() ? opencl_build_error() : "the program does not build";
    case CL_INVALID_ARG_SIZE:
        return "a value has not the size of its parameter";
    case CL_INVALID_WORK_GROUP_SIZE:
    case OPENCL_GROUP_TOO_LARGE:
        return "a kernel needs larger work-groups";
    case OPENCL_TOO_MUCH_LOCAL_MEMORY:
        return "a kernel needs more local memory";
    case OPENCL_FAULT:
        (void)snprintf(text, sizeof text, "a command ended with error %d", fault);
        return text;
    default:
        (void)snprintf(text, sizeof text, "error %d", status);
        return text;
    }
}

static bool is_fatal(device_status status)
{
    return status == OPENCL_FAULT || status == CL_DEVICE_NOT_AVAILABLE ||
           status == CL_INVALID_COMMAND_QUEUE;
}

static device_status enter(void)
{
    return 0;
}

static void leave(void)
{
}

static long number_of(device_address address)
{
    return (long)(address >> OFFSET_BITS) - 1;
}

static size_t offset_of(device_address address)
{
    return address & ((1ULL << OFFSET_BITS) - 1);
}

static cl_mem buffer_of(device_address address)
{
    return address ? buffers[number_of(address)] : NULL;
}

/* Return the address of BUFFER, or 0 if memory ran out. */
static device_address give_number(cl_mem buffer)
{
    long number = 0;

    while (number < buffer_count && buffers[number])
        number++;
    cl_mem *larger = number < MOST_BUFFERS ? (cl_mem *)with_room((void *)buffers, &buffer_room,
                                                                 number + 1, sizeof buffer)
                                           : NULL;
    if (!larger)
        return 0;
    buffers = larger;
    buffers[number] = buffer;
    buffer_count = max_long(buffer_count, number + 1);
    return (device_address)(number + 1) << OFFSET_BITS;
}

static device_status allocate(size_t size, device_address *out)
{
    cl_int status = CL_INVALID_BUFFER_SIZE;
    cl_mem buffer = size >> OFFSET_BITS
                        ? NULL
                        : cl.new_buffer(cl.context, CL_MEM_READ_WRITE, size, NULL, &status);

    if (status)
        return status;
    pthread_mutex_lock(&lock);
    *out = give_number(buffer);
    pthread_mutex_unlock(&lock);
    if (*out)
        return 0;
    cl.release_buffer(buffer);
    return CL_OUT_OF_HOST_MEMORY;
}

static void release(device_address address)
{
    pthread_mutex_lock(&lock);
    cl.release_buffer(buffer_of(address));
    buffers[number_of(address)] = NULL;
    pthread_mutex_unlock(&lock);
}

/* Drivers pin the memory that they allocate for the host. */
static device_status pin(size_t size, void **out)
{
    const size_t whole = PIN_HEADER + size;
    cl_int status = 0;
    cl_mem buffer =
        cl.new_buffer(cl.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, whole, NULL, &status);

    if (status)
        return status;
    cl_mem *header = (cl_mem *)cl.map(cl.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      whole, 0, NULL, NULL, &status);
    if (status) {
        cl.release_buffer(buffer);
        return status;
    }
    *header = buffer;
    *out = (char *)header + PIN_HEADER;
    return 0;
}

static void unpin(void *memory)
{
    cl_mem *header = (cl_mem *)((char *)memory - PIN_HEADER);
    cl_mem buffer = *header;

    cl.unmap(cl.queue, buffer, (void *)header, 0, NULL, NULL);
    cl.release_buffer(buffer);
}

static device_status open_queue(device_queue *out)
{
    *out = cl.queue;
    return 0;
}

static void note_fault(cl_int status)
{
    if (status < 0 && !fault)
        fault = status;
}

/* Forget the commands that have ended, and after a fault all of them. */
static void retire(void)
{
    while (pending_count) {
        cl_event event = pending[first_pending];
        cl_int state = CL_COMPLETE;

        note_fault(
            cl.event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        note_fault(state);
        if (state > CL_COMPLETE && !fault)
            return;
        cl.release_event(event);
        first_pending = (first_pending + 1) % MOST_PENDING;
        pending_count--;
    }
}

/* Take the lock, and return where the next command is to put its event. */
static cl_event *begin_command(void)
{
    pthread_mutex_lock(&lock);
    while (pending_count == MOST_PENDING) {
        note_fault(cl.wait(1, &pending[(first_pending + MOST_PENDING / 2) % MOST_PENDING]));
        retire();
    }
    return &pending[(first_pending + pending_count) % MOST_PENDING];
}

static device_status end_command(cl_int status)
{
    pending_count += !status;
    pthread_mutex_unlock(&lock);
    return status;
}

/* STATUS is that of waiting. */
static device_status end_wait(cl_int status)
{
    pthread_mutex_lock(&lock);
    retire();
    note_fault(status);
    const bool has_failed = fault;
    pthread_mutex_unlock(&lock);
    return has_failed ? OPENCL_FAULT : 0;
}

static device_status move_run(device_queue queue, bool is_upload, device_address device, void *host,
                              size_t size)
{
    cl_event *event = begin_command();
    cl_mem buffer = buffer_of(device);
    const size_t offset = offset_of(device);

    return end_command(is_upload
                           ? cl.write(queue, buffer, CL_FALSE, offset, size, host, 0, NULL, event)
                           : cl.read(queue, buffer, CL_FALSE, offset, size, host, 0, NULL, event));
}

static device_status move_rows(device_queue queue, bool is_upload, const struct device_copy *copy,
                               size_t rows)
{
    cl_event *event = begin_command();
    cl_mem buffer = buffer_of(copy->device);
    const size_t start[3] = {offset_of(copy->device)}, zero[3] = {0};
    const size_t size[3] = {copy->width, rows, 1};

    return end_command(is_upload
                           ? cl.write_rows(queue, buffer, CL_FALSE, start, zero, size, copy->pitch,
                                           0, copy->width, 0, copy->host, 0, NULL, event)
                           : cl.read_rows(queue, buffer, CL_FALSE, start, zero, size, copy->pitch,
                                          0, copy->width, 0, copy->host, 0, NULL, event));
}

/* The last row goes alone, since a driver may want a whole pitch in the buffer for each row. */
static device_status move(device_queue queue, bool is_upload, const struct device_copy *copy)
{
    const size_t last = copy->rows - 1;
    const device_status status = last ? move_rows(queue, is_upload, copy, last) : 0;

    return status ? status
                  : move_run(queue, is_upload, copy->device + last * copy->pitch,
                             (char *)copy->host + last * copy->width, copy->width);
}

static device_status upload(device_queue queue, const struct device_copy *copy)
{
    return move(queue, true, copy);
}

static device_status download(device_queue queue, const struct device_copy *copy)
{
    return move(queue, false, copy);
}

static device_status copy(device_queue queue, device_address to, device_address from, size_t size)
{
    cl_event *event = begin_command();

    return end_command(cl.copy(queue, buffer_of(from), buffer_of(to), offset_of(from),
                               offset_of(to), size, 0, NULL, event));
}

static device_status fill(device_queue queue, device_address to, unsigned value, int unit,
                          size_t count)
{
    cl_event *event = begin_command();

    return end_command(cl.fill(queue, buffer_of(to), &value, (size_t)unit, offset_of(to),
                               count * (size_t)unit, 0, NULL, event));
}

static cl_int pass_bare_buffer(cl_kernel kernel, cl_uint *index, device_address home)
{
    cl_mem buffer = buffer_of(home);

    return cl.set_argument(kernel, (*index)++, sizeof buffer, (void *)&buffer);
}

/* Give KERNEL, as its next two arguments, the buffer that HOME lies in and NUMBER. */
static cl_int pass_buffer(cl_kernel kernel, cl_uint *index, device_address home, cl_ulong number)
{
    const cl_int status = pass_bare_buffer(kernel, index, home);

    return status ? status : cl.set_argument(kernel, (*index)++, sizeof number, &number);
}

static device_address origin_of(device_address address)
{
    return address - offset_of(address);
}

static cl_int pass_argument(cl_kernel kernel, cl_uint *index, const struct kernel_argument *a)
{
    if (a->size)
        return cl.set_argument(kernel, (*index)++, (size_t)a->size, a->value);
    if (a->is_bare)
        return pass_bare_buffer(kernel, index, a->home);
    const cl_int status = pass_buffer(kernel, index, a->home, a->address - origin_of(a->home));
    return status || !a->is_table
               ? status
               : pass_buffer(kernel, index, a->rows_home, origin_of(a->rows_home));
}

static device_status launch(device_queue queue, const struct kernel_launch *launch)
{
    cl_event *event = begin_command();
    cl_kernel kernel = launch->kernel->handle;
    size_t all[3], group[3];
    cl_uint index = 0;
    cl_int status = 0;

    for (int d = 0; d < 3; d++) {
        group[d] = launch->block[d];
        all[d] = group[d] * launch->grid[d];
    }
    for (int i = 0; i < launch->argument_count && !status; i++)
        status = pass_argument(kernel, &index, &launch->arguments[i]);
    return end_command(status ? status
                              : cl.launch(queue, kernel, 3, NULL, all, group, 0, NULL, event));
}

static device_status mark(device_queue queue, bool is_timed, device_mark *mark)
{
    cl_event event = NULL;
    const cl_int status = cl.marker(queue, 0, NULL, &event);

    (void)is_timed;
    if (status)
        return status;
    if (*mark)
        cl.release_event(*mark);
    *mark = event;
    return cl.flush(queue);
}

static device_status follow(device_queue queue, device_mark mark)
{
    (void)queue, (void)mark;
    return 0;
}

static device_status wait_for_queue(device_queue queue)
{
    return end_wait(cl.finish(queue));
}

static device_status wait_for_mark(device_mark mark)
{
    cl_event event = mark;

    return end_wait(cl.wait(1, &event));
}

static device_status time_between(device_mark start, device_mark end, long *nanoseconds)
{
    cl_ulong from = 0, to = 0;
    cl_int status = cl.event_time(start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL);

    if (!status)
        status = cl.event_time(end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL);
    *nanoseconds = status ? 0 : max_long((long)(to - from), 0);
    return 0; /* Some drivers do not time markers, which is no reason to give up on a call. */
}

const struct backend opencl_backend = {
    .name = "OpenCL",
    .target = C2CUDA_TARGET_OPENCL,
    .open = opencl_open,
    .obstacle = opencl_obstacle,
    .describe = opencl_describe,
    .is_fatal = is_fatal,
    .enter = enter,
    .leave = leave,
    .find_kernel = opencl_find_kernel,
    .allocate = allocate,
    .release = release,
    .open_queue = open_queue,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .launch = launch,
    .mark = mark,
    .follow = follow,
    .wait = wait_for_queue,
    .wait_for_mark = wait_for_mark,
    .time_between = time_between,
    .pin = pin,
    .unpin = unpin,
};
