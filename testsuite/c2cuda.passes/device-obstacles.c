// What a GPU cannot do runs on the CPU, and the profile says why.
#include "../c2cuda.cases/check.h"

static void extended(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = a[i] / 3.0L + 0.1L;
#pragma kernel_end
}

static void large_scratch(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        double scratch[3000];
        for (int k = 0; k < n; k++)
            scratch[k] = a[i] * k;
        a[i] = scratch[n - 1 - i];
    }
#pragma kernel_end
}

int main(void)
{
    double *a = new_doubles(200);
    extended(runtime(200), a);
    large_scratch(runtime(200), a);
    SHOW(a, 200);
}

// { dg-profile "cpu == 2 && parallel_launches == 2" }
// { dg-reason "^a GPU has no long double$" in=extended cuda }
// { dg-reason "^'scratch' is too large for each GPU thread$" in=large_scratch cuda }
