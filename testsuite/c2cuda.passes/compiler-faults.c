// Code that GCC's vectoriser, nvcc or PoCL gets wrong unless the generated source guards against it.
#include "../c2cuda.cases/check.h"
#include <math.h>

static float weighted_rows(int p, const float *weight, float (*b)[160])
{
    float sum = 0;
    for (int l = 0; l < p; l++)
        for (int q = 2; q >= 0; q--)
            sum += weight[q] * fabsf(b[l][q]);
    return sum;
}

static void reversed_terms(int n, int p, float *sum, const float *weight, float (*b)[160])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        sum[i] = weighted_rows(p, weight, b + i);
#pragma kernel_end
}

static void choice_of_loads(int n, int m, int *out, const int *in, int *state)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            state[i] = state[i] * 3 % 1001 + (in[i * m + j] < 0 ? out[i * m + j] : j);
            out[i * m + j] = out[i * m + j] & 1 ? in[j] : state[i];
        }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(37), m = runtime(60);
    float *sum = allocate(n * sizeof *sum), (*b)[160] = allocate((n + m) * sizeof *b);
    const float weight[] = {1e3f, 0.37f, 1e-3f};
    for (int l = 0; l < n + m; l++)
        for (int q = 0; q < 160; q++)
            b[l][q] = (float)random_double();
    reversed_terms(n, m, sum, weight, b);
    SHOW(sum, n);

    int *out = new_ints(n * m, 0, 99), *in = new_ints(n * m, -99, 99), *state = new_ints(n, 0, 9);
    choice_of_loads(n, m, out, in, state);
    SHOW(out, n * m);
    SHOW(state, n);
}

// { dg-parallel } { dg-profile "calls == 2" } { dg-rerun "C2CUDA_ISA=avx2" cpu }
// { dg-scan *.c {stay_scalar\(\);} } { dg-scan *.cu {int \*state_} }
// { dg-opencl pocl }
