/* Regions whose data is several times the device's memory finish there in slabs. */
/* { dg-require simulator } { dg-targets cuda } */
/* { dg-env "GPUSIM_MEMORY=16000 OCLGRIND_GLOBAL_MEM_SIZE=16000" } */
/* { dg-rerun "GPUSIM_MEMORY=7000" } { dg-rerun "GPUSIM_INTEGRATED=1" } */
/* { dg-profile "cuda == 13 && calls == cuda && cpu == 0 && serial == 0" } */
/* { dg-counters "peak_bytes <= 16000 && host_allocations <= 3" } */
/* What is cut once goes up once and comes down once, but for halos. */
/* { dg-profile "bytes_to_device == 3 * 4 * 4099 && bytes_from_device == 2 * 4 * 4099" in=repeat } */
/* { dg-profile "bytes_to_device < 1.1 * 4 * 8000 && bytes_from_device == 4 * 8000" in=filter } */
/* { dg-profile "bytes_to_device == 0" in=fill } */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 16000, N = 70 };

static float a[LENGTH], b[LENGTH], c[LENGTH], d[LENGTH];

static void repeat(int n, int steps, float *x, const float *y, float *sum, const float *factor)
{
#pragma kernel_start
    for (int s = 0; s < steps; s++) {
        for (int i = 0; i < n; i++)
            sum[i] = x[i] + y[i];
        for (int i = 0; i < n; i++)
            x[i] = sum[i] * factor[i];
    }
#pragma kernel_end
}

/* The right operand alone is too large. */
static void product(int rows, int inner, int cols, const float *x, const float *y, float *z)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
            float sum = 0;
            for (int k = 0; k < inner; k++)
                sum += x[i * inner + k] * y[k * cols + j];
            z[i * cols + j] = sum;
        }
#pragma kernel_end
}

/* Likewise with known strides, from a corner, and with a result that is read too. */
static void update(int rows, int inner, float z[][N], const float x[][N], const float y[][N])
{
#pragma kernel_start
    for (int i = 1; i < rows; i++)
        for (int k = 2; k < inner; k++)
            for (int j = 3; j < N; j++)
                z[i][j] += x[i][k] * y[k][j];
#pragma kernel_end
}

static void by_rows(int rows, int inner, int cols, float **x, float **y, float **z)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
            z[i][j] = 0;
            for (int k = 0; k < inner; k++)
                z[i][j] += x[i][k] * y[k][j];
        }
#pragma kernel_end
}

static void filter(int n, int taps, const float *tap, const float *in, float *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        out[i] = 0;
        for (int k = 0; k < taps && k <= i; k++)
            out[i] += tap[k] * in[i - k];
    }
#pragma kernel_end
}

static void stencil(int rows, int cols, const float *in, float *out)
{
#pragma kernel_start
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < cols - 1; j++)
            out[i * cols + j] = in[(i - 1) * cols + j] + in[(i + 1) * cols + j] +
                                in[i * cols + j - 1] - in[i * cols + j + 1];
#pragma kernel_end
}

static void cube(int n, const float in[][20][20], float out[][20][20])
{
#pragma kernel_start
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < 19; j++)
            for (int k = 1; k < 19; k++)
                out[i][j][k] = in[i - 1][j][k] + in[i + 1][j][k] + in[i][j - 1][k] + in[i][j][k + 1];
#pragma kernel_end
}

static void reverse(int n, int shift, const float *in, float *out)
{
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--)
        out[n - 1 - i + shift] = in[2 * i];
#pragma kernel_end
}

static void pairs(int n, float *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        const float first = x[2 * i];
        x[2 * i] = first + x[2 * i + 1];
        x[2 * i + 1] = first;
    }
#pragma kernel_end
}

static void roots(int n, const float *in, float *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (in[i] < 5)
            out[i] = in[i] == 0 && i == 2 * 17 ? (float)(sqrt(in[i] - 1) != 0) : in[i];
#pragma kernel_end
}

static void triangle(int n, float *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            x[i * n + j] += (float)j;
#pragma kernel_end
}

static void rows_times(int rows, int cols, const float *matrix, const float *x, float *y)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) {
        float sum = 0;
        for (int j = 0; j < cols; j++)
            sum += matrix[i * cols + j] * x[j];
        y[i] = sum;
    }
#pragma kernel_end
}

static void fill(int n, float *x)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        x[i] = 3;
#pragma kernel_end
}

/* Print a digest of the arrays, and start them anew. */
static void show(const char *name)
{
    unsigned long digest = 0;

    for (int i = 0; i < LENGTH; i++) {
        digest = digest * 31 + (unsigned long)(long)(a[i] + 3 * b[i] + 5 * c[i] + 7 * d[i]);
        a[i] = (float)(i % 17);
        b[i] = (float)(i % 13);
        c[i] = (float)(i % 11);
        d[i] = (float)(i % 3);
    }
    printf("%s %lx\n", name, digest);
}

int main(void)
{
    float *x[N], *y[N], *z[N];

    for (int i = 0; i < N; i++) {
        x[i] = a + (N - 1 - i) * N;
        y[i] = b + i * (N + 1);
        z[i] = c + i * N;
    }
    show("start");
    repeat(4099, 3, a, b, c, d);
    show("repeat");
    product(19, 31, 141, a, b, c);
    show("product");
    update(12, 66, (void *)c, (void *)a, (void *)b);
    show("update");
    by_rows(13, 61, 67, x, y, z);
    show("by rows");
    filter(8000, 5, d, a, c);
    show("filter");
    stencil(90, 75, a, c);
    show("stencil");
    cube(16, (void *)a, (void *)c);
    show("cube");
    reverse(5000, 7, a, c);
    show("reverse");
    pairs(4000, a);
    show("pairs");
    errno = 0;
    roots(5000, a, c);
    show(errno == EDOM ? "roots, out of domain" : "roots");
    triangle(90, a);
    show("triangle");
    rows_times(100, 90, a, b, c);
    show("rows times");
    fill(9000, a + 1);
    show("fill");
}
