/* Where a point's sums may be split, a team of threads shares out its loops. */
/* { dg-targets cuda } */
/* { dg-regrouped sparse } */
/* { dg-rerun "GPUSIM_MAX_GRID=2,1,1" cuda } */
/* { dg-hot-kernel "threads > 1000 && load_sectors < 1.5 * load_least_sectors" in=product } */
/* { dg-hot-kernel "threads > 1000 && load_sectors < 1.5 * load_least_sectors" in=row_minima } */
/* { dg-hot-kernel "load_sectors < 1.5 * load_least_sectors" in=normalise } */
/* { dg-hot-kernel "store_sectors < 1.5 * store_least_sectors" in=normalise } */
/* { dg-hot-kernel "threads >= 512 && load_sectors < 2.2 * load_least_sectors" in=sparse_product }
 */
/* { dg-hot-kernel "threads >= 512 && shared_requests > 0" in=ranks } */
/* { dg-hot-kernel "threads >= 6 * 32 && load_sectors < 2 * load_least_sectors" in=match } */
/* { dg-hot-kernel "threads <= 256" in=in_order } */
/* { dg-hot-kernel "threads <= 256 && barriers == 0" in=column_sums } */
/* { dg-hot-kernel "threads <= 256" in=ends } */
#include "../c2cuda.cases/check.h"

#define KERNEL static __attribute__((noipa)) void

KERNEL product(int m, int n, const int a[m][n], const int *x, int *y)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) /* { dg-optimized "runs in parallel" } */
        for (int j = 0; j < n; j++)
            y[i] += a[i][j] * x[j];
#pragma kernel_end
}

/* The first of equal minima wins, and some rows are skipped. */
KERNEL row_minima(int m, int n, const int a[m][n], int *at)
{
#pragma kernel_start
    for (int i = m - 1; i >= 0; i--) { /* { dg-optimized "runs in parallel" } */
        if (at[i] % 5 == 0)
            continue;
        int least = 100, place = -1;
        for (int j = 0; j < n; j++) {
            if (a[i][j] < least) {
                least = a[i][j];
                place = j;
            }
        }
        at[i] = place * 1000 + least;
    }
#pragma kernel_end
}

/* Each loop needs the result of the one before, and the last overwrites what they read. */
KERNEL normalise(int m, int n, int a[m][n], long *totals)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        int most = a[i][0];
        for (int j = 1; j < n; j++)
            most = a[i][j] > most ? a[i][j] : most;
        long total = 1;
        for (int j = n - 1; j >= 0; j--)
            total += most - a[i][j];
        totals[i] = total;
        for (int j = 0; j < n; j++)
            a[i][j] = (int)(a[i][j] * 100000L / total);
    }
#pragma kernel_end
}

KERNEL sparse_product(int m, const int *start, const int *column, const double *value,
                      const double *x, double *y)
{
    double sum;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
#pragma kernel_end
}

/* All pairs of few points. */
KERNEL ranks(int n, const int *key, int *rank)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        int below = 0;
        for (int j = 0; j < n; j++)
            below += key[j] < key[i];
        rank[i] = below;
    }
#pragma kernel_end
}

/* A search over two loops for each block of an image. */
KERNEL match(int blocks, int range, int n, const unsigned char image[][n], int *best)
{
#pragma kernel_start
    for (int b = 0; b < blocks; b++) { /* { dg-optimized "runs in parallel" } */
        int least = 1 << 30, at = 0;
        for (int dy = 1; dy < range; dy++) {
            for (int dx = 0; dx < range; dx++) {
                int cost = 0;
                for (int y = 0; y < 2; y++)
                    for (int x = 0; x < 4; x++)
                        cost += abs(image[y][8 * b + x] - image[dy + y][8 * b + dx + x]) / 64;
                if (cost < least) {
                    least = cost;
                    at = dy * 100 + dx;
                }
            }
        }
        best[b] = at;
    }
#pragma kernel_end
}

/* The rest keep a thread for each point: a floating sum without leave to regroup it, */
KERNEL in_order(int m, int n, const double a[m][n], double *y)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i][j];
        y[i] = sum;
    }
#pragma kernel_end
}

/* points that are neighbours in memory already, */
KERNEL column_sums(int m, int n, const int a[m][n], int *y)
{
#pragma kernel_start
    for (int j = 0; j < n; j++) /* { dg-optimized "runs in parallel" } */
        for (int i = 0; i < m; i++)
            y[j] += a[i][j];
#pragma kernel_end
}

/* and a value that one iteration leaves for later. */
KERNEL ends(int m, int n, const int a[m][n], int *y)
{
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        int sum = 0, third = 0;
        for (int j = 0; j < n; j++) {
            sum += a[i][j];
            if (j == 2)
                third = a[i][j];
        }
        y[i] = sum * third;
    }
#pragma kernel_end
}

/* It may be left in a small array, for a branch around another loop. */
KERNEL last_digits(int m, int n, int a[m][n])
{
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        int digits[3], sum = 0;
        for (int j = 0; j < n; j++) {
            for (int c = 0; c < 3; c++)
                digits[c] = a[i][j] >> 2 * c & 3;
            for (int c = 0; c < 3; c++)
                sum += digits[c];
        }
        if (digits[1] > 1)
            for (int j = 0; j < n; j++)
                a[i][j] += sum;
    }
#pragma kernel_end
}

/* One point alone adds to a variable that is used afterwards. */
KERNEL last_row(int m, int n, const int a[m][n], int *y)
{
    int sum = 5;
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "runs in parallel" } */
        int most = 0;
        for (int j = 0; j < n; j++) {
            most = a[i][j] > most ? a[i][j] : most;
            if (a[i][j] % 3 == 0 && i == m - 1)
                sum = a[i][j] + j;
        }
        y[i] = most;
    }
#pragma kernel_end
    printf("%d\n", sum);
}

static void rows(int m, int n)
{
    int *a = new_ints(m * n, 0, 20), *y = new_ints(m, 0, 99);
    long totals[m];
    product(m, n, (void *)a, new_ints(n, -9, 9), y);
    SHOW(y, m);
    row_minima(m, n, (void *)a, y);
    SHOW(y, m);
    last_row(m, n, (void *)a, y);
    SHOW(y, m);
    normalise(m, n, (void *)a, totals);
    SHOW(a, m * n), SHOW(totals, m);
}

static void sparse(int m)
{
    int start[m + 1];
    start[0] = 0;
    for (int i = 0; i < m; i++)
        start[i + 1] = start[i] + random_int(0, i % 50 ? 12 : 100);
    double y[m], squares = 0;
    int *column = new_ints(start[m], 0, m - 1);
    double *value = new_doubles(start[m]);
    sparse_product(m, start, column, value, new_doubles(m), y);
    for (int i = 0; i < m; i++)
        squares += (i + 1) * y[i] * y[i];
    printf("value sparse %.17g\n", squares);
}

int main(void)
{
    rows(67, 131);
    rows(2, 1500);
    rows(70, 3);
    rows(1, 1);
    sparse(300);

    int *a = new_ints(67 * 131, 0, 20), y[300] = {0};
    ranks(300, a, y);
    SHOW(y, 300);
    match(6, 30, 90, new_bytes(32 * 90), y);
    column_sums(67, 131, (void *)a, y + 6);
    ends(67, 131, (void *)a, y + 140);
    SHOW(y, 300);
    last_digits(20, 45, (void *)a);
    SHOW(a, 20 * 45);
    double sums[67];
    in_order(67, 131, (void *)new_doubles(67 * 131), sums);
    SHOW(sums, 67);
}
