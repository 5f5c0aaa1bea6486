// A local array that only the region uses is private even where data decide who fills it last.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

#define CASE(name) static void name(int n, double *out, const double *a)

static void difference(const double *p, const double *q, double *d)
{
    for (int k = 0; k < 3; k++)
        d[k] = p[k] - q[k];
}

CASE(near_pairs)
{
    double d[3];
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 0; j < n; j++) {
            if (a[i] * a[j] < 0.5)
                continue;
            difference(a + i, a + j, d);
            for (int k = 0; k < 3; k++)
                out[i] += d[k] * d[2 - k];
        }
#pragma kernel_end
}

CASE(declared_in_region)
{
#pragma kernel_start
    {
        double d[3];
        for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
            difference(a + i, a, d);
            for (int k = 0; k < 3; k++)
                out[i] += d[k] * d[2 - k];
        }
    }
#pragma kernel_end
}

CASE(read_afterwards)
{
    double d[3] = {0};
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-missed "stays sequential: 'd" }
        if (a[i] > 0) {
            difference(a + i, a, d);
            for (int k = 0; k < 3; k++)
                out[i] += d[k] * d[2 - k];
        }
#pragma kernel_end
    SHOW(d, 3);
}

CASE(address_kept)
{
    double d[3], *last = out;
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        difference(a + i, a, d);
        for (int k = 0; k < 3; k++)
            out[i] += d[k] * d[2 - k];
        last = d;
    }
#pragma kernel_end
    SHOW(last, 3);
}

int main(void)
{
    static void (*const cases[])(int, double *, const double *) = {near_pairs, declared_in_region,
                                                                   read_afterwards, address_kept};
    double *a = new_doubles(100), *out = new_doubles(100);
    for (int k = 0; k < 4; k++) {
        cases[k](runtime(90), out, a);
        SHOW(out, 100);
    }
}

// { dg-parallel in=near_pairs } { dg-parallel in=declared_in_region }
