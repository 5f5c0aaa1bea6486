// Reductions that are spelt with && and ||, with a position alone, or with "else".
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include <math.h>
#include <stdbool.h>

#include "../c2cuda.cases/check.h"
#include "fence.h"

static void logic(int n, const int *a, int limit, int ok)
{
    bool any = false, all = true, also = false;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "into 'ok', 'any', 'all', 'also'" }
        any = any || a[i] > limit;
        all &= a[i] <= limit;
        if (i % 2)
            ok = ok && a[i] != limit;
        also |= a[i] == limit;
    }
#pragma kernel_end
    printf("%d %d %d %d\n", any, all, ok, also);
}

// The original stops loading once it knows.
static void stops_early(int n, const int *a)
{
    bool found = false;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'found'" }
        found = found || a[i] == 0;
#pragma kernel_end
    printf("%d\n", found);
}

static void protects_division(int n, const int *a)
{
    bool safe = true;
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-missed "'safe' carries a value" }
        safe = safe && 1000 / a[i - 1] && a[i];
#pragma kernel_end
    printf("%d\n", safe);
}

static void by_position(int n, const double *x, const int *id, int from)
{
    int low = from, high = 0, who = -1;
    double best = INFINITY;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into .*'low'.*'high'.*'who'" }
        if (x[i] < x[low])
            low = i;
        if (fabs(x[high]) <= fabs(x[i]))
            high = i;
        if (x[i] < best) {
            best = x[i];
            who = id[i];
        }
    }
#pragma kernel_end
    printf("%d %d %d\n", low, high, who);
}

// What the position leads to changes as the loop goes.
static void moving_key(int n, double *x)
{
    int low = 0;
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-bogus "reduction" }
        if (x[i] < x[low])
            low = i;
        x[low] += 0.01;
    }
#pragma kernel_end
    printf("%d\n", low);
}

static void either_bound(int n, const int *a, int low, int high)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into 'low', 'high'" }
        if (a[i] < low)
            low = a[i];
        else if (a[i] > high)
            high = a[i];
    }
#pragma kernel_end
    printf("%d %d\n", low, high);
}

static void mixed_widths(int n, const double *x, const int *a)
{
    float error = 0;
    int most = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into .*'error'.*'most'" }
        error = fmax(error, fabs(x[i]));
        if (a[i] > most && x[i] < 0)
            most = a[i];
    }
#pragma kernel_end
    printf("%a %d\n", error, most);
}

// The opposite of a comparison lets a NaN in, which the next number replaces.
static void negated(int n, const double *x)
{
    double low = 0.5;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'low'" }
        if (!(low < x[i]))
            low = x[i];
#pragma kernel_end
    printf("%a\n", low);
}

int main(void)
{
    int n = runtime(3001);
    int *a = new_ints(n, 1, 999), *few = allocate_fenced(10 * sizeof *few);
    logic(n, a, 1000, 5);
    logic(n, a, 998, 5);
    logic(n, a, 998, 0);
    logic(1, a, 1000, 5);
    stops_early(n, a);
    stops_early(n, few);

    double *x = new_doubles(n);
    x[77] = x[2000] = -1;
    by_position(n, x, a, 5);
    by_position(0, NULL, NULL, 5);
    negated(n, x);
    x[5] = NAN;
    negated(6, x);
    negated(70, x);
    by_position(n, x, a, 5);
    moving_key(n, x);
    mixed_widths(n, x, a);

    either_bound(n, a, a[0], a[0]);
    a[0] = 1000;
    either_bound(n, a, 5000, -5000);
    a[40] = 0;
    protects_division(n, a);
}

// { dg-parallel in=negated }
// { dg-parallel in=mixed_widths } { dg-profile "calls == 4" in=logic } { dg-profile "calls == 3" in=by_position }
// { dg-profile "calls == 1 && serial == 1" in=stops_early } { dg-reason ".a. is shorter than the loop" }
// { dg-profile "calls == 1 && serial == 1" in=either_bound } { dg-reason "start out of order" }
