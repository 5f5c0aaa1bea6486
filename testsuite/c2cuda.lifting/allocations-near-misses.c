/* A block that may outlive its iteration, or whose size varies, stays as it was allocated. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" } */
#include <stdio.h>
#include <stdlib.h>

enum { N = 50 };
static int a[N], *kept[N];

int main(void)
{
    int *last = calloc(1, sizeof *last);
#pragma kernel_start
    for (int i = 0; i < N; i++) { kept[i] = malloc(4); *kept[i] = i; } /* { dg-missed {'malloc' for a block that may outlive the iteration \[call\]} } */
    for (int i = 0; i < N; i++) { int *t = malloc(4); *t = i; a[i] = *last; free(last); last = t; } /* { dg-missed "may outlive" } */
    for (int i = 0; i < N; i++) { int *t = malloc(4); *t = i; if (i & 1) free(t); else kept[i] = t; } /* { dg-missed "may outlive" } */
    for (int i = 0; i < N; i++) { int *t = malloc(4 * i + 4); t[i] = i; a[i] += t[i]; free(t); } /* { dg-missed {'t', whose size is not known before the loop runs \[unsupported\]} } */
    int beyond[*last];
    for (int i = 0; i < N - 1; i++) /* { dg-optimized "runs in parallel" } */
        beyond[i] = a[i] + 1;
#pragma kernel_end
    for (int i = 0; i < N - 1; i++)
        printf("%d %d\n", beyond[i], *kept[i]);
}
