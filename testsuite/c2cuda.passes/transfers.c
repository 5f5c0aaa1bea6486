// Only what is read goes to the device and only what is written comes back, once for a region.
// { dg-targets cuda }
#include "../c2cuda.cases/check.h"

// { dg-profile "calls == 1 && bytes_to_device == 2 * 8000 && bytes_from_device == 8000" in=add }
static void add(int n, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        c[i] = a[i] + b[i];
#pragma kernel_end
}

// { dg-profile "calls == 1 && bytes_to_device == 800 && bytes_from_device == 800" in=slice }
static void slice(int first, int end, double *a)
{
#pragma kernel_start
    for (int i = first; i < end; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] *= 3;
#pragma kernel_end
}

// 'next' is read, but only after the region has written it.
// { dg-profile "bytes_to_device == 8000 && bytes_from_device == 2 * 8 * 998" in=time_loop }
// { dg-profile "calls == 1 && parallel_launches >= 25" in=time_loop }
static void time_loop(int steps, int n, double *now, double *next)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) // { dg-optimized "'i' runs in parallel" }
            next[i] = (now[i - 1] + now[i + 1]) / 2;
        for (int i = 1; i < n - 1; i++) // { dg-optimized "'i' runs in parallel" }
            now[i] = next[i];
    }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(1000);
    double *a = new_doubles(n), *b = new_doubles(n), *c = new_doubles(n);
    add(n, c, a, b);
    slice(runtime(450), runtime(550), c);
    time_loop(runtime(25), n, c, b);
    SHOW(b, n);
    SHOW(c, n);
}
