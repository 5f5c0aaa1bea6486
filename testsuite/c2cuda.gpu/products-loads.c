// What a multiply-add costs in loads, at 256 by 256 by 256.
// { dg-targets cuda } { dg-parallel } { dg-opencl }
// { dg-counters "shared_load_elements <= 0.3 * 256 ** 3 && shared_conflicts == 0" in=floats }
// { dg-counters "shared_load_elements <= 0.3 * 256 ** 3 && shared_conflicts == 0" in=doubles }
// { dg-counters "load_elements <= 0.04 * 256 ** 3 && store_elements == 256 ** 2" in=floats }
// { dg-counters "load_elements <= 0.04 * 256 ** 3 && store_elements == 256 ** 2" in=doubles }
// { dg-counters "load_bytes == 16 * 32 * load_requests && divergent_branches == 0" in=floats }
#include "../c2cuda.cpu/matrices.h"

static void floats(int n, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#pragma kernel_end
}

static void doubles(int n, double alpha, double beta, double c[n][n], double a[n][n],
                    double b[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < n; j++)
            c[i][j] *= beta;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += alpha * a[i][k] * b[k][j];
    }
#pragma kernel_end
}

int main(void)
{
    volatile int size = 256;
    const int n = size, count = n * n;
    float *c = fenced_floats(count);
    double *z = fenced_doubles(count);
    floats(n, c, fenced_floats(count), fenced_floats(count));
    doubles(n, 1.5, 0.25, (void *)z, (void *)fenced_doubles(count), (void *)fenced_doubles(count));
    SHOW(c, count);
    SHOW(z, count);
}
