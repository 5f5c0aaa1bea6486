// Every spelling of a floating maximum, each with its own way with NaNs and zeros.
// { dg-levels -O0 -O2 }
#include <math.h>

#include "../c2cuda.cases/check.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) <= (b) ? (a) : (b))

static void extremes(int n, const double *x, double start)
{
    double kept = start, low = start, taken = start, twice = start, library = start;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "into 'kept', 'low', 'taken', 'twice', 'library'" }
        kept = MAX(kept, x[i]);
        low = MIN(low, x[i]);
        taken = MAX(x[i], taken);
        if (x[i] > twice)
            twice = x[i];
        if (x[n - 1 - i] / 2 > twice)
            twice = x[n - 1 - i] / 2;
        library = fmax(library, x[i] + 1);
    }
#pragma kernel_end
    printf("%a %a %a %a %a\n", kept, low, taken, twice, library);
}

static void narrow_sum(int n, const int *v)
{
    float sum = 0;
#pragma kernel_start reduction(+:sum)
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'sum'" }
        sum += v[i] * 0.5;
#pragma kernel_end
    printf("%a\n", sum);
}

int main(void)
{
    int n = runtime(2503);
    double *x = new_doubles(n);
    extremes(n, x, 0.5);
    extremes(n, x, NAN);
    extremes(0, x, NAN);
    x[3] = 9, x[4] = -9, x[700] = x[n - 40] = NAN;
    extremes(n, x, 100);
    x[n - 1] = NAN;
    extremes(n, x, 100);
    for (int i = 0; i < n; i++)
        x[i] = i % 5 == 2 ? 0.0 : -0.0;
    extremes(n, x, -1);
    extremes(n, x, 1);
    narrow_sum(n, new_ints(n, -100, 100));
}

// { dg-profile "calls == 8" } { dg-parallel in=extremes } { dg-scan *.cu "from_lane_above.kept" }
