/* A table costs a launch for each diagonal of tiles.  The sizes leave partial tiles. */
/* { dg-targets cuda } { dg-opencl pocl oclgrind } */
/* { dg-rerun "GPUSIM_MAX_GRID=1,2,1" cuda } */
/* { dg-counters "launches == 2 + 6" in=edit_distance } */
/* { dg-hot-kernel "shared_conflicts * 20 < shared_requests" in=edit_distance } */
/* { dg-hot-kernel "load_bytes < 4 * 130 * 200 / 10" in=edit_distance } */
/* { dg-hot-kernel "store_sectors < 1.5 * store_least_sectors" in=edit_distance } */
/* { dg-hot-kernel "launches < 10 && shared_requests > 0" in=align } */
/* { dg-hot-kernel "launches < 10 && shared_requests > 0" in=trace } */
/* { dg-hot-kernel "launches < 10 && shared_requests > 0" in=warp_time } */
/* { dg-hot-kernel "launches < 12 && load_sectors < 1.5 * load_least_sectors" in=relax } */
/* { dg-hot-kernel "shared_conflicts * 20 < shared_requests" in=relax } */
/* { dg-hot-kernel "launches < 12 && shared_conflicts * 20 < shared_requests" in=nine_points } */
/* { dg-hot-kernel "launches < 10 && shared_requests > 0" in=cube } */
/* { dg-hot-kernel "launches < 16 && shared_requests > 0" in=cube_sweeps } */
/* { dg-hot-kernel "launches < 12 && threads > 2 * 256" in=fold } */
/* { dg-hot-kernel "launches < 8 && threads > 2 * 256" in=chain } */
/* { dg-hot-kernel "launches < 4 && barriers > 0" in=convolve } */
/* { dg-hot-kernel "launches < 9 && shared_requests > 0" in=backwards } */
/* { dg-hot-kernel "launches < 5 && shared_requests > 0" in=integrate } */
/* { dg-counters "launches <= 5 * 13 && barriers == 0" in=shortest_paths } */
/* { dg-counters "launches == 20 && barriers == 0" in=by_rows } */
#include "../c2cuda.cases/check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KERNEL static __attribute__((noipa)) void

KERNEL edit_distance(int m, int n, const char *a, const char *b, int d[m + 1][n + 1])
{
#pragma kernel_start
    for (int i = 0; i <= m; i++) /* { dg-optimized "as a wavefront" } */
        for (int j = 0; j <= n; j++)
            d[i][j] = i == 0   ? j
                      : j == 0 ? i
                               : MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1,
                                     d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
#pragma kernel_end
}

/* Three tables, and scores that are looked up. */
KERNEL align(int m, int n, const char *a, const char *b, const int *score, int *h, int *e, int *f)
{
#pragma kernel_start
    for (int i = 1; i < m; i++) { /* { dg-optimized "as a wavefront" } */
        for (int j = 1; j < n; j++) {
            e[i * n + j] = MAX(e[i * n + j - 1] - 1, h[i * n + j - 1] - 3);
            f[i * n + j] = MAX(f[(i - 1) * n + j] - 1, h[(i - 1) * n + j] - 3);
            const int match = h[(i - 1) * n + j - 1] + score[(a[i] & 3) * 4 + (b[j] & 3)];
            h[i * n + j] = MAX(MAX(match, 0), MAX(e[i * n + j], f[i * n + j]));
        }
    }
#pragma kernel_end
}

/* Stores that the data decide, through rows of pointers. */
KERNEL trace(int m, int n, int **best, char **from)
{
#pragma kernel_start
    for (int i = 1; i < m; i++) { /* { dg-optimized "as a wavefront" } */
        for (int j = 1; j < n; j++) {
            if (best[i - 1][j] - 2 > best[i][j]) {
                best[i][j] = best[i - 1][j] - 2;
                from[i][j] = 'u';
            } else if (best[i][j - 1] - 1 > best[i][j]) {
                best[i][j] = best[i][j - 1] - 1;
                from[i][j] = 'l';
            }
        }
    }
#pragma kernel_end
}

