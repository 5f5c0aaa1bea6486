// On the CPU, library functions give the plain build's bits.
// { dg-levels -O0 -O2 } { dg-targets cpu }
#include <math.h>

#include "../c2cuda.cases/check.h"

enum { N = 500, FUNCTIONS = 5 };

static void tabulate(int n, double out[][FUNCTIONS], const double *in)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        out[i][0] = pow(i % 64, 2);
        out[i][1] = pow(i, in[i]);
        out[i][2] = exp(in[i]);
        out[i][3] = sin(in[i] * i);
        out[i][4] = cosf(in[i]);
    }
#pragma kernel_end
}

int main(void)
{
    static double out[N][FUNCTIONS];
    tabulate(runtime(N), out, new_doubles(N));
    SHOW(out, N);
}

// { dg-parallel }
// { dg-opencl pocl }
