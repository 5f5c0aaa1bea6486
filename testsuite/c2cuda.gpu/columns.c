// A thread takes several points of a map or a stencil, and loads what they share once.
// { dg-targets cuda } { dg-parallel } { dg-rerun "GPUSIM_MAX_GRID=1,1,1" cuda }
// { dg-profile "cpu == 0 && serial == 0" }
// { dg-counters "load_elements < 4.5 * store_elements && local_requests == 0" in=nine_points }
// { dg-counters "load_elements < 6 * store_elements && local_requests == 0" in=in_one_array }
// { dg-counters "load_elements < 2.2 * store_elements" in=triangle }
// { dg-counters "threads < store_elements / 2" in=reloads }
// { dg-counters "threads < 2 * store_elements" in=narrow }
// { dg-counters "read_only_requests >= load_requests / 2" in=look_up }
#include "../c2cuda.cpu/matrices.h"

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define INNER(i, n) for (int i = 1; i < (n)-1; i++)

static void nine_points(int n, int m, float to[n][m], const float a[n][m])
{
#pragma kernel_start
    INNER (i, n) // { dg-optimized "'i' runs in parallel" }
        INNER (j, m)
            to[i][j] = a[i + 1][j - 1] + a[i - 1][j] + a[i][j + 1] + a[i - 1][j - 1] + a[i][j] +
                       a[i + 1][j + 1] + a[i][j - 1] + a[i + 1][j] + a[i - 1][j + 1];
#pragma kernel_end
}

static void in_one_array(int n, int m, double u[2][11][n][m])
{
#pragma kernel_start
    EACH (t, 2)
        INNER (z, 11) // { dg-optimized "'z' runs in parallel" }
            INNER (y, n)
                INNER (x, m)
                    u[1 - t % 2][z][y][x] = u[t % 2][z - 1][y][x] + u[t % 2][z + 1][y][x] +
                                            u[t % 2][z][y - 1][x] + u[t % 2][z][y + 1][x] +
                                            u[t % 2][z][y][x - 1] + u[t % 2][z][y][x + 1] -
                                            u[t % 2][z][y][x];
#pragma kernel_end
}

// No point loads the row between its two.
static void triangle(int n, float *to, const float *a)
{
#pragma kernel_start
    INNER (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, i)
            to[i * n + j] = a[(i - 1) * n + j] * a[i * n + j] - a[(i + 1) * n + j];
#pragma kernel_end
}

// A load that follows a store stays behind it.
static void reloads(int n, float *a, float *b, const int *shift, const float *c)
{
#pragma kernel_start
    EACH (i, n) { // { dg-optimized "'i' runs in parallel" }
        if (shift[i])
            a[i] = c[i];
        b[i] = a[i] + b[i];
    }
#pragma kernel_end
}

// Tiles would be nearly empty.
static void narrow(int n, int m, float *to, const float *a)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        EACH (j, m)
            to[i * m + j] += a[i * m + j];
#pragma kernel_end
}

static void look_up(int n, float *a, const int *key, const float *table)
{
#pragma kernel_start
    EACH (i, n) // { dg-optimized "'i' runs in parallel" }
        a[i] = key[i] > 2 ? table[key[i] & 7] : a[i];
#pragma kernel_end
}

int main(void)
{
    static const int sizes[][2] = {{3, 3}, {66, 34}, {45, 71}};
    EACH (s, 3) {
        const int n = sizes[s][0], m = sizes[s][1], count = n * m + n * n;
        float *f = fenced_floats(count), *g = fenced_floats(count);
        double *u = fenced_doubles(22 * n * m);
        nine_points(n, m, (void *)f, (void *)fenced_floats(n * m));
        in_one_array(n, m, (void *)u);
        triangle(n, g, fenced_floats(n * n));
        reloads(count, f, g, fenced_ints(count, 1), fenced_floats(count));
        narrow(count / 4, 4, f, g);
        look_up(count, g, fenced_ints(count, 9), fenced_floats(8));
        SHOW(f, count);
        SHOW(g, count);
        SHOW(u, 22 * n * m);
    }
}
