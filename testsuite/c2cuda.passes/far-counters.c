// Loops that share a kernel although their counters are far apart, and loops that are tiled by hand.
#include <sys/mman.h>

#include "../c2cuda.cases/check.h"

static void two_ranges(long n, long low, long high, int *a)
{
#pragma kernel_start
    for (int t = 0; t < 2; t++) {
        for (long i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            a[i] += t;
        for (long i = low; i < high; i++)
            a[i] *= 3;
    }
#pragma kernel_end
}

static void tiled(int n, int *a)
{
#pragma kernel_start
    for (int tile = 0; tile < n; tile += 8) // { dg-optimized "'tile' runs in parallel, as one with" }
        for (int i = tile; i < tile + 8 && i < n; i++)
            a[i] += i;
#pragma kernel_end
}

int main(void)
{
    long n = runtime(1000), far = runtime(1L << 31);
    int *a = mmap(NULL, (far + n) * sizeof *a, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (a == MAP_FAILED || mprotect(a, 4096, PROT_READ | PROT_WRITE) ||
        mprotect(a + far, 4096, PROT_READ | PROT_WRITE))
        abort();
    two_ranges(n, 500, 900, a);
    two_ranges(n, far, far + n, a);
    tiled(n, a);
    SHOW(a, n);
}

// { dg-profile "calls == 1 && serial == 1" in=two_ranges } { dg-reason "too far apart" }
// { dg-parallel in=tiled }
