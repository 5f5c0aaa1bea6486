/* Regions that have no pragma of c2cuda's. */
/* { dg-options "-fplugin-arg-c2cuda-regions=omp,auto" } */
#include "../c2cuda.cases/check.h"

static void blend(int n, const double *a, double *b)
{
    for (int i = 1; i < n; i++)
        b[i] = (a[i - 1] + a[i]) / 3;
}

static int count_positive(int n, const double *b)
{
    int count = 0;
#pragma omp parallel for reduction(+ : count)
    for (int i = 0; i < n; i++)
        count += b[i] > 0;
    return count;
}

int main(void)
{
    const int n = (int)runtime(300);
    double *a = new_doubles(n), *b = new_doubles(n);
    blend(n, a, b);
    printf("%d\n", count_positive(n, b));
    SHOW(b, n);
    return 0;
}
