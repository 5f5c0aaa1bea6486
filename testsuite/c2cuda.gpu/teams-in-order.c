/* A team computes the terms of a floating sum together, and adds them in their order.  The iterations
   of a reduction have teams too. */
/* { dg-targets cuda } */
/* { dg-regrouped energy norm } */
/* { dg-rerun "GPUSIM_MAX_GRID=2,1,1" cuda } */
/* { dg-hot-kernel "threads >= 512 && shared_requests > 100" in=attract } */
/* { dg-hot-kernel "threads >= 512 && shared_requests > 100" in=bonds } */
/* { dg-hot-kernel "load_sectors < 1.5 * load_least_sectors" in=residual } */
/* { dg-hot-kernel "load_sectors < 1.5 * load_least_sectors" in=heaviest_row } */
/* { dg-hot-kernel "threads <= 256" in=twice } */
/* { dg-hot-kernel "threads <= 256" in=earlier } */
#include <math.h>

#include "../c2cuda.cases/check.h"

#define KERNEL static __attribute__((noipa))

KERNEL void attract(int n, const float *x, const float *y, float *ax, float *ay)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        float sx = 0, sy = -0.0f;
        for (int j = n - 1; j >= 0; j--) {
            const float dx = x[j] - x[i], dy = y[j] - y[i];
            if (j == i)
                continue;
            sx += dx / (dx * dx + dy * dy);
            sy -= dy / (dx * dx + dy * dy);
        }
        ax[i] = sx;
        ay[i] = sy;
    }
#pragma kernel_end
}

/* The energy may be regrouped, but the forces may not. */
KERNEL double bonds(int n, const double at[n][3], double force[n][3])
{
    double energy = 0, delta[3];
#pragma kernel_start reduction(+ : energy)
    for (int i = 0; i < n; i++) { /* { dg-optimized "reduction into 'energy'" } */
        for (int d = 0; d < 3; d++)
            force[i][d] = 0;
        for (int j = 0; j < n; j++) {
            double squared = 1;
            for (int d = 0; d < 3; d++) {
                delta[d] = at[i][d] - at[j][d];
                squared += delta[d] * delta[d];
            }
            energy += 1 / squared;
            for (int d = 0; d < 3; d++)
                force[i][d] -= delta[d] / sqrt(squared);
        }
        energy += at[i][0] * at[i][0];
    }
#pragma kernel_end
    return energy;
}

KERNEL double residual(int m, int n, const double a[m][n], const double *x, double *r)
{
    double norm = 1;
#pragma kernel_start reduction(+ : norm)
    for (int i = m - 1; i >= 0; i--) { /* { dg-optimized "reduction into 'norm'" } */
        double sum = -r[i];
        for (int j = 0; j < n; j++)
            sum += a[i][j] * x[j];
        r[i] = sum;
        norm += sum * sum;
    }
#pragma kernel_end
    return norm;
}

KERNEL void heaviest_row(int m, int n, const int a[m][n])
{
    int most = -1, at = -1;
    long positive = 0;
#pragma kernel_start
    for (int i = 0; i < m; i++) { /* { dg-optimized "reduction into" } */
        int sum = 0;
        for (int j = 0; j < n; j++) {
            sum += a[i][j];
            positive += a[i][j] > 0;
        }
        if (sum / 16 > most) {
            most = sum / 16;
            at = i;
        }
    }
#pragma kernel_end
    printf("%d %d %ld\n", most, at, positive);
}

/* Two terms in one iteration, and loops of different lengths, keep a thread for each point. */
KERNEL void twice(int n, const float *x, float *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum = sum + x[i] / x[j] + x[j];
        y[i] = sum;
    }
#pragma kernel_end
}

KERNEL void earlier(int n, const float *x, float *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
        float sum = 0;
        for (int j = 0; j < i; j++)
            sum += x[i] / x[j];
        y[i] = sum;
    }
#pragma kernel_end
}

static float x[2][70], y[2][70];

static void run(int m, int n)
{
    double *a = new_doubles(3 * m * n), *r = new_doubles(3 * m);
    attract(m, x[0], x[1], y[0], y[1]);
    SHOW(y[0], m), SHOW(y[1], m);
    printf("value energy %.17g\n", bonds(m, (void *)a, (void *)r));
    printf("value norm %.17g\n", residual(m, n, (void *)a, new_doubles(n), r));
    SHOW(r, 3 * m);
    heaviest_row(m, n, (void *)new_ints(m * n, -1, 2));
}

int main(void)
{
    for (int i = 0; i < 2 * 70; i++)
        x[i % 2][i / 2] = (float)random_double();
    run(67, 90);
    run(1, 1);
    run(5, 3);
    twice(70, x[0], y[0]);
    earlier(70, x[0], y[1]);
    SHOW(y[0], 70), SHOW(y[1], 70);
}
