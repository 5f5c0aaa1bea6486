/* A region of each kind that has choices.  -DONLY=N keeps one, and no main.  Sizes leave partial
   tiles and partial vectors, and every bit of the results is printed. */
#include "../c2cuda.workloads/workload.h"

#ifdef ONLY
#define KEEPS(number) (ONLY == number)
#else
#define KEEPS(number) 1
#endif

#if KEEPS(1)
void stencil(int steps, int n, float a[n][n], float b[n][n])
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                b[i][j] = 0.3f * (a[i - 1][j] + a[i + 1][j] + a[i][j + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = b[i][j];
    }
#pragma kernel_end
}
#endif

#if KEEPS(2)
void product(int n, float c[n][n], float a[n][n], float b[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
#pragma kernel_end
}
#endif

#if KEEPS(3)
void recurrence(int n, float a[n][n])
{
#pragma kernel_start
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            a[i][j] += 0.25f * (a[i - 1][j] + a[i][j - 1]);
#pragma kernel_end
}
#endif

#if KEEPS(4)
long orbits(int n, float *out, const float *in, const float *table, const unsigned char *rgb)
{
    long total = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        float x = in[i] + rgb[3 * i + 1] / 1024.0f;
        int k = 0;
        while (k < 40 && x < 9.0f) {
            x = x * 1.125f + floorf(x) * 0.01f + 0.05f * sqrtf(x);
            k++;
        }
        if (k > 20)
            out[i] = x + table[k & 31];
        total += k;
    }
#pragma kernel_end
    return total;
}
#endif

#if KEEPS(5)
double regrouped(int n, const float *a)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += 1 / (a[i] + 0.1);
#pragma kernel_end
    return sum;
}
#endif

#if KEEPS(6)
void rows(int n, float *out, float a[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        int count = 0;
        for (int j = 0; j < n; j++)
            count += a[i][j] > 0.5f;
        out[i] += count;
    }
#pragma kernel_end
}
#endif

#if KEEPS(7)
static float taps[5] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};

void filter(int n, float *out, const float *in)
{
#pragma kernel_start
    for (int i = 0; i < n - 4; i++)
        for (int k = 0; k < 5; k++)
            out[i] += taps[k] * in[i + k];
#pragma kernel_end
}
#endif

#if KEEPS(8)
void count_then_map(int n, float *a, int *count)
{
#pragma kernel_start
    int above = 0;
    for (int i = 0; i < n; i++)
        above += a[i] > 0.5f;
    a[0] = above;
    for (int i = 0; i < n; i++)
        count[i] = a[i] + a[0];
#pragma kernel_end
}
#endif

#if KEEPS(9)
void two_maps(int n, float a[n][n], float b[n][n])
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i][j] += b[i][j];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            b[i][j] = 0.5f * a[i][j];
#pragma kernel_end
}
#endif

#ifndef ONLY
int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    const int n = pick(333, 37), count = n * n;
    float *a = allocate(count, sizeof *a), *b = allocate(count, sizeof *b);
    float *c = allocate(count, sizeof *c);
    int *counts = allocate(count, sizeof *counts);
    for (int i = 0; i < count; i++)
        a[i] = random_real(0, 1);

    print_value("orbits", orbits(count, c, a, a, (void *)a));
    print_value("sum", regrouped(count, a));
    rows(n, c, (void *)a);
    filter(count, c, a);
    stencil(pick(21, 2), n, (void *)a, (void *)b);
    product(n, (void *)c, (void *)a, (void *)b);
    recurrence(n, (void *)b);
    two_maps(n, (void *)b, (void *)c);
    count_then_map(count, a, counts);
    print_floats("a", a, count);
    print_floats("b", b, count);
    print_floats("c", c, count);
    print_hash("counts", counts, count * sizeof *counts);
    return 0;
}
#endif
