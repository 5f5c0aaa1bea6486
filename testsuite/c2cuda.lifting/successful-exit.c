/* An exit that may report success is a way out of the loop, and nothing runs beyond it. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <stdio.h>
#include <stdlib.h>

enum { N = 40 };
static int a[N];

static void stop(int status)
{
    printf("%d %d\n", a[4], a[N - 1]);
    exit(status);
}

static void check(int value, int status)
{
    if (value < 0)
        exit(status);
}

int main(int argc, char **argv)
{
    (void)argv;
#pragma kernel_start
    for (int i = 0; i < N; i++) check(a[i]++, 2); /* { dg-optimized "runs in parallel" } */
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < N; i++) check(a[i]++, argc); /* { dg-missed {'exit' with a status that may be 0 \[jump\]} } */
#pragma kernel_end
    a[5] = -9;
#pragma kernel_start
    for (long i = 0; i < argc * 400000000L; i++) if (a[i]++ < 0) stop(0); /* { dg-missed {'exit' with a status that may be 0 \[jump\]} } */
#pragma kernel_end
}
