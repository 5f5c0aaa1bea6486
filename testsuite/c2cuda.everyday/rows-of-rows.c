// Arrays of three dimensions that are tables of tables.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static double ***new_cube(int nz, int ny, int nx)
{
    double ***a = allocate(nz * sizeof *a);
    for (int z = 0; z < nz; z++) {
        a[z] = allocate(ny * sizeof **a);
        for (int y = 0; y < ny; y++)
            a[z][y] = new_doubles(nx);
    }
    return a;
}

static void show_cube(double ***a, int nz, int ny, int nx)
{
    uint64_t hash = 0;
    for (int z = 0; z < nz; z++)
        for (int y = 0; y < ny; y++)
            hash = hash_more(hash, a[z][y], nx * sizeof ***a);
    show_hash("cube", hash);
}

static void diffuse(int steps, int nz, int ny, int nx, double ***a, double ***b)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        for (int z = 1; z < nz - 1; z++) // { dg-optimized "'z' runs in parallel" }
            for (int y = 1; y < ny - 1; y++)
                for (int x = 1; x < nx - 1; x++)
                    b[z][y][x] = (a[z - 1][y][x] + a[z + 1][y][x] + a[z][y - 1][x] +
                                  a[z][y + 1][x] + a[z][y][x - 1] + a[z][y][x + 1]) / 6;
        for (int z = 1; z < nz - 1; z++)
            for (int y = 1; y < ny - 1; y++) {
                double *to = a[z][y];
                for (int x = 1; x < nx - 1; x++)
                    to[x] = b[z][y][x];
            }
    }
#pragma kernel_end
    show_cube(a, nz, ny, nx);
}

// Plane z has only z + 1 rows.
static void ragged(int n, int nx, double ***a)
{
#pragma kernel_start
    for (int z = 0; z < n; z++) // { dg-optimized "'z' runs in parallel" }
        for (int y = 0; y <= z; y++)
            for (int x = 0; x < nx; x++)
                a[z][y][x] += z - y * x;
#pragma kernel_end
    for (int z = 0; z < n; z++)
        show_cube(a + z, 1, z + 1, nx);
}

int main(void)
{
    int nz = runtime(9), ny = runtime(11), nx = runtime(21);
    double ***a = new_cube(nz, ny, nx), ***b = new_cube(nz, ny, nx);
    diffuse(2, nz, ny, nx, a, b);
    b[3][4] = b[5][2];
    diffuse(2, nz, ny, nx, a, b);
    b = new_cube(nz, ny, nx);
    b[2] = a[6];
    diffuse(2, nz, ny, nx, a, b);

    a = new_cube(nz, nz, nx);
    for (int z = 0; z < nz; z++)
        for (int y = z + 1; y < nz; y++)
            a[z][y] = NULL;
    ragged(nz, nx, a);
}

// { dg-profile "calls == 1 && serial == 2" in=diffuse } { dg-parallel in=ragged }
// { dg-reason "the rows of .b. overlap" } { dg-reason "'.' overlaps '.'" }
// { dg-opencl pocl }
