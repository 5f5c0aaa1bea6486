// Complex numbers as inputs, results, members, arguments and operands of comparisons.
// { dg-levels -O0 -O2 }
// { dg-options -g }
#include <complex.h>

#include "../c2cuda.cases/check.h"

enum {
    N = 2003
};
struct sample {
    float complex value;
    float weight;
};
static double complex z[N];
static struct sample samples[N], copies[N];
static int flags[N];

static double complex turned(double complex x, double complex by)
{
    if (x == by)
        return 0;
    return conj(x) * by - x;
}

static double complex last_of(int n, double complex by)
{
    double complex last = 1;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        last = turned(z[i], by) + 2 * I;
        z[i] = -last / 3;
    }
#pragma kernel_end
    return last;
}

static void members(int n, float complex wanted)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        copies[i] = samples[i];
        flags[i] = (samples[i].value != wanted) + 2 * (creal(z[i]) < cimag(z[i]));
        samples[i].value += z[i] * samples[i].weight;
        __imag__ z[i] = __real__ samples[i].value;
    }
#pragma kernel_end
}

static void orbits(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        double complex x = 0;
        for (int step = 0; step < 4; step++)
            x = x * x + z[i];
        z[i] = x;
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        const double re = random_double(), im = random_double();
        z[i] = CMPLX(re, im);
        samples[i] = (struct sample){CMPLXF(i % 3, i % 5), (float)re};
    }
    for (int n = 0; n <= N; n += N) {
        const double complex last = last_of(runtime(n), z[5]);
        printf("%a %a\n", creal(last), cimag(last));
    }
    members(runtime(N), CMPLXF(1, 2));
    orbits(runtime(N));
    SHOW(z, N);
    SHOW(samples, N);
    SHOW(copies, N);
    SHOW(flags, N);
}

// { dg-parallel in=last_of }
// { dg-parallel in=members }
// { dg-parallel in=orbits }
