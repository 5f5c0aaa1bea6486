// A loop around a call and the loops inside the callee are one nest, whichever of them is parallel.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static void relax_row(int m, double *row, const double *above)
{
    for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
        row[j] = row[j] / 2 + above[j];
}

static void inner_is_parallel(int n, int m, double *a)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-missed "'i' stays sequential.*dependence" }
        relax_row(m, a + i * m, a + (i - 1) * m);
#pragma kernel_end
}

static void scan_column(int n, int m, double *column);

static void outer_is_parallel(int n, int m, double *a)
{
#pragma kernel_start
    for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
        scan_column(n, m, &a[j]);
#pragma kernel_end
}

static void scan_column(int n, int m, double *column)
{
    for (int i = 1; i < n; i++) // { dg-missed "'i' stays sequential" }
        column[i * m] += column[(i - 1) * m];
}

int main(void)
{
    int n = runtime(61), m = runtime(333);
    double *a = new_doubles(n * m);
    inner_is_parallel(n, m, a);
    outer_is_parallel(n, m, a);
    SHOW(a, n * m);
}

// The loop over the rows has moved into the threads, so each region is one launch.
// { dg-profile "calls == 1 && parallel_launches == 1" in=inner_is_parallel }
// { dg-profile "calls == 1 && parallel_launches == 1" in=outer_is_parallel }
