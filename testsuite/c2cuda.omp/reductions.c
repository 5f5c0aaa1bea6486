/* A reduction is taken only if the loop does what the clause says.  Otherwise OpenMP's answer
   depends on its team. */
/* { dg-options "-fopenmp -Wall -Wextra -Werror -fplugin-arg-c2cuda-regions=omp" } { dg-levels -O0 -O2 } */
/* { dg-targets cpu cuda } { dg-parallel } */
#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { N = 6000 };

static int a[N], b[N];
static double x[N];
static short everywhere;

static long plus(long sum, int term)
{
    return sum + term;
}

static int greater(int p, int q)
{
    return p > q ? p : q;
}

static void add_to(long *sum, int term)
{
    *sum += term;
}

static void agreeing(void)
{
    long count = 0, down = 9, helped = 1, pointed = 2;
#pragma omp parallel for reduction(+ : count, helped, pointed, everywhere, down)
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        count++;
        down -= a[i];
        helped = plus(helped, a[i]);
        add_to(&pointed, a[i]);
        everywhere += a[i] & 1;
    }
    printf("%ld %ld %ld %ld %d\n", count, down, helped, pointed, everywhere);

    int low = 50, high = -1, top = 0;
    double least = 1e9, most = 0, peak = 0, trough = 1e9;
#pragma omp parallel for reduction(min : low, least, trough) reduction(max : high, top, most, peak)
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        if (a[i] < low)
            low = a[i];
        if (high <= a[i])
            high = a[i];
        top = greater(top, a[i]);
        least = fmin(least, x[i]);
        most = most > x[i] ? most : x[i];
        peak = x[i] > peak ? x[i] : peak;
        trough = trough < x[i] ? trough : x[i];
    }
    printf("%d %d %d %g %g %g %g\n", low, high, top, least, most, peak, trough);

    int found = 0, changed = 0, sound = 1, any = 0, all = 1, bits = 0;
#pragma omp parallel for reduction(|| : found, bits) reduction(max : changed) reduction(&& : sound, all) \
    reduction(| : any)
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        if (a[i] == 100)
            found = 1;
        if (a[i] == 7)
            changed = 1;
        if (a[i] == 8)
            sound = 0;
        any = any || a[i] > 99;
        all &= a[i] >= 0;
        bits |= a[i];
    }
    printf("%d %d %d %d %d %d\n", found, changed, sound, any, all, bits);
}

static void assigning(void)
{
    long s = 5;
#pragma omp parallel for schedule(static) reduction(+ : s)
    for (int i = 0; i < N; i++) /* { dg-missed "'i' stays OpenMP's: it does more with 's' than its 'reduction' clause says" } */
        if (a[i] == 100)
            s = 1;
    printf("flag %ld\n", s);
#pragma omp parallel for schedule(static) reduction(+ : s)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 's'" } */
        b[i] = s = a[i];
    printf("last %ld\n", s);
#pragma omp parallel for schedule(static) reduction(+ : s)
    for (int i = 0; i < N; i++) /* { dg-missed "stays OpenMP's" } */
        s = 4;
    printf("constant %ld\n", s);
#pragma omp parallel for schedule(static) reduction(+ : s)
    for (int i = 0; i < 2; i++) /* { dg-missed "stays OpenMP's" } */
        s = a[i + 1];
    printf("short %ld\n", s);
#pragma omp parallel for schedule(static) reduction(| : s)
    for (int i = 0; i < N; i++) { /* { dg-missed "does more with 's'" } */
        if (i == 100)
            s = 64;
        if (i == N - 100)
            s = 128;
    }
    printf("two flags %ld\n", s);
}

static void other_operators(void)
{
    long s = 5;
#pragma omp parallel for schedule(static) reduction(* : s)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 's'" } */
        s += a[i] == 3;
    printf("product %ld\n", s);
#pragma omp parallel for schedule(static) reduction(max : s)
    for (int i = 0; i < N; i++) { /* { dg-missed "does more with 's'" } */
        b[i] = a[i];
        s++;
    }
    printf("count %ld\n", s);

    int low = 1000, high = 0, at = 0;
#pragma omp parallel for schedule(static) reduction(+ : low)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 'low'" } */
        low = greater(low, a[i]);
#pragma omp parallel for schedule(static) reduction(max : high, at)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 'at'" } */
        if (a[i] > high) {
            high = a[i];
            at = i;
        }
    printf("extremes %d %d %d\n", low, high, at);
}

static void reading_a_part(void)
{
    long s = 0;
#pragma omp parallel for schedule(static) reduction(+ : s)
    for (int i = 0; i < N; i++) /* { dg-missed "does more with 's'" } */
        b[i] = ++s;
    printf("running %ld %d\n", s, b[N - 1]);
#pragma omp parallel reduction(+ : s)
    {
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* { dg-missed "does more with 's'" } */
            s += a[i];
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) /* { dg-missed "does more with 's'" } */
            b[i] = s;
    }
    printf("later %ld %d\n", s, b[N - 1]);
}

int main(void)
{
    omp_set_num_threads(3);
    for (int i = 0; i < N; i++) {
        a[i] = i % 101;
        x[i] = (i * 37 % 1009) / 8.0 + 1;
    }
    agreeing();
    assigning();
    other_operators();
    reading_a_part();
    return 0;
}
