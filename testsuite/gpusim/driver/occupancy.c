/* occupancy.c: how many blocks of a kernel a multiprocessor holds.  PTX does not tell how many
   registers a thread needs, so they never limit it. */
#include "testsuite/gpusim/driver/driver.h"

enum {
    SHARED_GRANULE = 128
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int resident_blocks(const struct kernel *kernel, int threads, size_t dynamic_shared)
{
    if ((unsigned)threads > kernel->max_threads ||
        dynamic_shared > (size_t)kernel->max_dynamic_shared)
        return 0;
    int shared = (int)round_up(kernel->static_shared_size + dynamic_shared + RESERVED_SHARED,
                               SHARED_GRANULE);
    int by_threads = PROCESSOR_THREADS / (int)round_up((unsigned)threads, WARP_SIZE);
    return least(least(by_threads, PROCESSOR_SHARED / shared), PROCESSOR_BLOCKS);
}

CUresult occupancy_blocks(int *blocks, CUfunction function, int threads, size_t shared)
{
    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!blocks || threads <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    *blocks = resident_blocks(function, threads, shared);
    return CUDA_SUCCESS;
}

/* Choose the largest block of those that keep the most threads resident. */
CUresult occupancy_best_block(int *grid, int *block, CUfunction function,
                              CUoccupancyB2DSize shared_for, size_t shared, int limit)
{
    int most = 0;

    if (!handle_is_live(HANDLE_FUNCTION, function))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!grid || !block || limit < 0)
        return CUDA_ERROR_INVALID_VALUE;
    *grid = *block = 0;
    for (int threads = least(limit ? limit : MAX_BLOCK_THREADS, (int)function->max_threads);
         threads > 0; threads = (threads - 1) / WARP_SIZE * WARP_SIZE) {
        int blocks = resident_blocks(function, threads, shared_for ? shared_for(threads) : shared);
        if (blocks * threads <= most)
            continue;
        most = blocks * threads;
        *grid = blocks * settings.processor_count;
        *block = threads;
    }
    return CUDA_SUCCESS;
}
