/* mock-driver.c: a libcuda.so.1 that has the kernels of kernel.cu, and fails on request.

   MOCK_FAIL_AT=N gives the Nth call that can fail the status MOCK_STATUS.  A failing download
   scribbles on its destination first.  -DTOO_OLD leaves a function out. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "testsuite/runtime/kernel.h"

enum {
    MAX_GRID = 3,
    MAX_THREADS = 64,
    ALIGNMENT = 256
};

static int depth, buffers, modules;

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
    *context = &depth;
    return 0;
}

int cuCtxSynchronize(void)
{
    return outcome_in_context();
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

int cuMemAlloc_v2(void **address, size_t size)
{
    int status = outcome_in_context();

    if (status)
        return status;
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

#ifndef TOO_OLD
int cuMemsetD8_v2(void *address, unsigned char value, size_t size)
{
    memset(address, value, size);
    return outcome_in_context();
}
#endif

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size)
{
    assert((uintptr_t)to % ALIGNMENT == (uintptr_t)from % ALIGNMENT);
    memcpy(to, from, size);
    return outcome_in_context();
}

int cuMemcpyDtoD_v2(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return outcome_in_context();
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size)
{
    int status = outcome_in_context();

    if (status)
        memset(to, 0x77, size);
    else
        memcpy(to, from, size);
    return status;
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
    assert(function && !shared && !stream && !extra);
    assert(grid_x >= 1 && grid_x <= MAX_GRID && grid_y == 1 && grid_z == 1);
    assert(block_x >= 1 && block_x * block_y * block_z <= MAX_THREADS);
    if (function == report)
        run_report(arguments);
    else
        run_update(function, arguments);
    return outcome_in_context();
}
