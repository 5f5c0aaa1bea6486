// Pointers and flat subscripts that the data move stay within the row where they start.
// { dg-levels -O0 -O2 } { dg-prune-output "no loop in this region" }
#include "../c2cuda.cases/check.h"
#include "fence.h"

#define CASE(name) static void name(int n, int m, int *out, int *a)

CASE(search)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        const int *lo = a, *hi = a + n * m;
        while (lo < hi) {
            const int *mid = lo + (hi - lo) / 2;
            if (*mid < i - 30)
                lo = mid + 1;
            else
                hi = mid;
        }
        out[i] = lo - a;
    }
#pragma kernel_end
}

CASE(filter_by_pointer)
{
    int *p = out;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        p = out + i * m;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] > 0)
                *p++ = a[i * m + j];
    }
#pragma kernel_end
    printf("%td\n", p - out);
}

CASE(filter_by_subscript)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        int k = i * m;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] & 1)
                out[k++] += a[i * m + j];
    }
#pragma kernel_end
}

CASE(partition)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        int *left = a + i * m, *right = left + m - 1;
        while (left < right) {
            if (*left < 0) {
                left++;
            } else {
                int moved = *left;
                *left = *right;
                *right-- = moved;
            }
        }
        out[i] += left - a;
    }
#pragma kernel_end
}

CASE(merge_runs)
{
#pragma kernel_start
    for (int lo = 0; lo < n; lo += 2 * m) { // { dg-optimized "'lo' runs in parallel" }
        int mid = lo + m < n ? lo + m : n, hi = lo + 2 * m < n ? lo + 2 * m : n;
        int i = lo, j = mid;
        for (int k = lo; k < hi; k++)
            if (i < mid && (j >= hi || a[i] <= a[j]))
                out[k] = a[i++];
            else
                out[k] = a[j++];
    }
#pragma kernel_end
}

// The pointer is set in one row and used in later ones.
CASE(kept_from_earlier_row)
{
    int *mark = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-bogus "'i' runs in parallel" }
        if (i == 0 || a[i * m] > 20)
            mark = out + i * m;
        *mark += i;
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, int *, int *) = {
        search, filter_by_pointer, filter_by_subscript, partition, merge_runs, kept_from_earlier_row};
    static const int sizes[][2] = {{1, 1}, {60, 1}, {60, 6}, {64, 8}};
    for (int s = 0; s < 4; s++) {
        int n = sizes[s][0], m = sizes[s][1];
        int *a = allocate_fenced(n * m * sizeof *a), *out = allocate_fenced(n * m * sizeof *out);
        for (int i = 0; i < n * m; i++)
            a[i] = random_int(-40, 40);
        for (int k = 0; k < 6; k++) {
            cases[k](n, m, out, a);
            SHOW(out, n * m);
            SHOW(a, n * m);
        }
    }
}

// { dg-profile "regions == 5 && serial == 0" }
