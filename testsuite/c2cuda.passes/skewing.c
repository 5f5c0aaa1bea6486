// Nests in which every loop carries a dependence run as wavefronts.
// { dg-rerun OMP_NUM_THREADS=2 cpu } { dg-rerun OMP_NUM_THREADS=7 cpu }
#include "../c2cuda.cases/check.h"

static void paths(int n, int m, unsigned a[n][m])
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "'i' runs in parallel as a wavefront$" }
        for (int j = 1; j < m; j++) // { dg-optimized "'j' runs in parallel as a wavefront$" }
            a[i][j] += a[i - 1][j] + 3 * a[i][j - 1];
#pragma kernel_end
}

static void relax(int steps, int n, double *a)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) // { dg-optimized "'t' runs in parallel as a wavefront$" }
        for (int i = 1; i < n - 1; i++)
            a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
#pragma kernel_end
}

int main(void)
{
    static const int shapes[][2] = {{2, 2}, {3, 90}, {90, 3}, {131, 600}};
    for (int s = 0; s < 4; s++) {
        const int n = shapes[s][0], m = shapes[s][1];
        unsigned *a = new_bytes(n * m * sizeof *a);
        double *b = new_doubles(m);
        paths(n, m, (void *)a);
        relax(n, m, b);
        SHOW(a, n * m);
        SHOW(b, m);
    }
}

// { dg-profile "calls == 8" } { dg-parallel in=paths } { dg-parallel in=relax }
