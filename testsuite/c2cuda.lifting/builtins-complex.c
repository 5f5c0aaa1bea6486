/* On the CPU, the functions that are made of exp, sin and the like give the plain build's bits. */
/* { dg-levels -O0 -O2 } { dg-targets cpu } { dg-parallel } */
#define _GNU_SOURCE
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

static const double edges[] = {0, -0.0, 1e-310, 0.3, -2, 4, 88.5, 100, 180, 709.5, -800, 1419, 1500, 1e9, INFINITY, -INFINITY, NAN};
enum { EDGES = 17, N = EDGES * EDGES };
static double complex out[N][5];

static void tabulate(int n)
{
    errno = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        const double complex z = CMPLX(edges[i / EDGES], edges[i % EDGES]);
        double sine, cosine;
        sincos(i * 0.37, &sine, &cosine);
        out[i][0] = cexp(z);
        out[i][1] = cexpf(conj(z));
        out[i][2] = CMPLX(cabs(z), carg(z));
        out[i][3] = CMPLX(sine, cosine);
        out[i][4] = CMPLX(exp10(i / 9.0), tgamma(0.5 + i / 9.0));
    }
#pragma kernel_end
    printf("errno %d\n", errno);
}

static void show(double x)
{
    isnan(x) ? printf("nan ") : printf("%a ", x);
}

int main(void)
{
    tabulate(2 * EDGES);
    tabulate(N);
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 5; k++)
            show(creal(out[i][k])), show(cimag(out[i][k]));
        putchar('\n');
    }
}
