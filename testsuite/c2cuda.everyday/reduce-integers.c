// Integer reductions in narrow and mixed types, in any direction, beside other work.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

long global_total = 7;

static void narrow(int n, const int *a)
{
    unsigned short product = 3;
    signed char sum = -5;
    short mask = -1, least = 9;
    int from_long = 1;
#pragma kernel_start
    for (int i = n - 1; i >= 0; i -= 3) { // { dg-optimized "'i' runs in parallel as a reduction" }
        product *= (unsigned)a[i] | 1;
        sum -= a[i];
        mask &= a[i] | 0x7ff0;
        least = (short)a[i] < least ? (short)a[i] : least;
        from_long += a[i] * 5000000000L;
    }
#pragma kernel_end
    printf("%d %d %d %d %d\n", product, sum, mask, least, from_long);
}

static void branches(unsigned n, const int *a, int *out)
{
    unsigned long count = 0, bits = 0;
    int latest = -1;
#pragma kernel_start
    for (unsigned i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel as a reduction" }
        latest = a[i] / 3;
        out[i] = latest;
        if (latest % 5 == 0)
            continue;
        if (a[i] > 0) {
            count++;
            bits ^= a[i];
            global_total += a[i];
        } else {
            count += 2;
            global_total -= i;
        }
    }
#pragma kernel_end
    printf("%lu %lx %d %ld\n", count, bits, latest, global_total);
    SHOW(out, n);
}

static void each_step(int steps, int n, int *a)
{
    unsigned total = 0;
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        unsigned sum = t;
        if (t != 1)
            for (int i = t; i < n; i++) // { dg-optimized "'i' runs in parallel as a reduction" }
                sum += a[i];
        for (int i = 0; i < n; i++)
            a[i] ^= sum & 255;
        total = total * 3 + sum;
    }
#pragma kernel_end
    printf("%u\n", total);
    SHOW(a, n);
}

static void through_pointer(int n, const int *a, int *sum)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel as a reduction" }
        *sum += a[i] % 7;
#pragma kernel_end
    printf("%d\n", *sum);
}

int main(void)
{
    static const int sizes[] = {0, 1, 2, 3001};
    int *a = new_ints(3001, -40000, 40000), *out = new_ints(3001, 0, 0), sum = 1;
    for (int k = 0; k < 4; k++) {
        narrow(sizes[k], a);
        branches(sizes[k], a, out);
        each_step(3, sizes[k], a);
        through_pointer(sizes[k], a, &sum);
    }
    through_pointer(3001, a, &a[1500]);
}

// { dg-parallel in=narrow } { dg-parallel in=branches } { dg-parallel in=each_step }
// { dg-profile "calls == 4 && serial == 1" in=through_pointer } { dg-reason "overlaps .a." }
