// A loop that is taken without the one around it still knows where it starts.
// { dg-levels -O0 -O2 } { dg-parallel in=cholesky } { dg-parallel in=after }
#include <math.h>

#include "../c2cuda.cases/check.h"

static int cholesky(int n, double *a)
{
#pragma kernel_start
    for (int j = 0; j < n; j++) { // { dg-missed "more than one exit" }
        for (int k = 0; k < j; k++)
            a[j * n + j] -= a[j * n + k] * a[j * n + k];
        if (a[j * n + j] <= 0)
            return -1;
        a[j * n + j] = sqrt(a[j * n + j]);
        for (int i = j + 1; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
            for (int k = 0; k < j; k++)
                a[i * n + j] -= a[i * n + k] * a[j * n + k];
            a[i * n + j] /= a[j * n + j];
        }
    }
#pragma kernel_end
    return 0;
}

// The start may wrap around.
static void after(unsigned j, unsigned n, unsigned *a)
{
    unsigned i = j + 20;
#pragma kernel_start
    for (; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] += a[j + 19] * 3;
#pragma kernel_end
    SHOW(a, n);
}

int main(void)
{
    const int n = runtime(90);
    double *a = new_doubles(n * n);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    printf("%d\n", cholesky(n, a));
    a[50 * n + 50] = 0;
    printf("%d\n", cholesky(n, a));
    SHOW(a, n * n);

    unsigned *b = (unsigned *)new_ints(n * n, 1, 9);
    after(3, n * n, b);
    after(-15u, n * n, b);
}
