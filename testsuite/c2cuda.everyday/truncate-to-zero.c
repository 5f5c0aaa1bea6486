// A small negative number that passes through an integer comes back as +0, where trunc gives -0.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

int main(void)
{
    int n = runtime(300);
    double *a = new_doubles(n);
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = (int)(a[i] * 3);
#pragma kernel_end
    SHOW(a, n);
}

// { dg-parallel }
