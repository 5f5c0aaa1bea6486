/* Computes C = alpha * A * B + beta * C in double precision. */
#include "workload.h"

void dgemm(int m, int n, int p, double alpha, double a[m][p], double b[p][n], double beta,
           double c[m][n])
{
#pragma kernel_start
    //omp parallel for
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            c[i][j] = beta * c[i][j];

    //omp parallel for
    for (int i = 0; i < m; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
        for (int k = 0; k < p; k++) {
            double scaled = alpha * a[i][k];
            for (int j = 0; j < n; j++)
                c[i][j] += scaled * b[k][j];
        }
    }
#pragma kernel_end
}

static void fill(int rows, int cols, double matrix[rows][cols])
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            matrix[i][j] = random_real(-1.0, 1.0);
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int m = pick(900, 35);
    int n = pick(1000, 41);
    int p = pick(950, 27);

    double (*a)[p] = allocate(m, sizeof *a);
    double (*b)[n] = allocate(p, sizeof *b);
    double (*c)[n] = allocate(m, sizeof *c);
    fill(m, p, a);
    fill(p, n, b);
    fill(m, n, c);
    double alpha = random_real(1.1, 1.9);
    double beta = random_real(0.3, 0.7);

    double start = now();
    dgemm(m, n, p, alpha, a, b, beta, c);
    print_time(now() - start);

    print_doubles("c", (double *)c, m * n);
    free(a);
    free(b);
    free(c);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
