// What all rows of a tile share is computed once, if it is costly and sure to be needed.
// { dg-targets cpu } { dg-parallel }
// { dg-scan-times *.c2cuda.c {double \w*table_\d*\[1024\]} 4 }
#include <errno.h>
#include <math.h>

#include "../c2cuda.cases/check.h"

static void stage(int n, int half, int stride, const double *twiddle, double *a)
{
#pragma kernel_start
    for (int base = 0; base < n; base += 2 * half) // { dg-optimized "runs in parallel" }
        for (int k = 0; k < half; k++) {
            const double odd = twiddle[k * stride] * a[base + k + half];
            a[base + k + half] = a[base + k] - odd;
            a[base + k] += odd;
        }
#pragma kernel_end
}

static void with_recurrence(int n, int half, double step, double *a)
{
#pragma kernel_start
    for (int base = 0; base < n; base += 2 * half) { // { dg-optimized "runs in parallel" }
        double w = 1, lag = 0;
        for (int k = 0; k < half; k++) {
            a[base + k] += w * a[base + k + half];
            const double next = w * step - lag;
            lag = w / 4;
            w = next;
            a[base + k + half] -= w;
        }
    }
#pragma kernel_end
}

// The call that fails in the last column decides errno.
static void with_calls(int n, int m, const double *x, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "runs in parallel" }
        for (int j = 0; j < m; j++) {
            const double first = log(x[j]), second = exp(x[j]);
            a[i * m + j] += (first > -9 ? first : 0) / second;
        }
#pragma kernel_end
}

// A call that all rows share stays with one that they do not.
static void with_own_calls(int n, int m, const double *x, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "runs in parallel" }
        for (int j = 0; j < m; j++) {
            const double first = exp(a[i * m + j]), second = log(x[j]);
            a[i * m + j] = first + (second > -9 ? second : 0) * 2;
        }
#pragma kernel_end
}

// Some columns have no element to load, and each row has its own in the other.
static void near_misses(int n, int m, int stride, const int *place, const double *x, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "runs in parallel" }
        for (int j = 0; j < m; j++)
            a[i * m + j] += (place[j] < m ? x[place[j]] : 0) + x[j * stride + i];
#pragma kernel_end
}

int main(void)
{
    enum { N = 1 << 14, ROWS = 5, COLUMNS = 2500 };
    double *a = new_doubles(N), *x = new_doubles(N);
    for (int half = 1; half < N; half *= 2) {
        stage(runtime(N), half, N / 2 / half, x, a);
        with_recurrence(runtime(N), half, 1.25, a);
    }
    SHOW(a, N);

    for (int last = 0; last < 3; last++) {
        for (int i = 0; i < N; i++)
            a[i] = x[i] = 0.5 + i % 7;
        x[2100] = -1;
        x[last ? 2400 : 10] = 1e9;
        errno = 0;
        with_calls(runtime(ROWS), runtime(COLUMNS), x, a);
        printf("%d\n", errno);
        a[last == 0 ? 2200 : (ROWS - 1) * COLUMNS + (last == 1 ? 2200 : 30)] = 1e9;
        errno = 0;
        with_own_calls(runtime(ROWS), runtime(COLUMNS), x, a);
        printf("%d\n", errno);
        SHOW(a, N);
    }

    static int place[COLUMNS];
    for (int j = 0; j < COLUMNS; j++)
        place[j] = j % 3 ? j : 2000000000;
    near_misses(runtime(ROWS), runtime(COLUMNS), runtime(3), place, x, a);
    SHOW(a, N);
}
