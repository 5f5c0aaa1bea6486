/* opencl-regions.c: a region for each thing that an OpenCL device may lack, built with the plugin.
   With the argument "large" it makes one call that any GPU would repay, and then, like with
   "named", says whether OpenCL was loaded. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 1000,
    BINS = 16
};

static int whole[N];
static float single[N];
static double real[N];
static long bins[BINS];

static void integers(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        whole[i] += i * 7 % 31;
#pragma kernel_end
}

static void doubles(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        real[i] += whole[i] * 0.25;
#pragma kernel_end
}

static void floats(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        single[i] += (float)whole[i] * 0.5f;
#pragma kernel_end
}

static void quotients(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        single[i] /= (float)(1 << (whole[i] & 7));
#pragma kernel_end
}

static void histogram(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++)
        bins[whole[i] & (BINS - 1)] += (long)i << 32;
#pragma kernel_end
}

static int total(void)
{
    int sum = 0;
#pragma kernel_start
    for (int i = 0; i < N; i++)
        sum += whole[i];
#pragma kernel_end
    return sum;
}

static void named(void)
{
#pragma kernel_start target(opencl)
    for (int i = 0; i < N; i++)
        whole[i] = i;
#pragma kernel_end
}

/* Only the start of each row moves. */
static void columns(void)
{
#pragma kernel_start
    for (int i = 0; i < N / 100; i++)
        for (int j = 0; j < 10; j++)
            real[i * 100 + j] += i - j;
#pragma kernel_end
}

/* The estimate of its work counts the steps that are never taken. */
static void large(int steps)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) {
        unsigned value = (unsigned)whole[i];
        if (value == 1)
            for (int step = 0; step < steps; step++)
                value = value * value + (unsigned)step;
        whole[i] = (int)(value & 0xffff) + 2;
    }
#pragma kernel_end
}

static unsigned long hash(const void *bytes, size_t size)
{
    unsigned long value = 0;

    for (size_t i = 0; i < size; i++)
        value = value * 1000003 + ((const unsigned char *)bytes)[i];
    return value;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (strcmp(argv[1], "large") == 0)
            large(argc * 1000000000);
        else if (strcmp(argv[1], "columns") == 0)
            columns();
        else
            named();
        printf("mock: %s\n",
               dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "unused");
    } else {
        integers();
        doubles();
        floats();
        quotients();
        histogram();
        printf("%d ", total());
    }
    printf("%ld %lx %lx %lx %lx\n", random(), hash(whole, sizeof whole),
           hash(single, sizeof single), hash(real, sizeof real), hash(bins, sizeof bins));
}
