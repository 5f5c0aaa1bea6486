/* A device that fails in the middle of a stay, when only it has the results, costs no answer. */
/* { dg-require simulator } { dg-targets cuda } { dg-env "GPUSIM_FAIL=cuStreamSynchronize:9" } */
/* { dg-rerun "GPUSIM_FAIL=cuLaunchKernel:7" } { dg-rerun "GPUSIM_FAIL=cuLaunchKernel:20:700" } */
/* { dg-rerun "GPUSIM_FAIL=cuMemcpyDtoHAsync:4:719" } { dg-rerun "GPUSIM_FAIL=cuMemcpyDtoHAsync:11:719" } */
/* { dg-rerun "GPUSIM_FAIL=cuMemcpyHtoDAsync:9:719" } */
/* { dg-rerun "GPUSIM_FAIL=cuCtxPushCurrent:14:719" } */
/* { dg-reason "CUDA failed to" } { dg-reason "the CPU repeated calls" } */
/* { dg-profile "cuda >= 2" } */
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 700,
    STEPS = 12
};

static long simulate(long *now, long *next, int *hits, int n)
{
    long total = 0;
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        for (int i = 1; i < n - 1; i++) /* { dg-optimized parallel } */
            next[i] = (now[i - 1] + 3 * now[i] + now[i + 1] + t) % 1009;
        next[rand() % n] += next[7 * t + 1] % 5;

        long sum = 0;
        for (int i = 0; i < n; i++) { /* { dg-optimized parallel } */
            sum += next[i];
            if (next[i] % 3 == 0)
                hits[i] += t;
        }
        total += sum * hits[t];
        hits[rand() % n] = t;

        long *old = now;
        now = next;
        next = old;
    }
#pragma kernel_end
    return total;
}

int main(void)
{
    static long a[N], b[N];
    static int hits[N];

    for (int i = 0; i < N; i++)
        a[i] = i * i % 101;
    printf("%ld\n", simulate(a, b, hits, N));
    for (int i = 0; i < N; i++)
        printf("%ld %ld %d\n", a[i], b[i], hits[i]);
}
