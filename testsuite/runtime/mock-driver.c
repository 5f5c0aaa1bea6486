/* mock-driver.c: a libcuda.so.1 that has the kernels of kernel.cu, and fails on request.

   MOCK_FAIL_AT=N gives the Nth call that can fail the status MOCK_STATUS.  A failing download
   scribbles on its destination first, and allocations go on failing until the context is left.
   Work is done when it is queued.  -DTOO_OLD leaves a function out. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda-structures.h"
#include "testsuite/runtime/kernel.h"

enum {
    MAX_GRID = 3,
    MAX_THREADS = 64,
    BEST_THREADS = 32,
    ALIGNMENT = 256,
    DOUBLE_COST = 87,
    INTEGRATED = 18,
    FROM_HOST = 1
};

static int depth, buffers, modules, allocation_status;
static const size_t memory = 1UL << 40;

/* Their addresses are the handles of the kernels. */
static char update[] = "update", update_rows[] = "update_rows", report[] = "report";

static int setting(const char *name)
{
    const char *value = getenv(name);

    return value ? (int)strtol(value, NULL, 10) : 0;
}

static int outcome(void)
{
    static int calls;

    if (++calls != setting("MOCK_FAIL_AT"))
        return 0;
    puts("injected");
    return setting("MOCK_STATUS");
}

static int outcome_in_context(void)
{
    assert(depth == 1);
    return outcome();
}

__attribute__((destructor)) static void check_balance(void)
{
    assert(depth == 0 && buffers == 0);
}

int cuInit(unsigned flags)
{
    assert(!flags);
    return outcome();
}

/* Like the toolkit's stub, it leaves TEXT unset. */
int cuGetErrorString(int status, const char **text)
{
    (void)status;
    (void)text;
    return 34;
}

int cuDeviceGetCount(int *count)
{
    *count = 2;
    return outcome();
}

int cuDeviceGet(int *device, int number)
{
    printf("device %d\n", number);
    *device = number;
    return outcome();
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    (void)device;
    if (attribute == DOUBLE_COST) {
        *value = 2;
        return 0;
    }
    if (attribute == INTEGRATED) {
        *value = 0;
        return 0;
    }
    *value = attribute >= 5 && attribute <= 7 ? MAX_GRID : 128;
    return outcome();
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    (void)device;
    *context = &depth;
    return outcome();
}

int cuCtxPushCurrent_v2(void *context)
{
    int status = outcome();

    assert(context == &depth);
    depth += !status;
    return status;
}

int cuCtxPopCurrent_v2(void **context)
{
    assert(depth == 1);
    depth--;
    allocation_status = 0;
    *context = &depth;
    return 0;
}

int cuDeviceTotalMem_v2(size_t *size, int device)
{
    (void)device;
    *size = memory;
    return outcome();
}

int cuMemGetInfo_v2(size_t *available, size_t *total)
{
    *available = *total = memory;
    return 0;
}

/* Streams and events alike. */
static int new_handle(void **handle)
{
    const int status = outcome_in_context();

    *handle = status ? (void *)1 : &depth;
    return status;
}

static int use_handle(const void *handle)
{
    assert(handle == &depth);
    return outcome_in_context();
}

int cuStreamCreate(void **stream, unsigned flags)
{
    assert(flags == 1);
    return new_handle(stream);
}

int cuStreamSynchronize(void *stream)
{
    return use_handle(stream);
}

int cuStreamWaitEvent(void *stream, void *event, unsigned flags)
{
    assert(stream == event && !flags);
    return use_handle(stream);
}

int cuEventCreate(void **event, unsigned flags)
{
    (void)flags;
    return new_handle(event);
}

int cuEventRecord(void *event, void *stream)
{
    assert(stream == event);
    return use_handle(event);
}

int cuEventSynchronize(void *event)
{
    return use_handle(event);
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end)
{
    assert(start == end);
    *milliseconds = 1;
    return use_handle(end);
}

int cuModuleLoadData(void **module, const void *image)
{
    int status = outcome_in_context();

    assert(image && !modules);
    modules += !status;
    *module = &modules;
    return status;
}

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    *function = strcmp(name, update) == 0 ? update : strcmp(name, report) ? update_rows : report;
    assert(module == &modules && strcmp(name, *function) == 0);
    return outcome_in_context();
}

int cuFuncGetAttribute(int *value, int attribute, void *function)
{
    assert(attribute == 0 && function);
    *value = MAX_THREADS;
    return outcome_in_context();
}

int cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, void *function, void *shared_of,
                                     size_t shared, int limit)
{
    assert(function && !shared_of && !shared && limit == MAX_THREADS);
    *blocks = MAX_GRID;
    *threads = BEST_THREADS;
    return outcome_in_context();
}

int cuMemAlloc_v2(void **address, size_t size)
{
    if (!allocation_status)
        allocation_status = outcome_in_context();
    if (allocation_status)
        return allocation_status;
    if (!size || posix_memalign(address, ALIGNMENT, size) != 0)
        abort();
    memset(*address, 0x5a, size);
    buffers++;
    return 0;
}

int cuMemFree_v2(void *address)
{
    buffers--;
    free(address);
    return 0;
}

/* It neither pins nor maps. */
#define REFUSED(name)                                                                              \
    int name(void)                                                                                 \
    {                                                                                              \
        return 801;                                                                                \
    }
REFUSED(cuMemHostAlloc)
REFUSED(cuMemFreeHost)
REFUSED(cuMemHostRegister_v2)
REFUSED(cuMemHostGetDevicePointer_v2)
REFUSED(cuMemHostUnregister)
#ifndef TOO_OLD
REFUSED(cuMemsetD16Async)
#endif

int cuMemsetD8Async(void *address, unsigned char value, size_t count, void *stream)
{
    memset(address, value, count);
    return use_handle(stream);
}

int cuMemsetD32Async(unsigned *address, unsigned value, size_t count, void *stream)
{
    for (size_t i = 0; i < count; i++)
        address[i] = value;
    return use_handle(stream);
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t size, void *stream)
{
    memcpy(to, from, size);
    return use_handle(stream);
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t size, void *stream)
{
    return cuMemcpyHtoDAsync_v2(to, from, size, stream);
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t size, void *stream)
{
    int status = use_handle(stream);

    if (status)
        memset(to, 0x77, size);
    else
        memcpy(to, from, size);
    return status;
}

static char *row_of(const struct cuda_copy_end *end, size_t row)
{
    return (end->memory_type == FROM_HOST ? (char *)end->host : (char *)end->device) +
           row * end->pitch;
}

int cuMemcpy2DAsync_v2(const struct cuda_copy *copy, void *stream)
{
    assert(copy->from.pitch >= copy->width && copy->to.pitch >= copy->width);
    for (size_t row = 0; row < copy->height; row++)
        memcpy(row_of(&copy->to, row), row_of(&copy->from, row), copy->width);
    return use_handle(stream);
}

static struct loop loop_in(void *const *arguments)
{
    return (struct loop){*(long *)arguments[0], *(long *)arguments[1], *(long *)arguments[2]};
}

static void run_rows(void *const *pointers, struct loop loop, struct loop rows)
{
    for (long i = 0; i < rows.count; i++)
        *(unsigned *)pointers[3] |=
            run_row((long **)pointers[0], (long **)pointers[1], (char **)pointers[2], loop,
                    rows.first + i * rows.stride);
}

static void run_update(const void *function, void *const *arguments)
{
    const struct loop loop = loop_in(arguments + 4);
    void *pointers[4];

    for (int i = 0; i < 4; i++)
        memcpy((void *)&pointers[i], arguments[i], sizeof *pointers);
    if (function == update_rows)
        run_rows(pointers, loop, loop_in(arguments + 7));
    else
        for (long i = 0; i < loop.count; i++)
            *(unsigned *)pointers[3] |=
                run_iteration(pointers[0], pointers[1], pointers[2], loop, i);
}

/* Backwards, as threads may. */
static void run_report(void *const *arguments)
{
    long *pointers[2];

    for (int i = 0; i < 2; i++)
        memcpy((void *)&pointers[i], arguments[i], sizeof *pointers);
    for (long i = *(long *)arguments[2] - 1; i >= 0; i--)
        for (long k = 0; k < 2 && pointers[0][i] != INPUT_SKIPPED; k++)
            put_record(pointers[1], pointers[1][0]++, i, pointers[0][i] + k);
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   void *stream, void **arguments, void **extra)
{
    assert(function && !shared && stream && !extra);
    assert(grid_x >= 1 && grid_x <= MAX_GRID && grid_y == 1 && grid_z == 1);
    assert(block_x >= 1 && block_x * block_y * block_z <= BEST_THREADS);
    if (function == report)
        run_report(arguments);
    else
        run_update(function, arguments);
    return outcome_in_context();
}
