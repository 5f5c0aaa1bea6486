/* The user's counts stay right. */
/* { dg-options "--coverage" } { dg-targets cpu } */
#include <stdio.h>

double a[100];

int main(void)
{
#pragma kernel_start /* { dg-warning "no loop in this region was improved: .*-fopt-info-loop-missed" } */
    for (int i = 0; i < 100; i++) /* { dg-missed {coverage .*\[instrumented\]} } */
        a[i] = i * 0.1;
#pragma kernel_end
    printf("%a\n", a[99]);
}
