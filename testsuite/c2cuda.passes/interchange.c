// A parallel inner loop moves out of a sequential one, so one launch does for the nest.
#include "../c2cuda.cases/check.h"

static void column_sums(int n, int m, double a[n][m])
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-missed {\[dependence\]} }
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel$" }
            a[i][j] += a[i - 1][j];
#pragma kernel_end
}

// With the direction (<,>), a plain interchange would read elements before they are written.
static void slanted(int n, int m, double a[n][m])
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m - 1; j++) // { dg-optimized "'j' runs in parallel" }
            a[i][j] += a[i - 1][j + 1];
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(33), m = runtime(101);
    double *a = new_doubles(n * m);
    column_sums(n, m, (void *)a);
    slanted(n, m, (void *)a);
    SHOW(a, n * m);
}

// { dg-profile "calls == 1 && parallel_launches == 1" in=column_sums } { dg-parallel in=slanted }
