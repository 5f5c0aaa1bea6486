/* Regions in which a slab would need another's results run on the CPU if they do not fit. */
/* { dg-require simulator } { dg-targets cuda } { dg-env "GPUSIM_MEMORY=8000" } { dg-opencl } */
/* { dg-profile "cuda == 0 && cpu == 4" } { dg-reason "failed to allocate memory" } */
/* { dg-counters "launches == 0" } */
#include <stdio.h>

enum { LENGTH = 4000 };

static int a[LENGTH], b[LENGTH], c[LENGTH];

static void neighbours(int n, int steps)
{
#pragma kernel_start
    for (int s = 0; s < steps; s++) {
        for (int i = 1; i < n; i++)
            b[i] = a[i - 1] + a[i];
        for (int i = 1; i < n; i++)
            a[i] = b[i] / 2;
    }
#pragma kernel_end
}

static void both_ends(int n)
{
#pragma kernel_start
    for (int i = 0; i < n / 2; i++) {
        const int first = a[i];
        a[i] = a[n - 1 - i];
        a[n - 1 - i] = first;
    }
#pragma kernel_end
}

static int total(int n)
{
    int sum = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        sum += a[i] * i % 7;
#pragma kernel_end
    return sum;
}

/* It has slabs, but each may read all of A. */
static void gather(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = a[(unsigned)b[i] % LENGTH];
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < LENGTH; i++)
        a[i] = i * i % 3001;
    neighbours(LENGTH, 3);
    both_ends(LENGTH);
    gather(LENGTH);
    printf("%d %d %d %d\n", total(LENGTH), a[17], b[2000], c[3999]);
}
