// Loops that reverse bits become a formula however they are spelt, and need no survey.
// { dg-scan *.c2cuda.c reverse_bits\\(i_ } { dg-scan *.c2cuda.c has_squares }
// { dg-profile "calls == 5" in=by_width } { dg-profile "calls == 4 && serial == 1" in=by_size }
// { dg-profile "calls == 5" in=by_tests } { dg-profile "serial == 1" in=too_narrow }
#include "../c2cuda.cases/check.h"

static void by_width(int n, int bits, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        int j = 0;
        for (int b = 0; b < bits; b++) // { dg-optimized "reverses bits" }
            j = j << 1 | (i >> b & 1);
        if (i < j) {
            const double old = a[i];
            a[i] = a[j];
            a[j] = old;
        }
    }
#pragma kernel_end
}

static void by_size(int n, double *pairs)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        int j = 0;
        for (int bit = n / 2, rest = i; bit > 0; bit /= 2, rest /= 2) // { dg-optimized "reverses bits" }
            j = 2 * j + rest % 2;
        if (j >= i)
            continue;
        const double re = pairs[2 * i], im = pairs[2 * i + 1];
        pairs[2 * i] = pairs[2 * j];
        pairs[2 * i + 1] = pairs[2 * j + 1];
        pairs[2 * j] = re;
        pairs[2 * j + 1] = im;
    }
#pragma kernel_end
}

static void by_tests(size_t n, int bits, const double *from, double *to)
{
#pragma kernel_start
    for (size_t i = 0; i < n; i++) { // { dg-optimized "parallel unless 'to' overlaps 'from'$" }
        unsigned j = 0;
        for (int b = 0; b < bits; b++) // { dg-optimized "reverses bits" }
            if (i & 1u << b)
                j |= 1u << (bits - 1 - b);
        to[j] = from[i];
    }
#pragma kernel_end
}

// Several iterations have one reversal, and the last must win.
static void too_narrow(int n, double *to)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        int j = 0;
        for (int b = 0; b < 5; b++) // { dg-optimized "reverses bits" }
            j = j << 1 | (i >> b & 1);
        to[j] = i;
    }
#pragma kernel_end
}

static void near_misses(int n, int bits, const double *from, double *to)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        int shorter = 0, inverted = 0, seeded = 1;
        for (int b = 1; b < bits; b++) // { dg-bogus "reverses bits" }
            shorter = shorter << 1 | (i >> b & 1);
        for (int b = 0; b < bits; b++) // { dg-bogus "reverses bits" }
            inverted = inverted << 1 | (~i >> b & 1);
        for (int b = 0; b < bits; b++) // { dg-bogus "reverses bits" }
            seeded = seeded << 1 | (i >> b & 1);
        to[i] = from[shorter] + from[inverted] * from[seeded];
    }
#pragma kernel_end
}

int main(void)
{
    enum { N = 1 << 13 };
    static const int widths[] = {0, 3, 8, 12};
    double *a = new_doubles(N), *b = new_doubles(N);
    for (int i = 0; i < 4; i++) {
        const int bits = runtime(widths[i]), n = 1 << bits;
        by_width(n, bits, a);
        by_size(2 * n > N / 2 ? n : 2 * n, a);
        by_tests(n, bits, a, b);
        SHOW(a, N);
        SHOW(b, N);
    }
    by_width(runtime(3000), runtime(12), a);
    by_size(runtime(1000), a);
    by_tests(runtime(3000), runtime(12), a, b);
    SHOW(b, N);
    too_narrow(runtime(1000), a);
    near_misses(runtime(N / 2), runtime(12), a, b);
    SHOW(a, N);
    SHOW(b, N);
}
