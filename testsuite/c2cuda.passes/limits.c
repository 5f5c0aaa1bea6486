// Past a limit of the analysis, the loops outside it or the call in hand keep the original code.
#include "../c2cuda.cases/check.h"

#define TWICE(i) for (int i = 0; i < two; i++)

static void deep(int two, int n, unsigned *a)
{
#pragma kernel_start
    for (int t = 0; t < two; t++) // { dg-missed {nested more than 12 deep \[too-complex\]} }
        TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f) TWICE(g)
            TWICE(h) TWICE(j) TWICE(k) TWICE(l) TWICE(m)
                for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
                    a[i] = a[i] * 3 + t;
#pragma kernel_end
}

static void far_counter(long first, long end, long *a)
{
#pragma kernel_start
    for (long i = first; i < end; i++) // { dg-optimized "'i' runs in parallel" }
        a[i - first] = i;
#pragma kernel_end
}

static void far_rows(int rows, long stride, const char *wanted, int *a)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "'i' runs in parallel" }
        if (wanted[i])
            a[i * stride] += 1;
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(40);
    unsigned *a = new_bytes(n * sizeof *a);
    deep(runtime(2), n, a);
    SHOW(a, n);

    long *wide = allocate(n * sizeof *wide);
    far_counter(runtime(1L << 50), runtime(1L << 50) + n, wide);
    SHOW(wide, n);

    char *wanted = allocate(n);
    wanted[0] = 1;
    far_rows(n, runtime(1L << 60), wanted, (int *)a);
    SHOW(a, n);
}

// { dg-targets cpu } { dg-reason "^'(first|end)' is too large$" }
// { dg-reason "^the subscripts of 'a' overflow$" }
// { dg-profile "calls == 0 && serial == 2" in=far_counter in=far_rows }
