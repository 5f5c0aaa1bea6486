// Threads that each walk along a row get their elements through shared memory.
// { dg-targets cuda } { dg-parallel } { dg-rerun "GPUSIM_MAX_GRID=1,1,1" cuda }
// { dg-profile "cpu == 0 && serial == 0" }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors && shared_conflicts == 0" in=product }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors" in=lower }
// { dg-counters "load_sectors <= 1.3 * load_least_sectors" in=filter }
// { dg-counters "store_sectors <= 1.3 * store_least_sectors" in=normalise }
// { dg-counters "load_sectors + store_sectors <= 1.5 * (load_least_sectors + store_least_sectors)" in=there_and_back }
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

// Two loops share their panels, and the second stores along the row.
static void normalise(int n, int m, double *to, const double *a)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        double sum = 1;
        EACH (j, m)
            sum += a[i * m + j] * a[i * m + j];
        EACH (j, m)
            to[i * m + j] = a[i * m + j] / sum;
    }
#pragma kernel_end
}

// In place, forwards and then backwards, with loads behind and ahead of the store.
static void there_and_back(int n, int m, double *a, double *b)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        double total = 0;
        for (int j = 2; j < m - 1; j++) {
            a[i * m + j] = (a[i * m + j - 2] + a[i * m + j - 1] + a[i * m + j + 1]) / 3;
            total += a[i * m + j] - a[i * m + j - 1];
        }
        for (int j = m - 2; j >= 0; j--)
            b[i * m + j] += total * b[i * m + j + 1] / 8 + a[i * m + j];
    }
#pragma kernel_end
}

// The loop looks too far back, and only at times, for its stores to wait.
static void echo(int n, int m, double *a)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        for (int j = 1; j < m; j++)
            a[i * m + j] += j > 8 && a[i * m + j] > 0 ? a[i * m + j - 9] / 2 : a[i * m + j - 1];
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
        double *b = fenced_doubles(n * m);
        normalise(n, m, b, a);
        there_and_back(n, m, a, b);
        echo(n, m, a);
        SHOW(a, n * m);
        SHOW(b, n * m);
        SHOW(y, n);
        SHOW(sums, n);
    }
}
