// Products that are added and subtracted in turn are not fused, though the vectoriser would.
// { dg-targets cpu }
#include "../c2cuda.cases/check.h"

static void rotate(int n, double *out, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        const double re = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        const double im = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
        out[2 * i] = re;
        out[2 * i + 1] = im;
    }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(1001);
    double *out = new_doubles(2 * n), *a = new_doubles(2 * n), *b = new_doubles(2 * n);
    rotate(n, out, a, b);
    SHOW(out, 2 * n);
}

// { dg-parallel }
