// Gathers whose indices or sources change while the region runs.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

static void gather(int n, int *out, const int *index, const int *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        out[i] = x[index[i]];
#pragma kernel_end
    SHOW(out, n);
}

static void sparse(int n, int *out, const int *start, const int *column, const int *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int k = start[i]; k < start[i + 1]; k++)
            out[i] = x[column[k]];
#pragma kernel_end
    SHOW(out, n);
}

static void iterate(int steps, int n, int *x, int *y, const int *index)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            y[i] = x[index[i]] + 1;
        for (int i = 0; i < n / 2; i++)
            x[i] = y[i] / 2;
    }
#pragma kernel_end
    SHOW(x, n);
}

static void in_place(int n, int *x, const int *index)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-missed "may read what .* wrote.*dependence" }
        x[i] = x[index[i]] + 1;
#pragma kernel_end
    SHOW(x, n);
}

static void fresh_indices(int n, int *out, int *index, const int *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        index[i] = n - 1 - i;
    for (int i = 0; i < n; i++)
        out[i] = x[index[i]];
#pragma kernel_end
    SHOW(out, n);
}

int main(void)
{
    int n = runtime(2000), wild = 1 << 30;
    int *x = new_ints(n, 0, n - 1), *index = new_ints(n + 1, 0, n - 1), *out = new_ints(n, 0, 0);
    int *start = new_ints(n + 1, 0, 0), *chain = new_ints(n + 1, wild, wild);
    gather(n, out, index, x);
    gather(n, x, index, x);

    // Each index is wild until the iteration before it has run.
    chain[0] = 1;
    gather(n, chain + 1, chain, x);
    for (int i = 1; i <= n; i++) {
        start[i] = i;
        chain[i] = wild;
    }
    sparse(n, chain + 1, start, chain, x);
    sparse(n, out, start, index, x);

    iterate(3, n, x, out, index);
    in_place(n, x, index);
    fresh_indices(n, out, new_ints(n, wild, wild), x);
}

// { dg-profile "calls == 1 && serial == 2" in=gather } { dg-reason ".out. overlaps .index." }
// { dg-profile "calls == 1 && serial == 1" in=sparse } { dg-reason ".out. overlaps .column." }
// { dg-parallel in=iterate }
