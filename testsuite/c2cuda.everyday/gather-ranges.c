// The entry finds the range of a gather, and reads no index that the original would not.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"
#include "fence.h"

static void sparse(int n, double *y, const int *start, const int *column, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        double sum = 0;
        for (int k = start[i + 1] - 1; k >= start[i]; k--)
            sum += x[column[k]] * k;
        y[i] = sum;
    }
#pragma kernel_end
    SHOW(y, n);
}

static void skipping(int n, double *y, const int *skip, const int *index, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        if (skip[i])
            continue;
        y[i] = x[index[i]];
    }
#pragma kernel_end
    SHOW(y, n);
}

static void nested_skip(int n, double *y, const int *skip, const int *index, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        if (i > 3) {
            y[i] += 1;
            if (skip[i])
                continue;
            y[i] *= 3;
        }
        y[i] += x[index[i]];
    }
#pragma kernel_end
    SHOW(y, n);
}

static void whole_rows(int n, int m, double *y, const int *index, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            y[i * m + j] = x[index[i] / 8 * m - j];
#pragma kernel_end
    SHOW(y, n * m);
}

int main(void)
{
    enum { N = 700, USED = 600, HALF = 256 };
    double *x = (double *)allocate_fenced(2 * HALF * sizeof *x) + HALF, *y = new_doubles(N * 7);
    int *index = allocate_fenced(USED * sizeof *index);
    int *start = new_ints(N + 1, 0, 0), *skip = new_ints(N, 0, 1);
    for (int i = -HALF; i < HALF; i++)
        x[i] = random_double();
    for (int i = 0; i < USED; i++)
        index[i] = random_int(-HALF, HALF - 1);

    sparse(N, y, start, NULL, NULL);
    for (int i = 0; i < N; i++) {
        int end = start[i] + random_int(0, 1) * 3;
        start[i + 1] = end < USED ? end : USED;
        skip[i] |= i >= USED;
    }
    sparse(runtime(N), y, start, index, x);
    sparse(runtime(0), y, NULL, NULL, NULL);
    skipping(runtime(N), y, skip, index, x);
    nested_skip(runtime(N), y, skip, index, x);
    whole_rows(runtime(USED), runtime(7), y, index, x);
    whole_rows(runtime(N), runtime(0), y, NULL, NULL);
}

// { dg-parallel in=sparse } { dg-parallel in=skipping }
// { dg-parallel in=whole_rows } { dg-profile "serial == 0" }
