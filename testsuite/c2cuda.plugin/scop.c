/* Scop pairs are regions on request, and a stray one does not break the build. */
/* { dg-options "-fplugin-arg-c2cuda-regions=scop -Werror" } { dg-targets cpu } */
#include <stdio.h>

enum { N = 200000 };
int a[N], b[N];

static void paired(void)
{
#pragma scop
    for (int i = 0; i < N; i++) /* { dg-optimized "" } */
        a[i] = i * 3;
#pragma endscop
#pragma endscop
}

static void stray(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) /* { dg-optimized "" } */
        b[i] = a[i] + 1;
#pragma kernel_end
#pragma scop /* { dg-warning "ignores this '#pragma scop'" } */
}

int main(void)
{
    paired();
    stray();
    printf("%d\n", b[N - 1]);
}
/* { dg-parallel in=paired } { dg-parallel in=stray } */
