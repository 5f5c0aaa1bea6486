/* Repeatedly forms the element-wise sum and product of large vectors. */
#include "workload.h"

void add_and_multiply(size_t n, int repeats, float *a, const float *b, float *sum,
                      const float *factor)
{
#pragma kernel_start
    for (int r = 0; r < repeats; r++) {
        //omp parallel for
        for (size_t i = 0; i < n; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
            sum[i] = a[i] + b[i];
        //omp parallel for
        for (size_t i = 0; i < n; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
            a[i] = sum[i] * factor[i];
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    size_t n = pick(16000000, 4099);
    int repeats = pick(16, 3);

    float *a = allocate(n, sizeof *a);
    float *b = allocate(n, sizeof *b);
    float *sum = allocate(n, sizeof *sum);
    float *factor = allocate(n, sizeof *factor);
    for (size_t i = 0; i < n; i++) {
        a[i] = random_real(-1.0, 1.0);
        b[i] = random_real(-1.0, 1.0);
        factor[i] = random_real(0.9, 1.1);
    }

    double start = now();
    add_and_multiply(n, repeats, a, b, sum, factor);
    print_time(now() - start);

    print_floats("sum", sum, n);
    print_floats("product", a, n);
    free(a);
    free(b);
    free(sum);
    free(factor);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
