// Fixed-size, variable-length and flat arrays are lifted alike at every level.
// { dg-levels -O0 -O1 -O2 -O3 }
#include "../c2cuda.cases/check.h"

enum { ROWS = 13, COLUMNS = 37 };

static void fixed(double a[ROWS][COLUMNS], double b[ROWS][COLUMNS])
{
#pragma kernel_start
    for (int i = 0; i < ROWS; i++) // { dg-optimized "'i' runs in parallel unless 'a' overlaps 'b'$" }
        for (int j = 0; j < COLUMNS; j++)
            a[i][j] += b[i][j] * i;
#pragma kernel_end
}

static void variable(int n, int m, double a[n][m], double b[n][m])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless 'a' overlaps 'b'$" }
        for (int j = 0; j < m; j++)
            a[i][j] -= b[i][j] * j;
#pragma kernel_end
}

static void flat(int n, int m, double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless 'a' overlaps 'b'$" }
        for (int j = 0; j < m; j++)
            a[i * m + j] *= b[j * n + i];
#pragma kernel_end
}

int main(void)
{
    double *a = new_doubles(ROWS * COLUMNS), *b = new_doubles(ROWS * COLUMNS);
    fixed((void *)a, (void *)b);
    variable(runtime(ROWS), runtime(COLUMNS), (void *)a, (void *)b);
    flat(runtime(ROWS), runtime(COLUMNS), a, b);
    SHOW(a, ROWS * COLUMNS);
}

// { dg-parallel in=fixed } { dg-parallel in=variable } { dg-parallel in=flat }
// { dg-profile "calls == 3 && serial == 0" }
