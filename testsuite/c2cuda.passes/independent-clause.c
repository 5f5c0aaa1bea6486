// The clause frees the outermost loops from conflicts in memory, and from nothing else.
#include "../c2cuda.cases/check.h"

static void scatter(int n, double *out, const int *target, const double *in)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel on your word" }
        out[target[i]] = 0.5 * out[target[i]] + in[i];
#pragma kernel_end
}

static void scan_rows(int n, int m, int *a, const int *row)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++)     // { dg-optimized "'i' runs in parallel on your word" }
        for (int j = 1; j < m; j++) // { dg-missed "'j' stays sequential" }
            a[row[i] * m + j] += a[row[i] * m + j - 1];
#pragma kernel_end
}

static void carried(int n, unsigned *out, unsigned state)
{
#pragma kernel_start independent // { dg-warning "" }
    for (int i = 0; i < n; i++)  // { dg-missed "'state' carries a value" }
        out[i] = state = state * 5 + 1;
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(211), m = runtime(9);
    int *target = allocate(n * sizeof *target), *a = new_ints((n + 3) * m, 0, 99);
    double *out = new_doubles(n + 3), *in = new_doubles(n);
    for (int i = 0; i < n; i++)
        target[i] = i * 17 % n + 2;

    scatter(n, out, target, in);
    SHOW(out, n + 3);
    scan_rows(n, m, a, target);
    SHOW(a, (n + 3) * m);
    carried(n, (unsigned *)a, 1);
    SHOW(a, n);
}

// { dg-parallel } { dg-profile "calls == 2" }
