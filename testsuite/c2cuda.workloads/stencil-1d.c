/* Repeatedly replaces each integer sample by the mean of those within three places of it. */
#include "workload.h"

#define RADIUS 3
#define MAX_SAMPLES 8000000

static int samples[MAX_SAMPLES];
static int window_sum[MAX_SAMPLES];

void moving_average(int n, int passes)
{
#pragma kernel_start
    for (int pass = 0; pass < passes; pass++) {
        //omp parallel for
        for (int i = RADIUS; i < n - RADIUS; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
            int sum = 0;
            for (int k = -RADIUS; k <= RADIUS; k++)
                sum += samples[i + k];
            window_sum[i] = sum;
        }
        //omp parallel for
        for (int i = RADIUS; i < n - RADIUS; i++)
            samples[i] = window_sum[i] / (2 * RADIUS + 1);
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int n = pick(MAX_SAMPLES, 3001);
    int passes = pick(35, 3);

    for (int i = 0; i < n; i++)
        samples[i] = window_sum[i] = random_int(-10000000, 10000000);

    double start = now();
    moving_average(n, passes);
    print_time(now() - start);

    print_hash("samples", samples, n * sizeof *samples);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
