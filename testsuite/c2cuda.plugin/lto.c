/* The generated code survives link-time optimisation, also from an inline function. */
/* { dg-options "-flto -g -Wall -Werror -Wno-unknown-pragmas" } { dg-parallel } */
#include <stdio.h>

static inline void ramp(int n, int *a, int step)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "" } */
        a[i] = i * step;
#pragma kernel_end
}

int main(void)
{
    static int a[200000];
    ramp(200000, a, 3);
    ramp(100, a, 5);
    printf("%d %d\n", a[99], a[199999]);
}
