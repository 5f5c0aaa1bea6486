// Unsigned subscripts and counters are taken as linear only in the calls where they do not wrap.
#include "../c2cuda.cases/check.h"

static void subscript(int n, unsigned char start, int *ring)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        ring[(unsigned char)(start + i)] += i;
#pragma kernel_end
}

static void counter(unsigned first, unsigned end, int *a)
{
#pragma kernel_start
    for (unsigned i = first; i != end; i++) // { dg-optimized "'i' runs in parallel" }
        a[i - first] -= i % 7;
#pragma kernel_end
}

int main(void)
{
    int *a = new_ints(256, -99, 99);
    subscript(runtime(200), runtime(56), a);
    subscript(runtime(200), runtime(57), a);
    SHOW(a, 256);
    counter(runtime(4000000000), runtime(4000000200), a);
    counter(runtime(4294967200), runtime(100), a);
    SHOW(a, 256);
}

// { dg-parallel in=subscript } { dg-profile "calls == 1 && serial == 1" in=subscript }
// { dg-reason "wraps around" in=subscript }
// { dg-parallel in=counter } { dg-profile "calls == 1 && serial == 1" in=counter }
// { dg-reason "wraps around" in=counter }
