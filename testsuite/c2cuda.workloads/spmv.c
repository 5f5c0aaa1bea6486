/* Iterates x = A x + b for a sparse matrix stored in compressed rows. */
#include "workload.h"

struct csr {
    int rows;
    int *row_start;
    int *column;
    double *value;
};

void iterate(const struct csr *a, const double *b, double *x, double *product, int repeats)
{
#pragma kernel_start
    for (int r = 0; r < repeats; r++) {
        //omp parallel for
        for (int i = 0; i < a->rows; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
            double sum = 0.0;
            for (int k = a->row_start[i]; k < a->row_start[i + 1]; k++)
                sum += a->value[k] * x[a->column[k]];
            product[i] = sum;
        }
        //omp parallel for
        for (int i = 0; i < a->rows; i++)
            x[i] = product[i] + b[i];
    }
#pragma kernel_end
}

/* Rows hold 0 to 24 entries near the diagonal, and a few hold ten times as many. */
static struct csr random_matrix(int n, int band)
{
    struct csr a = {n, allocate(n + 1, sizeof(int)), NULL, NULL};
    for (int i = 0; i < n; i++)
        a.row_start[i + 1] = a.row_start[i] + random_int(0, 24) * (i % 101 == 7 ? 10 : 1);

    a.column = allocate(a.row_start[n], sizeof *a.column);
    a.value = allocate(a.row_start[n], sizeof *a.value);
    for (int i = 0; i < n; i++) {
        int entries = a.row_start[i + 1] - a.row_start[i];
        for (int e = 0; e < entries; e++) {
            int slot = 2 * band / entries;
            int offset = e * slot + random_int(0, slot - 1) - band;
            a.column[a.row_start[i] + e] = (i + offset + n) % n;
            a.value[a.row_start[i] + e] = random_real(0.1, 2.0) / entries;
        }
    }
    return a;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(500000, 521);
    int repeats = pick(25, 3);

    struct csr a = random_matrix(n, pick(10000, 200));
    double *b = allocate(n, sizeof *b);
    double *x = allocate(n, sizeof *x);
    double *product = allocate(n, sizeof *product);
    for (int i = 0; i < n; i++) {
        b[i] = random_real(-1.0, 2.0);
        x[i] = random_real(-1.0, 1.0);
    }

    double start = now();
    iterate(&a, b, x, product, repeats);
    print_time(now() - start);

    print_doubles("x", x, n);
    free(a.row_start);
    free(a.column);
    free(a.value);
    free(b);
    free(x);
    free(product);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
