/* Factors a diagonally dominant matrix in place into L and U without pivoting. */
#include "workload.h"

void lu_factor(double **a, int n)
{
    int i, j, k;

#pragma kernel_start
    for (k = 0; k < n - 1; k++) {
        //omp parallel for private(j)
        for (i = k + 1; i < n; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
            a[i][k] /= a[k][k];
            for (j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(1250, 43);

    double **a = allocate(n, sizeof *a);
    for (int i = 0; i < n; i++) {
        a[i] = allocate(n, sizeof **a);
        for (int j = 0; j < n; j++)
            a[i][j] = random_real(-1.0, 1.0);
        a[i][i] += n;
    }

    double start = now();
    lu_factor(a, n);
    print_time(now() - start);

    double *packed = allocate(n * n, sizeof *packed);
    for (int i = 0; i < n; i++) {
        memcpy(&packed[i * n], a[i], n * sizeof *packed);
        free(a[i]);
    }
    print_doubles("lu", packed, n * n);
    free(packed);
    free(a);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
