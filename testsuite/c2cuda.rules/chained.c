/* Rules that work on each other's results.  Here one half of the loop over 'i' ends up inside the
   other, and the two must not share a counter.
   { dg-options -fplugin-arg-c2cuda-rules=splitting,interchange,../chained.rules }
   { dg-targets cpu } { dg-prune-output "no loop in this region" } */
#include "arrays.h"

static void halves(int n)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { /* { dg-optimized "'interchange' .* is applied" } { dg-optimized "'fusion' .* is applied" } */
        for (int j = 1; j < n; j++)
            A[i][j] = A[i - 1][j + 1] * 0.5;
        for (int j = 1; j < n; j++)
            B[i][j] = B[i][j] * 0.5 + i - 2 * j;
    }
#pragma kernel_end
}

int main(void)
{
    TRY(halves((int)runtime(N - 1)));
}
