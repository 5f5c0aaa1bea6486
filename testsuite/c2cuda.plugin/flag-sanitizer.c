/* The user's checks stay in force. */
/* { dg-options "-fsanitize=undefined -fsanitize-undefined-trap-on-error" } { dg-targets cpu } */
#include <stdio.h>

double a[100];

int main(void)
{
#pragma kernel_start /* { dg-warning "no loop in this region was improved: .*-fopt-info-loop-missed" } */
    for (int i = 0; i < 100; i++) /* { dg-missed {sanitizer .*\[instrumented\]} } */
        a[i] = i * 0.1;
#pragma kernel_end
    printf("%a\n", a[99]);
}
