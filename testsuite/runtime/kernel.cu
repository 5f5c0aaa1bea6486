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
