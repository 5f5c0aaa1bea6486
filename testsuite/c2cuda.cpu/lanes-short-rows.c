// The short rows of a sparse matrix stay scalar, even where their sums may be regrouped.
// { dg-targets cpu } { dg-options -ffast-math } { dg-parallel }
// { dg-scan-not *.c2cuda.c {vector\(double, [0-9]+\) sum_} }
#include "../c2cuda.cases/check.h"

static void multiply(int n, const int *start, const int *column, const double *value,
                     const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
#pragma kernel_end
}

int main(void)
{
    enum {
        N = 300,
        LONGEST = 9,
        ENTRIES = N * LONGEST
    };
    static int start[N + 1];
    static double value[ENTRIES], x[N], y[N];
    for (int i = 0; i < N; i++) {
        start[i + 1] = start[i] + random_int(0, LONGEST);
        x[i] = random_int(-9, 9);
    }
    for (int k = 0; k < ENTRIES; k++)
        value[k] = random_int(1, 9);
    multiply(N, start, new_ints(ENTRIES, 0, N - 1), value, x, y);
    for (int i = 0; i < N; i++)
        printf("%d\n", (int)y[i]);
    return 0;
}
