// A loop is split where only some of its statements, or only their order, make it sequential.
#include "../c2cuda.cases/check.h"

static void forward(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "'i' runs in parallel once reordered" } { dg-bogus "but a part" }
        a[i] = b[i] * 2;
        b[i] = a[i - 1] + 1;
    }
#pragma kernel_end
}

static void beside_recurrence(int n, double *sums, double *squares)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "'i' runs in parallel once reordered.*; but a part stays sequential: 'sums" }
        sums[i] += sums[i - 1];
        squares[i] = sums[i] * sums[i];
    }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(700);
    double *a = new_doubles(n), *b = new_doubles(n);
    forward(n, a, b);
    SHOW(b, n);
    beside_recurrence(n, a, b);
    SHOW(a, n);
    SHOW(b, n);
}

// { dg-parallel in=forward } { dg-parallel in=beside_recurrence }
