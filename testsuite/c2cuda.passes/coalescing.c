// The x axis takes the counter that moves along a row, whichever loop that is.
// { dg-targets cuda } { dg-scan-times *.cu {for \(long column\w* = \w+ \+ thread\(x\)} 3 }
// { dg-scan-not *.cu {for \(long (row|plane)\w* = \w+ \+ thread\(x\)} }
#include "../c2cuda.cases/check.h"

static void rows_first(int n, int m, double *a)
{
#pragma kernel_start
    for (int row = 0; row < n; row++)
        for (int column = 0; column < m; column++) // { dg-optimized "'column' runs in parallel" }
            a[row * m + column] += row;
#pragma kernel_end
}

static void columns_first(int n, int m, double *a)
{
#pragma kernel_start
    for (int column = 0; column < m; column++) // { dg-optimized "'column' runs in parallel" }
        for (int row = 0; row < n; row++)
            a[row * m + column] *= column;
#pragma kernel_end
}

static void columns_between(int n, int m, double a[][n][m])
{
#pragma kernel_start
    for (int row = 0; row < n; row++)
        for (int column = 0; column < m; column++) // { dg-optimized "'column' runs in parallel" }
            for (int plane = 0; plane < 3; plane++)
                a[plane][row][column] -= plane;
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(11), m = runtime(45);
    double *a = new_doubles(3 * n * m);
    rows_first(n, m, a);
    columns_first(n, m, a);
    columns_between(n, m, (void *)a);
    SHOW(a, 3 * n * m);
}

// { dg-profile "calls == 3 && parallel_launches == 3" }
