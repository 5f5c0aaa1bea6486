/* Beside a threadprivate variable, only a marked loop is a region, and it keeps the values. */
/* { dg-options "-fplugin-arg-c2cuda-regions=auto -fopenmp" } { dg-targets cpu } */
/* { dg-parallel } { dg-profile "regions == 1" } { dg-output "^0 values are lost" } */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 40000 };

static int x[N], own;
#pragma omp threadprivate(own)

int main(void) /* { dg-missed {'threadprivate' variables might not outlast.*\[unmarked\]} } */
{
    const int threads = omp_get_num_procs() + 3;
    int kept = 0;

    unsetenv("OMP_NUM_THREADS"); /* So c2cuda would take one thread for each processor. */
    omp_set_num_threads(threads);
#pragma omp parallel
    own = 1;
    for (int i = 0; i < N; i++)
        x[i] += i % 7;
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        x[i] *= 3;
#pragma kernel_end
#pragma omp parallel reduction(+ : kept)
    kept += own;
    printf("%d values are lost\n%d\n", threads - kept, x[N - 1]);
    return 0;
}
