// A caller that has enabled floating-point traps gets the original loops, unless the region has only
// integers and the trap is not the one for inexact results.
// { dg-targets cpu auto } { dg-options -fplugin-arg-c2cuda-targets=cpu }
#define _GNU_SOURCE
#include <fenv.h>

#include "../c2cuda.cases/check.h"

static void invert(int n, double *a, double scale)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        if (a[i] != 0)
            a[i] = 1 / a[i];
        else if (i == n)
            a[i] = 1 / scale;
#pragma kernel_end
}

// The original divides only if the outer loop runs.
static void fill(int rows, int *a, double length, double step)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < (int)(length / step); j++)
            a[i * 100 + j] = j;
#pragma kernel_end
}

static void count(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += i;
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(30011);
    double *reals = new_doubles(n);
    int *integers = new_bytes(n * sizeof *integers);
    for (int i = 0; i < n; i += 3)
        reals[i] = 0;

    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    invert(n, reals, runtime(0));
    fill(runtime(0), integers, 1, runtime(0));
    count(n, integers);
    fedisableexcept(FE_ALL_EXCEPT);

    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INEXACT);
    count(n, integers);
    fedisableexcept(FE_ALL_EXCEPT);

    invert(n, reals, runtime(0));
    SHOW(reals, n);
    SHOW(integers, n);
}

// { dg-profile "cpu == 1 && serial == 1" in=invert } { dg-profile "cpu == 1 && serial == 1" in=count }
// { dg-reason "floating-point traps are enabled" in=fill }
