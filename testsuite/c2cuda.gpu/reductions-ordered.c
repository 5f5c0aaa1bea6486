/* Results that depend on the order of the terms: extremes that a NaN resets, and floating bins. */
/* { dg-targets cuda } */
/* { dg-regrouped weights } */
/* { dg-profile "calls == 2 && cpu + serial == 2" in=largest } */
/* { dg-profile "calls == 2 && cpu + serial == 1" in=row_maxima } */
/* { dg-profile "calls == 4" in=smallest } */
/* { dg-reason "a NaN makes a minimum or maximum depend" } */
/* { dg-hot-kernel "load_sectors < 1.5 * load_least_sectors" in=largest } */
/* { dg-hot-kernel "load_sectors < 1.5 * load_least_sectors" in=row_maxima } */
/* { dg-counters "kernels == 4" in=weigh } */
/* { dg-profile "calls == 2" in=weigh } { dg-profile "calls == 1" in=lowest } */
#include <math.h>

#include "../c2cuda.cases/check.h"

#define KERNEL static __attribute__((noipa))

KERNEL double largest(int m, int n, const double a[m][n], double most)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) /* { dg-optimized "reduction into 'most'" } */
        for (int j = 0; j < n; j++)
            most = most > a[i][j] ? most : a[i][j];
#pragma kernel_end
    return most;
}

KERNEL void row_maxima(int m, int n, const double a[m][n], double *y)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        double most = -2;
        for (int j = 0; j < n; j++)
            most = most >= a[i][j] ? most : a[i][j];
        y[i] = most;
    }
#pragma kernel_end
}

/* One loop keeps its NaNs on the device. */
KERNEL double smallest(int n, const double *a, double least)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "reduction into 'least'" } */
        least = least < a[i] ? least : a[i];
#pragma kernel_end
    return least;
}

KERNEL void weigh(int m, int n, const int key[m][n], const double a[m][n], double *weight)
{
#pragma kernel_start reduction(+ : weight)
    for (int i = 0; i < m; i++) /* { dg-optimized "reduction into 'weight'" } */
        for (int j = 0; j < n; j++)
            weight[key[i][j] & 7] += a[i][j] * a[i][j];
#pragma kernel_end
}

/* The first zero of either sign stays. */
KERNEL void lowest(int n, const int *key, const double *a, double *low)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "reduction into 'low'" } */
        if (-a[i] < low[key[i] & 7])
            low[key[i] & 7] = -a[i];
#pragma kernel_end
}

enum {
    M = 37,
    N = 150
};

static void extremes(const double *a, double start)
{
    double y[M];
    printf("%a %a\n", largest(M, N, (void *)a, start), smallest(M * N, a, start));
    if (isnan(start))
        return;
    row_maxima(M, N, (void *)a, y);
    SHOW(y, M);
}

int main(void)
{
    double *a = new_doubles(M * N), weight[8] = {0}, low[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    int *key = new_ints(M * N, 0, 99);
    weigh(M, N, (void *)key, (void *)a, weight);
    weigh(1, 2, (void *)key, (void *)a, weight);
    for (int k = 0; k < 8; k++)
        printf("value weights %.17g\n", weight[k]);
    extremes(a, 0.5);
    extremes(a, NAN);

    for (int i = 0; i < M * N; i++)
        a[i] = a[i] < 0 ? a[i] : key[i] & 8 ? 0.0 : -0.0;
    extremes(a, -1);
    lowest(M * N, key, a, low);
    SHOW(low, 8);
    a[M * N - 3] = NAN;
    extremes(a, -1);
}
