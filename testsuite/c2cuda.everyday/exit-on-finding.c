// Once an iteration has ended the program, the threads do none of the later ones.
// { dg-targets cpu } { dg-status 3 }
#include "../c2cuda.cases/check.h"

int main(void)
{
    long n = runtime(400000), first = runtime(700);
#pragma kernel_start
    for (long i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        if (i % 100 == 0)
            printf("at %ld\n", i);
        if (i * i >= first * first) {
            printf("found %ld\n", i);
            exit(3);
        }
    }
#pragma kernel_end
}

// { dg-parallel } { dg-scan *.c {if \(!precedes_failure\(i_} }
