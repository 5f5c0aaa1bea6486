// Work arrays through which one iteration reaches another, or the code after the loop.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

#define CASE(name) static void name(int n, int m, double *out, const double *a, double *work)

CASE(read_first)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel as a wavefront" }
        for (int j = 0; j < m; j++) {
            work[j] = a[i + j];
            out[i] += work[m - 1 - j];
        }
#pragma kernel_end
}

CASE(shrinking)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'work" }
        for (int j = 0; j < n - i; j++)
            work[j] = a[i + j] + m;
        out[i] = work[0];
    }
#pragma kernel_end
}

CASE(sometimes_filled)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel as a wavefront" }
        for (int j = 0; j < m; j++)
            if (a[i + j] > 0)
                work[j] = a[i + j];
        for (int j = 0; j < m; j++)
            out[i] += work[j];
    }
#pragma kernel_end
}

CASE(cut_short)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'work" }
        for (int j = 0; j < m; j++) {
            if (a[i + j] > 0.8)
                break;
            work[j] = a[i + j];
        }
        for (int j = 0; j < m; j++)
            out[i] += work[j];
    }
#pragma kernel_end
}

CASE(sometimes_skipped)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'work" }
        for (int j = 0; j < m; j++)
            work[j] = a[i + j];
        if (a[i] > 0)
            continue;
        for (int j = 0; j < m; j++)
            work[j] += work[m - 1 - j];
        out[i] = work[0];
    }
#pragma kernel_end
}

CASE(with_gaps)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'work" }
        for (int j = 0; j < m; j++)
            work[2 * j] = a[i + j];
        for (int j = 0; j < m; j++)
            out[i] += work[2 * j] * work[j];
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, double *, const double *, double *) = {
        read_first, shrinking, sometimes_filled, cut_short, sometimes_skipped, with_gaps};
    int n = runtime(200), m = runtime(19);
    double *a = new_doubles(n + m), *out = new_doubles(n), *work = new_doubles(n);
    a[n - 1] = 0.9;
    for (int k = 0; k < 6; k++) {
        cases[k](n, m, out, a, work);
        SHOW(out, n);
        SHOW(work, n);
    }
}
