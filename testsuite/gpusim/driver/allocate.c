/* allocate.c: getting and releasing device memory and page-locked host memory. */
#include "testsuite/gpusim/driver/driver.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    HOST_ALIGNMENT = 4096,
    HOST_ALLOCATE_FLAGS = 7,
    HOST_REGISTER_FLAGS = 15
};

static uint64_t available_memory(void)
{
    return settings.memory > buffers_in_use() ? settings.memory - buffers_in_use() : 0;
}

CUresult memory_info(size_t *available, size_t *total)
{
    if (available)
        *available = available_memory();
    if (total)
        *total = settings.memory;
    return CUDA_SUCCESS;
}

CUresult memory_allocate(CUdeviceptr *address, size_t size)
{
    if (!address || size == 0)
        return CUDA_ERROR_INVALID_VALUE;
    struct buffer *buffer = size <= available_memory() ? buffer_new(BUFFER_ALLOCATED, size) : NULL;
    if (!buffer)
        return CUDA_ERROR_OUT_OF_MEMORY;
    log_line("alloc %zu", size);
    run_counters.allocations++;
    if (buffers_in_use() > run_counters.peak_bytes)
        run_counters.peak_bytes = buffers_in_use();
    *address = buffer->base;
    return CUDA_SUCCESS;
}

/* Free the buffer of KIND that starts at ADDRESS.  Return false if there is none. */
static bool release(enum buffer_kind kind, uint64_t address)
{
    struct buffer *buffer = buffer_at(address);

    if (!buffer || buffer->kind != kind || buffer->base != address)
        return false;
    if (kind == BUFFER_ALLOCATED)
        log_line("free %" PRIu64, buffer->size);
    buffer_free(buffer);
    return true;
}

CUresult memory_free(CUdeviceptr address)
{
    if (address && !release(BUFFER_ALLOCATED, address))
        fault("cuMemFree: 0x%llx is not the start of a live allocation", address);
    return CUDA_SUCCESS;
}

CUresult host_allocate_with(void **host, size_t size, unsigned flags)
{
    if (!host || size == 0 || flags & ~HOST_ALLOCATE_FLAGS)
        return CUDA_ERROR_INVALID_VALUE;
    if (posix_memalign(host, HOST_ALIGNMENT, size) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!buffer_map(BUFFER_PINNED, *host, size))
        fault("host memory was freed while it was registered");
    log_line("alloc-host %zu", size);
    run_counters.host_allocations++;
    return CUDA_SUCCESS;
}

CUresult host_allocate(void **host, size_t size)
{
    return host_allocate_with(host, size, 0);
}

CUresult host_free(void *host)
{
    if (host && !release(BUFFER_PINNED, (uintptr_t)host))
        fault("cuMemFreeHost: %p is not the start of a live allocation", host);
    return CUDA_SUCCESS;
}

CUresult host_register(void *host, size_t size, unsigned flags)
{
    if (!host || size == 0 || flags & ~HOST_REGISTER_FLAGS || is_device_address((uintptr_t)host))
        return CUDA_ERROR_INVALID_VALUE;
    if (!buffer_map(BUFFER_REGISTERED, host, size))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    return CUDA_SUCCESS;
}

CUresult host_unregister(void *host)
{
    if (!release(BUFFER_REGISTERED, (uintptr_t)host))
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    return CUDA_SUCCESS;
}

CUresult host_address(CUdeviceptr *address, void *host, unsigned flags)
{
    const struct buffer *buffer = buffer_at((uintptr_t)host);

    if (!address || flags || !buffer || !buffer_is_host(buffer))
        return CUDA_ERROR_INVALID_VALUE;
    *address = (uintptr_t)host;
    return CUDA_SUCCESS;
}
