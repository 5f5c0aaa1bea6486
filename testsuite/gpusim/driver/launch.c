/* launch.c: the attributes of kernels, and launching them. */
#include "testsuite/gpusim/driver/stream.h"

#include <stdio.h>
#include <stdlib.h>

enum function_attribute {
    FUNCTION_MAX_THREADS = 0,
    FUNCTION_SHARED_SIZE = 1,
    FUNCTION_LOCAL_SIZE = 3,
    FUNCTION_MAX_DYNAMIC_SHARED = 8,
    FUNCTION_SHARED_CARVEOUT = 9
};

enum extra_key {
    EXTRA_END,
    EXTRA_BUFFER,
    EXTRA_SIZE
};

CUresult function_get(int *value, CUfunction_attribute attribute, CUfunction function)
{
    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!value)
        return CUDA_ERROR_INVALID_VALUE;
    if (attribute == FUNCTION_MAX_THREADS)
        *value = (int)function->max_threads;
    else if (attribute == FUNCTION_SHARED_SIZE)
        *value = (int)function->static_shared_size;
    else if (attribute == FUNCTION_LOCAL_SIZE)
        *value = (int)function->frame_size;
    else if (attribute == FUNCTION_MAX_DYNAMIC_SHARED)
        *value = function->max_dynamic_shared;
    else
        fault("unsupported function attribute %u", attribute);
    return CUDA_SUCCESS;
}

CUresult function_set(CUfunction function, CUfunction_attribute attribute, int value)
{
    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (attribute == FUNCTION_SHARED_CARVEOUT)
        return value >= -1 && value <= 100 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (attribute != FUNCTION_MAX_DYNAMIC_SHARED || value < 0 ||
        function->static_shared_size + (unsigned)value > MAX_SHARED_OPT_IN)
        return CUDA_ERROR_INVALID_VALUE;
    function->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

CUresult function_parameter(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (index >= function->parameters.count || !offset)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = function->parameters.items[index].offset;
    if (size)
        *size = function->parameters.items[index].size;
    return CUDA_SUCCESS;
}

static bool fits(const struct kernel *kernel, const struct geometry *geometry)
{
    const unsigned max_block[3] = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH};
    const unsigned *grid = geometry->grid, *block = geometry->block;

    for (int axis = 0; axis < 3; axis++) {
        unsigned required = kernel->required_block[axis];
        if (grid[axis] < 1 || grid[axis] > settings.max_grid[axis] || block[axis] < 1 ||
            block[axis] > max_block[axis] || (required && block[axis] != required))
            return false;
    }
    unsigned threads = block[0] * block[1] * block[2];
    return threads <= MAX_BLOCK_THREADS && threads <= kernel->max_threads &&
           geometry->dynamic_shared <= (unsigned)kernel->max_dynamic_shared;
}

static bool gather_arguments(const struct kernel *kernel, void **arguments, unsigned char *buffer)
{
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const struct field *parameter = &kernel->parameters.items[i];
        if (!arguments || !arguments[i])
            return false;
        memcpy(buffer + parameter->offset, arguments[i], parameter->size);
    }
    return true;
}

static bool unpack_extra(const struct kernel *kernel, void **extra, unsigned char *buffer)
{
    const void *packed = NULL;
    const size_t *size = NULL;

    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2)
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            packed = extra[1];
        else if ((uintptr_t)extra[0] == EXTRA_SIZE)
            size = extra[1];
        else
            return false;
    if (!packed || !size || *size != kernel->parameter_size)
        return false;
    memcpy(buffer, packed, *size);
    return true;
}

CUresult kernel_work_new(struct work *work, CUfunction function, const struct geometry *geometry,
                         void **arguments, void **extra)
{
    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!fits(function, geometry) || (arguments && extra))
        return CUDA_ERROR_INVALID_VALUE;
    unsigned char *parameters = allocate(function->parameter_size, 1);
    if (extra ? !unpack_extra(function, extra, parameters)
              : !gather_arguments(function, arguments, parameters)) {
        free(parameters);
        return CUDA_ERROR_INVALID_VALUE;
    }
    *work = (struct work){.kind = WORK_KERNEL, .launch = {function, *geometry, parameters}};
    return CUDA_SUCCESS;
}

void kernel_work_run(const struct kernel_work *work, struct clock *clock, const char *suffix)
{
    const unsigned *grid = work->geometry.grid, *block = work->geometry.block;
    struct kernel *kernel = work->kernel;
    char description[DESCRIPTION_SIZE];

    if (!handle_is_live(HANDLE_FUNCTION, kernel))
        fault("a graph holds a kernel whose module was unloaded");
    log_line("launch %s grid %u,%u,%u block %u,%u,%u shared %u%s", kernel->name, grid[0], grid[1],
             grid[2], block[0], block[1], block[2], work->geometry.dynamic_shared, suffix);
    snprintf(description, sizeof description, "launch %s%s", kernel->name, suffix);
    order_add(clock,
              kernel_run(kernel, &work->geometry, work->parameters, report_counters(kernel->name)),
              description);
}

CUresult function_launch(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                         CUstream stream, void **arguments, void **extra)
{
    const struct geometry geometry = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared};
    struct work work;
    CUresult result = kernel_work_new(&work, function, &geometry, arguments, extra);

    return result ? result : stream_submit(stream, work);
}
