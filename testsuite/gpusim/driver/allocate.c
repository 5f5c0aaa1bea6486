/* allocate.c: getting and releasing device memory and page-locked host memory. */
#include "testsuite/gpusim/driver/driver.h"
#include "testsuite/gpusim/driver/order.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HOST_ALLOCATE_FLAGS = 7,
    HOST_REGISTER_FLAGS = 15,
    HOST_REGISTER_READ_ONLY = 8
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

/* Free the buffer of KIND that starts at ADDRESS for CALLER.  Return false if there is none. */
static bool release(enum buffer_kind kind, uint64_t address, const char *caller)
{
    struct buffer *buffer = buffer_at(address);

    if (!buffer || buffer->kind != kind || buffer->base != address)
        return false;
    order_require_idle(buffer, caller);
    if (kind == BUFFER_ALLOCATED)
        log_line("free %" PRIu64, buffer->size);
    buffer_free(buffer);
    return true;
}

CUresult memory_free(CUdeviceptr address)
{
    if (address && !release(BUFFER_ALLOCATED, address, "cuMemFree"))
        fault("cuMemFree: 0x%llx is not the start of a live allocation", address);
    return CUDA_SUCCESS;
}

CUresult host_allocate_with(void **host, size_t size, unsigned flags)
{
    if (!host || size == 0 || flags & ~HOST_ALLOCATE_FLAGS)
        return CUDA_ERROR_INVALID_VALUE;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *host = pages;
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
    if (host && !release(BUFFER_PINNED, (uintptr_t)host, "cuMemFreeHost"))
        fault("cuMemFreeHost: %p is not the start of a live allocation", host);
    return CUDA_SUCCESS;
}

/* Return whether all pages of RANGE can be read, and written if WRITABLE.  Without the kernel's
   list of them, they are taken to. */
static bool is_accessible(struct range range, bool writable)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uint64_t found = 0;
    char *line = NULL, *rest;
    size_t capacity = 0;

    if (!maps)
        return true;
    while (getline(&line, &capacity, maps) > 0) {
        uint64_t base = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r' && (rest[2] == 'w' || !writable))
            found += range_intersect(range, (struct range){base, end - base}).size;
    }
    free(line);
    fclose(maps);
    return found >= range.size;
}

CUresult host_register(void *host, size_t size, unsigned flags)
{
    bool is_read_only = flags & HOST_REGISTER_READ_ONLY;

    if (!host || size == 0 || flags & ~HOST_REGISTER_FLAGS ||
        !is_accessible((struct range){(uintptr_t)host, size}, !is_read_only))
        return CUDA_ERROR_INVALID_VALUE;
    struct buffer *buffer = buffer_map(BUFFER_REGISTERED, host, size);
    if (!buffer)
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    buffer->is_read_only = is_read_only;
    log_line("register %zu", size);
    return CUDA_SUCCESS;
}

CUresult host_unregister(void *host)
{
    if (!release(BUFFER_REGISTERED, (uintptr_t)host, "cuMemHostUnregister"))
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
