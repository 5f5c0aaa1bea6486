/* { dg-options -fplugin-arg-c2cuda-rules=../unconditional.rules }
   { dg-targets cpu } { dg-prune-output "no loop in this region" } { dg-bogus "on your word" 0 } */
#include "arrays.h"

static void fusion(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "rule 'fusion' at ../unconditional.rules:2 is applied" } */
        a[i] *= 3;
    for (int j = 0; j < n; j++)
        b[j] -= a[j];
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed {'fusion' .* break a dependence, as 'a\[j\+1\]' reads what 'a\[i\]' wrote} } */
        a[i] *= 3;
    for (int j = 0; j < n; j++)
        b[j] -= a[j + 1];
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "'fusion' .* the bounds differ" } */
        a[i] *= 3;
    for (int j = 0; j < n / 2; j++)
        b[j] -= a[j];
#pragma kernel_end
}

static void interchange(int n, const int *length)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-missed "'interchange' .* break a dependence" } */
        for (int j = 0; j < n - 1; j++)
            A[i][j] = A[i - 1][j + 1] * 0.5;
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "'interchange' .* a jump leaves" } */
        for (int j = 0; j < n; j++)
            if ((B[i][j] *= 1.5) > 1.4)
                break;
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "'interchange' .* not applied: a bound" } */
        for (int j = 0; j < length[i]; j++)
            C[i][j] *= 2;
#pragma kernel_end
}

static void swap(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        a[i] = a[i] * a[i] + 1; /* { dg-optimized "'swap' .* is applied" } */
        b[i] = b[i] * b[i] + 2;
    }
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        a[i] = a[i] * a[i] + 1; /* { dg-missed "'swap' .* break a dependence" } */
        b[i] = a[i] * b[i] + 2;
    }
#pragma kernel_end
}

static void split(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 3; i < n; i++) { /* { dg-missed "'split' .* break a dependence" } */
        a[i] = b[i - 1] * 0.5;
        b[i] = a[i] - 1;
    }
    double t = 0;
    for (int i = 3; i < n; i++) { /* { dg-missed "'split' .* 't' carries a value" } */
        t = t * 0.5 + a[i];
        b[i] = t;
    }
#pragma kernel_end
}

static void own_headers(int n, double *a, double *b)
{
    REGION(for (int i = 4; i < n; i++) a[i] *= b[i - 1];) /* { dg-optimized "'reversal' .* is applied" } */
    REGION(for (int i = 4; i < n; i++) a[i] *= a[i - 1];) /* { dg-missed "'reversal' .* break a dependence" } */
    REGION(for (int i = 5; i < n; i++) b[i] -= b[i - 1];) /* { dg-optimized "'strips' .* is applied" } */
    REGION(for (int i = 6; i < n; i++) b[i] -= b[i - 2];) /* { dg-optimized "'unrolling' .* is applied" } */
}

/* The bounds are not affine, so only the dependences can be checked. */
static void ragged(int n, const int *length)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 4; j < length[i]; j++) /* { dg-missed "'reversal' .* break a dependence" } */
            A[i][j] += A[i][j - 1];
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n / 10; i++)
        for (int j = 4; j < i * i; j++) /* { dg-missed "'reversal' .* break a dependence" } */
            B[i][j] += B[i][j - 1];
#pragma kernel_end
}

static void unswitched(int n, double *a, double x)
{
#pragma kernel_start
    for (int i = 8; i < n; i++) { /* { dg-optimized "'unswitching' .* is applied" } */
        if (x > 0)
            a[i] += a[i - 1];
        else
            a[i - 2] *= a[i];
    }
#pragma kernel_end
}

static void unnamed(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 3; i < n; i++) /* { dg-missed "'split' .* as an intermediate result at line [0-9]+ carries a value" } */
        b[i] = a[i] > 0 ? a[i - 1]++ : 3;
#pragma kernel_end
}

static void guarded(int n, double *a, double *b, const double *c)
{
#pragma kernel_start
    for (int i = 7; i < n; i++) { /* { dg-optimized "'guarded' .* is applied" } */
        if (c[i] > 0) {
            a[i] *= 3;
            b[i] *= a[i];
        }
    }
#pragma kernel_end
#pragma kernel_start
    for (int i = 7; i < n; i++) { /* { dg-missed "'guarded' .* may change the test at line [0-9]+, which decides what runs" } */
        if (a[i] > 0) {
            a[i] -= 0.5;
            b[i] *= 3;
        }
    }
#pragma kernel_end
}

static void branches(int n, const signed char *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (A[9][c[i]] > 0) /* { dg-optimized "'branches' .* is applied" } */
            B[0][i] = 1;
        if (A[9][c[i]] > 0)
            C[0][i] = 1;
    }
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (A[9][c[i]] > 0) /* { dg-bogus "'branches'" } */
            B[1][i] = 1;
        if (A[9][(unsigned char)c[i]] > 0)
            C[1][i] = 1;
    }
#pragma kernel_end
}

static struct {
    double sums[N], unused;
} totals;

static void member(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)     /* { dg-optimized "'interchange' .* is applied" } */
        for (int j = 0; j < n; j++) /* { dg-missed {the sum into 'totals.sums\[i\]' would change its rounding} } */
            totals.sums[i] += A[j][i];
#pragma kernel_end
    SHOW(totals.sums, n);
}

int main(void)
{
    const int n = (int)runtime(N);
    TRY(fusion(n, A[0], B[0]));
    TRY(interchange(n, new_ints(N, 0, N)));
    TRY(swap(n, A[0], B[0]));
    TRY(split(n, A[0], B[0]));
    TRY(own_headers(n + 1, A[0], B[0]));
    TRY(branches(n / 10, (signed char[]){-1, -2, -3, -4, -5, -6, 7}));
    TRY(member(n));
    TRY(ragged(n, new_ints(N, 0, N)));
    TRY(unswitched(n, A[0], A[1][0] * A[1][0]));
    TRY(unswitched(n, A[0], -A[1][0] * A[1][0]));
    TRY(unnamed(n, A[0], B[0]));
    TRY(guarded(n, A[0], B[0], C[0]));
}
