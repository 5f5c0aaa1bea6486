/* The loops of one parallel region share their transfers.  steps-openmp.c has the same with
   -fopenmp.  An array has 160,000 bytes. */
/* { dg-options "-fplugin-arg-c2cuda-regions=omp" } */
/* { dg-profile "calls == 1 && parallel_launches >= 1" in=two_loops } */
/* { dg-profile "bytes_to_device == 160000 && bytes_from_device == 320000" in=two_loops cuda } */
/* { dg-profile "calls == 1 && bytes_to_device <= 320000 && bytes_from_device <= 320000" in=time_loop } */
/* { dg-profile "calls == 24 && bytes_to_device < 161000 && bytes_from_device < 321000" in=until_still } */
#include <math.h>
#include <stdio.h>

enum { N = 20000, STEPS = 12 };

static double a[N], b[N];

static void show(const char *name)
{
    double digest = 0;
    for (int i = 0; i < N; i++)
        digest += a[i] * (i % 13 + 1) + b[i];
    printf("%s %a\n", name, digest);
}

static void two_loops(int n, double *from, double *to)
{
#pragma omp parallel
    {
        const double half = n / (2.0 * N);
#pragma omp for nowait
        for (int i = 0; i < n; i++)
            to[i] = half * from[i];
#pragma omp barrier
#pragma omp for schedule(static)
        for (int i = 0; i < n; i++)
            from[i] = to[n - 1 - i] + 1;
    }
}

static void time_loop(int n)
{
    int step, i;
#pragma omp parallel private(step)
    for (step = 0; step < STEPS; step++) {
#pragma omp for
        for (i = 1; i < n - 1; i++)
            b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
#pragma omp for
        for (i = 1; i < n - 1; i++)
            a[i] = b[i] + step;
    }
}

static void until_still(int n, double *now, double *next, int chunk)
{
    double change = 1, difference;
    int steps = 0;
#pragma omp parallel private(difference) num_threads(3)
    {
        double damping = 0.5;
        while (change > 1e-3) {
#pragma omp barrier
#pragma omp single
            {
                change = 0;
                printf("step %d\n", steps++);
            }
#pragma omp for schedule(dynamic, chunk + 1)
            for (int i = 0; i < n; i++)
                next[i] = damping * now[i];
#pragma omp for reduction(max : change)
            for (int i = 0; i < n; i++) { /* { dg-optimized "as a reduction into 'change'" } */
                difference = fabs(next[i] - now[i]);
                now[i] = next[i] + 1;
                if (difference > change)
                    change = difference;
            }
#pragma omp single
            change = steps < STEPS ? change : 0;
        }
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i * 37 % 101;
    two_loops(N, a, b);
    show("two loops");
    time_loop(N);
    show("time loop");
    until_still(N, a, b, 500);
    show("until still");
    return 0;
}
