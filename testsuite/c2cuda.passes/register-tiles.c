// Full and partial register tiles give the same bits with every instruction set.
// { dg-targets cpu } { dg-rerun C2CUDA_ISA=baseline } { dg-rerun C2CUDA_ISA=avx2 }
// { dg-scan *.c {vector_at\(double, 2,} } { dg-scan *.c {vector_at\(double, 4,} }
// { dg-scan *.c {vector_at\(double, 8,} } { dg-scan *.c {vector_at\(float, 16,} }
#include "../c2cuda.cases/check.h"

static void multiply(int n, int m, int depth, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < depth; k++) // { dg-missed {\[float-order\]} }
                c[i * m + j] += a[i * depth + k] * b[k * m + j];
#pragma kernel_end
}

static void filter(int n, int taps, float *out, const float *in)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        float sum = 0;
        for (int k = 0; k < taps; k++)
            sum += in[i + k] * in[k];
        out[i] = sum;
    }
#pragma kernel_end
}

int main(void)
{
    enum { SIZES = 8, AREA = 200 * 200 };
    static const int sizes[SIZES] = {0, 1, 7, 12, 32, 33, 97, 193};
    double *a = new_doubles(AREA), *b = new_doubles(AREA), *c = new_doubles(AREA);
    static float in[AREA], out[AREA];
    for (int i = 0; i < AREA; i++)
        in[i] = a[i];
    for (int i = 0; i < SIZES; i++) {
        for (int j = 0; j < SIZES; j++) {
            multiply(sizes[i], sizes[j], sizes[(i + 3 * j) % SIZES], c, a, b);
            filter(5 * sizes[i], sizes[j], out, in);
            SHOW(c, AREA);
            SHOW(out, 1000);
        }
    }
}

// { dg-parallel in=multiply } { dg-parallel in=filter } { dg-profile "calls == 128" }
