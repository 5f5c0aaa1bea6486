/* Multiplies two row-major single-precision matrices. */
#include "workload.h"

void matmul(int rows, int inner, int cols, const float *a, const float *b, float *c)
{
#pragma kernel_start
    //omp parallel for
    for (int i = 0; i < rows; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
        for (int j = 0; j < cols; j++) {
            float sum = 0.0f;
            for (int k = 0; k < inner; k++)
                sum += a[i * inner + k] * b[k * cols + j];
            c[i * cols + j] = sum;
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int rows = pick(620, 37);
    int inner = pick(700, 29);
    int cols = pick(660, 43);

    float *a = allocate(rows * inner, sizeof *a);
    float *b = allocate(inner * cols, sizeof *b);
    float *c = allocate(rows * cols, sizeof *c);
    for (int i = 0; i < rows * inner; i++)
        a[i] = random_real(-1.0, 1.0);
    for (int i = 0; i < inner * cols; i++)
        b[i] = random_real(-1.0, 1.0);

    double start = now();
    matmul(rows, inner, cols, a, b, c);
    print_time(now() - start);

    print_floats("c", c, rows * cols);
    free(a);
    free(b);
    free(c);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
