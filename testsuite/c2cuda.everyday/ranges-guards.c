// Subscripts that come from data are bounded by the clamps and tests before them.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"
#include "fence.h"

#define CASE(name) static void name(int n, const int *table, int count, const double *x, int *out)

CASE(clamped)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) { // { dg-optimized "'i' runs in parallel" }
        int bin = (int)(x[i] * x[i] * x[i] * 99);
        if (bin >= n)
            bin = n - 1;
        if (bin < 0)
            bin = 0;
        out[i] += table[bin];
    }
#pragma kernel_end
}

CASE(skipped)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) { // { dg-optimized "'i' runs in parallel" }
        int k = out[i] % 90 + (int)(x[i] * 50);
        if (k < 1 || k >= n)
            continue;
        out[i] += table[k] - table[k - 1];
    }
#pragma kernel_end
}

CASE(one_comparison)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) // { dg-optimized "'i' runs in parallel" }
        out[i] = (unsigned)out[i] < (unsigned)n ? table[out[i]] : x[i] * 60;
#pragma kernel_end
}

CASE(flagged)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) { // { dg-optimized "'i' runs in parallel" }
        int k = out[i] - 3;
        _Bool is_inside = k >= 0 && k < n;
        out[i] = x[i] * 40;
        if (is_inside)
            out[i] += table[k];
    }
#pragma kernel_end
}

CASE(window)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) { // { dg-optimized "'i' runs in parallel" }
        int from = out[i] % 50 - 2, to = from + 4, sum = x[i] * 9;
        from = from < 0 ? 0 : from;
        to = to > n ? n : to;
        for (int k = from; k < to; k++)
            sum += table[k];
        out[i] = sum;
    }
#pragma kernel_end
}

CASE(periodic)
{
#pragma kernel_start
    for (int i = 0; i < count; i++) { // { dg-optimized "'i' runs in parallel" }
        int k = out[i] + x[i] * 500;
        while (k < 0)
            k += n;
        while (k >= n)
            k -= n;
        out[i] = table[k];
    }
#pragma kernel_end
}

static void warp(int height, int width, const int *image, const double *shift, int *out)
{
#pragma kernel_start
    for (int y = 0; y < height; y++) // { dg-optimized "'y' runs in parallel" }
        for (int x = 0; x < width; x++) {
            double d = shift[y * width + x] / (y + 0.5);
            int u = x + 9 * d, v = y - 9 * d;
            int at = v * width + u;
            if (u >= 0 && u < width && v >= 0 && v < height)
                out[y * width + x] = image[at];
        }
#pragma kernel_end
}

static void row_histograms(int rows, int m, int bins, const int *a, int *counts)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            if (a[i * m + j] >= 0 && a[i * m + j] < bins)
                counts[i * bins + a[i * m + j]]++;
#pragma kernel_end
}

static void knapsack(int items, unsigned limit, const unsigned *weight, int (*best)[limit + 1])
{
#pragma kernel_start
    for (int i = 1; i <= items; i++)
        for (unsigned w = 0; w <= limit; w++) { // { dg-optimized "'w' runs in parallel" }
            int with = weight[i - 1] <= w ? best[i - 1][w - weight[i - 1]] + i : 0;
            best[i][w] = with > best[i - 1][w] ? with : best[i - 1][w];
        }
#pragma kernel_end
}

int main(void)
{
    enum { COUNT = 300 };
    static void (*const cases[])(int, const int *, int, const double *, int *) = {
        clamped, skipped, one_comparison, flagged, window, periodic};
    double *x = new_doubles(COUNT);
    for (int n = 1; n < 50; n += 18) {
        int *table = allocate_fenced(n * sizeof *table), *out = new_ints(COUNT, -40, 60);
        for (int i = 0; i < n; i++)
            table[i] = random_int(0, 40);
        for (int k = 0; k < 6; k++) {
            cases[k](n, table, COUNT, x, out);
            SHOW(out, COUNT);
        }
        int *counts = allocate_fenced(10 * n * sizeof *counts);
        row_histograms(10, 30, n, out, counts);
        warp(10, n % 30, counts, x, out);
        SHOW(counts, 10 * n);
        SHOW(out, COUNT);

        int *best = allocate_fenced(6 * (n + 1) * sizeof *best);
        knapsack(5, n, (unsigned[]){3, 0, 4000000000u, 7, 1}, (void *)best);
        SHOW(best, 6 * (n + 1));
    }
}

// { dg-profile "regions == 9 && serial == 0" }
