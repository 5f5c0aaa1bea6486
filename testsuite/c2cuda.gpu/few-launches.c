/* Code for one thread joins a neighbour, and borders get a grid as small as they are. */
/* { dg-targets cuda } */
/* { dg-counters "launches == 2" in=two_sums } */
/* { dg-counters "launches == 3 * 5" in=remove_least } */
/* { dg-counters "launches == 4" in=scale_by_sum } */
/* { dg-counters "launches == 1 && threads <= 256" in=frame } */
/* { dg-counters "launches == 1 && threads < 30 * 30 * 30 / 8" in=faces } */
/* { dg-counters "launches == 2 * 19" in=factor } */
#include "../c2cuda.cases/check.h"

#define KERNEL static __attribute__((noipa)) void

KERNEL two_sums(int n, const int *a, int start, int *out)
{
#pragma kernel_start
    int sum = start, most = 0;
    for (int i = 0; i < n; i++) { /* { dg-optimized "as a reduction" } */
        sum += a[i];
        most = a[i] > most ? a[i] : most;
    }
    out[0] = sum;
    out[1] = sum / (most + 1);
#pragma kernel_end
}

KERNEL remove_least(int n, int *a, int *order)
{
#pragma kernel_start
    for (int step = 0; step < 5; step++) {
        int least = 1000, at = 0;
        for (int i = 0; i < n; i++) { /* { dg-optimized "as a reduction" } */
            if (a[i] < least) {
                least = a[i];
                at = i;
            }
        }
        for (int i = 0; i < n; i++)
            a[i] = a[i] == least ? 999 : a[i];
        order[step] = at;
    }
#pragma kernel_end
}

/* The last statement reads what the loop before it stores, and must wait for that. */
KERNEL scale_by_sum(int n, int *a, int *out)
{
#pragma kernel_start
    int sum = 0;
    for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction" } */
        sum += a[i];
    for (int i = 0; i < n; i++)
        a[i] += sum;
    *out = a[n / 2] + sum;
#pragma kernel_end
}

KERNEL frame(int m, int n, int a[m][n])
{
#pragma kernel_start
    for (int i = 0; i < m; i++) /* { dg-optimized "runs in parallel" } */
        for (int j = 0; j < n; j++)
            if (i == 0 || i == m - 1 || j == 0 || j == n - 1)
                a[i][j] += i - 2 * j;
#pragma kernel_end
}

KERNEL faces(int n, int a[n][n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                if (i == 0 || j == n - 1 || k == 0)
                    a[i][j][k] += i + 2 * j + 3 * k;
#pragma kernel_end
}

KERNEL factor(int n, double a[n][n])
{
#pragma kernel_start
    for (int k = 0; k < n - 1; k++) {
        for (int i = k + 1; i < n; i++) { /* { dg-optimized "runs in parallel" } */
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
    }
#pragma kernel_end
}

int main(void)
{
    int *a = new_ints(30 * 30 * 30, 0, 500), out[8] = {0};
    two_sums(3000, a, 7, out);
    remove_least(3000, a, out + 2);
    scale_by_sum(3000, a, out + 7);
    SHOW(out, 8);
    frame(101, 130, (void *)a);
    faces(30, (void *)a);
    SHOW(a, 30 * 30 * 30);
    double *matrix = new_doubles(20 * 20);
    factor(20, (void *)matrix);
    SHOW(matrix, 20 * 20);
}
