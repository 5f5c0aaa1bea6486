// Reductions whose values pass through the parameters of helpers, or through other variables.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

static long plus(long sum, int term)
{
    return sum + term;
}

static unsigned mixed(unsigned bits, unsigned more)
{
    bits ^= more * 2654435761u;
    return bits;
}

static int greater(int p, int q)
{
    return p > q ? p : q;
}

static double lesser(double p, double q)
{
    if (q < p)
        return q;
    return p;
}

static int greatest(int p, int q, int r)
{
    return greater(p, greater(q, r));
}

static void helped(int n, const int *a, const double *x)
{
    long sum = 1, total = 2;
    unsigned bits = 3;
    int high = -5, highest = -7;
    double low = 9;
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "runs in parallel as a reduction" }
        sum = plus(sum, a[i]);
        bits = mixed(bits, a[i]);
        high = greater(high, a[i]);
        highest = greatest(highest, a[i] * 2, a[i - 1]);
        low = lesser(low, x[i]);
        const long next = total + a[i];
        total = next;
    }
#pragma kernel_end
    printf("%ld %ld %u %d %d %a\n", sum, total, bits, high, highest, low);
}

static void nested(int n, const int *a)
{
    int high = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)     // { dg-optimized "as a reduction into 'high'" }
        for (int j = 0; j < n; j++) // { dg-optimized "is part of the reduction of a loop around it" }
            high = greater(high, a[i] - a[j]);
#pragma kernel_end
    printf("%d\n", high);
}

// A copy is still the running value.
static void running(int n, const int *a, long *b)
{
    long sum = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "'sum' carries a value" }
        const long before = sum, after = before + a[i];
        sum = after;
        b[i] = before * 3 + after;
    }
#pragma kernel_end
    SHOW(b, n);
}

// A copy keeps its value when the original changes.
static void exchanged(int n, int *a, int *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "runs in parallel" }
        int p = a[i], q = b[i];
        const int first = p;
        for (int k = 0; k < a[i] % 7; k++) {
            const int old = p;
            p = q;
            if (k & 1)
                q = old - first;
            else
                q = old + p;
        }
        a[i] = p - first;
        b[i] = q;
    }
#pragma kernel_end
    SHOW(a, n);
    SHOW(b, n);
}

int main(void)
{
    const int n = runtime(3001);
    int *a = new_ints(n, -999, 999), *b = new_ints(n, 0, 99);
    double *x = new_doubles(n);
    helped(n, a, x);
    helped(0, a, x);
    nested(200, a);
    running(n, a, allocate(n * sizeof(long)));
    exchanged(n, a, b);
}

// { dg-parallel in=helped } { dg-parallel in=nested } { dg-parallel in=exchanged }
