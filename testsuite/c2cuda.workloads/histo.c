/* Counts detector hits in a 2-D histogram whose 8-bit bins saturate at 255. */
#include "workload.h"

struct hit {
    uint16_t x, y;
};

void histogram(const struct hit *hits, size_t count, uint8_t *bins, size_t width, size_t height)
{
#pragma kernel_start
    for (size_t b = 0; b < width * height; b++)
        bins[b] = 0;

    for (size_t i = 0; i < count; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a reduction into 'bins'" } */
        size_t b = hits[i].y * width + hits[i].x;
        if (bins[b] < 255)
            bins[b]++;
    }
#pragma kernel_end
}

/* A bell-shaped coordinate in 0..size-1: the mean of four uniform draws. */
static uint16_t bell(size_t size)
{
    uint32_t p = random_bits(), q = random_bits();
    size_t sum = (p >> 16) + (p & 0xffff) + (q >> 16) + (q & 0xffff);
    return sum * size >> 18;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    size_t count = pick(80000000, 20011);
    size_t width = pick(1280, 23);
    size_t height = pick(960, 17);

    struct hit *hits = allocate(count, sizeof *hits);
    uint8_t *bins = allocate(width * height, 1);
    for (size_t i = 0; i < count; i++) {
        hits[i].x = bell(width);
        hits[i].y = bell(height);
    }

    double start = now();
    histogram(hits, count, bins, width, height);
    print_time(now() - start);

    print_hash("bins", bins, width * height);
    free(hits);
    free(bins);
    return 0;
}

/* { dg-args "small" } { dg-parallel } { dg-scan-not *.c {probed\(hits} } */
