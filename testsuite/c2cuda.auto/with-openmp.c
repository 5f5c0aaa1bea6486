/* Unmarked nests beside OpenMP's loops, and none inside a construct that stays OpenMP's or in a
   function for its accelerators. */
/* { dg-options "-fplugin-arg-c2cuda-regions=omp,auto -fopenmp" } { dg-targets cpu } */
#include <stdio.h>

static int x[40000];

static void triple(int n, int *a) /* { dg-missed {may run on an accelerator.*\[unmarked\]} } */
{
    for (int i = 0; i < n; i++)
        a[i] *= 3;
}
#pragma omp declare target(triple)

int main(int argc, char **argv)
{
    const int n = 40000 * argc;
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
            x[i] += i % 7;
#pragma omp parallel for
        for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
            x[i] *= 3;
    }
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < n; i++)
        x[i] -= i;
    triple(n, x);
    printf("%d %d\n", x[1], x[n - 1]);
}
/* { dg-parallel } { dg-profile "regions == 2 && calls == 4" } */
