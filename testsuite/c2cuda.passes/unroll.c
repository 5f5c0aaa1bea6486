// Both unroll pragmas reach the kernels, on a thread's own loops and on those that are shared out.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static int weigh(const int *w, int x)
{
    int sum = 0;
#pragma unroll
    for (int k = 0; k < 20; k++)
        sum += w[k] % (x | 1);
    return sum;
}

int main(void)
{
    int n = runtime(1003), m = runtime(11);
    int *a = new_ints(n + 20, 0, 999), *b = new_ints(n, 0, 0);
    double *x = new_doubles(n * m), *y = new_doubles(n);

#pragma kernel_start
#pragma GCC unroll 3
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        b[i] = weigh(a + i, i);
#pragma kernel_end

#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
#pragma unroll 5
        for (int j = 0; j < m; j++)
            y[i] = y[i] / 2 + x[i * m + j];
#pragma unroll 7
        while (a[i] > 9)
            a[i] /= 3;
    }
#pragma kernel_end

    SHOW(a, n);
    SHOW(b, n);
    SHOW(y, n);
}

// { dg-profile "calls == 2" } { dg-parallel }
// { dg-scan *.cu {#pragma unroll 3\s+for \(long i_} } { dg-scan *.cu {#pragma unroll\s+for \(long k_} }
// { dg-scan *.cu {#pragma unroll 5\s+for \(long j_} } { dg-scan *.cu {#pragma unroll 7\s+for \(;;} }
// { dg-scan *.c {#pragma GCC unroll 3} } { dg-scan *.c {#pragma GCC unroll 5} }
