/* An array that an iteration allocates and releases is private to it. */
/* { dg-levels -O0 -O2 } { dg-parallel in=windows } { dg-parallel in=blocks } */
/* { dg-reason "'row' is too long to copy for each thread" in=too_long } */
#include <string.h>

#include "../c2cuda.cases/check.h"

enum { N = 200 };
struct settings { int width; };

static int median(const int *values, int count)
{
    int sorted[count];
    for (int k = 0; k < count; k++) {
        int at = k;
        for (; at > 0 && sorted[at - 1] > values[k]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[k];
    }
    return sorted[count / 2];
}

static void windows(int *out, const int *in, const struct settings *s)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "'i' runs in parallel" } */
        double grid[3][s->width];
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < s->width; k++)
                grid[j][k] = in[i + k] * j;
        if (i % 5 == 0)
            continue;
        out[i] = median(in + i, s->width) + median(in + i, 3) + grid[2][s->width - 1];
    }
#pragma kernel_end
}

static void blocks(int *out, const int *in, int count)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "'i' runs in parallel" } */
        int *seen = calloc(count, sizeof *seen), *copy = malloc(count * sizeof *copy);
        if (!seen || !copy)
            abort();
        memcpy(copy, in + i, count * sizeof *copy);
        for (int k = 0; k < count; k++)
            out[i] += seen[copy[k] % count]++;
        free(copy);
        free(seen);
    }
#pragma kernel_end
}

static void too_long(int *out, int count)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "'i' runs in parallel" } */
        int row[count];
        for (int k = 0; k < count; k++)
            row[k] = i ^ k;
        out[i] += row[count - 1 - i];
    }
#pragma kernel_end
}

int main(void)
{
    int *in = new_ints(2 * N, 0, 99), *out = new_ints(N, 0, 9);
    windows(out, in, &(struct settings){runtime(7)});
    blocks(out, in, runtime(20));
    too_long(out, runtime(4097));
    SHOW(out, N);
}
