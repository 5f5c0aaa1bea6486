/* With -fno-strict-aliasing, a store of any type may change a string. */
/* { dg-targets cpu } { dg-levels -O0 -O2 } { dg-options "-fno-strict-aliasing" } */
#include <stdio.h>

static void fill(int *words, const char *text)
{
#pragma kernel_start /* { dg-warning "no loop in this region" } */
    for (int i = 0; i < 8; i++) { /* { dg-missed "may read what the loop stores to 'words'" } */
        words[i] = 0x41414141;
        puts(text);
    }
#pragma kernel_end
}

int main(void)
{
    static _Alignas(int) char text[40];
    fill((int *)text, text);
}
