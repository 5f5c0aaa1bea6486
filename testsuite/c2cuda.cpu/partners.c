// Iterations that pair off need no survey, if a test lets one of each two run.
// { dg-scan-not *.c2cuda.c {(exchange|add_and_subtract|flip)\w*_survey} }
// { dg-profile "calls == 4" in=exchange } { dg-profile "calls == 4" in=add_and_subtract }
// { dg-profile "calls == 4" in=flip }
#include "../c2cuda.cases/check.h"

static void exchange(int n, int mask, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        const int other = i ^ mask;
        if (other > i && other < n && a[i] > a[other]) {
            const double old = a[i];
            a[i] = a[other];
            a[other] = old;
        }
    }
#pragma kernel_end
}

static void add_and_subtract(int n, int mask, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        if (!(i & mask)) {
            const double x = a[i], y = a[i | mask];
            a[i] = x + y;
            a[i | mask] = x - y;
        }
#pragma kernel_end
}

static void flip(int n, int mask, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        a[i ^ mask] = a[i ^ mask] / 2 + i;
#pragma kernel_end
}

#define NEAR_MISS(name, test, statement)                                                           \
    static void name(int n, int mask, double *a)                                                   \
    {                                                                                              \
        _Pragma("kernel_start") for (int i = 0; i < n; i++) if (test) statement;                   \
        _Pragma("kernel_end")                                                                      \
    }

// { dg-prune-output "no loop|stays|could not" }
NEAR_MISS(both_run, a[i] > -2, a[i] += a[i ^ mask])              // { dg-bogus "parallel$" }
NEAR_MISS(either_runs, i < (i ^ mask) || i % 3, a[i] += a[i ^ mask]) // { dg-bogus "parallel$" }
NEAR_MISS(no_involution, i < (i | mask), a[i | mask] += a[i])    // { dg-bogus "parallel$" }
NEAR_MISS(other_mask, !(i & (mask + 1)), a[i ^ mask] += a[i])    // { dg-bogus "parallel$" }
NEAR_MISS(neighbour, i < (i ^ mask), a[(i ^ mask) + 1] += a[i])  // { dg-bogus "parallel$" }

int main(void)
{
    enum { N = 1 << 12 };
    static const int masks[] = {0, 1, 37, 1024};
    double *a = new_doubles(N + 1);
    for (int i = 0; i < 4; i++) {
        const int n = runtime(N), mask = runtime(masks[i]);
        exchange(n - 100 * i, mask, a);
        add_and_subtract(n, mask, a);
        flip(n - 100 * i, mask, a);
        both_run(n, mask, a);
        either_runs(n, mask, a);
        no_involution(n, mask, a);
        other_mask(n, mask, a);
        neighbour(n, mask, a);
        SHOW(a, N + 1);
    }
}
