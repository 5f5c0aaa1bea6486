// Triangles and bands are packed too.  Their rows end at unreadable pages where the loops do.
// { dg-targets cpu } { dg-parallel } { dg-scan-times *.c {runtime->contract\(} 3 }
// { dg-rerun "C2CUDA_ISA=baseline OMP_NUM_THREADS=2" }
// { dg-rerun "C2CUDA_ISA=avx2 C2CUDA_CACHE=128" }
#include "matrices.h"

static void lower_times_lower(int n, double **c, double **a, double **b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j <= i; j++)
            for (int k = j; k <= i; k++)
                c[i][j] += a[i][k] * b[k][j];
#pragma kernel_end
}

// Points on the diagonal have no terms, and must be left alone.
static void strictly_between(int n, double **c, double **a, double **b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j <= i; j++) {
            double sum = i;
            for (int k = j + 1; k < i; k++)
                sum -= a[i][k] * b[k][j];
            c[i][j] = sum;
        }
#pragma kernel_end
}

static void steep_band(int n, int p, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 5 * i; j < 5 * i + p / 16; j++) {
            float sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[j * p + k];
            c[i * p + j - 5 * i] = sum;
        }
#pragma kernel_end
}

static double **lower_triangle(int n)
{
    double **rows = allocate_fenced(n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = fenced_doubles(i + 1);
    return rows;
}

static void show_triangle(int n, double **rows)
{
    uint64_t hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash_more(hash, rows[i], (i + 1) * sizeof **rows);
    show_hash("triangle", hash);
}

int main(void)
{
    static const int sizes[] = {1, 7, 50, 290};
    for (int i = 0; i < 4; i++) {
        const int n = sizes[i];
        double **a = lower_triangle(n), **b = lower_triangle(n), **c = lower_triangle(n);
        lower_times_lower(n, c, a, b);
        show_triangle(n, c);
        strictly_between(n, c, a, b);
        show_triangle(n, c);

        const size_t area = (size_t)n * n, lines = 5 * (size_t)(n - 1) + n / 16;
        float *band = fenced_floats(area), *left = fenced_floats(area);
        steep_band(n, n, band, left, fenced_floats(lines * n));
        SHOW(band, area);
    }
    return 0;
}
