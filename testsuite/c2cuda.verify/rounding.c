/* With flags that give liberties, right calls still pass and wrong ones still do not. */
#include <math.h>
#include <stdio.h>

#include "saboteur.h"

enum {
    N = 64
};

static double a[N][N], b[N][N], c[N][N], x[N], y[N];
static float u[N], v[N];
static int keys[N], counts[N];

static void product(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
            //! error: 'c[5][0]' is * on TARGET, but * in the original loops
            //! note: rounding explains a difference of at most *e-1*
        }
#pragma kernel_end
}

/* Each difference is far smaller than the rounding of its products would be if it stood alone. */
static void cancel(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        y[i] = x[i] * x[i] - (x[i] + 1e-9) * (x[i] - 1e-9);
        v[i] = u[i] / 3 - sqrtf(u[i] * u[i]) * (1.0f / 3) + expf(u[i]) * expf(-u[i]);
    }
#pragma kernel_end
}

/* Rounding decides the branch, but has no say in the counts. */
static void fork_beside_integers(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (x[i] * 0.1 + x[i] * 0.2 > x[i] * 0.3)
            y[i] = 1;
        counts[i] = keys[i] + 1;
        //! error: 'counts[4]' is 1 on TARGET, but 5 in the original loops
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        keys[i] = i;
        x[i] = u[i] = 1 + (float)i / 7;
        for (int j = 0; j < N; j++) {
            a[i][j] = (j % 2 ? -1 : 1) / (1.0 + i + j);
            b[i][j] = 1 + 1.0 / (3 + i * j);
        }
    }
    product(N);
    MISLEAD(a[5][60], 0);
    product(N);
    cancel(N);
    fork_beside_integers(N);
    MISLEAD(keys[4], 0);
    fork_beside_integers(N);
    printf("%.6f %d %.3f\n", c[5][0], counts[4], v[3]);
}
