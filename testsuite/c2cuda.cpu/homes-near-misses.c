// Variables that must not be replaced by an element, since the two do not always agree.
// { dg-targets cpu } { dg-options -fplugin-arg-c2cuda-dump=homes } { dg-parallel }
#include "matrices.h"

// { dg-scan compiler {old\.[0-9]+ = 0} }
static void old_value_is_needed(int n, double x[n][n], double l[n][n])
{
#pragma kernel_start
    for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++) {
            double old = 0;
            for (int k = 0; k < i; k++)
                old += l[i][k] * x[k][j];
            x[i][j] = (x[i][j] - old) / l[i][i];
        }
#pragma kernel_end
}

// { dg-scan compiler {own\.[0-9]+ = 1} }
static void loop_reads_the_element(int n, double x[n][n], double l[n][n])
{
#pragma kernel_start
    for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++) {
            double own = 1;
            for (int k = 0; k <= i; k++)
                own += l[i][k] * x[k][j];
            x[i][j] = own / n;
        }
#pragma kernel_end
}

// { dg-scan compiler {some\.[0-9]+ = 2} }
static void not_always_stored(int n, double x[n][n], double l[n][n])
{
#pragma kernel_start
    for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++) {
            double some = 2;
            for (int k = 0; k < i; k++)
                some += l[i][k] * x[k][j];
            if (i != j)
                x[i][j] = some / n;
        }
#pragma kernel_end
}

// { dg-scan compiler {factor\.[0-9]+ = a} }
static void factor_is_overwritten(int n, double a[n][n])
{
#pragma kernel_start
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
            const double factor = a[i][k];
            for (int j = 0; j < n; j++)
                a[i][j] -= factor * a[k][j] / (n * n);
        }
#pragma kernel_end
}

// The first iteration cannot be put off, since it needs the weight as it was.
// { dg-scan compiler {scale\.[0-9]+ = a} }
static void weight_changes_after(int n, double a[n][n], double weight[n])
{
#pragma kernel_start
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
            const double scale = a[i][k] / n;
            for (int j = k; j < n; j++)
                a[i][j] -= scale * a[k][j] * weight[i];
            weight[i] = scale;
        }
#pragma kernel_end
}

int main(void)
{
    const int n = (int)runtime(43);
    double *x = fenced_doubles((size_t)n * n), *l = fenced_system(n);
    old_value_is_needed(n, (void *)x, (void *)l);
    SHOW(x, n * n);
    loop_reads_the_element(n, (void *)x, (void *)l);
    SHOW(x, n * n);
    not_always_stored(n, (void *)x, (void *)l);
    SHOW(x, n * n);
    factor_is_overwritten(n, (void *)l);
    SHOW(l, n * n);
    weight_changes_after(n, (void *)l, x);
    SHOW(l, n * n);
    return 0;
}
