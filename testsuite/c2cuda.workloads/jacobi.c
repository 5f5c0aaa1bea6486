/* Solves a screened Poisson equation on a rectangle by Jacobi iteration. */
#include "workload.h"

#define AT(i, j) ((i) * ny + (j))

/* Returns the number of steps taken and stores the last root-mean-square residual. */
int jacobi(int nx, int ny, double screening, const double *source, double *u, double *old,
           double tolerance, int max_steps, double *final_error)
{
    double diagonal = 4.0 + screening;
    double error = 2.0 * tolerance, squares;
    int step = 0;
    int i, j;

#pragma kernel_start reduction(+:squares)
    while (error > tolerance && step < max_steps) {
        //omp parallel for private(j)
        for (i = 0; i < nx; i++) /* { dg-optimized "loop over 'i' runs in parallel" } */
            for (j = 0; j < ny; j++)
                old[AT(i, j)] = u[AT(i, j)];

        squares = 0.0;
        //omp parallel for private(j) reduction(+:squares)
        for (i = 1; i < nx - 1; i++) { /* { dg-optimized "loop over 'i' runs in parallel as a reduction" } */
            for (j = 1; j < ny - 1; j++) {
                double residual = source[AT(i, j)] + old[AT(i - 1, j)] + old[AT(i + 1, j)] +
                                  old[AT(i, j - 1)] + old[AT(i, j + 1)] -
                                  diagonal * old[AT(i, j)];
                u[AT(i, j)] = old[AT(i, j)] + residual / diagonal;
                squares += residual * residual;
            }
        }

        error = sqrt(squares / ((nx - 2) * (ny - 2)));
        step++;
    }
#pragma kernel_end

    *final_error = error;
    return step;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int nx = pick(1200, 27);
    int ny = pick(1300, 35);
    int max_steps = pick(500, 13);

    double *source = allocate(nx * ny, sizeof *source);
    double *u = allocate(nx * ny, sizeof *u);
    double *old = allocate(nx * ny, sizeof *old);
    for (int i = 0; i < nx * ny; i++) {
        source[i] = random_real(-1.0, 1.0);
        u[i] = random_real(-1.0, 1.0);
    }

    double error;
    double start = now();
    int steps = jacobi(nx, ny, 0.2, source, u, old, 5e-3, max_steps, &error);
    print_time(now() - start);

    print_value("steps", steps);
    print_value("error", error);
    print_value("u", weighted_sum(u, nx * ny));
    free(source);
    free(u);
    free(old);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
/* { dg-regrouped error } { dg-rerun "OMP_NUM_THREADS=2" cpu } */
