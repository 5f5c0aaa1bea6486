/* Each piece of a region gets its clauses.  The sums are of small integers, and so are exact. */
/* { dg-targets auto } { dg-require nvcc } */
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
static double a[N], b[N], total;
static int order[N];
struct sums {
    double sum, other;
    struct {
        double squares;
    };
};

static void add_to_total(int n)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "'i' runs in parallel as a reduction into 'total'" } */
        total += a[i];
}

static void reductions(int n, struct sums *p, double *cell)
{
    struct sums s = {0};
    double local = 0, unnamed = 0, pair[2] = {0};
#pragma kernel_start reduction(+ : local, total, s.sum, p->squares, cell, pair[:2]) target(cpu)
    for (int t = 0; t < 2 && rand() >= 0; t++) {
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'local'" } */
            local += a[i];
        add_to_total(n);
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 's.sum'" } */
            s.sum += a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'p->squares'" } */
            p->squares += a[i] * a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'cell" } */
            *cell += a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'pair" } */
            pair[1] += a[i];
        for (int i = 0; i < n; i++) /* { dg-missed "float-order" } */
            unnamed += a[i];
        for (int i = 0; i < n; i++) /* { dg-missed "float-order" } */
            s.other += a[i];
        for (int i = 0; i < n; i++) /* { dg-missed "float-order" } */
            p->sum += a[i];
    }
#pragma kernel_end
    printf("%g %g %g %g %g %g\n", local, total, s.sum, pair[1], unnamed, s.other);
}
/* { dg-profile "cpu == 12 && cuda == 0 && serial == 0" in=reductions } */

static void variable_length(int n)
{
    double sums[n];
    sums[2] = 0;
#pragma kernel_start reduction(+ : sums[0:n])
    for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'sums" } */
        sums[2] += a[i];
#pragma kernel_end
    printf("%g\n", sums[2]);
}

struct tables {
    float own[8], other[8], *far;
};
static float *global_bins;

static void add_to_bins(int n, float *bins)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into" } */
        bins[order[i] & 7] += a[i];
}

static void histograms(int n, struct tables *p, float *bins, int size)
{
    float varying[size];
    for (int k = 0; k < size; k++)
        varying[k] = 0;
#pragma kernel_start reduction(+ : bins[:8], varying[0:size], global_bins, p->own, p->far[:8]) target(cpu)
    for (int t = 0; t < 1 && rand() >= 0; t++) {
        add_to_bins(n, bins);
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'varying'" } */
            varying[order[i] & 7] += a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'global_bins'" } */
            global_bins[order[i] & 7] += a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'p->own'" } */
            p->own[order[i] & 7] += a[i];
        for (int i = 0; i < n; i++) /* { dg-optimized "as a reduction into 'p->far'" } */
            p->far[order[i] & 7] += a[i];
        for (int i = 0; i < n; i++) /* { dg-bogus "as a reduction" } */
            p->other[order[i] & 7] += a[i];
    }
#pragma kernel_end
    printf("%g %g %g %g\n", bins[1], varying[2], p->own[3], p->other[4]);
}

static void permute(int n)
{
    for (int i = 0; i < n; i++) /* { dg-optimized "on your word" } */
        a[order[i]] = b[i] - a[order[i]];
}

/* The user vouches for the loop over 't' there, and not for the one inside it. */
static void independent(int n)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++) /* { dg-optimized "on your word" } */
        b[order[i]] = b[order[i]] * 2 + i;
    srand(1);
    permute(n);
    for (int t = 0; t < 1 && rand() >= 0; t++)
        for (int i = 0; i < n; i++) /* { dg-bogus "on your word" } */
            b[order[i] / 2] = b[order[i] / 2] / 2 + i;
#pragma kernel_end
}

/* Without the clause, so little work would stay in the original loops. */
static void on_device(int n)
{
#pragma kernel_start target(cuda) block(48)
    for (int t = 0; t < 2 && rand() >= 0; t++) {
        for (int i = 0; i < n; i++)
            a[i] += t;
        for (int i = 0; i < n; i++)
            b[i] -= a[n - 1 - i];
    }
#pragma kernel_end
}
/* { dg-profile "cuda == 4 && cpu == 0 && serial == 0" in=on_device } */
/* { dg-scan-times *.c2cuda.c {launch_kernel\(\d+, \{48, 1, 1\}} 2 } */

int main(void)
{
    for (int i = 0; i < N; i++) {
        a[i] = i % 9;
        order[i] = i * 7 % N;
    }
    struct sums s = {0};
    double cell = 0;
    reductions(N, &s, &cell);
    printf("%g %g %g\n", s.sum, s.squares, cell);
    variable_length(N);
    static float bins[8];
    global_bins = bins;
    histograms(N, &(struct tables){.far = bins}, bins, 8);
    independent(N);
    on_device(N);
    for (int i = 0; i < N; i += 37)
        printf("%g %g\n", a[i], b[i]);
}
