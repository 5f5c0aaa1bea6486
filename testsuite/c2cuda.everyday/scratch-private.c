// Each iteration gets its own copy of an array that it refills, and the last one's values remain.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static double window[12];

static void mirror(int n, int m, double *out, const double *a, double *work)
{
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            work[j] = a[i + j] * i;
        for (int j = 0; j < m; j++)
            out[i] += work[m - 1 - j] * j;
    }
#pragma kernel_end
    SHOW(out, n);
    SHOW(work, m + 1);
}

static void odd_rows(int steps, int n, double *a, double *work)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++)
        for (int i = t; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            if (i % 2 == 1) {
                window[0] = a[i];
                for (int j = 1; j < 9; j++)
                    window[j] = window[j - 1] * 0.5 + t;
                for (int j = 0; j < 9; j++)
                    work[j] = window[8 - j] + j;
                a[i] = work[i % 9] + window[2];
            }
#pragma kernel_end
    SHOW(a, n);
    SHOW(window, 12);
    SHOW(work, 12);
}

static void with_sum(int n, int m, const int *a, short *digits)
{
    long total = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int k = 0; k < 2; k++) {
            for (int j = 0; j < m; j++)
                digits[j] = a[i] >> (j + k);
            for (int j = 1; j < m; j++)
                total += digits[j] ^ digits[j - 1];
        }
#pragma kernel_end
    printf("%ld\n", total);
    SHOW(digits, 12);
}

int main(void)
{
    enum { N = 301, LONG = 2500 };
    static const int sizes[][2] = {{0, 5}, {N, 0}, {1, 1}, {N, 11}, {N - 1, 3}};
    double *a = new_doubles(N + LONG), *out = new_doubles(N), *work = new_doubles(LONG + 1);
    const int *numbers = new_ints(N, 0, 99999);
    short *digits = new_bytes(12 * sizeof *digits);
    for (int k = 0; k < 5; k++) {
        mirror(sizes[k][0], sizes[k][1], out, a, work);
        odd_rows(3, sizes[k][0], a, work);
        with_sum(sizes[k][0], sizes[k][1], numbers, digits);
    }
    mirror(20, 2048, out, a, work);
    mirror(20, 2049, out, a, work);
    mirror(N, 11, out, a, a + 100);
}

// { dg-profile "calls == 6 && serial == 2" in=mirror }
// { dg-reason ".work. is too long to copy" } { dg-reason ".work. overlaps .a." }
// { dg-parallel in=mirror } { dg-parallel in=odd_rows } { dg-parallel in=with_sum }
// { dg-opencl pocl }
