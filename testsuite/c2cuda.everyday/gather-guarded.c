// A gather in an operand that is skipped reads nothing, even under a test that depends on data.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

static void chosen(int n, double *y, const int *active, const int *linked, const int *index,
                   const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (active[i])
            y[i] = linked[i] ? x[index[i]] : 0;
#pragma kernel_end
    SHOW(y, n);
}

static void divided(int n, double *y, const int *active, const int *size, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (active[i])
            y[i] = size[i] ? x[i / size[i]] : 0;
#pragma kernel_end
    SHOW(y, n);
}

static void in_range(int n, double *y, const long *index, const double *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        if (index[i] >= 0 && index[i] < n)
            y[i] = x[index[i]];
#pragma kernel_end
    SHOW(y, n);
}

int main(void)
{
    int n = runtime(500);
    const int *active = new_ints(n, 0, 1);
    double *x = new_doubles(n), *y = new_doubles(n);
    long *index = allocate(n * sizeof *index);
    for (int i = 0; i < n; i++)
        index[i] = i % 3 ? n - i : i % 2 ? INT64_MAX : INT64_MIN;

    in_range(n, y, index, x);
    divided(n, y, active, new_ints(n, 0, 3), x);
    chosen(n, y, active, new_ints(n, 0, 0), NULL, NULL);
}

// { dg-parallel in=in_range }
