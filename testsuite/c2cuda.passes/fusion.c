// A producer and its consumer share one launch, unless that would cost their parallelism.
#include "../c2cuda.cases/check.h"

static void pointwise(int n, float *a, float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = i * 0.1f;
    for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
        b[j] = a[j] * a[j];
#pragma kernel_end
}

static void neighbours(int n, float *a, float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += 0.3f;
    for (int j = 1; j < n - 1; j++) // { dg-optimized "'j' runs in parallel" }
        b[j] += a[j - 1] - a[j + 1];
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(900);
    float *a = allocate(n * sizeof *a), *b = allocate(n * sizeof *b);
    pointwise(n, a, b);
    neighbours(n, a, b);
    SHOW(a, n);
    SHOW(b, n);
}

// { dg-profile "calls == 1 && parallel_launches == 1" in=pointwise }
// { dg-profile "calls == 1 && parallel_launches == 2" in=neighbours }
