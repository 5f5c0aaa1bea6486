// A call to memset or memcpy is a loop over elements, and its verdict has the function's name.
// { dg-levels -O0 -O2 }
#include <string.h>

#include "../c2cuda.cases/check.h"

struct point {
    float x, y;
    int tag;
};
struct padded {
    char flag;
    int value;
};

static void rows(int n, int m, double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {                      // { dg-optimized "'i' runs in parallel" }
        memcpy(&a[i * m], &b[i * m], m * sizeof *a); // { dg-optimized "^'memcpy' " }
        for (int j = 0; j < m; j++)
            a[i * m + j] *= i;
    }
#pragma kernel_end
}

static void between_loops(size_t n, int byte, float *a, struct point *p, const struct point *q)
{
#pragma kernel_start
    memset(a, byte, n * sizeof *a); // { dg-optimized "^'memset' runs in parallel" }
    memcpy(p, q, n * sizeof *p);    // { dg-optimized "^'memcpy' runs in parallel" }
    for (size_t i = 0; i < n; i++)  // { dg-optimized "'i' runs in parallel" }
        p[i].x += a[i];
#pragma kernel_end
}

static void scratch(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        int counts[300];
        memset(counts, 0, sizeof counts);
        counts[a[i] % 300]++;
        a[i] = counts[i % 300] + counts[7];
    }
#pragma kernel_end
}

// Padding is filled too, and a size need not be a whole number of elements.
static void *bytes(size_t size, int *a, int n, struct padded *p)
{
    void *result;
#pragma kernel_start
    result = memset(a, 0x1ab, size); // { dg-optimized "^'memset' runs in parallel" }
    memset(p, -2, n * sizeof *p);    // { dg-optimized "^'memset' runs in parallel" }
#pragma kernel_end
    return result;
}

int main(void)
{
    enum {
        N = 1003
    };
    double *a = new_doubles(N * 7), *b = new_doubles(N * 7);
    float *f = allocate(N * sizeof *f);
    struct point *p = allocate(N * sizeof *p), *q = allocate(N * sizeof *q);
    struct padded *padded = new_bytes(N * sizeof *padded);
    int *numbers = new_ints(N, 0, 9);
    for (int i = 0; i < N; i++)
        q[i] = (struct point){i, -i, i};

    for (int n = 0; n < N; n += N - 1) {
        rows(runtime(N), n ? 7 : 0, a, b);
        between_loops(runtime(n), 0x41, f, p, q);
        scratch(runtime(n), numbers);
        SHOW(numbers, N);
        printf("%d\n", bytes(runtime(n), numbers, n, padded) == numbers);
        SHOW(a, N * 7);
        SHOW(f, N);
        SHOW(p, N);
        SHOW(numbers, N);
        SHOW(padded, N);
    }
}

// { dg-parallel in=rows }
// { dg-parallel in=between_loops }
// { dg-parallel in=scratch }
// { dg-parallel in=bytes }
