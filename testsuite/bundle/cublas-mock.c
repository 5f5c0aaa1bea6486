/* cublas-mock.c: a stand-in for cuBLAS that checks its arguments on the simulator. */
#include <cuda.h>
#include <stdbool.h>

static int handle;

int cublasCreate_v2(void **created)
{
    *created = &handle;
    return 0;
}

/* The simulator ends the process if a matrix is smaller than N by N. */
#define GEMM(name, real)                                                                           \
    int name(const void *created, int transpose_a, int transpose_b, int m, int n, int k,           \
             const real *alpha, CUdeviceptr a, int a_stride, CUdeviceptr b, int b_stride,          \
             const real *beta, CUdeviceptr c, int c_stride)                                        \
    {                                                                                              \
        const size_t bytes = sizeof(real) * (size_t)n * (size_t)n;                                 \
        const bool is_square =                                                                     \
            m == n && k == n && a_stride == n && b_stride == n && c_stride == n;                   \
        return created != &handle || transpose_a || transpose_b || !is_square || *alpha != 1 ||    \
               *beta != 0 || cuMemcpyDtoD(c, a, bytes) || cuMemcpyDtoD(c, b, bytes);               \
    }
GEMM(cublasSgemm_v2, float)
GEMM(cublasDgemm_v2, double)
