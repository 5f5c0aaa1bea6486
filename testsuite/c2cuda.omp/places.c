/* Without -fopenmp: which statements the pragmas make regions of.  None draws a warning. */
/* { dg-options "-std=gnu89 -Wall -fplugin-arg-c2cuda-regions=omp" } { dg-targets cpu } */
/* { dg-regrouped marked } { dg-profile "regions == 5 && calls == 5" } */
#include <stdio.h>

#define N 3000

static double a[N], b[N];

int main(void)
{
    int i, j, step;
    double sum = 0, in_order = 0;

    for (i = 0; i < N; i++) /* { dg-bogus "parallel|sequential" } */
        a[i] = 1.0 / (i + 1);
    if (a[0] > 0)
#pragma omp parallel for
        for (i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
            b[i] = a[i] * 3;
    else
        b[0] = 1;

#pragma omp parallel for private(j)
    for (i = 0; i < 30; i++) /* { dg-optimized "runs in parallel" } */
#pragma omp parallel for
        for (j = 0; j < 100; j++)
            a[i * 100 + j] += b[j];

    /* The pragma vouches for nothing, and only the clause's variables may be regrouped. */
#pragma omp parallel for
    for (i = 1; i < N; i++) /* { dg-missed {\[dependence\]} } */
        b[i] = b[i - 1] / 2 + a[i];
#pragma omp parallel for reduction(+ : sum)
    for (i = 0; i < N; i++) /* { dg-missed {sum into 'in_order'.*\[float-order\]} } */
        in_order += a[i];

#pragma kernel_start
    for (step = 0; step < 2; step++) {
#pragma omp parallel for reduction(+ : sum)
        for (i = 0; i < N; i++) /* { dg-optimized "as a reduction into 'sum'" } */
            sum += b[i];
    }
#pragma kernel_end

#pragma omp parallel for
    for (step = 0; step < 1; step++) {
#pragma kernel_start
        for (i = 0; i < N; i++) /* { dg-optimized "runs in parallel" } */
            a[i] -= b[i];
#pragma kernel_end
    }

#pragma omp parallel for
    while (a[1] > 9)
        a[1]--;
    for (i = 0; i < N; i++) /* { dg-bogus "parallel|sequential" } */
        a[i] *= 2;

    b[N - 1] += ({
        long count = 0;
#pragma omp parallel
        {
#pragma omp for reduction(+ : count)
            for (i = 0; i < N; i++) /* { dg-optimized "as a reduction into 'count'" } */
                count += a[i] < -1;
        }
        count;
    }) / 3;

    printf("value marked %.17g\n%a %a %a\n", sum, in_order, a[N - 1], b[N - 1]);
    return 0;
}
