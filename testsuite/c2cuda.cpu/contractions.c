// Contractions are packed however they are spelt, and keep their bits with any blocking.
// { dg-targets cpu } { dg-parallel } { dg-scan-times *.c {runtime->contract\(} 6 }
// { dg-rerun "C2CUDA_ISA=baseline OMP_NUM_THREADS=2" }
// { dg-rerun "C2CUDA_ISA=avx2 C2CUDA_CACHE=128" }
#include <errno.h>
#include <math.h>

#include "matrices.h"

static void transposed(int n, int m, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int k = 0; k < p; k++)
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            for (int j = 0; j < m; j++)
                c[j * n + i] += 0.3 * a[k * n + i] * b[j * p + k];
#pragma kernel_end
}

static void distances(int n, int m, int p, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            double sum = -1;
            for (int k = p - 1; k >= 0; k--) {
                const float d = a[i * p + k] - b[j * p + k];
                sum += d * d;
            }
            c[i * m + j] = (float)sqrt(sum);
        }
#pragma kernel_end
}

static void min_plus(int n, int m, int p, int *c, const int *a, const int *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            int least = 1 << 20;
            for (int k = 0; k < p; k++)
                if (a[i * p + k] + b[k * m + j] < least)
                    least = a[i * p + k] + b[k * m + j];
            c[i * m + j] = least;
        }
#pragma kernel_end
}

static void complex_product(int n, int m, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            double re = 0, im = 0;
            for (int k = 0; k < p; k++) {
                const int x = 2 * (i * p + k), y = 2 * (k * m + j);
                re += a[x] * b[y] - a[x + 1] * b[y + 1];
                im += a[x] * b[y + 1] + a[x + 1] * b[y];
            }
            c[2 * (i * m + j)] = re;
            c[2 * (i * m + j) + 1] = im;
        }
#pragma kernel_end
}

static void named_term(int n, int m, int p, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < p; k++) {
                const float d = a[i * p + k] - b[k * m + j];
                c[i * m + j] += d * d;
            }
#pragma kernel_end
}

static void batched(int count, int n, int m, int p, int c[count][n][m], int a[count][n][p],
                    int b[p][m])
{
#pragma kernel_start
    for (int q = 0; q < count; q++) // { dg-optimized "'q' runs in parallel" }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                for (int k = 0; k < p; k++)
                    c[q][i][j] += (short)a[q][i][k] * (signed char)b[k][j];
#pragma kernel_end
}

static void run(int n, int m, int p)
{
    const size_t left = (size_t)n * p, right = (size_t)p * m, area = (size_t)n * m;
    double *product = fenced_doubles(area), *pairs = fenced_doubles(2 * area);
    float *lengths = fenced_floats(area), *squares = fenced_floats(area);
    int *paths = fenced_ints(area, 9), *batch = fenced_ints(2 * area, 9);
    const float *x = fenced_floats(left), *y = fenced_floats(right);
    const double *a = fenced_doubles(2 * left), *b = fenced_doubles(2 * right);
    int *u = fenced_ints(2 * left, 999), *v = fenced_ints(right, 999);

    transposed(n, m, p, product, a + left, b + right);
    complex_product(n, m, p, pairs, a, b);
    named_term(n, m, p, squares, x, y);
    min_plus(n, m, p, paths, u + left, v);
    batched(2, n, m, p, (void *)batch, (void *)u, (void *)v);
    errno = 0;
    distances(n, m, p, lengths, x, y);
    printf("errno %d\n", errno);
    for (size_t i = 0; i < area; i++)
        lengths[i] = isnan(lengths[i]) ? -1 : lengths[i];
    SHOW(product, area);
    SHOW(pairs, 2 * area);
    SHOW(squares, area);
    SHOW(lengths, area);
    SHOW(paths, area);
    SHOW(batch, 2 * area);
}

int main(void)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        run(shapes[i][0], shapes[i][1], shapes[i][2]);
    return 0;
}
