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

CASE(reads_leftovers)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-bogus "'i' runs in parallel unless" }
        for (int j = 0; j < n - i; j++)
            work[j] = a[i + j] + m;
        for (int j = 0; j < m; j++)
            if (out[i] > 0)
                out[i] -= work[j];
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
        if (a[i] > 0)
            continue;
        for (int j = 0; j < m; j++)
            work[j] = a[i + j];
        for (int j = 0; j < m; j++)
            out[i] += work[m - 1 - j];
    }
#pragma kernel_end
}

CASE(any_element)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'work" }
        for (int j = 0; j < 4; j++)
            work[j] = a[i + j] * m;
        out[i] = work[(int)(a[i] * 99) & 7];
        work[5] = out[i];
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, double *, const double *, double *) = {
        read_first, reads_leftovers, sometimes_filled, cut_short, sometimes_skipped, any_element};
    int n = runtime(200), m = runtime(19);
    double *a = new_doubles(n + m), *out = new_doubles(n), *work = new_doubles(n);
    a[n - 1] = 0.9;
    for (int k = 0; k < 6; k++) {
        cases[k](n, m, out, a, work);
        SHOW(out, n);
        SHOW(work, n);
    }
}
