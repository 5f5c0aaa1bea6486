// Subscripts are reduced to linear functions of the counters, however they are written.
// { dg-levels -O0 -O2 } { dg-options -fplugin-arg-c2cuda-dump=subscripts } { dg-targets cpu }
#include "../c2cuda.cases/check.h"

// { dg-scan compiler {store cancelled\[i\]} }
static void cancelling(int n, int k, int *cancelled)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        cancelled[(i + k) * 3 - (i << 1) - 3 * k] += i;
#pragma kernel_end
}

// { dg-scan compiler {store rows\[i\]\[j\]} }
static void row_pointer(int n, int m, int *rows)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        int *row = rows + i * m;
        for (int j = 0; j < m; j++)
            *(row + j) ^= i + j;
    }
#pragma kernel_end
}

static void second_counter(int n, int *a)
{
#pragma kernel_start
    for (int i = 0, k = 1; i < n; i++, k += 2) // { dg-optimized "'i' runs in parallel$" }
        a[k] -= i;
#pragma kernel_end
}

int main(void)
{
    int *a = new_ints(600, -99, 99);
    cancelling(runtime(600), runtime(5), a);
    row_pointer(runtime(20), runtime(30), a);
    second_counter(runtime(300), a);
    SHOW(a, 600);
}

// { dg-profile "calls == 3 && parallel_launches == 3" }
