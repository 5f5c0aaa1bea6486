#include "kernel.h"

/* The launch bound is below the block that the tests prefer. */
extern "C" __global__ void __launch_bounds__(64)
    update(long *out, const long *in, char *mask, unsigned *errors, long first, long stride,
           long count)
{
    const loop bounds = {first, stride, count};

    for (long i = (long)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (long)gridDim.x * blockDim.x)
        if (unsigned raised = run_iteration(out, in, mask, bounds, i))
            atomicOr(errors, raised);
}

/* The rows are in x. */
extern "C" __global__ void __launch_bounds__(64)
    update_rows(long **out, long **in, char **mask, unsigned *errors, long first, long stride,
                long count, long first_row, long row_stride, long row_count)
{
    const loop bounds = {first, stride, count};

    for (long i = (long)blockIdx.x * blockDim.x + threadIdx.x; i < row_count;
         i += (long)gridDim.x * blockDim.x)
        if (unsigned raised = run_row(out, in, mask, bounds, first_row + i * row_stride))
            atomicOr(errors, raised);
}

/* Each element that is not skipped makes two records at one time. */
extern "C" __global__ void __launch_bounds__(64) report(const long *in, long *output, long count)
{
    for (long i = (long)blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += (long)gridDim.x * blockDim.x)
        for (long k = 0; k < 2 && in[i] != INPUT_SKIPPED; k++)
            put_record(output, atomicAdd((unsigned long long *)output, 1), i, in[i] + k);
}
