/* A helper's pragma reaches the kernel that the helper is inlined into. */
/* { dg-targets cpu } { dg-parallel } { dg-scan *.c "#pragma GCC unroll 5" } */
#include <stdio.h>

enum { N = 300 };

static unsigned scrambled(unsigned x, int rounds)
{
#pragma GCC unroll 5
    for (int k = 0; k < rounds; k++)
        x = (x ^ x >> 7) * 2654435761u;
    return x;
}

int main(int argc, char **argv)
{
    static unsigned out[N];
    (void)argv;
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "'i' runs in parallel" } */
        out[i] = scrambled(i, 11 + argc);
#pragma kernel_end
    for (int i = 0; i < N; i++)
        printf("%u\n", out[i]);
}
