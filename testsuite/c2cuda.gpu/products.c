// Contractions go through shared panels into register tiles, with every sum in its order.
// { dg-targets cuda } { dg-parallel } { dg-rerun "GPUSIM_MAX_GRID=1,1,1" cuda }
// { dg-scan-times *.cu {__launch_bounds__\(128\M} 8 } { dg-profile "cpu == 0 && serial == 0" }
// { dg-opencl {oclgrind short} }
// { dg-counters "shared_conflicts == 0 && local_requests == 0" in=transposed }
// { dg-counters "shared_conflicts == 0 && load_sectors <= 1.5 * load_least_sectors" in=update }
#include "../c2cuda.cpu/matrices.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)

// Both operands lie along the steps.
static void transposed(int n, int m, int p, float *c, const float *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            float sum = 0;
            EACH (k, p)
                sum += a[i * p + k] * b[j * p + k];
            c[i * m + j] = sum;
        }
#pragma kernel_end
}

// Neither does, and the sums start from memory.
static void update(int n, int m, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    EACH (k, p)
        EACH (i, n) // { dg-optimized "'i' runs in parallel" }
            EACH (j, m)
                c[i * m + j] -= a[k * n + i] * b[k * m + j];
#pragma kernel_end
}

// Points take different steps, and nothing may be loaded from the other triangles.
static void triangles(int n, float *c, const float *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j <= i; j++)
            for (int k = j; k <= i; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
#pragma kernel_end
}

// Two states of different types, counted downwards.
static void nearest(int n, int m, int p, double *least, int *count, const float *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            double best = 9;
            int below = 0;
            for (int k = p - 1; k >= 0; k--) {
                const double path = a[i * p + k] + b[k * m + j];
                best = path < best ? path : best;
                below += path < 0.5;
            }
            least[i * m + j] = best;
            count[i * m + j] = below;
        }
#pragma kernel_end
}

// An operand divides by what it loads, so it must not be computed for absent points.
static void batched(int n, int m, int p, int *c, const int *a, const int *b)
{
#pragma kernel_start
    EACH (t, 2)
        EACH (i, n) // { dg-optimized "'i' runs in parallel" }
            EACH (j, m) {
                int sum = t + i;
                EACH (k, p)
                    sum += 1000 / (a[(t * n + i) * p + k] + 1) * (short)b[k * m + j];
                c[(t * n + i) * m + j] = sum;
            }
#pragma kernel_end
}

static void by_rows(int n, int m, int p, float **c, float **a, float **b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            c[i][j] = 0;
            EACH (k, p)
                c[i][j] += a[i][k] * b[k][j];
        }
#pragma kernel_end
}

static void rank_two(int n, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        for (int j = i; j < n; j++)
            EACH (k, p)
                c[i * n + j] += a[i * p + k] * b[j * p + k] + b[i * p + k] * a[j * p + k];
#pragma kernel_end
}

// B is not there where A is 0.
static void guarded(int n, int m, int p, float *c, const int *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m)
            EACH (k, p)
                if (a[i * p + k])
                    c[i * m + j] += b[k * m + j];
#pragma kernel_end
}

// Without steps, the starts of the matrices are not there.
static void packed(int n, int m, int p, float *c, const float *a, const float *b, const long *starts)
{
#pragma kernel_start
    EACH (t, 2)
        EACH (i, n) // { dg-optimized "'i' runs in parallel" }
            EACH (j, m) {
                float sum = 0;
                EACH (k, p)
                    sum += a[i * p + k] * b[starts[t] + (long)k * m + j];
                c[(t * n + i) * m + j] = sum;
            }
#pragma kernel_end
}

static float **rows_of(float *values, int rows, int width)
{
    float **table = malloc(rows * sizeof *table);
    EACH (i, rows)
        table[i] = values + i * width;
    return table;
}

int main(int argc, char **argv)
{
    static const int sizes[][3] = {{3, 2, 1}, {9, 9, 0}, {132, 68, 36}, {131, 67, 35}, {68, 40, 17}};
    for (int s = argc > 1 ? 4 : 0; s < (argc > 1 ? 5 : 4); s++) {
        const int n = sizes[s][0], m = sizes[s][1], p = sizes[s][2], most = n * (n + 1);
        float *a = fenced_floats(n * p), *b = fenced_floats(m * p), *c = fenced_floats(most);
        double *x = fenced_doubles(n * p), *y = fenced_doubles(m * p), *z = fenced_doubles(most);
        int *counts = fenced_ints(2 * n * m, 9), *weights = fenced_ints(2 * n * p, 9);
        transposed(n, m, p, c, a, b);
        update(n, m, p, z, x, y);
        SHOW(c, most);
        SHOW(z, most);
        triangles(n, c, fenced_floats(n * n), fenced_floats(n * n));
        nearest(n, m, p, z, counts, a, b);
        SHOW(c, most);
        SHOW(z, most);
        SHOW(counts, n * m);
        batched(n, m, p, counts, weights, fenced_ints(p * m, 99999));
        by_rows(n, m, p, rows_of(c, n, m), rows_of(a, n, p), rows_of(b, p, m));
        rank_two(m, p, z, y, x);
        guarded(n, m, p, c, weights, b);
        SHOW(counts, 2 * n * m);
        SHOW(c, most);
        SHOW(z, most);
    }
    float *pair = fenced_floats(2 * 40 * 64);
    packed(40, 64, 0, pair, NULL, NULL, NULL);
    packed(40, 64, 17, pair, fenced_floats(40 * 17), fenced_floats(18 * 64), (long[]){64, 3});
    SHOW(pair, 2 * 40 * 64);
}
