// Buffers that change places each step stay on the device, and the pointers end as they would.
#include "../c2cuda.cases/check.h"

static double *diffuse(int n, int steps, double *now, double *next)
{
#pragma kernel_start
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) { // { dg-optimized "'i' runs in parallel" }
            const double sides = now[i - 1] + now[i + 1];
            next[i] = 0.25 * sides + 0.5 * now[i] + t;
        }
        double *swap = now;
        now = next;
        next = swap;
    }
#pragma kernel_end
    return now;
}

static void wave(int n, unsigned steps, float *base)
{
    float *old = base, *now = base + n, *next = base + 2 * n, *spare = NULL;
    long peaks = 0;
#pragma kernel_start
    while (steps-- > 0) {
        for (int i = 1; i < n - 1; i++) // { dg-optimized "'i' runs in parallel" }
            next[i] = 2 * now[i] - old[i] + 0.1f * (now[i - 1] - 2 * now[i] + now[i + 1]);
        for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'peaks'" }
            peaks += next[i] > 0.5f;
        spare = old;
        old = now;
        now = next;
        next = spare;
    }
#pragma kernel_end
    printf("%td %td %td %td %ld\n", old - base, now - base, next - base, spare ? spare - base : -1,
           peaks);
}

int main(void)
{
    const int n = runtime(300);
    double *a = new_doubles(n), *b = new_doubles(n);
    float *field = allocate(3 * n * sizeof *field);
    for (int i = 0; i < 3 * n; i++)
        field[i] = (float)random_double();

    for (int steps = 0; steps <= 5; steps++) {
        printf("%d\n", diffuse(n, steps, a, b) == a);
        SHOW(a, n);
        SHOW(b, n);
        wave(n, steps, field);
        SHOW(field, 3 * n);
    }
    diffuse(n, 3, a, a);
    SHOW(a, n);
}

// { dg-levels -O0 -O2 } { dg-parallel } { dg-reason "overlaps" }
// { dg-profile "regions == 1 && calls == 6 && serial == 1" in=diffuse }
// { dg-profile "regions == 1 && calls == 6" in=wave }
// { dg-profile "bytes_to_device <= 6 * (2 * 300 * 8 + 16)" in=diffuse cuda }
