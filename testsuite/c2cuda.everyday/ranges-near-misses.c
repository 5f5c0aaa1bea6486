// Tests that seem to keep a subscript in its row, and do not.  Each of these reaches the next row.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"

enum { ROWS = 200, WIDTH = 8 };

#define CASE(name) static void name(int n, int m, int *a, int *data)

CASE(changed_after_test)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-bogus "'i' runs in parallel" }
        int k = a[i * m] & 7;
        if (k < m) {
            k += data[i];
            a[i * m + k] += a[i * m + 1];
        }
    }
#pragma kernel_end
}

CASE(stored_after_test)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-bogus "'i' runs in parallel" }
        if (data[i] >= 0 && data[i] < m) {
            if (i % 3)
                data[i] *= 2;
            a[i * m + data[i]] += a[i * m + 1];
        }
#pragma kernel_end
}

// The value that was stored is known, and spans two rows.
CASE(doubled_after_test)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        if (data[i] >= 0 && data[i] < m) {
            data[i] *= 2;
            a[i * m + data[i]] += a[i * m + 1];
        }
#pragma kernel_end
}

CASE(tested_before_moving)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-bogus "'i' runs in parallel" }
        int j = a[i * m] & 1;
        if (data[i + j] >= 0 && data[i + j] < m - 2) {
            j = a[i * m + 2] & 3;
            a[i * m + data[i + j]] += a[i * m + 1];
        }
    }
#pragma kernel_end
}

CASE(either_test)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-bogus "'i' runs in parallel" }
        int k = data[i] + (a[i * m] & 3);
        if (k >= 0 && (k < m || a[i * m + 1] & 1))
            a[i * m + k] += a[i * m + 1];
    }
#pragma kernel_end
}

CASE(moves_back)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { // { dg-bogus "'i' runs in parallel" }
        int k = 0;
        for (int tries = 0; tries < data[i] && k < m; tries++) {
            a[i * m + k] += tries;
            k += a[i * m + k] & 1 ? 1 : -1;
        }
    }
#pragma kernel_end
}

// These have true bounds, which the entry finds too wide.
CASE(wraps_past_test)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        unsigned char k = 250 + (a[i * m] & 1) + data[i];
        if (k < 250)
            a[i * m + k + 4] += a[i * m + 1];
    }
#pragma kernel_end
}

CASE(leaves_one_past)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        int j = 0;
        while (j < m && a[i * m + j] % 9)
            j++;
        a[i * m + j] += data[i];
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, int *, int *) = {
        changed_after_test, stored_after_test, doubled_after_test, tested_before_moving,
        either_test,        moves_back,        wraps_past_test,    leaves_one_past};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        int *a = new_ints((ROWS + 3) * WIDTH, 0, 999), *data = new_ints(ROWS + 4, 0, 11);
        cases[k](runtime(ROWS), runtime(WIDTH), a, data);
        SHOW(a, (ROWS + 3) * WIDTH);
    }
}

// { dg-profile "serial == 1" in=wraps_past_test } { dg-profile "serial == 1" in=leaves_one_past }
// { dg-reason "a subscript of .a. leaves its row" }
// { dg-profile "calls == 0 && serial == 1" in=doubled_after_test }
