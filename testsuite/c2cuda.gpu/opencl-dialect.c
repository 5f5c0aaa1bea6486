// What OpenCL C spells differently from CUDA, or would round differently if it were not told.
// { dg-targets cpu opencl } { dg-profile "calls == 7 && regions == 7" }
// { dg-scan *.cl "FP_CONTRACT OFF" } { dg-scan-not *.cl "FP_CONTRACT ON" }
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000 };

static void show(const char *name, const void *bytes, size_t size)
{
    unsigned long hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 1000003 + ((const unsigned char *)bytes)[i];
    printf("%s %lx\n", name, hash);
}

static void rounding(int n, const float *x, const double *y, float *f, double *d)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        f[4 * i] = x[i] * x[i] - 1.1f;
        f[4 * i + 1] = sqrtf(x[i]) / (x[i] + 3);
        f[4 * i + 2] = x[i] * 1e-42f;
        f[4 * i + 3] = i % 3 ? nearbyintf(x[i] * 7) : -INFINITY;
        d[i] = i % 7 ? y[i] * y[i] - 1.1 + fabs(y[i] - 1) * 1e-320 : HUGE_VAL;
    }
#pragma kernel_end
}

// A kernel can take no bool, and its size in memory is the vendor's choice.
static void truths(int n, bool invert, const bool *in, bool *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        out[i] = in[i] != invert && i % 5;
#pragma kernel_end
}

static void narrow(int n, const signed char *a, const unsigned short *b, short *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        const signed char low = a[i] < a[n - 1 - i] ? a[i] : a[n - 1 - i];
        const unsigned short high = b[i] > 40000 ? b[i] : 40000;
        out[i] = (short)(abs(low) + high + labs(i - 500L));
    }
#pragma kernel_end
}

// One place in global and in private memory is used as two types.
union word {
    float real;
    unsigned bits;
    unsigned char bytes[4];
};

static void punned(int n, union word *words)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        union word own[4];
        for (int k = 0; k < 4; k++)
            own[k].real = (float)(i + k);
        words[i].real = (float)i;
        words[i].bits += own[i & 3].bits >> 12;
        words[i].real *= 2;
        words[i].bytes[i & 1] ^= own[~i & 3].bytes[2];
    }
#pragma kernel_end
}

// The pointers lie outside what the device holds, and some rows are stored in part.
static void rows(int first, int n, float **global, const float *local)
{
#pragma kernel_start
    for (int kernel = first; kernel < n; kernel++)
        for (int half = 500; half < 540; half++)
            if (local[half + kernel] > 0.5f)
                global[kernel][half] += local[half];
#pragma kernel_end
}

static void errors(int n, const float *x, float *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        out[i] = i == 77 ? (float)isnan(fmodf(x[i], x[0])) : x[i];
#pragma kernel_end
}

static void prints(int n, const float *x, int *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        out[i] = i * i;
        if (i % 300 == 1)
            printf("%d %a %ld\n", i, x[i], (long)i << 40);
    }
#pragma kernel_end
}

int main(void)
{
    static float x[N], f[4 * N], table[20][N];
    static double y[N], d[N];
    static bool in[N], out[N];
    static signed char a[N];
    static unsigned short b[N];
    static short c[N];
    static union word words[N];
    static int squares[N];
    float *pointers[20];

    for (int i = 0; i < N; i++) {
        x[i] = (float)(y[i] = i * 37 % 1009 / 701.0);
        in[i] = i % 3;
        a[i] = (signed char)(i * 7);
        b[i] = (unsigned short)(i * 991);
    }
    for (int i = 0; i < 20; i++)
        pointers[i] = table[i * 7 % 20];

    rounding(N, x, y, f, d);
    show("floats", f, sizeof f);
    show("doubles", d, sizeof d);
    truths(N, true, in, out);
    show("truths", out, sizeof out);
    narrow(N, a, b, c);
    show("narrow", c, sizeof c);
    punned(N, words);
    show("punned", words, sizeof words);
    rows(5, 20, pointers, x);
    show("rows", table, sizeof table);
    errno = 0;
    errors(N, x, f);
    printf("errno %d\n", errno);
    prints(N, x, squares);
}
