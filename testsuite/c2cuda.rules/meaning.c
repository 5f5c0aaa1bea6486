/* A rule's constants, types and scopes are C's.
   { dg-options -fplugin-arg-c2cuda-rules=../meaning.rules }
   { dg-targets cpu } { dg-prune-output "no loop in this region" } */
#include <math.h>

#include "arrays.h"

static void patterns(int n, const int *whole, const float *single)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        A[0][i] = whole[i] / 2;       /* { dg-bogus "rule" } */
        A[1][i] = whole[i] / 2.0;     /* { dg-optimized "'half' .* is applied" } */
        A[2][i] = whole[i] / -3.0;    /* { dg-bogus "rule" } */
        A[3][i] = whole[i] / -3;      /* { dg-optimized "'negative' .* is applied" } */
        A[4][i] = single[i] * 0.1F;   /* { dg-bogus "rule" } */
        A[5][i] = single[i] * 0.1;    /* { dg-optimized "'tenth' .* is applied" } */
        A[6][i] = abs(whole[i]) / 5;  /* { dg-bogus "rule" } */
        A[7][i] = fabsf(single[i]) / 5; /* { dg-bogus "rule" } */
        A[8][i] = fabs(single[i]) / 5;  /* { dg-optimized "'size' .* is applied" } */
    }
#pragma kernel_end
}

static void results(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        A[0][i] = 21; /* { dg-optimized "'fifth' .* is applied" } */
        A[1][i] = 22; /* { dg-optimized "'mask' .* is applied" } */
        A[2][i] = 23; /* { dg-optimized "'wide' .* is applied" } */
        A[3][i] = 24; /* { dg-optimized "'scope' .* is applied" } */
        A[4][i] = 25; /* { dg-missed "'after' .* uses 'k' where an inner block may have changed it" } */
    }
#pragma kernel_end
}

static void counters(int n, int step, const double *x)
{
    REGION(for (int i = 1; i < n; i++) A[0][i] += 1;) /* { dg-missed "'walk' .* uses 'x' where an inner block" } */
    REGION(for (int i = 2; i < n; i++) A[1][i] += 1;) /* { dg-missed "'parity' .* uses 'x' where an inner block" } */
    REGION(for (int i = 3; i < n; i++) A[2][i] = x[i * step] + 26;) /* { dg-optimized "'strided' .* is applied" } */
}

/* What wraps around in the program must do so in the rule. */
static void wrapping(int n, unsigned char *restrict p, unsigned char *restrict q, int *restrict w)
{
    REGION(for (int i = 0; i < n; i++) A[0][i] = (unsigned char)(p[i] * q[i]);) /* { dg-bogus "rule '" } */
    REGION(for (int i = 0; i < n; i++) A[1][i] = (unsigned char)~p[i];) /* { dg-bogus "rule '" } */
    REGION(for (int i = 4; i < n; i++) A[2][i] = (unsigned char)(i + 200);) /* { dg-bogus "rule '" } */
    REGION(for (int i = 4; i < n; i++) A[3][i] = i + 200;) /* { dg-optimized "'shifted' .* is applied" } */
    REGION(for (unsigned i = 5; i < (unsigned)n; i++) A[4][i] = w[i] / i;) /* { dg-bogus "rule '" } */
    REGION(for (int i = 5; i < n; i++) A[5][i] = w[i] / i;) /* { dg-optimized "'quotient' .* is applied" } */
    REGION(for (int i = 0; i < n; i++) p[i] = p[i] * q[i];) /* { dg-optimized "'product' .* is applied" } */
    REGION(for (int i = 0; i < n; i++) q[i] = ~p[i];) /* { dg-optimized "'flipped' .* is applied" } */
    SHOW(q, n);
}

/* A conversion that C would not make by itself must be in the pattern. */
static void casts(int n, const int *w, const float *f, int x)
{
    REGION(for (int i = 0; i < n; i++) A[5][i] = (double)x + x * f[i];) /* { dg-bogus "rule '" } */
    REGION(for (int i = 0; i < n; i++) A[6][i] = x * f[i] - (double)x;) /* { dg-bogus "rule '" } */
    REGION(for (int i = 0; i < n; i++) A[7][i] = x * f[i] - x;) /* { dg-optimized "'second' .* is applied" } */
    REGION(for (int i = 5; i < n; i++) A[8][i] = w[i] / (double)i;) /* { dg-bogus "rule '" } */
    REGION(for (int i = 6; i < n; i++) A[0][i] = (float)w[i];) /* { dg-bogus "rule '" } */
    REGION(for (int i = 6; i < n; i++) A[1][i] = w[i];) /* { dg-optimized "'copy' .* is applied" } */
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        A[2][i] = (unsigned)w[i] + 28.0; /* { dg-bogus "rule '" } */
        A[3][i] = w[i] + 28.0;           /* { dg-optimized "'cast' .* is applied" } */
        A[4][i] = w[i] > 29 ? (float)w[i] : w[i + 1]; /* { dg-bogus "rule '" } */
    }
#pragma kernel_end
}

int main(void)
{
    const int n = (int)runtime(N);
    float single[N];
    for (int i = 0; i < N; i++)
        single[i] = (float)random_double();
    TRY(patterns(n, new_ints(N, -99, 99), single));
    TRY(results(n));
    TRY(casts(n, new_ints(N + 1, -999999999, 999999999), single, (int)runtime(123456789)));
    TRY(wrapping(n, (unsigned char *)new_ints(N, -999, 999), (unsigned char *)new_ints(N, -999, 999),
                 new_ints(N, -99, 99)));
    TRY(counters(n, n / 20, B[0]));
}