/* Only a band around the diagonal. */
KERNEL warp_time(int n, int w, const double *x, const double *y, double cost[n][n])
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-optimized "as a wavefront" } */
        for (int j = MAX(1, i - w); j < MIN(n, i + w); j++)
            cost[i][j] = (x[i] - y[j]) * (x[i] - y[j]) +
                         MIN(cost[i - 1][j - 1], MIN(cost[i - 1][j], cost[i][j - 1]));
#pragma kernel_end
}

KERNEL relax(int sweeps, int m, int n, double u[m][n], double f[m][n])
{
#pragma kernel_start
    for (int t = 0; t < sweeps; t++) /* { dg-optimized "as a wavefront" } */
        for (int i = 1; i < m - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + f[i][j]);
#pragma kernel_end
}

/* Its tiles are skewed. */
KERNEL nine_points(int m, int n, double u[m][n])
{
#pragma kernel_start
    for (int i = 1; i < m - 1; i++) /* { dg-optimized "as a wavefront" } */
        for (int j = 1; j < n - 1; j++)
            u[i][j] =
                0.11 * (u[i - 1][j - 1] + u[i - 1][j] + u[i - 1][j + 1] + u[i][j - 1] + u[i][j] +
                        u[i][j + 1] + u[i + 1][j - 1] + u[i + 1][j] + u[i + 1][j + 1]);
#pragma kernel_end
}

#define NEIGHBOURS                                                                                 \
    (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1] +          \
     u[i][j][k + 1])

KERNEL cube(int n, double u[n][n][n])
{
#pragma kernel_start
    for (int i = 1; i < n - 1; i++) /* { dg-optimized "as a wavefront" } */
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                u[i][j][k] = 0.16 * NEIGHBOURS;
#pragma kernel_end
}

KERNEL cube_sweeps(int sweeps, int n, double u[n][n][n])
{
#pragma kernel_start
    for (int t = 0; t < sweeps; t++) /* { dg-optimized "as a wavefront" } */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    u[i][j][k] = 0.16 * NEIGHBOURS;
#pragma kernel_end
}

/* A cell reads its whole row and column, so the table stays in global memory and a warp takes the
 * cell. */
KERNEL fold(int n, const char *s, int t[n][n])
{
#pragma kernel_start
    for (int i = n - 2; i >= 0; i--) { /* { dg-optimized "as a wavefront" } */
        for (int j = i + 1; j < n; j++) {
            t[i][j] = MAX(t[i][j - 1], t[i + 1][j - 1] + ((s[i] ^ s[j]) & 1));
            for (int k = i + 1; k < j; k++)
                t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j]);
        }
    }
#pragma kernel_end
}

KERNEL chain(int n, const int *size, int cost[n][n], int cut[n][n])
{
#pragma kernel_start
    for (int i = n - 2; i >= 0; i--) { /* { dg-optimized "as a wavefront" } */
        for (int j = i + 1; j < n; j++) {
            int least = 1 << 30, at = -1;
            for (int k = i; k < j; k++) {
                const int own = cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] * size[j + 1];
                if (own < least) {
                    least = own;
                    at = k;
                }
            }
            cost[i][j] = least;
            cut[i][j] = at;
        }
    }
#pragma kernel_end
}

/* This sum keeps its order, and so its thread. */
KERNEL convolve(int n, double t[n][n])
{
#pragma kernel_start
    for (int i = n - 2; i >= 0; i--) /* { dg-optimized "as a wavefront" } */
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j; k++)
                t[i][j] += 0.1 * t[i][k] * t[k + 1][j];
#pragma kernel_end
}

KERNEL backwards(long m, long n, unsigned short t[m][n])
{
#pragma kernel_start
    for (long j = n - 2; j >= 0; j--) /* { dg-optimized "as a wavefront" } */
        for (long i = m - 2; i >= 0; i--)
            t[i][j] = (unsigned short)(t[i + 1][j] * 3 + t[i][j + 1]);
#pragma kernel_end
}

