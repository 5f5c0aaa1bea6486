/* Computes the means and the sample covariance matrix of a table of observations. */
#include "workload.h"

struct table {
    size_t samples, variables;
    double *data;
};

void covariance(const struct table *table, double *mean, double *cov)
{
    size_t n = table->samples, p = table->variables;
    const double *x = table->data;

#pragma kernel_start
    //omp parallel for
    for (size_t a = 0; a < p; a++) {
        double sum = 0.0;
        for (size_t s = 0; s < n; s++)
            sum += x[s * p + a];
        mean[a] = sum / n;
    }

    //omp parallel for schedule(dynamic)
    for (size_t a = 0; a < p; a++) { /* { dg-optimized "loop over 'a' runs in parallel" } */
        for (size_t b = 0; b <= a; b++) {
            double sum = 0.0;
            for (size_t s = 0; s < n; s++)
                sum += (x[s * p + a] - mean[a]) * (x[s * p + b] - mean[b]);
            cov[a * p + b] = cov[b * p + a] = sum / (n - 1);
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    size_t n = pick(900, 53);
    size_t p = pick(700, 37);

    struct table table = {n, p, allocate(n * p, sizeof(double))};
    double *mean = allocate(p, sizeof *mean);
    double *cov = allocate(p * p, sizeof *cov);
    for (size_t i = 0; i < n * p; i++)
        table.data[i] = random_real(1.0, 9.0);

    double start = now();
    covariance(&table, mean, cov);
    print_time(now() - start);

    print_doubles("mean", mean, p);
    print_doubles("covariance", cov, p * p);
    free(table.data);
    free(mean);
    free(cov);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
