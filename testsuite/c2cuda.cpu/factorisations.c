// Factorisations and solves run as contractions in the tiles that are off the diagonal.
// { dg-targets cpu cuda } { dg-args "9 21" } { dg-args "25 97 270" cpu } { dg-parallel }
// { dg-scan-times *.c {\.is_regular =} 6 } { dg-scan-times *.c {runtime->contract\(} 5 }
// { dg-rerun "C2CUDA_ISA=baseline OMP_NUM_THREADS=7" cpu }
#include <math.h>

#include "matrices.h"

static void eliminate(int n, double a[n][n])
{
#pragma kernel_start
    for (int k = 0; k < n; k++) // { dg-optimized "'k' runs in parallel as a wavefront" }
        for (int i = k + 1; i < n; i++) {
            const double factor = a[i][k] / a[k][k];
            a[i][k] = factor;
            for (int j = k + 1; j < n; j++)
                a[i][j] -= factor * a[k][j];
        }
#pragma kernel_end
}

// The factor is not kept, and the first iteration overwrites what it came from.
static void eliminate_with_side(int n, double a[n][n], double b[n])
{
#pragma kernel_start
    for (int k = 0; k < n; k++) // { dg-optimized "'k' runs in parallel" }
        for (int i = k + 1; i < n; i++) {
            const double factor = a[i][k] / a[k][k];
            for (int j = k; j < n; j++)
                a[i][j] -= factor * a[k][j];
            b[i] -= factor * b[k];
        }
#pragma kernel_end
}

static void cholesky(int n, double l[n][n], double a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j <= i; j++) {
            double sum = 0;
            for (int k = 0; k < j; k++)
                sum += l[i][k] * l[j][k];
            if (i == j)
                l[i][i] = sqrt(a[i][i] - sum);
            else
                l[i][j] = (a[i][j] - sum) / l[j][j];
        }
#pragma kernel_end
}

static void solve_many(int n, int m, double x[n][m], double l[n][n])
{
#pragma kernel_start
    for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++) {
            double rest = x[i][j];
            for (int k = 0; k < i; k++)
                rest -= l[i][k] * x[k][j];
            x[i][j] = rest / l[i][i];
        }
#pragma kernel_end
}

static void solve_backwards(int n, int m, double x[n][m], double u[n][n])
{
#pragma kernel_start
    for (int k = n - 1; k >= 0; k--) {
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
            x[k][j] /= u[k][k];
        for (int i = 0; i < k; i++)
            for (int j = 0; j < m; j++)
                x[i][j] -= u[i][k] * x[k][j];
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const int n = (int)strtol(argv[i], NULL, 10), m = n / 2 + 3;
        double *a = fenced_system(n), *l = fenced_system(n), *x = fenced_doubles((size_t)n * m);
        cholesky(n, (void *)l, (void *)a);
        eliminate(n, (void *)a);
        solve_many(n, m, (void *)x, (void *)l);
        solve_backwards(n, m, (void *)x, (void *)a);
        SHOW(l, n * n);
        SHOW(a, n * n);
        SHOW(x, n * m);
        a = fenced_system(n);
        eliminate_with_side(n, (void *)a, x);
        SHOW(a, n * n);
        SHOW(x, n);
    }
    return 0;
}
