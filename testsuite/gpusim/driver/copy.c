/* copy.c: copying and filling memory.

   A bad device range is a fault, where a real driver may return an error: a caller that falls back
   to the host on errors would hide it. */
#include "testsuite/gpusim/driver/driver.h"

#include <inttypes.h>

enum memory_type {
    MEMORY_HOST = 1,
    MEMORY_DEVICE = 2,
    MEMORY_UNIFIED = 4
};

struct side {
    unsigned char *bytes;
    unsigned char *defined; /* Null for host memory. */
    bool is_on_device;
};

static struct side device_side(uint64_t address, size_t size)
{
    const struct buffer *buffer = buffer_at(address);
    char problem[128];

    if (!buffer || !buffer_holds(buffer, address, size)) {
        explain_bad_address(address, problem, sizeof problem);
        fault("%s: copy or fill of %zu bytes at device address 0x%" PRIx64, problem, size, address);
    }
    uint64_t offset = address - buffer->base;
    return (struct side){buffer->bytes + offset, buffer->defined ? buffer->defined + offset : NULL,
                         true};
}

static struct side host_side(const void *host)
{
    if (!host || is_device_address((uintptr_t)host))
        fault("a copy takes %p for a host address", host);
    return (struct side){(unsigned char *)host, NULL, false};
}

static void poison_undefined(unsigned char *bytes, const unsigned char *defined, size_t size)
{
    const unsigned char *first = memchr(defined, 0, size);

    for (size_t i = first ? (size_t)(first - defined) : size; i < size; i++)
        if (!defined[i])
            bytes[i] = POISON_BYTE;
}

/* A range of the host may take in the memory that stands for a buffer, as it could a driver's. */
static void transfer(struct side to, struct side from, size_t size)
{
    if (to.is_on_device && from.is_on_device &&
        (uintptr_t)to.bytes - (uintptr_t)from.bytes + size - 1 < 2 * size - 1)
        fault("the source and the destination of a copy of %zu bytes overlap", size);
    memmove(to.bytes, from.bytes, size);
    if (to.defined && from.defined)
        memcpy(to.defined, from.defined, size);
    else if (to.defined)
        memset(to.defined, 1, size);
    else if (from.defined)
        poison_undefined(to.bytes, from.defined, size);
}

CUresult copy_to_device(CUdeviceptr to, const void *from, size_t size)
{
    log_line("copy HtoD %zu", size);
    run_counters.copies_to_device++;
    run_counters.bytes_to_device += size;
    if (size)
        transfer(device_side(to, size), host_side(from), size);
    return CUDA_SUCCESS;
}

CUresult copy_to_host(void *to, CUdeviceptr from, size_t size)
{
    log_line("copy DtoH %zu", size);
    run_counters.copies_from_device++;
    run_counters.bytes_from_device += size;
    if (size)
        transfer(host_side(to), device_side(from, size), size);
    return CUDA_SUCCESS;
}

CUresult copy_on_device(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    log_line("copy DtoD %zu", size);
    if (size)
        transfer(device_side(to, size), device_side(from, size), size);
    return CUDA_SUCCESS;
}

static bool is_valid(const struct plane *plane, const CUDA_MEMCPY2D *copy)
{
    if (plane->memory_type != MEMORY_HOST && plane->memory_type != MEMORY_DEVICE &&
        plane->memory_type != MEMORY_UNIFIED)
        return false;
    return plane->pitch <= MAX_PITCH && plane->pitch >= copy->width + plane->x;
}

static bool is_on_device(const struct plane *plane)
{
    return plane->memory_type == MEMORY_DEVICE ||
           (plane->memory_type == MEMORY_UNIFIED && is_device_address(plane->device));
}

static struct side row_of(const struct plane *plane, size_t row, size_t width)
{
    uint64_t start = plane->memory_type == MEMORY_HOST ? (uintptr_t)plane->host : plane->device;

    start += (plane->y + row) * plane->pitch + plane->x;
    return is_on_device(plane) ? device_side(start, width) : host_side((void *)(uintptr_t)start);
}

CUresult copy_rows(const CUDA_MEMCPY2D *copy)
{
    if (!copy || !is_valid(&copy->from, copy) || !is_valid(&copy->to, copy))
        return CUDA_ERROR_INVALID_VALUE;
    size_t width = copy->width;
    log_line("copy %cto%c %zu rows %zu", is_on_device(&copy->from) ? 'D' : 'H',
             is_on_device(&copy->to) ? 'D' : 'H', width * copy->height, copy->height);
    for (size_t row = 0; width && row < copy->height; row++)
        transfer(row_of(&copy->to, row, width), row_of(&copy->from, row, width), width);
    return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, const void *value, size_t unit, size_t count)
{
    if (to % unit || count > SIZE_MAX / unit)
        return CUDA_ERROR_INVALID_VALUE;
    size_t size = unit * count;
    log_line("memset %zu", size);
    if (size == 0)
        return CUDA_SUCCESS;
    struct side side = device_side(to, size);
    memcpy(side.bytes, value, unit);
    for (size_t done = unit; done < size; done *= 2)
        memcpy(side.bytes + done, side.bytes, done < size - done ? done : size - done);
    if (side.defined)
        memset(side.defined, 1, size);
    return CUDA_SUCCESS;
}

CUresult fill_8(CUdeviceptr to, unsigned char value, size_t count)
{
    return fill(to, &value, sizeof value, count);
}

CUresult fill_16(CUdeviceptr to, unsigned short value, size_t count)
{
    return fill(to, &value, sizeof value, count);
}

CUresult fill_32(CUdeviceptr to, unsigned value, size_t count)
{
    return fill(to, &value, sizeof value, count);
}
