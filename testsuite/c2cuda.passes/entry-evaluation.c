// What is computed ahead on entry must not trap where the original never reaches it.
// { dg-levels -O0 -O2 }
#include <limits.h>

#include "../c2cuda.cases/check.h"

static void quotient(int n, int *a, int x, int y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        if (a[i] > 100)
            a[i] = x / y + x % y;
#pragma kernel_end
}

static void optional(int n, int *a, const int *bias)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += a[i] > 1000 ? *bias : 1;
#pragma kernel_end
}

int main(void)
{
    int *a = new_ints(300, -50, 50);
    const int *none = (const int *)runtime(0);
    quotient(runtime(300), a, runtime(5), runtime(0));
    quotient(runtime(300), a, runtime(INT_MIN), runtime(-1));
    optional(runtime(300), a, none);
    optional(runtime(0), NULL, none);
    a[7] = 2000;
    optional(runtime(299), a, a + 299);
    quotient(runtime(300), a, runtime(-17), runtime(5));
    SHOW(a, 300);
}

// { dg-parallel in=quotient } { dg-parallel in=optional }
