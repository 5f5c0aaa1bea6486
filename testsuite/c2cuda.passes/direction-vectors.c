// A dependence is reported with its two accesses and a direction for each loop.
// { dg-levels -O0 -O2 } { dg-targets cpu }
#include "../c2cuda.cases/check.h"

static void flow(int n, int m, double a[n][m])
{
#pragma kernel_start
    // { dg-missed {^loop over 'i' stays sequential: 'a\[i-1\]\[j\]' reads what 'a\[i\]\[j\]' wrote, direction \(<,=\) \[dependence\]$} .+1 }
    for (int i = 1; i < n; i++)
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel$" }
            a[i][j] = a[i - 1][j] * 0.5 + i;
#pragma kernel_end
}

static void anti(int n, int m, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        // { dg-missed {'a\[i\]\[j\]' overwrites what 'a\[i\]\[j\+1\]' read, direction \(=,<\)} .+1 }
        for (int j = 0; j < m - 1; j++)
            a[i * m + j] = a[i * m + j + 1] - j;
#pragma kernel_end
}

static void output(int n, int m, double a[n][m], double *b)
{
#pragma kernel_start
    // { dg-missed {'b\[j\]' overwrites what 'b\[j\]' wrote, direction \(<,=\)} .+1 }
    for (int i = 0; i < n; i++)
        for (int j = i; j < m; j++) // { dg-optimized "'j' runs in parallel" }
            b[j] = a[i][j];
#pragma kernel_end
}

// Directions follow the order of execution, not the sign of the step.
static void backwards(int n, int m, double a[n][m])
{
#pragma kernel_start
    // { dg-missed {'a\[i\+1\]\[j\]' reads what 'a\[i\]\[j\]' wrote, direction \(<,=\)} .+1 }
    for (int i = n - 2; i >= 0; i--)
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel$" }
            a[i][j] += a[i + 1][j];
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(19), m = runtime(70);
    double *a = new_doubles(n * m), *b = new_doubles(m);
    flow(n, m, (void *)a);
    anti(n, m, a);
    output(n, m, (void *)a, b);
    backwards(n, m, (void *)a);
    SHOW(a, n * m);
    SHOW(b, m);
}

// { dg-profile "calls == 4 && parallel_launches >= 4" }
