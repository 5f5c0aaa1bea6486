// Whether a[i] and a[i+k] conflict is decided on entry, from k and the length of the loop.
#include "../c2cuda.cases/check.h"

static void shift(int n, int k, double *a)
{
#pragma kernel_start
    // { dg-optimized {'i' runs in parallel unless 'a\[[ik+]+\]' meets 'a\[[ik+]+\]'$} .+1 }
    for (int i = 0; i < n; i++)
        a[i] = a[i + k] * 0.75;
#pragma kernel_end
}

int main(void)
{
    static const int distances[] = {100, 0, -100, 99, 1, -1, -99};
    double *a = new_doubles(300);
    for (int d = 0; d < 7; d++) {
        shift(runtime(100), distances[d], a + 100);
        SHOW(a, 300);
    }
}

// { dg-parallel } { dg-profile "calls == 3 && serial == 4" } { dg-reason {^'a\[.*' meets 'a\[} }
