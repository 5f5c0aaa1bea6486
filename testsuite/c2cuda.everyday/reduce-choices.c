// Extremes and their companions follow the original order through ties, NaNs and signed zeros.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"
#include <math.h>

static void both_ends(int n, const double *a, double start)
{
    double least = start, most = start;
    int first = -1, last = -1;
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "'i' runs in parallel as a reduction" }
        if (a[i] < least) {
            first = i;
            least = a[i];
        }
        if (i % 3 != 1 && most <= a[i]) {
            most = a[i];
            last = i;
        }
    }
#pragma kernel_end
    printf("%a %d %a %d\n", least, first, most, last);
}

static void without_branches(int n, const double *a, double start)
{
    double least = start, most = start, norm = start;
    float small = 5;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel as a reduction" }
        least = a[i] <= least ? a[i] : least;
        most = a[i] > most ? a[i] : most;
        norm = fmax(norm, fabs(a[i]));
        small = fminf(fabsf((float)a[i]), small);
    }
#pragma kernel_end
    printf("%a %a %a %a\n", least, most, norm, small);
}

static void in_matrix(int n, int m, const double *a)
{
    double best = -9;
    int row = -1, column = -1, zero_at = -1;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel as a reduction" }
        for (int j = m - 1; j >= 0; j--) {
            double x = a[i * m + j];
            if (x > best) {
                best = x;
                row = i;
                column = j;
            }
            if (x == 0)
                zero_at = i * m + j;
        }
#pragma kernel_end
    printf("%a %d %d %d\n", best, row, column, zero_at);
}

int main(void)
{
    enum { N = 3000 };
    static const double values[] = {0.0, -0.0, NAN, -1, 1}, starts[] = {0.0, 0.5, -0.5, NAN};
    static double a[N];
    for (int kinds = 3; kinds <= 5; kinds += 2) {
        for (int i = 0; i < N; i++)
            a[i] = values[random_int(0, kinds - 1)];
        for (int k = 0; k < 4; k++) {
            both_ends(runtime(N), a, starts[k]);
            without_branches(runtime(N), a, starts[k]);
        }
        in_matrix(runtime(N / 10), runtime(10), a);
    }
    both_ends(runtime(0), a, 2);
    in_matrix(runtime(N), runtime(0), a);
}

// { dg-parallel in=both_ends } { dg-parallel in=without_branches } { dg-parallel in=in_matrix }
// { dg-profile "serial == 0" }
