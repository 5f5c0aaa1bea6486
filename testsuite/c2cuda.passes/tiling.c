// A transposition is cut into square cache tiles, which may be partial on either side.
// { dg-options -fplugin-arg-c2cuda-dump=cpu } { dg-targets cpu }
// { dg-scan compiler "2 of 2 axes independent, sizes 32 32" }
#include "../c2cuda.cases/check.h"

static void transpose(int n, int m, double *to, const double *from)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
            to[j * n + i] += from[i * m + j];
#pragma kernel_end
}

static void triangle(int n, double a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        for (int j = 0; j < i; j++)
            a[i][j] += a[j][i];
#pragma kernel_end
}

int main(void)
{
    static const int sizes[] = {1, 31, 32, 33, 130};
    double *to = new_doubles(130 * 130), *from = new_doubles(130 * 130);
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++)
            transpose(sizes[i], sizes[j], to, from);
        triangle(sizes[i], (void *)to);
        SHOW(to, 130 * 130);
    }
}

// { dg-parallel in=transpose } { dg-parallel in=triangle } { dg-profile "calls == 30" }
