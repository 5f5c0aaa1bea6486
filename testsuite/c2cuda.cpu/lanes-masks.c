/* Iterations that part ways go through lanes, and a lane that is off does no harm. */
// { dg-targets cpu } { dg-parallel }
// { dg-rerun "C2CUDA_ISA=baseline" } { dg-rerun "C2CUDA_ISA=avx2" }
#include <errno.h>
#include <fenv.h>
#include <math.h>

#include "guarded.h"

static void escape(int n, int most, unsigned char *steps)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        float x = 0, c = 0.24f + i * 0.001f;
        int step = 0;
        while (step < most && x < 2) {
            x = x * x + c;
            step++;
        }
        steps[i] = step;
    }
#pragma kernel_end
}
// { dg-scan *.c {vector\(float, 8\) x_} }

/* A lane that has passed either end of the table must not load from there. */
static void search(const int *table, int size, const int *keys, int n, int *places)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int low = 0, high = size - 1;
        places[i] = -1;
        while (low <= high) {
            const int middle = (low + high) >> 1;
            if (table[middle] == keys[i]) {
                places[i] = middle;
                break;
            }
            if (table[middle] < keys[i])
                low = middle + 1;
            else
                high = middle - 1;
        }
    }
#pragma kernel_end
}
// { dg-scan *.c {gathersiv8sf.*&table_} }

/* The bounds differ, and the divisor is 0 where it is not used. */
static void divide(int n, const int *divisors, int by, int *sums)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int sum = 0;
        for (int k = -20; k < 20 + i % 7; k++) {
            if (k == i % 5)
                continue;
            sum += divisors[i] ? k * 104729 * 512 / divisors[i] % 1000 : (k * by + sum % 2) / by;
        }
        sums[i] = sum;
    }
#pragma kernel_end
}
// { dg-scan *.c {1\.0 / \(double\).*by_} }

static void hash(int n, unsigned by, unsigned *buckets)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "parallel" }
        buckets[i] = ~(i * i * 40503u) / by + i * by % by + (i * by - 1) % by;
#pragma kernel_end
}
// { dg-scan *.c {unsigned_to_double\(4} }

/* Only the calls that the original makes may set errno. */
static void roots(int n, const double *x, double least, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        double parts[3], sum = 0;
        for (int k = 0; k < 40; k++) {
            if (x[i] - k < least)
                break;
            for (int d = 0; d < 3; d++)
                parts[d] = sqrt(x[i] - k + d);
            for (int d = 0; d < 3; d++)
                sum += parts[2 - d] / (parts[d] + 1);
            sum += exp(k * 100 - x[i] * 100);
        }
        y[i] = isnan(sum) ? -1 : sum;
    }
#pragma kernel_end
}
// { dg-scan *.c {vector\(double, 4\) parts_} } { dg-scan *.c {sqrtpd256} }

/* A few long iterations use up the credit of the lanes, and the original loop does the rest. */
static void factor(int n, int *least)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        int d = 2;
        while (d < i + 5000 && (i + 5000) % d)
            d++;
        least[i] = d;
    }
#pragma kernel_end
}
// { dg-scan *.c {credit_[0-9]* < 0} }

/* Short rows would need more gathers than they have work. */
static void sparse(int n, const int *starts, const int *columns, const double *x, double *y)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        double row_sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            row_sum += x[k] * x[columns[k]];
        y[i] = row_sum;
    }
#pragma kernel_end
}
// { dg-scan-not *.c {\) row_sum_} }

static void run(int n)
{
    unsigned char *steps = guarded(n, 0);
    int *table = guarded(n * sizeof(int), n & 1), *keys = guarded(n * sizeof(int), 0);
    int *ints = guarded(n * sizeof(int), 0), *starts = guarded((n + 1) * sizeof(int), 0);
    double *x = guarded(n * sizeof(double), 0), *y = guarded(n * sizeof(double), 0);
    for (int i = 0; i < n; i++) {
        table[i] = 2 * i;
        keys[i] = rand() % (2 * n + 20) - 10;
        x[i] = rand() % 500 / 10.0;
        starts[i + 1] = i / 3 * 3;
    }
    escape(n, 200, steps);
    print_hash("escape", steps, n);
    search(table, n, keys, n, ints);
    print_hash("search", ints, n * sizeof *ints);
    for (int i = 0; i < n; i++)
        keys[i] = rand() % 9 - 4;
    divide(n, keys, n & 1 ? 49 : -7, ints);
    print_hash("divide", ints, n * sizeof *ints);
    hash(n, n % 3 ? n : -n * 1000003u, (unsigned *)ints);
    print_hash("hash", ints, n * sizeof *ints);
    for (int least = 0; least >= -10; least -= 5) {
        errno = 0;
        roots(n, x, least, y);
        printf("errno %d\n", errno);
        print_hash("roots", y, n * sizeof *y);
    }
    factor(n, ints);
    print_hash("factor", ints, n * sizeof *ints);
    for (int i = 0; i < n; i++)
        keys[i] = rand() % n;
    sparse(n, starts, keys, x, y);
    print_hash("sparse", y, n * sizeof *y);
}

int main(void)
{
    for (int n = 1; n < 70; n++)
        run(n);
    fesetround(FE_DOWNWARD);
    run(1501);
    return 0;
}
