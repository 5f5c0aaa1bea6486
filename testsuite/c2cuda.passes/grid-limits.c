// A space may need more blocks than one launch allows, along any axis.
// { dg-require simulator } { dg-targets cuda }
// { dg-rerun GPUSIM_MAX_GRID=1,1,1 } { dg-rerun GPUSIM_MAX_GRID=2,65535,65535 }
// { dg-rerun GPUSIM_MAX_GRID=65535,2,65535 } { dg-rerun GPUSIM_MAX_GRID=65535,65535,2 }
#include "../c2cuda.cases/check.h"

static void line(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += i;
#pragma kernel_end
}

static void plane(int n, int m, int a[n][m])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
            a[i][j] += 3 * i - j;
#pragma kernel_end
}

// { dg-scan-times *.cu {\+ thread\(z\)} 1 }
static void volume(int l, int n, int m, int a[l][n][m])
{
#pragma kernel_start
    for (int k = 0; k < l; k++) // { dg-optimized "'k' runs in parallel" }
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
                a[k][i][j] += 7 * k + i * j;
#pragma kernel_end
}

int main(void)
{
    const int l = runtime(7), n = runtime(13), m = runtime(101);
    int *a = new_ints(l * n * m, -99, 99);
    line(l * n * m, a);
    plane(l * n, m, (void *)a);
    volume(l, n, m, (void *)a);
    SHOW(a, l * n * m);
}

// { dg-profile "calls == 3 && parallel_launches == 3" }
