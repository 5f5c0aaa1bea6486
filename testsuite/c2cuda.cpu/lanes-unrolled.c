/* Small arrays become variables only if no value outlives an iteration, and the constants that
   unrolling leaves do no harm in code that is never reached. */
// { dg-targets cpu } { dg-parallel }
// { dg-rerun "C2CUDA_ISA=baseline" } { dg-rerun "C2CUDA_ISA=avx2" }
#include "guarded.h"

static inline int halvings(int value)
{
    int sum = 0;
    for (int v = value & 255; v > 1; v >>= 1)
        sum += v;
    return sum;
}

/* The loop over i is independent, but each run of it reads what the one before left in "kept". */
static void between_runs(int rows, int n, int runs, const int *a, int *out)
{
#pragma kernel_start
    for (int j = 0; j < rows; j++) { // { dg-optimized "parallel" }
        int kept[3];
        for (int run = 0; run < runs; run++) {
            for (int i = 0; i < n; i++) { // { dg-optimized "independent" }
                int sum = halvings(a[i] + j + run);
                if (i == 0) {
                    for (int k = 0; k < 3; k++) {
                        if (run > 0)
                            sum += kept[k];
                        kept[k] = sum + k;
                    }
                }
                out[j * n + i] += sum;
            }
        }
    }
#pragma kernel_end
}

/* No lane divides when k is 0, be it in a choice or under a branch. */
static void shares(int n, const int *a, long total, long *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        const int sum = halvings(a[i]);
        long share[4];
        for (int k = 0; k < 4; k++)
            share[k] = (a[i] & 3) < k ? (total + i) / k : sum;
        for (int k = 0; k < 4; k++)
            if (sum < k)
                share[k] += total % k;
        out[i] = share[0] + 3 * share[1] + 5 * share[2] + 7 * share[3];
    }
#pragma kernel_end
}
// { dg-scan *.c {vector\(long, 4\) share_} }

/* Nor may such a quotient bound an interior. */
static void never_split(int n, const int *a, int *out)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int parts = 0;
        int sum = halvings((i > 0 ? a[i - 1] : 0) + (i < n - 1 ? a[i + 1] : 0));
        if (a[i] < 0 && i < n / parts)
            sum = 0;
        out[i] = sum;
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    (void)argv;
    const int rows = 20 * argc, n = 333 * argc;
    int *a = guarded(n * sizeof *a, 0), *ints = guarded(rows * n * sizeof *ints, 0);
    long *longs = guarded(n * sizeof *longs, 0);
    for (int i = 0; i < n; i++)
        a[i] = rand() % 1000;

    between_runs(rows, n, 3 * argc, a, ints);
    print_hash("between runs", ints, rows * n * sizeof *ints);
    shares(n, a, 1234567L * argc, longs);
    print_hash("shares", longs, n * sizeof *longs);
    never_split(n, a, ints);
    print_hash("never split", ints, n * sizeof *ints);
    return 0;
}
