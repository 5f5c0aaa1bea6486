/* Relaxes a 2-D Poisson problem with in-place Gauss-Seidel sweeps. */
#include "workload.h"

#define MAX_ROWS 1500
#define MAX_COLS 1600

static double potential[MAX_ROWS][MAX_COLS];
static double charge[MAX_ROWS][MAX_COLS];

void relax(int rows, int cols, int sweeps)
{
#pragma kernel_start
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int i = 1; i < rows - 1; i++) /* { dg-optimized "loop over 'i' runs in parallel as a wavefront" } */
            for (int j = 1; j < cols - 1; j++)
                potential[i][j] = 0.25 * (potential[i - 1][j] + potential[i + 1][j] +
                                          potential[i][j - 1] + potential[i][j + 1] +
                                          charge[i][j]);
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int rows = pick(MAX_ROWS, 23);
    int cols = pick(MAX_COLS, 31);
    int sweeps = pick(40, 3);

    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < cols; j++) {
            potential[i][j] = random_real(-1.0, 1.0);
            charge[i][j] = random_real(-0.1, 0.1);
        }
    }

    double start = now();
    relax(rows, cols, sweeps);
    print_time(now() - start);

    print_doubles("potential", (double *)potential, rows * MAX_COLS);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
