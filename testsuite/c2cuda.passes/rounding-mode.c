// CPU threads round as their caller does, and a device takes only the default mode.
// { dg-options -frounding-math }
#include <fenv.h>

#include "../c2cuda.cases/check.h"

static void divide(int n, double *out, const double *in, double x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        out[i] = in[i] / 3 + (float)in[i] * (x / 7);
#pragma kernel_end
}

int main(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    double *in = new_doubles(500), *out = new_doubles(500);
    for (int m = 0; m < 5; m++) {
        fesetround(modes[m]);
        divide(runtime(500), out, in, in[0]);
        SHOW(out, 500);
    }
}

// { dg-profile "calls == 5 && parallel_launches == 5" cpu }
// { dg-profile "cuda == 2 && cpu == 3" cuda } { dg-reason "default floating-point mode" cuda }
