// Short rows of butterflies run across the rows, and one transform of a batch is surveyed for all.
// { dg-targets cpu } { dg-profile "calls == 12" in=stage } { dg-profile "calls == 1 && serial == 1" in=batch }
// { dg-scan-times *.c2cuda.c {if \(greatest\([^\n]*k_last_[^\n]*, 0L\) < 4\)} 1 }
#include "../c2cuda.cases/check.h"

static void stage(int n, int half, double *a)
{
#pragma kernel_start
    for (int base = 0; base < n; base += 2 * half) // { dg-optimized "runs in parallel" }
        for (int k = 0; k < half; k++) {
            const double even = a[base + k], odd = a[base + k + half];
            a[base + k] = even + odd;
            a[base + k + half] = even - odd / 2;
        }
#pragma kernel_end
}

static void no_butterfly(int n, int m, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "runs in parallel" }
        for (int k = 0; k < m; k++)
            a[i * m + k] += k;
#pragma kernel_end
}

static void batch(int rows, int n, double *a)
{
#pragma kernel_start
    for (int row = 0; row < rows; row++) // { dg-optimized "'row' runs in parallel" }
        for (int half = 1; half < n; half *= 2)
            for (int base = 0; base < n; base += 2 * half)
                for (int k = 0; k < half; k++) {
                    const int even = base + k, odd = even + half;
                    a[row * n + even] += a[row * n + odd];
                    a[row * n + odd] -= a[row * n + even] / 2;
                }
#pragma kernel_end
}

int main(void)
{
    enum { N = 10000 };
    double *a = new_doubles(2 * N);
    for (int half = 1; half <= 12; half++)
        stage(runtime(N), half, a);
    no_butterfly(runtime(100), runtime(3), a);
    SHOW(a, 2 * N);
    batch(runtime(50), runtime(64), a);
    batch(runtime(50), runtime(48), a); // Each row runs into the next.
    SHOW(a, 2 * N);
}
