// Each iteration has its own temporaries, and the last values outlive the region.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static void temporaries(int n, double *a)
{
    double t;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        double powers[3];
        t = a[i];
        for (int k = 0; k < 3; k++)
            powers[k] = t *= a[i];
        a[i] = powers[0] + powers[1] - powers[2];
    }
#pragma kernel_end
}

static void live_out(int n, double *a)
{
    int i;
    double last = -1;
#pragma kernel_start
    for (i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        last = a[i] * 3;
        a[i] = last + i;
    }
#pragma kernel_end
    printf("%d %a\n", i, last);
}

static void live_out_backwards(int n, double *a)
{
    double last = -1;
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "'i' runs in parallel$" }
        if (i > 4)
            last = a[i];
        a[i] += 1;
    }
#pragma kernel_end
    printf("%a\n", last);
}

int main(void)
{
    double *a = new_doubles(300);
    temporaries(runtime(300), a);
    for (int n = 0; n <= 300; n = 3 * n + 1) {
        live_out(runtime(n), a);
        live_out_backwards(runtime(n), a);
    }
    SHOW(a, 300);
}

// { dg-parallel in=temporaries } { dg-parallel in=live_out } { dg-parallel in=live_out_backwards }
