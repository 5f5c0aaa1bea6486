/* Applies the normal-equations operator y = A^T (A x) to several vectors in turn. */
#include "workload.h"

void normal_matvec(size_t rows, size_t cols, const double *a, const double *x, double *ax,
                   double *y)
{
#pragma kernel_start
    //omp parallel for
    for (size_t i = 0; i < rows; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
        double dot = 0.0;
        for (size_t j = 0; j < cols; j++)
            dot += a[i * cols + j] * x[j];
        ax[i] = dot;
    }

    for (size_t j = 0; j < cols; j++)
        y[j] = 0.0;
    //omp parallel for reduction(+:y[:cols])
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < cols; j++) /* { dg-optimized "loop over 'j' runs in parallel" } */
            y[j] += a[i * cols + j] * ax[i];
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    size_t rows = pick(7000, 83);
    size_t cols = pick(5000, 61);
    size_t vectors = pick(6, 3);

    double *a = allocate(rows * cols, sizeof *a);
    double *x = allocate(vectors * cols, sizeof *x);
    double *y = allocate(vectors * cols, sizeof *y);
    double *ax = allocate(rows, sizeof *ax);
    for (size_t i = 0; i < rows * cols; i++)
        a[i] = random_real(-1.0, 1.0);
    for (size_t j = 0; j < vectors * cols; j++)
        x[j] = random_real(-1.0, 1.0);

    double start = now();
    for (size_t v = 0; v < vectors; v++)
        normal_matvec(rows, cols, a, x + v * cols, ax, y + v * cols);
    print_time(now() - start);

    print_doubles("y", y, vectors * cols);
    free(a);
    free(x);
    free(y);
    free(ax);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
