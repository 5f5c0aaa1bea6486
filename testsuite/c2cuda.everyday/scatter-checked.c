// Scatters run in parallel when the entry finds that no two iterations meet.
// { dg-levels -O0 -O2 }
#include <math.h>

#include "../c2cuda.cases/check.h"
#include "fence.h"

static void add_at(int n, const int *to, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel unless two iterations reach one element of 'y'" }
        if (to[i] >= 0)
            y[to[i]] = y[to[i]] / 3 + x[i];
#pragma kernel_end
    SHOW(y, n);
}

// An element that one iteration reads and another stores is a conflict too.
static void move(int n, const int *to, const int *from, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel unless two iterations" }
        a[to[i]] = a[from[i]] + i;
#pragma kernel_end
    SHOW(a, 2 * n);
}

static void scale_rows(int rows, const int *start, const double *by, double *value)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "parallel unless two iterations" }
        for (int k = start[i]; k < start[i + 1]; k++)
            value[k] = value[k] * by[i] + 1;
#pragma kernel_end
    SHOW(value, 3 * rows);
}

static void reverse_digits(int bits, double *a)
{
    int n = 1 << bits;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel unless two iterations" }
        int j = 0;
        for (int b = 0; b < bits; b += 2)
            j = j << 2 | (i >> b & 3);
        if (i < j) {
            double t = a[i];
            a[i] = a[j];
            a[j] = t;
        }
    }
#pragma kernel_end
    SHOW(a, n);
}

static void permute_rows(int n, int m, const int *to, const int *in, int *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless two iterations" }
        for (int j = 0; j < m; j++)
            out[to[i] * m + j] = in[i * m + j];
#pragma kernel_end
    SHOW(out, n * m);
}

// Its rows keep the iterations apart, so only the range of the columns is checked.
static void within_rows(int n, int m, const int *column, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless 'a' overlaps" }
        for (int k = 0; k < 5; k++)
            a[i * m + column[i + k]] = a[i * m + column[i]] + k;
#pragma kernel_end
    SHOW(a, (n + 1) * m);
}

// Every step meets the one before it, and the loop inside must not pay for finding that out.
static void steps(int count, int n, const int *to, int *a)
{
#pragma kernel_start
    for (int t = 0; t < count; t++) // { dg-missed "'t' stays sequential" }
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless two iterations" }
            a[to[i]] = a[to[i]] / 2 + t;
#pragma kernel_end
    SHOW(a, n);
}

int main(void)
{
    int n = runtime(1009);
    int *to = new_ints(n, 0, 0), *from = new_ints(n, n, 2 * n - 1), *a = new_ints(7 * n, 0, 99);
    double *x = new_doubles(3 * n), *y = allocate_fenced(n * sizeof *y);
    for (int i = 0; i < n; i++)
        to[i] = (i * 31 + 7) % n;
    permute_rows(n, 7, to, a, new_ints(7 * n, 0, 0));
    steps(2, n, to, a);
    move(n, to, from, a);
    from[n - 1] = to[0];
    move(n, to, from, a);
    from[n - 1] = to[n - 1];
    move(n, to, from, a);

    to[5] = to[900] = -(1 << 30);
    add_at(n, to, x, y);
    to[0] = to[n - 1];
    add_at(n, to, x, y);

    for (int i = 0; i <= n; i++)
        a[i] = i ? a[i - 1] + i % 4 : 0;
    scale_rows(n, a, y, x);
    a[n / 2] -= 5;
    scale_rows(n, a, y, x);
    reverse_digits(8, x);

    int *column = new_ints(n + 5, 0, 5);
    within_rows(n, 6, column, a);
    column[3] = 6;
    within_rows(n, 6, column, a);
}

// { dg-profile "calls == 1 && serial == 1" in=add_at } { dg-profile "calls == 2 && serial == 1" in=move }
// { dg-profile "calls == 1 && serial == 1" in=scale_rows } { dg-parallel in=reverse_digits }
// { dg-parallel in=steps } { dg-parallel in=permute_rows } { dg-profile "calls == 1 && serial == 1" in=within_rows }
// { dg-reason "two iterations reach one element of .y." } { dg-reason "subscript of .a. leaves its row" }
