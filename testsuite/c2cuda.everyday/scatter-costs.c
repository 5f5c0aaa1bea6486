// Left to choose, an entry makes no check and no copies that would cost more than threads gain.
// { dg-targets auto } { dg-options "-fplugin-arg-c2cuda-targets=cpu" }
#include <math.h>

#include "../c2cuda.cases/check.h"

static void light(int n, const int *to, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel unless two iterations" }
        y[to[i]] = x[i];
#pragma kernel_end
    SHOW(y, n);
}

static void heavy(int n, const int *to, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel unless two iterations" }
        y[to[i]] = sin(x[i]) * cos(x[i]);
#pragma kernel_end
    SHOW(y, n);
}

static void sparse(int n, const int *to, int *count)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'count'" }
        count[to[i] * 30]++;
#pragma kernel_end
    SHOW(count, 30 * n);
}

int main(void)
{
    int n = runtime(200003);
    int *to = new_ints(n, 0, 0);
    double *x = new_doubles(n), *y = new_doubles(n);
    for (int i = 0; i < n; i++)
        to[i] = (i * 31 + 7) % n;
    light(n, to, x, y);
    heavy(n, to, x, y);
    sparse(n, to, calloc(30 * n, sizeof(int)));
}

// { dg-profile "serial == 1" in=light } { dg-reason "checking the subscripts of .y. costs more" }
// { dg-profile "cpu == 1" in=heavy }
// { dg-profile "serial == 1" in=sparse } { dg-reason "copying .count. for each thread costs more" }
