/* The installed interchange, on nests however they are spelt, and on those that forbid it.
   { dg-options "-fplugin-arg-c2cuda-rules=interchange -fplugin-arg-c2cuda-dump=rules" }
   { dg-targets cpu } { dg-prune-output "no loop in this region" } */
#include <math.h>

#include "arrays.h"

/* It happens once, in the dump and in the kept code.
   { dg-scan compiler {plain, line \d+, after rules:[^:]*for j\.\d+ from 0[^\n]*\n *for i\.\d+ from 1} }
   { dg-scan *.c2cuda.c {for \(long j_ = [^\n]*\n *for \(long i_ = 1L;} } */
static void plain(int n, int m)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-optimized {rule 'interchange' at .*interchange.rules:4 is applied, and keeps every dependence} } */
        for (int j = 0; j < m; j++) /* { dg-optimized "runs in parallel" } */
            A[i][j] = A[i - 1][j] * 0.5 + B[i][j];
#pragma kernel_end
}

/* Both loops are axes of the tiles.
   { dg-scan *.c2cuda.c {for \(long q_ = [^\n]*q_first[^\n]*\n *for \(long p_ = [^\n]*p_first} }
   { dg-parallel in=tiled } */
static void tiled(int n)
{
#pragma kernel_start
    for (int p = 0; p < n; p++) /* { dg-optimized "rule .* is applied" } */
        for (int q = 0; q < n; q++)
            A[q][p] += B[p][q];
#pragma kernel_end
}

static void spelt(size_t n, unsigned m, double *a, const double *b)
{
#pragma kernel_start
    for (size_t i = 0; i != n; i++) /* { dg-optimized "rule .* is applied" } */
        for (int j = (int)m - 1; j >= 0; j -= 3)
            a[i * N + j] += b[j * N + i];
    int k = 1;
    while (k <= (int)n - 1) { /* { dg-optimized "rule .* is applied" } */
        double *row = a + k * N;
        for (double *p = row; p < row + m; p++) {
            const double t = *p * p[-N];
            *p = t + t * t;
        }
        k++;
    }
#pragma kernel_end
}

static void add_row(double *to, const double *from, int m)
{
    for (int j = 0; j < m; j++)
        to[j] += from[j];
}

static void through_helper(int n, int m)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        add_row(C[0], B[i], m);
#pragma kernel_end
}

/* In three loops, the outer two change places and that is all. */
static void live_counters(int n, int m)
{
    int i = -1, j = -2, k = -3;
#pragma kernel_start
    for (i = 0; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        for (j = 0; j < m; j++) /* { dg-bogus "rule" } */
            for (k = 0; k < n; k++)
                C[i][j] += A[i][k] * B[k][j];
#pragma kernel_end
    printf("%d %d %d\n", i, j, k);
}

/* No loop is parallel, and still the result runs.  { dg-profile "calls == 1" in=sequential } */
static void sequential(int n)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        for (int j = 1; j < n; j++) /* { dg-missed "stays sequential" } */
            A[i][j] = 0.5 * (A[i - 1][j] + A[i][j - 1]);
#pragma kernel_end
}

/* The entry rules out overlap, and rows that run into each other.
   { dg-profile "calls == 1 && serial == 2" in=pointers } */
static void pointers(int n, int stride, double *a, const double *b)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        for (int j = 1; j < n; j++)
            a[i * stride + j] = a[i * stride + j - 1] * 0.5 + a[(i - 1) * stride + j] + b[i * stride + j];
#pragma kernel_end
}

static void divided(int n, int d)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        for (int j = 0; j < N / d; j++)
            A[i][j] += 1;
#pragma kernel_end
}

static void forbidden(int n)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) /* { dg-missed {not applied: its condition 'not\(dep.*' is false, as 'A\[i-1\]\[j\+1\]' reads what 'A\[i\]\[j\]' wrote \[rule\]} } */
        for (int j = 0; j < n - 1; j++)
            A[i][j] = A[i - 1][j + 1] + 1;
    for (int i = 1; i < n; i++) /* { dg-missed "not applied: its condition" } */
        for (int j = n - 1; j > 0; j--)
            B[i][j] = B[i - 1][j - 1] + 1;
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: a bound or a value depends on 'i'" } */
        for (int j = 0; j <= i; j++)
            C[i][j] += 1;
#pragma kernel_end
}

static void jumps(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-missed "not applied: its condition 'stmtlist_has_no_unsafe_jumps" } */
        for (int j = 0; j < n; j++) {
            A[i][j] += 1;
            if (B[i][j] > 0.9)
                break;
            C[i][j] += 1;
        }
    }
    for (int i = 0; i < n; i++) { /* { dg-optimized "rule .* is applied" } */
        for (int j = 0; j < n; j++) {
            if (B[i][j] > 0.5)
                continue;
            C[i][j] *= 2;
        }
    }
#pragma kernel_end
}

static void carried(int n)
{
    double s = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: .*'s' carries a value" } */
        for (int j = 0; j < n; j++)
            A[i][j] = s = s * 0.5 + B[i][j];
#pragma kernel_end
    printf("%a\n", s);
}

static void effects(int n)
{
#pragma kernel_start
    for (int i = 0; i < 3; i++) /* { dg-missed "not applied: it would change the order of the output" } */
        for (int j = 0; j < 2; j++)
            printf("%d %d\n", i, j);
#pragma kernel_end
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: .*which call sets 'errno' last" } */
        for (int j = 0; j < n; j++)
            A[i][j] = log(fabs(B[i][j]));
#pragma kernel_end
}

/* The clause vouches for the loop over 'i' alone. */
static void vouched(int n, const int *place)
{
#pragma kernel_start independent
    for (int i = 0; i < n; i++) /* { dg-optimized "rule .* is applied" } */
        for (int j = 1; j < n; j++) /* { dg-bogus "parallel" } */
            A[i][j] = A[i][j - 1] + B[place[i]][j];
#pragma kernel_end
}

int main(void)
{
    const int n = (int)runtime(N);
    TRY(plain(n, n - 3));
    TRY(tiled(n));
    TRY(spelt(n, n - 1, A[0], B[0]));
    TRY(through_helper(n, n - 5));
    TRY(live_counters(n, n - 2));
    TRY(live_counters(n, 0));
    TRY(live_counters(0, n));
    TRY(sequential(n));
    TRY(pointers(n - 2, n, A[0], B[0]));
    TRY(pointers(n - 2, n, A[1], A[0] + 1));
    TRY(pointers(n - 2, n / 2, A[0], B[0]));
    TRY(divided(n, 2));
    TRY(divided((int)runtime(0), (int)runtime(0)));
    TRY(forbidden(n));
    TRY(jumps(n));
    TRY(carried(n));
    TRY(effects(n));
    TRY(vouched(n, new_ints(N, 0, N - 1)));
}
