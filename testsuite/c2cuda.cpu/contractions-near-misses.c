// Nests that look like contractions, but whose operands cannot or need not be packed.
// { dg-targets cpu } { dg-parallel } { dg-scan-not *.c {runtime->contract\(} }
#include "matrices.h"

// The last row of B is not there.
static void guarded(int n, int m, int p, double *c, const int *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] ? b[k * m + j] : 1;
            c[i * m + j] = sum;
        }
#pragma kernel_end
}

static void third_operand(int n, int m, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < p; k++)
                c[i * m + j] += a[i * p + k] * b[k * m + j] * b[i + j + k];
#pragma kernel_end
}

// The sums stay in registers through both loops of the window.
// { dg-scan *.c {for \(long y_[^\n]*\n *for \(long x_[^\n]*\n[^\n]*\n[^;]*sum_} }
static void convolve(int filters, int n, int w, float out[filters][n][n],
                     float weights[filters][w][w], float in[n + w][n + w])
{
#pragma kernel_start
    for (int f = 0; f < filters; f++) // { dg-optimized "'f' runs in parallel" }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int y = 0; y < w; y++)
                    for (int x = 0; x < w; x++)
                        out[f][i][j] += weights[f][y][x] * in[i + y][j + x];
#pragma kernel_end
}

int main(void)
{
    const int n = (int)runtime(37), m = (int)runtime(45), p = (int)runtime(41);
    const size_t area = (size_t)n * m;
    int *present = fenced_ints((size_t)n * p, 1);
    for (int i = 0; i < n; i++)
        present[i * p + p - 1] = 0;
    double *c = fenced_doubles(area), *a = fenced_doubles((size_t)n * p);
    guarded(n, m, p, c, present, fenced_doubles((size_t)(p - 1) * m));
    SHOW(c, area);
    third_operand(n, m, p, c, a, fenced_doubles((size_t)p * m));
    SHOW(c, area);

    for (int w = 0; w < 6; w += 2) {
        float *out = fenced_floats(7 * (size_t)n * n), *weights = fenced_floats(7 * (size_t)w * w);
        convolve(7, n, w, (void *)out, (void *)weights,
                 (void *)fenced_floats((size_t)(n + w) * (n + w)));
        SHOW(out, 7 * n * n);
    }
    return 0;
}
