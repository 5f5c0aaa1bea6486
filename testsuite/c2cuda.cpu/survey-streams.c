// A survey runs through rows that follow each other as one loop, and probes pages, not elements.
// { dg-targets cpu } { dg-rerun "C2CUDA_ISA=baseline" }
// { dg-scan *.c2cuda.c {sample_\d* = probed} } { dg-scan-not *.c2cuda.c {least\(\w+, probed} }
// { dg-profile "calls == 2 && serial == 2" in=compressed }
// { dg-profile "calls == 1 && serial == 1" in=padded } { dg-profile "calls == 1" in=gapped }
#define _GNU_SOURCE
#include <sys/mman.h>

#include "../c2cuda.cases/check.h"

static void compressed(int n, const int *start, const int *column, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += x[column[k]];
        y[i] = sum;
    }
#pragma kernel_end
}

static void padded(int n, int width, const int *column, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int k = 0; k < width; k++)
            y[i] += x[column[i * width + k]];
#pragma kernel_end
}

// What lies between its rows is no subscript.
static void gapped(int n, const int *start, const int *column, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int k = start[i]; k < start[i + 1] - 1; k++)
            y[i] += x[column[k]];
#pragma kernel_end
}

int main(void)
{
    enum { N = 4096, WIDTH = 4, ENTRIES = N * WIDTH, BYTES = ENTRIES * sizeof(int), FENCE = 65536 };
    int *column = mmap(0, BYTES + FENCE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(column + ENTRIES, FENCE, PROT_NONE);
    static int start[N + 1];
    double *x = new_doubles(2 * N), *y = x + N;
    for (int k = 0; k < ENTRIES; k++)
        column[k] = k * 37 % N;
    for (int i = 0; i <= N; i++)
        start[i] = i * WIDTH;
    compressed(runtime(N), start, column, x, y);
    padded(runtime(N), runtime(WIDTH), column, x, y);
    SHOW(y, N);

    // The very last entry reads a result.
    column[ENTRIES - 1] = N + 1;
    compressed(runtime(N), start, column, x, y);
    padded(runtime(N), runtime(WIDTH), column, x, y);
    gapped(runtime(N), start, column, x, y);
    SHOW(y, N);

    // Only a row that strays beyond the last row's end has that entry.
    start[N] = 8;
    compressed(runtime(N), start, column, x, y);
    start[N - 1] = ENTRIES;
    compressed(runtime(N), start, column, x, y);
    SHOW(y, N);
}
