/* Estimates pi by integrating 4 / (1 + x^2) over [0, 1] with the midpoint rule. */
#include "workload.h"

void estimate_pi(long intervals, double *result)
{
    double width = 1.0 / intervals;
    double sum = 0.0;

#pragma kernel_start reduction(+:sum)
    //omp parallel for reduction(+:sum)
    for (long i = 0; i < intervals; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a reduction" } */
        double x = (i + 0.5) * width;
        sum += 4.0 / (1.0 + x * x);
    }
#pragma kernel_end

    *result = sum * width;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    long intervals = pick(350000000, 10007);
    double *pi = allocate(1, sizeof *pi);

    double start = now();
    estimate_pi(intervals, pi);
    print_time(now() - start);

    print_value("pi", *pi);
    free(pi);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
/* { dg-regrouped pi } { dg-rerun "OMP_NUM_THREADS=2" cpu } */
