// Variables that only seem to follow from the counter, and verdicts in the user's counters.
// { dg-levels -O0 -O2 } { dg-targets cpu } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

#define CASE(name) static void name(int n, int *out, int *a)

CASE(overwritten_source)
{
    int before = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'before' carries" }
        int old = a[i];
        a[i] = old + before;
        before = old;
    }
#pragma kernel_end
    out[0] = before;
}

CASE(sometimes_kept)
{
    int before = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'before' carries" }
        out[i] = before;
        if (a[i] & 1)
            before = i;
    }
#pragma kernel_end
}

CASE(unlike_arms)
{
    int k = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'k' carries" }
        if (a[i] & 1) {
            out[i] = k;
            k += 2;
        } else {
            a[i] = k++;
        }
    }
#pragma kernel_end
}

CASE(reflected_in_data)
{
    int x = 1;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "stays sequential: 'x' carries" }
        out[i] = x;
        x = a[i] - x;
    }
#pragma kernel_end
}

// The rows are empty from i == 50 on, so the sum of their lengths is no parabola.
CASE(rows_run_out)
{
    int k = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        for (int j = i; j < 50; j++)
            out[i] += a[j] * k++;
    }
#pragma kernel_end
    a[0] = k;
}

CASE(by_twos)
{
#pragma kernel_start
    for (int i = 3; i < n; i += 2) // { dg-missed {'a\[i-2\]' reads what 'a\[i\]' wrote} }
        a[i] += a[i - 2] ^ out[i];
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int *, int *) = {
        overwritten_source, sometimes_kept, unlike_arms, reflected_in_data, rows_run_out, by_twos};
    for (int k = 0; k < 6; k++) {
        for (int n = 49; n < 54; n++) {
            int *a = new_ints(60, 0, 99), *out = new_ints(60, 0, 99);
            cases[k](n, out, a);
            SHOW(a, 60);
            SHOW(out, 60);
        }
    }
}
