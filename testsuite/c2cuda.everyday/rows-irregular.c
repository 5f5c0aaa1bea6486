// Rows that repeat, overlap, are null, are jagged or change places.
// { dg-levels -O0 -O2 }
#include "fence.h"
#include "rows.h"

static void add(int n, int m, double **a, double **b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            a[i][j] = a[i][j] / 2 + b[i][j];
#pragma kernel_end
    show_rows(a, n, m);
}

static void where_present(int n, int m, double **a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        if (a[i])
            for (int j = 0; j < m; j++)
                a[i][j] += j;
#pragma kernel_end
    show_rows(a, n, m);
}

static void triangle(int n, double *sums, double **a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j <= i; j++)
            sums[i] += a[i][j];
#pragma kernel_end
    SHOW(sums, n);
}

static void rotate(int steps, int n, int m, double **a)
{
#pragma kernel_start
    for (int t = 1; t < steps; t++) { // { dg-missed "'t' stays sequential" }
        double *first = a[0];
        a[0] = a[t];
        a[t] = first;
        for (int i = 1; i < n; i++)
            for (int j = 0; j < m; j++)
                a[i][j] -= first[j] + a[0][j] * i;
    }
#pragma kernel_end
    show_rows(a, n, m);
}

static void alternate(int steps, int n, int m, double **a, double **b)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) { // { dg-missed "'t' stays sequential" }
        for (int i = 1; i < n; i++)
            for (int j = 0; j < m; j++)
                b[i][j] = a[i - 1][j] + a[i][j];
        double **old = a;
        a = b;
        b = old;
    }
#pragma kernel_end
    show_rows(a, n, m);
}

int main(void)
{
    int n = runtime(70), m = runtime(41);
    double **a = new_rows(n, m), **b = new_rows(n, m), **jagged = new_rows(n, 0);
    rotate(4, n, m, a);
    alternate(3, n, m, a, b);

    b[5] = b[60];
    add(n, m, a, b);
    add(n, m, b, a);
    b[5] = a[69] + 1;
    add(n, m, a, b);
    add(n - 1, m, a + 1, a);

    a[0] = a[33] = a[69] = NULL;
    where_present(n, m, a);

    for (int i = 0; i < n; i++) {
        jagged[i] = allocate_fenced((i + 1) * sizeof **jagged);
        jagged[i][i / 2] = random_double();
    }
    triangle(n, new_doubles(n), jagged);
}

// { dg-profile "calls == 1 && serial == 3" in=add } { dg-reason "the rows of .a. overlap" }
// { dg-profile "calls == 0" in=rotate } { dg-parallel in=alternate }
// { dg-parallel in=where_present } { dg-parallel in=triangle }
