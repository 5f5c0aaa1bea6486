/* { dg-options -fplugin-arg-c2cuda-rules=../trusted.rules }
   { dg-targets cpu } { dg-prune-output "no loop in this region" } */
#include <math.h>
#include <string.h>

#include "arrays.h"

enum direction {
    BACKWARDS,
    FORWARDS
};

/* Only the rules call these.  { dg-stderr "^axpy 70\n(axpy 10\n){3}dot 70\n" } */
static void axpy(int n, double alpha, const double *x, double *y, enum direction direction)
{
    fprintf(stderr, "axpy %d\n", n);
    for (int i = 0; i < n && direction == FORWARDS; i++)
        y[i] += alpha * x[i];
}

double dot(double sum, long n, const double *x, const double *y)
{
    fprintf(stderr, "dot %ld\n", n);
    for (long i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static inline double halve(double x)
{
    return x / 2;
}

static void cube(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        const double whole = i % 100;
        a[i] = pow(whole, 3); /* { dg-optimized "'square' .* is applied on your word; C2CUDA_VERIFY=1 tests it" } */
    }
    for (int i = 0; i < n; i++)
        a[i] = pow(a[i], 0.25); /* { dg-missed "'square' .* its condition 'expr_is_constant.2. and EXPR.2. == 3' is false" } */
#pragma kernel_end
}

/* Overlap and a false condition leave the loop.  { dg-profile "calls == 1 && serial == 2" in=scaled } */
static void scaled(int n, double factor, const double *from, double *to)
{
#pragma kernel_start
    for (int k = 0; k < n; k++) /* { dg-optimized "'axpy' .* on your word" } { dg-optimized "is replaced by the result of a rule" } */
        to[k] += from[k] * factor;
#pragma kernel_end
}

/* The calls keep their order and their thread, and the loops around them see what they store. */
static void rows(int n)
{
#pragma kernel_start
    for (int k = 0; k < n; k++) /* { dg-optimized "runs in parallel" } */
        B[1][k] = k;
    for (int row = 0; row < 3; row++) /* { dg-missed "the calls that a rule has put in it keep their order" } */
        for (int k = 0; k < 10; k++)  /* { dg-optimized "'axpy' .* on your word" } */
            A[row][k + 2] = 3 * B[row][k] + A[row][k + 2];
    for (int k = 0; k < n; k++) /* { dg-optimized "runs in parallel" } */
        C[0][k] = A[1][k];
#pragma kernel_end
}

static void product(int n, const double *x, const double *y)
{
    double s = 1;
    REGION(for (int i = 0; i < n; i++) s = x[i] * y[i] + s;) /* { dg-optimized "'dot' .* on your word" } */
    printf("%a\n", s);
}

static void transpose(int n, double **table)
{
#pragma kernel_start
    for (int r = 0; r < n; r++) /* { dg-optimized "runs in parallel" } */
        for (int c = 0; c < n; c++)
            A[r][c] = B[c][r] / 4; /* { dg-optimized "'flat' .* on your word" } */
    for (int r = 0; r < n; r++)    /* { dg-optimized "'transposed' .* on your word" } */
        for (int c = 0; c < n; c++)
            table[r][c] = -B[c][r];
#pragma kernel_end
}

static void clear(double *a)
{
    a[1] = 0;
}

static void set(double *a)
{
    a[2] = 1;
}

static void calls(int n)
{
    REGION(for (int i = 0; i < n; i++) clear(A[1]);) /* { dg-optimized "'named' .* on your word" } */
    REGION(for (int i = 0; i < n; i++) clear(B[i]);) /* { dg-missed "'named' .* 'not uses" } */
    REGION(for (int i = 0; i < n; i++) set(C[i]);)   /* { dg-bogus "'named'" } */
}

static void distances(int n, double *a)
{
    REGION(for (int i = 9; i < n; i++) a[i] = a[i - 2] / 3;) /* { dg-optimized "'idle' .* keeps every" } */
    REGION(for (int i = 9; i < n; i++) a[i] = a[i - 3] / 3;) /* { dg-missed "'idle' .* is false" } */
    REGION(for (int i = 9; i < n; i++) a[i] = a[i - 2] / a[i + 1];) /* { dg-missed "'idle' .* is false" } */
}

/* { dg-profile "calls == 1" in=library } */
static void library(int n, int *whole)
{
    REGION(for (int i = 2; i < n - 2; i++) whole[i] = -1;) /* { dg-optimized "'fill' .* on your word" } */
    SHOW(whole, n);
}

/* A cast that changes a value is part of the expression. */
static void casts(int n, int *whole, const signed char *c, const unsigned *u)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        whole[i] = c[i] * c[i] + 17;                    /* { dg-optimized "'twice' .* on your word" } */
        whole[i + n] = (unsigned char)c[i] * c[i] + 17; /* { dg-bogus "'twice'" } */
        whole[i + 2 * n] = u[i] % 18;                   /* { dg-optimized "'residue' .* on your word" } */
        whole[i + 3 * n] = (int)u[i] % 18;              /* { dg-bogus "'residue'" } */
        A[0][i] = u[i] * 19.0;                          /* { dg-optimized "'widened' .* on your word" } */
        A[1][i] = (float)u[i] * 19.0;                   /* { dg-bogus "'widened'" } */
        A[2][i] = -u[i];                                /* { dg-optimized "'negated' .* on your word" } */
        A[3][i] = -(long)u[i];                          /* { dg-bogus "'negated'" } */
    }
#pragma kernel_end
    SHOW(whole, 4 * n);
}

static void mistakes(int n, double *a, int *whole)
{
    double s = 1;
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        a[i] = 11;         /* { dg-missed "the program does not declare the function 'absent'" } */
        a[i + 100] = 12;   /* { dg-missed "'axpy' takes 5 arguments, not 2" } */
        whole[i] = 13;     /* { dg-missed "argument 3 of 'axpy' points to 'double', not 'int'" } */
        a[i + 200] = 14;   /* { dg-missed "argument 3 of 'axpy' must be a pointer" } */
        a[i + 300] = 15;   /* { dg-missed "'axpy' gives no result" } */
        a[i + 400] = 16;   /* { dg-missed "'SIDEWAYS' is neither in its pattern nor an enumeration constant" } */
        a[i + 500] = 20;   /* { dg-missed "keeps a pointer into an array in 'p'" } */
    }
    for (int i = 1; i < n; i++) /* { dg-missed "'s' is needed afterwards" } */
        s *= a[i];
#pragma kernel_end
    printf("%a\n", s);
}

int main(void)
{
    const int n = (int)runtime(N);
    double *table[N];
    for (int i = 0; i < N; i++)
        table[i] = C[N - 1 - i];
    TRY(cube(n * n, A[0]));
    TRY(scaled(n, 1.5, A[0], B[0]));
    TRY(scaled(n, 1.5, A[0], A[0] + 1));
    TRY(scaled(7, 1.5, A[0], B[0]));
    TRY(rows(n));
    TRY(product(n, A[0], B[0]));
    TRY(transpose(n, table));
    TRY(calls(n));
    TRY(calls(0));
    TRY(distances(n, A[0]));
    TRY(library(n, new_ints(N, 0, 9)));
    TRY(casts(n / 35, new_ints(N, 0, 1), (signed char[]){-3, 5}, (unsigned[]){7, 4000000001}));
    TRY(mistakes(n, A[0], new_ints(N, 0, 1)));
}
