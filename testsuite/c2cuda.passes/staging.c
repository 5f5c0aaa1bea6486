// A "shared kernel" array is staged by the kernels that only read it, if it fits.
// { dg-options "-fplugin-arg-c2cuda-qualifiers" } { dg-rerun "GPUSIM_MAX_GRID=2,2,2" cuda }
#include "../c2cuda.cases/check.h"

#ifndef __C2CUDA__
#define shared
#define kernel
#endif

struct tap {
    short offset;
    float weight;
};

shared kernel float scale[300];
shared kernel struct tap taps[9];
shared kernel double huge[9000];

int main(void)
{
    int n = runtime(70), m = runtime(45);
    double *in = new_doubles(n * m + 9), *out = new_doubles(n * m);
    for (int k = 0; k < 9; k++)
        taps[k] = (struct tap){k * 5 % 9, 1.0f / (k + 1)};
    for (int k = 0; k < 9000; k++)
        huge[k] = k;

#pragma kernel_start block(16, 4)
    for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
        scale[j + 100] = j * 0.25f;
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < 9; k++)
                out[i * m + j] += in[i * m + j + taps[k].offset] * taps[k].weight *
                                  scale[100 + j * j % m] + huge[i];
#pragma kernel_end
    SHOW(out, n * m);
}

// { dg-parallel } { dg-scan-times *.cu "__shared__ .* staged_scale_.300" 1 }
// { dg-scan *.cu "__shared__ .* staged_taps" } { dg-scan-not *.cu "staged_huge" }
