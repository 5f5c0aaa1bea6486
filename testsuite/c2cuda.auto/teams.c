/* The threads of OpenMP's team outlast an automatic region that has work for fewer, since another
   file may have threadprivate variables. */
/* { dg-options "-fplugin-arg-c2cuda-regions=auto -fopenmp" } { dg-targets cpu } */
/* { dg-parallel } { dg-profile "regions == 1" } { dg-output "^0 threads are new" } */
#define _GNU_SOURCE
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 40000 };

static int x[N];

int main(void)
{
    const int threads = omp_get_num_procs() + 3;
    pid_t ids[threads];
    int changes = 0;

    unsetenv("OMP_NUM_THREADS"); /* So c2cuda would take one thread for each processor. */
    omp_set_num_threads(threads);
#pragma omp parallel
    ids[omp_get_thread_num()] = gettid();
    for (int i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
        x[i] += i % 7;
#pragma omp parallel for
    for (int i = 0; i < N; i++) /* It is parallel already. */
        x[i] += 2 * i;
#pragma omp parallel reduction(+ : changes)
    changes += ids[omp_get_thread_num()] != gettid();
    printf("%d threads are new\n%d\n", changes, x[N - 1]);
    return 0;
}
