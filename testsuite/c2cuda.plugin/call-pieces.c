/* The loops of a function that a region calls run in parallel, whatever else stays sequential. */
/* { dg-levels -O0 -O2 } { dg-targets cpu } { dg-options "-g -fexceptions -Wall -Wextra -Winline -Werror -Wno-unknown-pragmas" } */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 20000 };
static double a[N], b[N];

static double sweep(const double *from, double *to, int n)
{
    double change = 0;
    for (int i = 1; i < n - 1; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
        to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
    for (int i = 1; i < n - 1; i++)
        if (fabs(to[i] - from[i]) > change)
            change = fabs(to[i] - from[i]);
    return change;
}

static void converge(void)
{
    double change = 99;
#pragma kernel_start
    while (change > 0.5) /* { dg-missed "stays sequential" } */
        change = sweep(a, b, N) + sweep(b, a, N);
#pragma kernel_end
    printf("%a\n", change);
}

static void in_condition(double *far)
{
#pragma kernel_start
    for (int t = 0; t < 4 && sweep(a, b, N) > 0; t++) {
        a[rand() % N] += 1;
        memcpy(a + 1, b + 1, sizeof a / 2); /* { dg-optimized "memcpy.* runs in parallel" } */
        memcpy(b, a, sizeof a);             /* { dg-optimized "runs in parallel" } */
        memmove(far, a, sizeof a / 4);      /* { dg-optimized "memmove.* runs in parallel" } */
    }
#pragma kernel_end
}

static inline __attribute__((always_inline)) int twice(int x)
{
    return 2 * x;
}

/* FROM and TO are swapped here, and the caller goes on using its own. */
static __attribute__((noinline)) double *solve(double *from, double *to, int n, int steps)
{
    for (int t = 0; t < twice(steps) + 1; t++) { /* { dg-missed "loop over 't' stays sequential: it calls 'rand'" } */
        for (int i = 0; i < n; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
            to[i] = from[i] / 2 + t;
        to[rand() % n] = -1;
        double *old = from;
        from = to;
        to = old;
    }
    return from;
}

static double *through(double *from, double *to, int n)
{
    srand(n);
    return solve(from, to, n, 1);
}

static void only_a_call(double *x, double *y, int n)
{
#pragma kernel_start
    double *result = through(x, y, twice(n));
#pragma kernel_end
    printf("%d %a %a\n", result == y, x[3], y[3]);
}

/* The lifter makes one variable of a parameter and all its later values. */
static int count_down(int *cells, int left)
{
    while (left > 0 && rand() >= 0) {
        for (int i = 0; i < N; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
            cells[i] += left;
        left -= 2;
    }
    return left;
}

static int leaves_early(int limit)
{
    static int cells[N];
#pragma kernel_start
    for (int round = 1; round < 9; round++)
        if (count_down(cells, round) + cells[7] > limit)
            return round;
#pragma kernel_end
    return -1;
}

static void halve(double *x, int n)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
        x[i] += 1;
    if (n > 100)
        halve(x, n / 2); /* { dg-missed "this call of 'halve' stays sequential: .*recursive" } */
    x[n - 1] *= 2;
}

static void recursive(void)
{
#pragma kernel_start
    halve(a, N);
#pragma kernel_end
}

static void reports(int *steps)
{
    for (int i = 0; i < N; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
        b[i] += 1;
    *steps += printf("step\n");
}

static void on_leaving(const int *steps)
{
    for (int i = 0; i < N; i++)
        b[i] += *steps;
}

/* The call has a second way out, to the cleanup. */
static void may_throw(void)
{
    int steps __attribute__((cleanup(on_leaving))) = 0;
#pragma kernel_start
    while (steps < 9)
        reports(&steps);
#pragma kernel_end
}

/* Its memory would not be given back until the caller returned. */
static void with_alloca(int n)
{
    char *bytes = __builtin_alloca(n);
    for (int i = 0; i < n; i++) /* { dg-bogus "runs in parallel" } */
        bytes[i] = 'a';
    printf("%.3s\n", bytes);
}

/* A copy would define the label again. */
static __attribute__((noipa)) void with_label(void)
{
    __asm__ volatile("only_once:");
    for (int i = 0; i < N; i++) /* { dg-bogus "runs in parallel" } */
        a[i] += 1;
}

static __attribute__((noipa)) void *call_site(void)
{
    for (int i = 0; i < N; i++) /* { dg-bogus "runs in parallel" } */
        a[i] += 1;
    return __builtin_return_address(0);
}

static void not_inlined(void)
{
#pragma kernel_start /* { dg-warning "no loop in this region was improved" } */
    with_alloca(N); /* { dg-missed "this call of 'with_alloca' stays sequential: it uses 'alloca'" } */
    with_label();   /* { dg-missed "this call of 'with_label' stays sequential" } */
    void *first = call_site();  /* { dg-missed "this call of 'call_site' stays sequential" } */
    void *second = call_site(); /* { dg-missed "this call of 'call_site' stays sequential" } */
#pragma kernel_end
    with_label();
    printf("%d\n", first == second);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i % 7;
    converge();
    in_condition(b + N / 2);
    only_a_call(a, b, N / 2);
    printf("%d\n", leaves_early(10));
    recursive();
    may_throw();
    not_inlined();
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += (a[i] + 2 * b[i]) * (i % 5);
    printf("%a\n", sum);
}
/* { dg-parallel in=converge } { dg-parallel in=in_condition } { dg-parallel in=only_a_call } */
/* { dg-parallel in=leaves_early } { dg-parallel in=recursive } { dg-parallel in=may_throw } */
