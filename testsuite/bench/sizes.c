/* sizes.c: many calls of one small kernel at one size.

   BENCH_SIZES has the kernel's number, the elements of its result or of its sum, and the number of
   calls.  The time is that of all the calls, the first included. */
#include "../c2cuda.workloads/workload.h"

#include <stdbool.h>

typedef void kernel(int n, float *c, const float *a, const float *b);

static void map(int n, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = a[i] + 2 * b[i];
#pragma kernel_end
}

static void stencil(int n, float *c, const float *a, const float *b)
{
    (void)b;
#pragma kernel_start
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            c[(i - 1) * n + j - 1] = 0.25F * (a[(i - 1) * (n + 2) + j] + a[(i + 1) * (n + 2) + j] +
                                              a[i * (n + 2) + j - 1] + a[i * (n + 2) + j + 1]);
#pragma kernel_end
}

static void reduction(int n, float *c, const float *a, const float *b)
{
    double sum = 0;

#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += (double)a[i] * b[i];
#pragma kernel_end
    c[0] = (float)sum;
}

static void product(int n, float *c, const float *a, const float *b)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    static kernel *const kernels[] = {map, stencil, reduction, product};

    read_arguments(argc, argv);
    kernel *volatile chosen = kernels[pick(0, 0)];
    const long elements = pick(1000, 1000), calls = pick(1000, 10);
    const bool is_square = chosen == stencil || chosen == product;
    const int n = (int)(is_square ? lround(sqrt((double)elements)) : elements);
    const size_t count = is_square ? (size_t)(n + 2) * (n + 2) : (size_t)n;
    float *a = allocate(count, sizeof *a), *b = allocate(count, sizeof *b);
    float *c = allocate(count, sizeof *c);

    /* Small whole numbers make every sum exact, in any order. */
    for (size_t i = 0; i < count; i++) {
        a[i] = (float)(i % 7);
        b[i] = (float)(i % 5);
        c[i] = 1;
    }
    const double start = now();
    for (long i = 0; i < calls; i++)
        chosen(n, c, a, b);
    print_time(now() - start);

    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)(i % 11 + 1) * c[i];
    print_value("c", sum);
    free(a);
    free(b);
    free(c);
    return 0;
}
