/* A region of each kind that the report describes.  report.exp finds them by their functions. */
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 96
};

static void add(int n, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 1; i < n - 1; i++) {
        const double t = a[i - 1] + a[i + 1];
        c[i] = t * b[i];
    }
#pragma kernel_end
}

static void product(int n, int m, int p, double *c, const double *a, const double *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int k = 0; k < p; k++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += a[i * p + k] * b[k * m + j];
#pragma kernel_end
}

static void by_columns(int n, int m, double *a)
{
#pragma kernel_start
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            a[i * m + j] *= 2;
#pragma kernel_end
}

static void two_maps(int n, double *c, double *b, const double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        b[i] = a[i] + 1;
    for (int k = 0; k < n; k++)
        c[k] = b[k] * 2;
#pragma kernel_end
}

static void relax(int steps, double (*a)[N])
{
#pragma kernel_start
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < N - 1; i++)
            a[0][i] = (a[0][i - 1] + a[0][i] + a[0][i + 1]) / 3;
#pragma kernel_end
}

static long count(int n, const unsigned char *keys, int *bins)
{
    long total = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        bins[keys[i]]++;
        total += keys[i];
    }
#pragma kernel_end
    return total;
}

static void recurrence(int n, double *x)
{
#pragma kernel_start
    for (int i = n - 3; i >= 0; i--)
        x[i] = x[i + 2] * 0.5;
#pragma kernel_end
}

static double dot(int n, const double *a)
{
    double sum = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        sum += a[i] * a[i];
#pragma kernel_end
    return sum;
}

static void halve(int n, double *a)
{
    for (int i = 0; i < n; i++)
        a[i] /= 2;
}

static void rounds(int n, double *a)
{
#pragma kernel_start
    for (int round = 0; round < 3; round++) {
        halve(n, a);
        a[0] = rand() % 2;
    }
#pragma kernel_end
}

static void gather(int n, double *c, const double *a, const int *at)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = a[at[i]];
#pragma kernel_end
}

static void refused(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        a[i] = rand() % 3;
#pragma kernel_end
}

static void clipped(int n, int m, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (i < m)
            a[i] = i;
#pragma kernel_end
}

void compare_blocks(int n, int *costs, const unsigned char *a, const unsigned char *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        if (costs[i] < 0)
            continue;
        int cost = 0;
        for (int y = 0; y < n; y++)
            for (int x = 0; x < 16; x++)
                cost += abs(a[y * n + i + x] - b[y * n + x]);
        costs[i] = cost;
    }
#pragma kernel_end
}

void escape(int n, int *steps, const float *start)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        int step = 0;
        for (float z = start[i]; z < 4 && step < 100; z = z * z + start[i])
            step++;
        steps[i] = step;
    }
#pragma kernel_end
}

void clamped(int n, float *out, const float *in)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = -4; k <= 4; k++)
            sum += in[i + k < 0 ? 0 : i + k >= n ? n - 1 : i + k];
        out[i] = sum;
    }
#pragma kernel_end
}

void walk(const int *end, int *to, const int *from)
{
#pragma kernel_start
    while (from < end)
        *to++ = *from++;
#pragma kernel_end
    *to = *from;
}

int main(void)
{
    static double a[N * N], b[N * N], c[N * N];
    static unsigned char keys[N * N];
    static int bins[256], at[N * N];

    refused(N * N, a);
    add(N * N, c, a, b);
    add(N * N, a, a, b);
    add(N, a, a, b);
    add(N * N, b, a, b);
    product(N, N, N, c, a, b);
    by_columns(N, N, a);
    two_maps(N * N, c, b, a);
    relax(N, (double(*)[N])a);
    recurrence(N * N, a);
    rounds(N * N, a);
    gather(N * N, c, a, at);
    clipped(N, N / 2, c);
    printf("%ld %g\n", count(N * N, keys, bins), dot(N * N, c));
    return 0;
}
