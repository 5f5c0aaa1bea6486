// Register tiles take mixed types, and run what vectors cannot do one lane at a time.
// One operand moves with all three counters, so that they are not packed contractions.
#include "../c2cuda.cases/check.h"
#include <errno.h>
#include <math.h>

static short offsets[256];

static void bytes(int n, int m, const signed char *a, const unsigned char *b, short *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            int sum = j;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * m + j] - offsets[i + j + k];
            c[i * m + j] = (short)(sum >> 3);
        }
#pragma kernel_end
}

static void layer(int n, int m, const float *a, const float *b, float *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) {
            double sum = i == j ? 1 : 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * m + j] - offsets[i + j + k];
            if (sum > -1)
                c[i * m + j] = sqrtf((float)sum);
        }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(23), m = runtime(87);
    for (int i = 0; i < 256; i++)
        offsets[i] = (short)(i % 5 - 2);
    short *c = new_bytes(n * m * sizeof *c);
    bytes(n, m, new_bytes(n * n), new_bytes(n * m), c);
    SHOW(c, n * m);

    float *a = allocate(n * m * sizeof *a), *out = allocate(n * m * sizeof *out);
    for (int i = 0; i < n * m; i++)
        a[i] = (float)random_double();
    errno = 0;
    layer(n, m, a, a, out);
    printf("%d\n", errno == EDOM);
    for (int i = 0; i < n * m; i++)
        out[i] = isnan(out[i]) ? -1 : out[i];
    SHOW(out, n * m);
}

// { dg-parallel } { dg-profile "calls == 2" }
// { dg-rerun "C2CUDA_ISA=baseline" cpu } { dg-rerun "C2CUDA_ISA=avx2" cpu }
// { dg-scan *.c {wider\(int, 16, vector_at\(unsigned char, 16} }
// { dg-scan *.c {wider\(double, 8,} } { dg-scan-not *.c {_pack_lanes} }
