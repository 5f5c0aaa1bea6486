// Rows are independent only while no subscript runs into the next one.
#include "../c2cuda.cases/check.h"

static void rows(int n, int m, int stride, unsigned *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            a[i * stride + j] = a[i * stride + j] * 3 + i;
#pragma kernel_end
}

int main(void)
{
    unsigned *a = new_bytes(1000 * sizeof *a);
    rows(runtime(20), runtime(40), runtime(45), a);
    rows(runtime(20), runtime(40), runtime(40), a);
    rows(runtime(1), runtime(40), runtime(0), a); // One row has no next.
    SHOW(a, 1000);
    rows(runtime(20), runtime(40), runtime(39), a);
    rows(runtime(20), runtime(40), runtime(0), a);
    SHOW(a, 1000);
}

// { dg-parallel } { dg-profile "calls == 3 && serial == 2" }
// { dg-reason "^a subscript of 'a' leaves its row$" }
