// The innermost CPU loop follows the rows, and has a variant for each instruction set.
// { dg-targets cpu } { dg-rerun C2CUDA_ISA=baseline } { dg-rerun C2CUDA_ISA=avx2 }
// { dg-scan *.c {for \(long j[^\n]*\n[^;]*for \(long i} }
// { dg-scan-not *.c {for \(long i[^\n]*\n[^;]*for \(long j} }
// { dg-scan *.c {FOR_AVX2 static void \w+_tile0_avx2} }
// { dg-scan *.c {FOR_AVX512 static void \w+_tile0_avx512} }
#include "../c2cuda.cases/check.h"

static void by_columns(int n, int m, double a[n][m], double b[n][m])
{
#pragma kernel_start
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
            a[j][i] = a[j][i] * b[j][i] + 0.1;
#pragma kernel_end
}

int main(void)
{
    double *a = new_doubles(5000), *b = new_doubles(5000);
    for (int m = 1; m <= 70; m++)
        by_columns(runtime(67), m, (void *)a, (void *)b);
    SHOW(a, 5000);
}

// { dg-parallel } { dg-profile "calls == 70" }