/* Three channels are too few threads by themselves. */
KERNEL integrate(int m, int n, unsigned p[m][n][3])
{
#pragma kernel_start
    for (int i = 1; i < m; i++) /* { dg-optimized "as a wavefront" } */
        for (int j = 1; j < n; j++)
            for (int c = 0; c < 3; c++)
                p[i][j][c] += p[i - 1][j][c] + p[i][j - 1][c] - p[i - 1][j - 1][c];
#pragma kernel_end
}

/* For one k, no chain of dependences is longer than five: those stages are wide, and need no tiles.
   The negative cycles make their order show. */
KERNEL shortest_paths(int n, long d[n][n])
{
#pragma kernel_start
    for (int k = 0; k < n; k++)     /* { dg-missed "'k' stays sequential" } */
        for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
            for (int j = 0; j < n; j++)
                d[i][j] = MIN(d[i][j], d[i][k] + d[k][j]);
#pragma kernel_end
}

/* Each row is parallel by itself, and stays one launch. */
KERNEL by_rows(int m, int n, int t[m][n])
{
#pragma kernel_start
    for (int i = 1; i < m; i++)
        for (int j = 1; j < n - 1; j++) /* { dg-optimized "'j' runs in parallel$" } */
            t[i][j] += MIN(t[i - 1][j - 1], MIN(t[i - 1][j], t[i - 1][j + 1]));
#pragma kernel_end
}

static void tables(int m, int n)
{
    char *a = new_bytes(m + 1), *b = new_bytes(n + 1), *from = new_bytes(m * n);
    int *h = new_ints(m * n, 0, 9), *e = new_ints(m * n, 0, 9), *f = new_ints(m * n, 0, 9);
    align(m, n, a, b, new_ints(16, -2, 4), h, e, f);
    SHOW(h, m * n), SHOW(e, m * n), SHOW(f, m * n);

    int *best = new_ints(m * n, 0, 30), *rows[m];
    char *from_rows[m];
    for (int i = 0; i < m; i++)
        rows[i] = best + (m - 1 - i) * n, from_rows[i] = from + i * n;
    trace(m, n, rows, from_rows);
    SHOW(best, m * n), SHOW(from, m * n);

    double *u = new_doubles(m * n);
    nine_points(m, n, (void *)u);
    SHOW(u, m * n);
    unsigned short *t = new_bytes(2 * m * n);
    backwards(m, n, (void *)t);
    SHOW(t, m * n);
}

int main(void)
{
    char *a = new_bytes(130), *b = new_bytes(200);
    for (int i = 0; i < 200; i++)
        a[i % 130] &= 3, b[i] &= 3;
    int *d = new_ints(131 * 201, 0, 9);
    edit_distance(130, 200, a, b, (void *)d);
    SHOW(d, 131 * 201);
    tables(67, 75);
    tables(2, 3);

    double *u = new_doubles(99 * 99), *f = new_doubles(99 * 99);
    warp_time(99, 20, f, f + 99, (void *)u);
    SHOW(u, 99 * 99);
    relax(11, 45, 70, (void *)u, (void *)f);
    relax(1, 3, 3, (void *)u, (void *)f);
    SHOW(u, 99 * 99);
    cube(21, (void *)u);
    SHOW(u, 99 * 99);
    cube_sweeps(3, 13, (void *)u);
    SHOW(u, 99 * 99);

    int *t = new_ints(70 * 70, 0, 1);
    fold(70, a, (void *)t);
    SHOW(t, 70 * 70);
    chain(37, new_ints(38, 1, 3), (void *)t, (void *)(t + 37 * 37));
    convolve(37, (void *)f);
    SHOW(f, 37 * 37);
    by_rows(21, 70, (void *)t);
    SHOW(t, 70 * 70);
    integrate(35, 45, (void *)t);
    SHOW(t, 70 * 70);
    long lengths[13 * 13];
    for (int i = 0; i < 13 * 13; i++)
        lengths[i] = random_int(-2, 20);
    shortest_paths(13, (void *)lengths);
    SHOW(lengths, 13 * 13);
}
