/* Each clause, without -fopenmp.  clauses-openmp.c has the same with it. */
/* { dg-options "-Wall -Wextra -fplugin-arg-c2cuda-regions=omp" } { dg-targets cpu } */
/* { dg-regrouped sum total macros } { dg-profile "calls == 15 && parallel_launches >= 15" } */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 4099, ROWS = 70, COLUMNS = 61 };

static double x[N], y[N], grid[ROWS][COLUMNS];
static int keys[N];
int row, column; /* Counters at file scope, as in old programs. */

static void show(const char *name, const double *values, int count)
{
    double digest = 0;
    for (int i = 0; i < count; i++)
        digest += values[i] * (i % 13 + 1);
    printf("%s %a\n", name, digest);
}

static void plain(int n, double *to, const double *from)
{
#pragma omp parallel for default(none) shared(n, to, from) schedule(dynamic, 7) if (n > 10)
#pragma llc result(&to[i], 1)
    for (int i = n - 1; i >= 0; i--) /* { dg-optimized "'i' runs in parallel unless 'to' overlaps 'from'" } */
        to[i] = 2 * from[i] + i;
    show("plain", to, n);
}

static void privates(int n)
{
    int i, k;
    double t = -1, scale = 3, weights[4] = {1, 2, 3, 4}, window[4];
#pragma omp parallel for private(t, k, window) firstprivate(scale, weights) num_threads(2)
    for (i = 0; i < n - 3; i++) { /* { dg-optimized "runs in parallel" } */
        for (k = 0; k < 4; k++)
            window[k] = x[i + k] * weights[k];
        t = window[0] + window[1] - window[2] * window[3];
        y[i] = scale * t;
    }
    show("privates", y, n);
    printf("t %a\n", t);
}

static void last_values(int n)
{
    int i = -1;
    double last = -1, both = 5;
#pragma omp parallel for lastprivate(i, last, both) firstprivate(both)
    for (i = 1; i < n; i += 3) { /* { dg-optimized "runs in parallel" } */
        last = x[i] + 1;
        both = last * 2;
        y[i] = both;
    }
    printf("last %d %a %a\n", n > 1 ? i : 0, last, both);
}

static void reductions(int n)
{
    double sum = 1, least = 1e9;
    long odd = 7;
    int all = 1, bits = 0;
#pragma omp parallel for reduction(+ : sum, odd) reduction(min : least) reduction(&& : all) \
    reduction(| : bits)
    for (int i = 0; i < n; i++) { /* { dg-optimized "as a reduction into 'sum'" } */
        sum += sqrt(x[i]);
        odd += keys[i] & 1;
        if (x[i] < least)
            least = x[i];
        all = all && keys[i] < 16;
        bits |= 1 << keys[i];
    }
    printf("value sum %.17g\nothers %ld %a %d %d\n", sum, odd, least, all, bits);
}

static void aggregates(int n)
{
    struct point {
        double x, y;
    } last = {0, 0};
    const int *volatile hidden = &n, *const count = hidden;
#pragma omp parallel
    {
        const double shifts[3] = {1, 2, 4};
#pragma omp for lastprivate(last)
        for (size_t i = 0; i < (size_t)*count; i++) { /* { dg-optimized "runs in parallel" } */
            last = (struct point){x[i], shifts[i % 3]};
            y[i] = last.x + last.y + (double)(size_t)*count;
        }
    }
    show("aggregates", y, n);
    printf("point %a %a\n", last.x, last.y);
}

static void array_reductions(int n, double *totals, int bins)
{
    int counts[bins];
    memset(counts, 1, sizeof counts);
#pragma omp parallel for reduction(+ : counts, totals[:16])
    for (int i = 0; i < n; i++) { /* { dg-optimized "into 'counts', 'totals'" } */
        counts[keys[i]]++;
        totals[keys[i]] += x[i];
    }
    printf("counts %d %d\nvalue total %.17g\n", counts[0], counts[9], totals[3]);
}

static void collapsed(int rows, int columns, double a[rows][columns])
{
#pragma omp parallel for collapse(2)
    for (row = 0; row < rows; row++)
        for (column = 0; column < columns; column++) /* { dg-optimized "'column' runs in parallel" } */
            a[row][column] = row - 2 * column;
#pragma omp parallel for collapse(2)
    for (int i = 0; i < columns; i++)
        for (int j = i; j < columns; j++) /* { dg-optimized "'j' runs in parallel" } */
            a[i][j] += 0.5;
    show("collapsed", a[0], columns);
    show("collapsed", a[columns - 1], columns);
}

static void vectors(int rows)
{
    int i, j;
#pragma omp parallel for simd collapse(2) simdlen(4)
    for (i = 0; i < rows; i++)
        for (j = 0; j < COLUMNS; j++)
            grid[i][j] *= 2;
    j = -1;
#pragma omp parallel for firstprivate(j)
    for (i = 0; i < rows; i++) {
        long sum = 0;
#pragma omp simd reduction(+ : sum)
        for (j = 0; j < COLUMNS; j++)
            sum += (long)grid[i][j];
        y[i] = (double)sum;
    }
    show("vectors", y, rows);
    printf("j %d\n", j);
}

#define PRAGMA(text) _Pragma(#text)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#define SUMMING reduction(+ : sum)
#define FOR_ALL(i, n) _Pragma("omp parallel for") for (int i = 0; i < (n); i++)
#define NEGATE_BOTH(n)                                                                             \
    do {                                                                                           \
        FOR_ALL(i, n) x[i] = -x[i];                                                                \
        FOR_ALL(i, n) y[i] = -y[i];                                                                \
    } while (0)

static void macros(int n)
{
    double sum = 0;
    if (n > 0)
        FOR_ALL(i, n) y[i] = x[i] / 4;
    NEGATE_BOTH(n);
    _Pragma("omp parallel for")
    for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
        y[i] -= 1;
    OMP(parallel for SUMMING)
    for (double *p = y; p < y + n; p++) /* { dg-optimized "as a reduction into 'sum'" } */
        sum += *p;
    printf("value macros %.17g\n", sum);
}

int main(void)
{
    double totals[16] = {0, 0, 0, 5};
    for (int i = 0; i < N; i++) {
        keys[i] = i * 7 % 16;
        x[i] = (i * 37 + 11) % 101 / 3.0 + 1;
    }
    plain(N, y, x);
    privates(N);
    last_values(N);
    reductions(N);
    aggregates(N);
    array_reductions(N, totals, 16);
    collapsed(ROWS, COLUMNS, grid);
    vectors(ROWS);
    macros(N);
    return 0;
}
