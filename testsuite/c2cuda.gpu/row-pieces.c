// Threads that each walk along a row get their elements through shared memory.
// { dg-targets cuda } { dg-parallel } { dg-rerun "GPUSIM_MAX_GRID=1,1,1" cuda }
// { dg-profile "cpu == 0 && serial == 0" }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors && shared_conflicts == 0" in=product }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors" in=lower }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors" in=filter }
// { dg-counters "shared_requests == 0" in=until_small }
// { dg-counters "shared_requests == 0 && store_elements == 3 + 64 + 131" in=columns }
#include "../c2cuda.cpu/matrices.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)

static void product(int n, int m, double *y, const double *a, const double *x)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m)
            y[i] += a[i * m + j] * x[j];
#pragma kernel_end
}

static void lower(int n, float *y, const float *a, const float *b)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        float sum = y[i];
        EACH (j, i)
            sum += a[i * n + j] * b[i * n + j];
        y[i] = sum / 2;
    }
#pragma kernel_end
}

static void filter(int n, int m, double *y, const double *a)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        double level = 0;
        EACH (j, m) {
            if (a[i * m + j] < 0.1)
                continue;
            level = a[i * m + j] > level ? a[i * m + j] : level * 0.9;
        }
        y[i] += level;
    }
#pragma kernel_end
}

// The rest of a row need not be there.
static void until_small(int n, int m, double *y, const double *a)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m) {
            if (a[i * m + j] < 0.1)
                break;
            y[i] += a[i * m + j];
        }
#pragma kernel_end
}

// Neighbouring threads already load neighbouring elements, and each stores once.
static void columns(int n, int m, double *y, const double *a)
{
#pragma kernel_start
    EACH (j, m)
        EACH (i, n) // { dg-optimized "'i' runs in parallel" }
            y[i] += a[j * n + i] > y[i] ? a[j * n + i] : 1;
#pragma kernel_end
}

int main(void)
{
    static const int sizes[][2] = {{3, 1}, {9, 0}, {64, 96}, {131, 77}};
    EACH (s, 4) {
        const int n = sizes[s][0], m = sizes[s][1];
        double *y = fenced_doubles(n), *a = fenced_doubles(n * m);
        float *sums = fenced_floats(n);
        product(n, m, y, a, fenced_doubles(m));
        lower(n, sums, fenced_floats(n * n), fenced_floats(n * n));
        filter(n, m, y, a);
        until_small(n, m, y, a);
        columns(n, m, y, a);
        SHOW(y, n);
        SHOW(sums, n);
    }
}
