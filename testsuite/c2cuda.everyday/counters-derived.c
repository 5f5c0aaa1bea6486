// Variables that follow from the counter are computed by each iteration, and keep their last values.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"
#include "fence.h"

#define CASE(name) static void name(int n, int m, double *out, const double *a)

CASE(through_nest)
{
    double *p = out;
    unsigned k = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++, p += 2) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            *p++ = a[k++] + i;
#pragma kernel_end
    printf("%td %u\n", p - out, k);
}

CASE(polygon)
{
    int i, j;
#pragma kernel_start
    for (i = 0, j = n - 1; i < n; j = i++) // { dg-optimized "'i' runs in parallel" }
        out[i] = a[i] * m - a[j];
#pragma kernel_end
    printf("%d %d\n", i, j);
}

CASE(delay_line)
{
    double before = m, earlier = 2;
#pragma kernel_start
    for (unsigned i = n; i > 0; i--) { // { dg-optimized "'i' runs in parallel" }
        out[i] = a[i - 1] + before * earlier;
        earlier = before;
        before = a[i - 1];
    }
#pragma kernel_end
    printf("%a %a\n", before, earlier);
}

CASE(alternating)
{
    double sign = 1;
    int side = m & 1, flip = 3, bit = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        out[i] = sign * a[i] + side * flip + bit;
        sign *= -1;
        side = 1 - side;
        flip = -flip;
        bit ^= 1;
    }
#pragma kernel_end
    printf("%a %d %d %d\n", sign, side, flip, bit);
}

CASE(in_both_arms)
{
    int i = 0, k = m;
#pragma kernel_start
    while (i < n) { // { dg-optimized "'i' runs in parallel" }
        if (a[i] > 0) {
            out[k++] = 1;
            i++;
            continue;
        }
        out[k++] = a[i++];
    }
#pragma kernel_end
    printf("%d %d\n", i, k);
}

CASE(packed_triangle)
{
    int k = 0;
    size_t down = 0;
#pragma kernel_start
    for (int i = 0; i < n / 3; i++) { // { dg-optimized "'i' runs in parallel" }
        double sum = m;
        for (int j = 0; j <= i; j++)
            sum += k++ * a[j];
        for (int j = i + 1; j < n / 3; j++)
            sum += down++;
        out[i] = sum;
    }
#pragma kernel_end
    printf("%d %zu\n", k, down);
}

CASE(all_pairs)
{
    size_t k = 0;
#pragma kernel_start
    for (int i = 0; i < n / 4; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = i + 1; j < n / 4; j++)
            out[k++] = a[i] - a[j] * m;
#pragma kernel_end
    printf("%zu\n", k);
}

CASE(row_by_row)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int k = i * m; k < (i + 1) * m; k++)
            out[k] = a[k] + i;
#pragma kernel_end
}

CASE(narrow_countdown)
{
#pragma kernel_start
    for (unsigned short i = n; i-- > 0;) // { dg-optimized "'i' runs in parallel unless" }
        out[i] += a[i] * m;
#pragma kernel_end
}

CASE(far_from_zero)
{
    enum { EPOCH = 2000000000 };
    double last = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++)
        for (int t = EPOCH; t < EPOCH + m; t++) { // { dg-optimized "'t' runs in parallel" }
            out[i * m + t - EPOCH] += t;
            if (t - EPOCH >= 2)
                last = a[i];
        }
#pragma kernel_end
    printf("%a\n", last);
}

CASE(in_chunks)
{
    int size = m + 1;
#pragma kernel_start
    for (int start = 0; start < n; start += size) { // { dg-optimized "'start' runs in parallel" }
        int end = start + size;
        if (end > n)
            end = n;
        for (int j = start + 1; j < end; j++)
            out[j] = out[j - 1] + a[j];
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, double *, const double *) = {
        through_nest, polygon,    delay_line,       alternating,   in_both_arms, packed_triangle,
        all_pairs,    row_by_row, narrow_countdown, far_from_zero, in_chunks};
    static const int sizes[][2] = {{0, 3}, {1, 1}, {2, 0}, {200, 5}, {101, 2}};
    for (int s = 0; s < 5; s++) {
        int n = sizes[s][0], m = sizes[s][1], count = n * (m ? m : 1);
        double *a = allocate_fenced(count * sizeof *a), *out = new_doubles(2000);
        for (int i = 0; i < count; i++)
            a[i] = random_double();
        for (int k = 0; k < 11; k++) {
            cases[k](n, m, out, a);
            SHOW(out, 2000);
        }
    }
}

// { dg-profile "regions == 11 && serial == 0" }
