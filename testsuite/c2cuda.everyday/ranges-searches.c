// Subscripts that loops move are bounded by where they start and by the tests that stop them.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"
#include "fence.h"

#define CASE(name) static void name(int n, const int *table, int count, const int *keys, int *out)

static void lower_bound(size_t n, const int *table, size_t count, const int *keys, int *out)
{
#pragma kernel_start
    for (size_t q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        size_t lo = 0, hi = n;
        while (lo < hi) {
            size_t mid = (lo + hi) / 2;
            if (table[mid] < keys[q])
                lo = mid + 1;
            else
                hi = mid;
        }
        out[q] = lo < n ? table[lo] : -1;
    }
#pragma kernel_end
}

static void unsigned_search(unsigned n, const int *table, int count, const int *keys, int *out)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        unsigned lo = 0, hi = n;
        while (lo < hi) {
            unsigned mid = (lo + hi) >> 1;
            if (table[mid] <= keys[q])
                lo = mid + 1;
            else
                hi = mid;
        }
        out[q] += lo;
    }
#pragma kernel_end
}

CASE(interpolate)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int lo = 0, hi = n - 1;
        while (hi - lo > 1) {
            int mid = (hi + lo) / 2;
            if (table[mid] > keys[q])
                hi = mid;
            else
                lo = mid;
        }
        out[q] += table[hi] * 3 - table[lo];
    }
#pragma kernel_end
}

CASE(scan_up)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int j = 0;
        while (j < n - 1 && table[j + 1] < keys[q])
            j++;
        out[q] += table[j];
    }
#pragma kernel_end
}

CASE(scan_down)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int j;
        for (j = n - 1; j > 0; j--)
            if (table[j] <= keys[q])
                break;
        out[q] ^= table[j];
    }
#pragma kernel_end
}

CASE(nearest)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int best = 0;
        for (int k = 1; k < n; k++)
            if (abs(table[k] - keys[q]) < abs(table[best] - keys[q]))
                best = k;
        out[q] += table[best];
    }
#pragma kernel_end
}

CASE(descend_tree)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int node = 0;
        while (node < n)
            node = 2 * node + 1 + ((keys[q] ^ table[node]) & 1);
        out[q] += node;
    }
#pragma kernel_end
}

CASE(probe)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int slot = abs(keys[q]) % n;
        while (table[slot] % 5 != 0)
            slot = (slot + 1) % n;
        out[q] += slot;
    }
#pragma kernel_end
}

CASE(common_keys)
{
#pragma kernel_start
    for (int q = 0; q < count; q++) { // { dg-optimized "'q' runs in parallel" }
        int i = 0, j = q, same = 0;
        while (i < n && j < count) {
            if (table[i] < keys[j])
                i++;
            else if (table[i] > keys[j])
                j++;
            else
                same++, i++, j++;
        }
        out[q] += same + i;
    }
#pragma kernel_end
}

static void sort_rows(int rows, int m, int *a)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 1; j < m; j++) {
            int key = a[i * m + j], k = j - 1;
            while (k >= 0 && a[i * m + k] > key) {
                a[i * m + k + 1] = a[i * m + k];
                k--;
            }
            a[i * m + k + 1] = key;
        }
#pragma kernel_end
}

static void pack_rows(int rows, int m, const int *a, int *packed)
{
#pragma kernel_start
    for (int i = 0; i < rows; i++) { // { dg-optimized "'i' runs in parallel" }
        int kept = 0;
        for (int j = 0; j < m; j++)
            if (a[i * m + j] % 3)
                packed[i * m + kept++] = a[i * m + j];
    }
#pragma kernel_end
}

int main(void)
{
    enum { COUNT = 300 };
    static const int sizes[] = {1, 2, 37, 64};
    int *keys = new_ints(COUNT, -5, 200), *out = new_ints(COUNT, 0, 9);
    for (int s = 0; s < 4; s++) {
        int n = sizes[s], *table = allocate_fenced(n * sizeof *table);
        for (int i = 1; i < n; i++)
            table[i] = table[i - 1] + random_int(1, 4);
        lower_bound(n, table, COUNT, keys, out);
        unsigned_search(n, table, COUNT, keys, out);
        interpolate(n, table, COUNT, keys, out);
        scan_up(n, table, COUNT, keys, out);
        scan_down(n, table, COUNT, keys, out);
        nearest(n, table, COUNT, keys, out);
        descend_tree(n, table, COUNT, keys, out);
        probe(n, table, COUNT, keys, out);
        common_keys(n, table, COUNT, keys, out);
        SHOW(out, COUNT);

        int *a = new_ints(20 * n, 0, 99), *packed = allocate_fenced(20 * n * sizeof *packed);
        pack_rows(20, n, a, packed);
        sort_rows(20, n, a);
        SHOW(a, 20 * n);
        SHOW(packed, 20 * n);
    }
}

// { dg-profile "regions == 11 && serial == 0" }
