/* Applies a causal finite-impulse-response filter to a long signal. */
#include "workload.h"

void fir_filter(const float *signal, int length, const float *tap, int taps, float *output)
{
#pragma kernel_start
    //omp parallel for
    for (int i = 0; i < length; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
        output[i] = 0.0f;
        for (int k = 0; k < taps && k <= i; k++)
            output[i] += tap[k] * signal[i - k];
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int length = pick(3000000, 2003);
    int taps = pick(127, 13);

    float *signal = allocate(length, sizeof *signal);
    float *tap = allocate(taps, sizeof *tap);
    float *output = allocate(length, sizeof *output);
    for (int i = 0; i < length; i++)
        signal[i] = random_real(-1.0, 1.0);
    for (int k = 0; k < taps; k++)
        tap[k] = random_real(-0.2, 0.3);

    double start = now();
    fir_filter(signal, length, tap, taps, output);
    print_time(now() - start);

    print_floats("output", output, length);
    free(signal);
    free(tap);
    free(output);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
