// Counts of bytes wrap around in their copies, and must still end at the limit.
// { dg-targets cpu } { dg-rerun "OMP_NUM_THREADS=1" } { dg-profile "calls == 4" }
// { dg-scan-times *.c2cuda.c {if \(bins_bins_\d*\[bin_\d*\] == 0\)} 1 }
#include "../c2cuda.cases/check.h"

static void by_ones(int n, const int *key, int limit, unsigned char *bins)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'bins'" }
        if (bins[key[i]] < limit)
            bins[key[i]]++;
#pragma kernel_end
}

static void by_threes(int n, const int *key, unsigned char *bins)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'bins'" }
        bins[key[i]] = bins[key[i]] + 3 < 255 ? bins[key[i]] + 3 : 255;
#pragma kernel_end
}

int main(void)
{
    enum { BINS = 600 };
    static int key[BINS * BINS / 2];
    int n = 0;
    for (int bin = 0; bin < BINS; bin++) // Some counts are multiples of 256.
        for (int i = 0; i < bin; i++)
            key[n++] = bin;
    for (int limit = 200; limit <= 255; limit += 55) {
        unsigned char bins[BINS] = {[3] = 254, [20] = 220};
        by_ones(runtime(n), key, runtime(limit), bins);
        SHOW(bins, BINS);
        by_threes(runtime(n), key, bins);
        SHOW(bins, BINS);
    }
}
