/* product.c: the product of two square matrices of REAL, by the plain triple loop or by OpenBLAS's
   GEMM.  The second of two calls is timed, so that neither pays for its start. */
#include "../c2cuda.workloads/workload.h"

#ifndef REAL
#define REAL double
#endif

#ifdef GEMM
#include <cblas.h>

static void multiply(int n, const REAL *a, const REAL *b, REAL *c)
{
    fprintf(stderr, "kernel %s\n", openblas_get_corename());
    GEMM(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}
#else
static void multiply(int n, const REAL *a, const REAL *b, REAL *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            REAL sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#pragma kernel_end
}
#endif

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    const int n = (int)pick(2000, 67);
    const size_t count = (size_t)n * n;
    REAL *a = allocate(count, sizeof *a), *b = allocate(count, sizeof *b);
    REAL *c = allocate(count, sizeof *c);
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        a[i] = (REAL)random_real(-1, 1);
        b[i] = (REAL)random_real(-1, 1);
    }
    multiply(n, a, b, c);
    const double start = now();
    multiply(n, a, b, c);
    print_time(now() - start);

    for (size_t i = 0; i < count; i++)
        sum += position_weight(i) * fabs((double)c[i]);
    print_value("c", sum);
    free(a);
    free(b);
    free(c);
    return 0;
}
