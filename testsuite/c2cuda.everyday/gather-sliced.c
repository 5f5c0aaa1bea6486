// Subscripts that come through variables, other gathers, lists and row tables.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"
#include "fence.h"

static void twice(int n, const int *first, const int *second, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        y[i] = first[i] < 0 ? 0 : x[second[first[i]]];
#pragma kernel_end
    SHOW(y, n);
}

static void lists(int cells, const int *head, const int *next, const double *mass, double *total)
{
#pragma kernel_start
    for (int c = 0; c < cells; c++) { // { dg-optimized "'c' runs in parallel" }
        double sum = 0;
        for (int j = head[c]; j >= 0; j = next[j])
            sum += mass[j];
        total[c] = sum;
    }
#pragma kernel_end
    SHOW(total, cells);
}

// The test on y cannot be made beforehand, and the range is found as if it always passed.
static void neighbours(int n, const int *degree, int **of, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        if (y[i] < 0)
            continue;
        for (int k = 0; k < degree[i]; k++) {
            int j = of[i][k];
            if (j == i)
                break;
            y[i] += x[j] * x[j];
        }
    }
#pragma kernel_end
    SHOW(y, n);
}

static void look_up(int n, int m, const int *label, double **centre, double **out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int d = 0; d < m; d++)
            out[i][d] -= centre[label[i]][d];
#pragma kernel_end
    for (int i = 0; i < n; i += 97)
        SHOW(out[i], m);
}

int main(void)
{
    int n = runtime(1500);
    int *first = new_ints(n, -1, n - 1), *second = allocate_fenced(n * sizeof *second);
    double *x = new_doubles(n), *y = new_doubles(n);
    for (int i = 0; i < n; i++)
        second[i] = i * 7 % n;
    twice(n, first, second, x, y);

    int *head = new_ints(100, -1, -1);
    for (int j = 0; j < n; j++) {
        int c = random_int(0, 98);
        second[j] = head[c];
        head[c] = j;
    }
    lists(100, head, second, x, y);

    int *degree = new_ints(n, 0, 6), **of = allocate(n * sizeof *of);
    for (int i = 0; i < n; i++)
        of[i] = degree[i] ? new_ints(degree[i], 0, n - 1) : NULL;
    neighbours(n, degree, of, x, y);

    // The original skips this row, which is not there.
    y[9] = -1;
    degree[9] = 3;
    of[9] = (int *)allocate_fenced(0);
    neighbours(n, degree, of, x, y);

    double *centre[5], **out = allocate(n * sizeof *out);
    for (int i = 0; i < n; i++)
        out[i] = new_doubles(4);
    for (int k = 0; k < 5; k++)
        centre[k] = new_doubles(4);
    look_up(n, 4, new_ints(n, 1, 4), centre, out);
}

// { dg-parallel in=twice } { dg-parallel in=lists } { dg-parallel in=look_up }
// { dg-profile "calls == 1 && serial == 1" in=neighbours } { dg-reason "range of .* cannot be found" }
