/* A nest with reductions has threads for all its independent loops, with x along memory. */
/* { dg-targets cuda } */
/* { dg-regrouped squares columns } */
/* { dg-rerun "GPUSIM_MAX_GRID=3,1,1" cuda } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors" in=residual } */
/* { dg-hot-kernel "shared_conflicts == 0 && store_sectors < 1.5 * store_least_sectors" in=residual } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors" in=by_columns } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors" in=lightest } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors" in=last_peak } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors && shared_atomics > 0" in=shades } */
/* { dg-hot-kernel "threads <= 256" in=running } */
/* { dg-hot-kernel "load_sectors <= 1.5 * load_least_sectors" in=scaled_rows } */
#include "../c2cuda.cases/check.h"

#define KERNEL static __attribute__((noipa))

KERNEL double residual(int m, int n, const double *old, double *u)
{
    double squares = 0;
#pragma kernel_start reduction(+ : squares)
    for (int i = 1; i < m - 1; i++) { /* { dg-optimized "reduction into 'squares'" } */
        for (int j = 1; j < n - 1; j++) {
            const double change = old[(i - 1) * n + j] + old[(i + 1) * n + j] + old[i * n + j - 1] +
                                  old[i * n + j + 1] - 4 * old[i * n + j];
            u[i * n + j] = old[i * n + j] + change / 4;
            squares += change * change;
        }
    }
#pragma kernel_end
    return squares;
}

/* The outer loop is the contiguous one. */
KERNEL double by_columns(int m, int n, const double a[m][n])
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int j = 0; j < n; j++) /* { dg-optimized "reduction into 'sum'" } */
        for (int i = m - 1; i >= 0; i--)
            sum += a[i][j] * a[i][j];
#pragma kernel_end
    return sum;
}

/* Of many equal weights in a triangle, the first wins. */
KERNEL void lightest(int n, const int *weight, const int *component)
{
    int least = 1000, from = -1, to = -1;
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "reduction into 'least'" } */
        if (component[i] == 0)
            continue;
        for (int j = i + 1; j < n; j++) {
            if (component[i] != component[j] && weight[i * n + j] < least) {
                least = weight[i * n + j];
                from = i;
                to = j;
            }
        }
    }
#pragma kernel_end
    printf("lightest %d %d %d\n", least, from, to);
}

/* Here the last wins, in three dimensions of which one counts down. */
KERNEL void last_peak(int l, int m, int n, const int a[l][m][n])
{
    int most = -1, at = -1, zero = -1;
#pragma kernel_start
    for (int i = 0; i < l; i++) { /* { dg-optimized "reduction into" } */
        for (int j = m - 1; j >= 0; j--) {
            for (int k = 0; k < n; k++) {
                if (a[i][j][k] >= most) {
                    most = a[i][j][k];
                    at = (i * m + j) * n + k;
                }
                if (a[i][j][k] == 0)
                    zero = (i * m + j) * n + k;
            }
        }
    }
#pragma kernel_end
    printf("peak %d %d %d\n", most, at, zero);
}

KERNEL void shades(int m, int n, const int image[m][n], unsigned count[16])
{
#pragma kernel_start
    for (int y = 0; y < m; y++) /* { dg-optimized "reduction into 'count'" } */
        for (int x = 0; x < n; x++)
            count[image[y][x] & 15]++;
#pragma kernel_end
}

/* The inner loop is a recurrence, and stays in one thread. */
KERNEL long running(int m, int n, int a[m][n])
{
    long sum = 0;
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "reduction into 'sum'" } */
        int carry = 0;
        for (int j = 0; j < n; j++) {
            carry = carry / 2 + a[i][j];
            sum += carry;
        }
    }
#pragma kernel_end
    return sum;
}

/* This one overwrites what is read before it, so each row needs a team that can wait. */
KERNEL long scaled_rows(int m, int n, int a[m][n])
{
    long sum = 0;
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "reduction into 'sum'" } */
        const int first = a[i][0];
        for (int j = 0; j < n; j++) {
            sum += a[i][j];
            a[i][j] *= first;
        }
    }
#pragma kernel_end
    return sum;
}

static void run(int m, int n)
{
    double *old = new_doubles(m * n + 1), *u = new_doubles(m * n + 1);
    printf("value squares %.17g\n", residual(m, n, old, u));
    printf("value columns %.17g\n", by_columns(m, n, (void *)old));
    SHOW(u, m * n);

    int *a = new_ints(3 * m * n + n * n + 1, 0, 20);
    unsigned count[16] = {1};
    lightest(n, a, new_ints(n + 1, 0, 5));
    last_peak(3, m, n, (void *)a);
    shades(m, n, (void *)a, count);
    SHOW(count, 16);
}

int main(void)
{
    run(70, 131);
    run(3, 3);
    run(1, 40);
    run(50, 1);
    run(5, 0);

    int *a = new_ints(70 * 131, 0, 20);
    printf("%ld\n", running(70, 131, (void *)a));
    printf("%ld\n", scaled_rows(70, 131, (void *)a));
    SHOW(a, 70 * 131);
}
