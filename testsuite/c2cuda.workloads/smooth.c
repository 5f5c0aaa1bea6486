/* Smooths a 2-D field by repeatedly applying a 3x3 binomial filter to its interior. */
#include "workload.h"

/* Both buffers start with the same border; returns the one that holds the result. */
float *smooth(int rows, int cols, int steps, float *current, float *next)
{
#pragma kernel_start
    for (int step = 0; step < steps; step++) {
        //omp parallel for
        for (int i = 1; i < rows - 1; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
            for (int j = 1; j < cols - 1; j++) {
                int at = i * cols + j;
                float sides = current[at - cols] + current[at + cols] + current[at - 1] +
                              current[at + 1];
                float corners = current[at - cols - 1] + current[at - cols + 1] +
                                current[at + cols - 1] + current[at + cols + 1];
                next[at] = 0.25f * current[at] + 0.125f * sides + 0.0625f * corners;
            }
        }
        float *swap = current;
        current = next;
        next = swap;
    }
#pragma kernel_end

    return current;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int rows = pick(2500, 37);
    int cols = pick(3000, 45);
    int steps = pick(65, 5);

    float *first = allocate(rows * cols, sizeof *first);
    float *second = allocate(rows * cols, sizeof *second);
    for (int i = 0; i < rows * cols; i++)
        first[i] = second[i] = random_real(-1.0, 1.0);

    double start = now();
    float *result = smooth(rows, cols, steps, first, second);
    print_time(now() - start);

    print_floats("field", result, rows * cols);
    free(first);
    free(second);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
