// Row tables in contractions, structs and stencils, and with subscripts of several parts.
// { dg-levels -O0 -O2 }
#include "rows.h"

struct matrix {
    int n, m;
    double **rows;
};

static void multiply(int n, int m, int p, double **c, double **a, double **b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < p; k++)
                c[i][j] += a[k][i] * b[j][k];
#pragma kernel_end
    show_rows(c, n, m);
}

static void smooth(const struct matrix *to, const struct matrix *from)
{
#pragma kernel_start
    for (int i = to->n - 2; i > 0; i--) { // { dg-optimized "'i' runs in parallel" }
        double *row = to->rows[i];
        for (int j = 1; j < to->m - 1; j += 2)
            row[j] = from->rows[i - 1][j + 1] + from->rows[to->n - 1 - i][j - 1];
    }
#pragma kernel_end
    show_rows(to->rows, to->n, to->m);
}

static void centred(int n, int m, double **a, double **b)
{
#pragma kernel_start
    for (int i = -n; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < 3; k++)
                a[2 * i][3 * j + k] = b[0][j] + b[i][k];
#pragma kernel_end
}

static void blocks(int n, int m, double **a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++)
                a[i * m + j][k] += i - k;
#pragma kernel_end
}

static void planes(int n, int m, double **a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++)
                a[i][j * m + k] += i - k;
#pragma kernel_end
}

int main(void)
{
    int n = runtime(45);
    double **a = new_rows(n, n), **b = new_rows(n, n), **c = new_rows(n, n);
    multiply(n, n - 6, n - 20, c, a, b);
    multiply(n, n, 0, c, a, b);
    multiply(n - 1, n - 3, n, c, a, a);
    smooth(&(struct matrix){n, n, a}, &(struct matrix){n, n, b});
    centred(n / 4, n / 3, a + n / 2, b + n / 2);
    blocks(n / 6, n / 7, a);
    planes(n, n / 7, a);
    show_rows(a, n, n);
}

// { dg-parallel in=multiply } { dg-parallel in=smooth } { dg-parallel in=centred }
// { dg-parallel in=blocks } { dg-parallel in=planes } { dg-profile "serial == 0" }
