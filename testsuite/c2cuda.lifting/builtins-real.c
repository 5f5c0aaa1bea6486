/* The exact functions of libm give the plain build's bits on every target, and its errno. */
/* { dg-levels -O0 -O2 } { dg-parallel } { dg-bogus {\[(unsupported|call)\]} 0 } */
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

static const double edges[] = {0, -0.0, 0.5, -1.5, 2.5, 0.49999999999999994, 1 + DBL_EPSILON, 123.456, -1e18, 1e19, DBL_MAX,
                               DBL_MIN, 3 * DBL_TRUE_MIN, FLT_MAX, 5 * FLT_TRUE_MIN, -INFINITY};
static const int powers[] = {0, 1, -1, -53, 127, -149, -150, 300, 1023, 1024, -1022, -1074, -1075, 2090, INT_MAX, INT_MIN};
enum { EDGES = 16, N = EDGES * EDGES };
static double reals[N][8];
static long wholes[N][5];

static void tabulate(int n)
{
    errno = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        const double x = edges[i / EDGES];
        const int is_negative = signbit(x);
        int exponent, narrow_exponent;
        reals[i][0] = ldexp(x, powers[i % EDGES]);
        reals[i][1] = scalbnf(x, powers[i % EDGES]);
        reals[i][2] = frexp(x, &exponent);
        reals[i][3] = frexpf(x, &narrow_exponent);
        reals[i][4] = modf(x, &reals[i][5]);
        reals[i][6] = fdim(i, x);
        reals[i][7] = remainder(i, 7.5);
        wholes[i][0] = lround(x);
        wholes[i][1] = llrint(x);
        wholes[i][2] = lroundf(x);
        wholes[i][3] = exponent * 10000 + narrow_exponent;
        wholes[i][4] = fpclassify(x) + 10 * isinf(x) + 100 * isnormal(x) + (is_negative ? 1000 : 0) + 2000 * !is_negative;
    }
#pragma kernel_end
    printf("errno %d\n", errno);
}

int main(void)
{
    tabulate(2 * EDGES + 4);
    tabulate(N);
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 8; k++)
            printf("%a ", reals[i][k]);
        for (int k = 0; k < 5; k++)
            printf("%ld ", wholes[i][k]);
        putchar('\n');
    }
}
