// Under auto, a region that spends its time in a sequential loop keeps its original code, unless
// its parallel loops are long enough for threads.
// { dg-targets auto } { dg-options -fplugin-arg-c2cuda-targets=cpu }
#include "../c2cuda.cases/check.h"

static void deflate(int steps, int n, double *a, const double *b)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        double dot = 0;
        for (int i = 0; i < n; i++)
            dot = dot * 0.5 + a[i] * b[i];
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            a[i] -= dot * 1e-3;
    }
#pragma kernel_end
}

int main(void)
{
    enum { N = 50000 };
    double *a = new_doubles(N), *b = new_doubles(N);
    deflate(runtime(100), runtime(1000), a, b);
    deflate(runtime(3), runtime(N), a, b);
    SHOW(a, N);
}

// { dg-profile "cpu == 1 && serial == 1" } { dg-reason "the parallel loops are too short" }
