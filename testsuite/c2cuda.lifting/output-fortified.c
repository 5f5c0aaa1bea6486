/* The headers' checking wrappers, and the functions behind them, print like the plain ones. */
/* { dg-options "-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2" } { dg-targets cpu } { dg-parallel } */
#include <stdio.h>

int main(void)
{
    static long double third[200];
#pragma kernel_start
    for (int i = 0; i < 200; i++) { /* { dg-optimized "runs in parallel" } */
        third[i] = i / 3.0L;
        printf("%d %La ", i, third[i]);
        fprintf(stdout, "%s ", "text");
        __builtin___printf_chk(1, "%d %g ", i, i * 0.5f);
        __builtin___fprintf_chk(stdout, 1, "%d\n", -i);
    }
#pragma kernel_end
}
