/* Reductions in lanes settle ties as the original does, and group sums alike everywhere. */
// { dg-targets cpu } { dg-parallel }
// { dg-rerun "C2CUDA_ISA=baseline" } { dg-rerun "C2CUDA_ISA=avx2" }
// { dg-rerun "OMP_NUM_THREADS=2" } { dg-regrouped area squares }
#include <math.h>

#include "guarded.h"

static double integrate(long first, long n)
{
    double area = 0;
#pragma kernel_start reduction(+ : area)
    for (long i = first; i < first + n; i++) // { dg-optimized "parallel" }
        area += 4 / (1 + (double)i * i / n);
#pragma kernel_end
    return area;
}
// { dg-scan *.c {vector\(double, 4\) area_} }

static double relax(int n, const double *old, double *u, double *greatest)
{
    double squares = 0, most = 0;
#pragma kernel_start reduction(+ : squares)
    for (int i = 1; i < n; i++) { // { dg-optimized "parallel" }
        for (int j = 1; j < n; j++) {
            const double change = (old[i * n + j - 1] - old[i * n + j - n]) / 3;
            u[i * n + j] = old[i * n + j] + change;
            squares += change * change;
            most = fmax(most, change);
        }
    }
#pragma kernel_end
    *greatest = most;
    return squares;
}
// { dg-scan *.c {vector\(double, 4\) squares_} }

/* The first of the least, the last of the greatest, and a maximum that a NaN resets. */
static void choose(int n, const float *x, const _Bool *is_open)
{
    float low = 50, high = 0, latest = 0;
    int low_i = -1, low_j = -1, high_at = -1;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        for (int j = i; j < n; j++) {
            if (is_open[j] && x[i * n + j] < low) {
                low = x[i * n + j];
                low_i = i;
                low_j = j;
            }
            if (x[i * n + j] >= high) {
                high = x[i * n + j];
                high_at = i * n + j;
            }
        }
    }
    for (int i = 0; i < n * n; i++) // { dg-optimized "parallel" }
        latest = latest > x[i] ? latest : x[i];
#pragma kernel_end
    printf("%g at %d %d, %g at %d, %g\n", low, low_i, low_j, high, high_at, latest);
}
// { dg-scan *.c {__builtin_expect.*movmskps256.*low_} }

/* The text ends at a page, and so do the comparisons that run on to its end. */
static int count_matches(int n, const char *text, const char *word, int length)
{
    int matches = 0;
#pragma kernel_start
    for (int i = 0; i <= n - length; i++) { // { dg-optimized "parallel" }
        int j = 0;
        while (j < length && text[i + j] == word[j])
            j++;
        matches += j == length;
    }
#pragma kernel_end
    return matches;
}

/* Lanes count up, which a sum allows and a choice does not. */
static double count_down(int n, const float *x, int *at)
{
    double downwards = 0;
    float low = 50;
#pragma kernel_start reduction(+ : downwards)
    for (int i = n - 1; i >= 0; i--) // { dg-optimized "parallel" }
        downwards += 1.0 / (i + 1);
    for (int i = n - 1; i >= 0; i--) { // { dg-optimized "parallel" }
        if (x[i] < low) {
            low = x[i];
            *at = i;
        }
    }
#pragma kernel_end
    return downwards;
}
// { dg-scan *.c {vector\(double, 4\) downwards_} }

/* Without leave to regroup, a sum stays in order. */
static void sum_rows(int n, const double *x, double *sums)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "parallel" }
        double ordered = 0;
        for (int j = 0; j < n; j++)
            ordered += 1 / (x[i * n + j] + 0.1);
        sums[i] = ordered;
    }
#pragma kernel_end
}

static void run(int n, double *area, double *squares)
{
    double *old = guarded(n * n * sizeof *old, 0), *u = guarded(n * n * sizeof *u, 0), most;
    float *x = guarded(n * n * sizeof *x, 0);
    _Bool *is_open = guarded(n, 0);
    char *text = guarded(n * n, 0);
    for (int i = 0; i < n * n; i++) {
        old[i] = rand() % 1000 / 7.0;
        x[i] = rand() % 300 ? rand() % 40 : NAN;
        text[i] = rand() % 4 == 0;
        is_open[i / n] = rand() % 3;
    }
    *area += integrate(-n, n * n) + 1e22 * integrate(1L << 40, 100 * n);
    *squares += relax(n, old, u, &most);
    print_hash("relax", u, n * n * sizeof *u);
    choose(n, x, is_open);
    printf("%a %d\n", most, count_matches(n * n, text, "\0\0\1\0", 4));
    int at = -1;
    *squares += count_down(n * n, x, &at);
    printf("%d\n", at);
    sum_rows(n, old, u);
    print_hash("rows", u, n * sizeof *u);
}

int main(void)
{
    double area = 0, squares = 0;
    for (int n = 1; n < 42; n++)
        run(n, &area, &squares);
    run(301, &area, &squares);
    printf("value area %.17g\nvalue squares %.17g\n", area, squares);
    return 0;
}
