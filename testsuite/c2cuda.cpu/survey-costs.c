// One thread cannot repay the survey of a light pass, but need not if the pass is repeated.
// { dg-targets auto } { dg-options -fplugin-arg-c2cuda-targets=cpu } { dg-env "OMP_NUM_THREADS=1" }
// { dg-reason "finding the range of .* costs more than it gains" in=once }
// { dg-profile "cpu == 1" in=often }
#include "../c2cuda.cases/check.h"

static void once(int n, const int *index, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        y[i] = x[index[i]];
#pragma kernel_end
}

static void often(int steps, int n, const int *index, const double *x, double *y)
{
#pragma kernel_start
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            y[i] = y[i] / 2 + x[index[i]];
#pragma kernel_end
}

int main(void)
{
    enum { N = 500000 };
    const int *index = new_ints(N, 0, 99);
    double *x = new_doubles(100), *y = new_doubles(N);
    once(runtime(N), index, x, y);
    often(runtime(20), runtime(N), index, x, y);
    SHOW(y, N);
}
