/* Recursion in the tail and calls through known pointers need no call, so a GPU runs them too. */
/* { dg-levels -O0 -O2 } { dg-parallel } */
#include <math.h>
#include <stdio.h>

enum { N = 500 };
static int out[N], digits[N][8];
static double y[N];

static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }

static int collatz(long n, int steps)
{
    if (n == 1)
        return steps;
    if (n & 1)
        return collatz(3 * n + 1, steps + 1);
    return collatz(n / 2, steps + 1);
}

static void spell(int row, int place, int n)
{
    if (place == 8)
        return;
    digits[row][place] = n % 3;
    spell(row, place + 1, n / 3);
}

static double square(double x) { return x * x; }
static double twice(double (*f)(double), double x) { return f(f(x)); }
static double (*const usual)(double) = square;

int main(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "runs in parallel" } */
        out[i] = gcd(i * 7, 360) + 1000 * collatz(i + 1, 0);
        y[i] = twice(square, i) + twice(sqrt, i) + usual(i);
        spell(i, 0, i);
    }
#pragma kernel_end
    for (int i = 0; i < N; i++)
        printf("%d %a %d\n", out[i], y[i], digits[i][i % 8]);
}
