// With regions=scop, the pragmas of polyhedral tools mark a region.
// { dg-options -fplugin-arg-c2cuda-regions=scop }
#include "../c2cuda.cases/check.h"

static void multiply(int n, double l[n][n], double x[n], double y[n])
{
    int i, j;
#pragma scop
    for (i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        y[i] = 0;
        for (j = 0; j <= i; j++) // { dg-missed {\[float-order\]} }
            y[i] = y[i] + l[i][j] * x[j];
    }
#pragma endscop
}

int main(void)
{
    const int n = runtime(53);
    double *l = new_doubles(n * n), *x = new_doubles(n), *y = new_doubles(n);
    multiply(n, (void *)l, x, y);
    SHOW(y, n);
}

// { dg-parallel }
