/* The pragmas, and the code that they become, draw no warning that the plain build lacks. */
/* { dg-options "-Wall -Wextra -Werror -Wno-unknown-pragmas" } { dg-levels -O0 -O2 } */
/* { dg-targets cpu } { dg-parallel in=cases } { dg-parallel in=maybe_set } */
#include <stdio.h>

enum { N = 100000 };
static int a[N];

static int cases(int which, int n)
{
    switch (which) {
    case 0:
#pragma kernel_start
        for (int i = 0; i < n; i++)
            a[i] = i;
        break;
#pragma kernel_end
    case 1:
#pragma kernel_start
        for (int i = 0; i < n; i++)
            a[i] += 2;
        __attribute__((fallthrough));
#pragma kernel_end
    case 2:
#pragma kernel_start
        for (int i = 0; i < n; i++)
            a[i] *= 3;
#pragma kernel_end
        /* fall through */
    case 3:
#pragma kernel_start
        for (int i = 0; i < n; i++)
            a[i] -= 1;
        return a[n - 1];
#pragma kernel_end
    default:
        break;
    }
    return a[1];
}

__attribute__((noipa)) static int maybe_set(int n, int has_scale)
{
    int scale, last;
    if (has_scale)
        scale = a[7];
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        last = has_scale ? a[i] * scale : a[i];
        a[i] = last + 1;
    }
    return a[5];
#pragma kernel_end
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int which = 0; which < 4; which++)
        printf("%d\n", cases(which, N));
    printf("%d\n", maybe_set(N, argc > 1));
}
