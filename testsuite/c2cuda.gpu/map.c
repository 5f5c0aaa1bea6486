/* A map reads each element once, in whole sectors. */
/* { dg-targets cuda } */
/* { dg-counters "kernels == 2 && bytes_from_device == 4 * 4096 + 8 * 64" } */
/* { dg-counters "launches == 1 && load_bytes == 8 * 64" in=halve } */
/* { dg-hot-kernel "load_bytes == 2 * 4 * 4096 && load_sectors == load_bytes / 32" } */
/* { dg-hot-kernel "store_sectors == 4 * 4096 / 32 && adds == 4096 && shared_requests == 0" } */
#include <stdio.h>

static float a[4096], b[4096], c[4096];
static double d[64];

static void add(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
#pragma kernel_end
}

static void halve(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        d[i] /= 2;
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < 4096; i++)
        d[i % 64] = a[i] = b[4095 - i] = (float)(i % 37);
    add(4096);
    halve(64);
    printf("%g %g %g\n", c[0], c[4095], d[63]);
}
