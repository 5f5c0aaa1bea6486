/* Steps the 3-D heat equation forward with a 7-point stencil and fixed wall temperatures. */
#include "workload.h"

/* The two time levels alternate; the result ends up in u[steps % 2]. */
void diffuse(int nz, int ny, int nx, int steps, double rate, double u[2][nz][ny][nx])
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        int from = t % 2, to = 1 - from;
        //omp parallel for
        for (int z = 1; z < nz - 1; z++) { /* { dg-optimized "loop over 'z' runs in parallel" } */
            for (int y = 1; y < ny - 1; y++) {
                for (int x = 1; x < nx - 1; x++) {
                    double laplacian = u[from][z - 1][y][x] + u[from][z + 1][y][x] +
                                       u[from][z][y - 1][x] + u[from][z][y + 1][x] +
                                       u[from][z][y][x - 1] + u[from][z][y][x + 1] -
                                       6.0 * u[from][z][y][x];
                    u[to][z][y][x] = u[from][z][y][x] + rate * laplacian;
                }
            }
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int nz = pick(160, 11);
    int ny = pick(180, 13);
    int nx = pick(200, 19);
    int steps = pick(40, 5);

    double (*u)[nz][ny][nx] = allocate(2, sizeof *u);
    for (int z = 0; z < nz; z++)
        for (int y = 0; y < ny; y++)
            for (int x = 0; x < nx; x++)
                u[0][z][y][x] = u[1][z][y][x] = random_real(-50.0, 50.0);

    double start = now();
    diffuse(nz, ny, nx, steps, 0.11, u);
    print_time(now() - start);

    print_doubles("temperature", (double *)u[steps % 2], nz * ny * nx);
    free(u);
    return 0;
}

/* { dg-levels -O0 -O2 -O3 } { dg-args "small" } { dg-args "medium" -O2 } { dg-parallel } */
