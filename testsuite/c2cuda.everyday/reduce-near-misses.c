// Loops that look like reductions, but whose results depend on the order.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"
#include <math.h>

static void integers(int n, const int *a, int *out)
{
    unsigned running = 0, alternating = 0, mixed = 1;
    int best = 0, records = 0, least = 0, most = 0, truncated = 0, clipped = 0, previous = 0;
    signed char narrow = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed "carries a value" }
        running += a[i];
        out[i] = running;
    }
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        alternating = a[i] - alternating;
    for (int i = 0; i < n; i++) { // { dg-missed "carries a value" }
        mixed += a[i];
        mixed ^= i;
    }
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        if (a[i] > best) {
            best = a[i];
            records++;
        }
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        if (a[i] < least && i > most) {
            least = a[i];
            most = i + 99;
        }
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        if (a[i] > narrow)
            narrow = a[i];
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        truncated += a[i] * 0.3;
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        clipped = (short)clipped + a[i];
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        if (a[i] > previous)
            previous = a[i] - 50;
#pragma kernel_end
    printf("%u %u %u %d %d %d %d\n", running, alternating, mixed, best, records, least, most);
    printf("%d %d %d %d\n", narrow, truncated, clipped, previous);
    SHOW(out, n);
}

static void reals(int n, const double *a)
{
    double sum = 0, forgets = 0, most = -1;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-missed "float-order" }
        sum += a[i];
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        forgets = forgets < a[i] ? forgets : i % 64 ? a[i] : NAN;
    for (int i = 0; i < n; i++) // { dg-missed "carries a value" }
        most = fmax(most, a[i]) - 0.125;
#pragma kernel_end
    printf("%a %a %a\n", sum, forgets, most);
}

int main(void)
{
    int n = runtime(3001);
    const int *a = new_ints(n, -30000, 30000);
    integers(n, a, allocate(n * sizeof *a));
    reals(n, new_doubles(n));
}
