/* The test for a small call must not follow an index that only the device has. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000 };
static int chosen[N], lengths[N], out[N];

__attribute__((noipa)) static void steps(int n)
{
#pragma kernel_start
    for (int t = 0; t < 4; t++) {
        for (int i = 0; i < n; i++)
            chosen[i] = i + t;
        const int shift = rand() % 5;
        for (int i = 0; i < lengths[chosen[0]]; i++)
            out[i] += i + shift;
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        chosen[i] = -2000000000;
        lengths[i] = N - i;
    }
    steps(N);
    printf("%d\n", out[7]);
}

/* { dg-profile "calls == 8" } */
