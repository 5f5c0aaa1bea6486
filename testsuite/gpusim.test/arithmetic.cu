/* A kernel for each expression in arithmetic.def. */
#include "testsuite/gpusim.test/arithmetic.h"

#define PAIR(name, T, R, ulps, rounding, device, host)                                             \
    extern "C" __global__ void test_##name(long n, const T *__restrict__ in, R *__restrict__ out)  \
    {                                                                                              \
        long stride = (long)gridDim.x * blockDim.x;                                                \
        for (long i = (long)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {           \
            [[maybe_unused]] T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                \
            out[i] = (R)(device);                                                                  \
        }                                                                                          \
    }
#include "testsuite/gpusim.test/arithmetic.def"
