/* Rules that never run out of matches.
   { dg-options -fplugin-arg-c2cuda-rules=../endless.rules } { dg-targets cpu }
   { dg-scan-times compiler "rule 'flip' at [^ ]* is applied" 100 } { dg-profile "calls == 2" } */
#include "arrays.h"

static void endless(int n, double *a, const double *b, int *bits)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = a[i] * b[i]; /* { dg-missed "'flip' .* the limit of 100 steps is reached" } */
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++)
        bits[i] = i | 1; /* { dg-missed "'growth' .* would grow too large" } */
#pragma kernel_end
    SHOW(bits, n);
}

int main(void)
{
    TRY(endless((int)runtime(N), A[0], B[0], new_ints(N, 0, 1)));
}
