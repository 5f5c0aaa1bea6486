/* The installed rules for splitting and embedding, which also reach a device.
   { dg-options "-fplugin-arg-c2cuda-rules=embedding -fplugin-arg-c2cuda-rules=splitting.rules" }
   { dg-options -fplugin-arg-c2cuda-dump=rules } { dg-prune-output "no loop in this region" } */
#include "arrays.h"

/* { dg-scan compiler {three, line \d+, after rules:[^:]*(  for i[^\n]*\n    [^\n]*\n){3}} }
   { dg-profile "calls == 1" in=three } */
static void three(int n, double *a, double *b, double *c)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { /* { dg-optimized "rule 'splitting' at .* is applied, and keeps every dependence" } */
        a[i] = b[i] * 2;          /* { dg-optimized "loop over 'i' runs in parallel" .-1 } */
        c[i] = c[i - 1] * 0.5 + a[i]; /* { dg-missed "loop over 'i' stays sequential" .-2 } */
        b[i] = c[i] - a[i - 1];
    }
#pragma kernel_end
}

/* The cut goes after the last use of the temporary. */
static void temporary(int n, double *a, double *b, double *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "rule 'splitting' .* is applied" } */
        const double t = a[i] + 1;
        a[i] = t * t;
        b[i] = t;
        c[i] += b[i];
    }
#pragma kernel_end
}

static void cycle(int n, double *a, double *b)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) { /* { dg-missed {rule 'splitting' .* not applied: .*'b\[i-1\]' reads what 'b\[i\]' wrote} } */
        a[i] = b[i - 1] * 0.5;
        b[i] = a[i] + 1;
    }
#pragma kernel_end
}

static void smooth(double *row, int m, double weight)
{
    if (weight < 0)
        return;
    for (int j = 1; j < m; j++)
        row[j] += weight * row[j - 1];
}

/* { dg-profile "calls == 1" in=embedded } */
static void embedded(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "rule 'embedding' at .* is applied, and keeps every dependence" } */
        smooth(A[i], n, B[0][i]);
    for (int i = 0; i < n; i++) /* { dg-bogus "embedding" } */
        C[i][0] = A[i][n - 1];
#pragma kernel_end
}

int main(void)
{
    const int n = (int)runtime(N);
    TRY(three(n * 4, A[0], B[0], C[0]));
    TRY(temporary(n * n, A[0], B[0], C[0]));
    TRY(cycle(n * n, A[0], B[0]));
    TRY(embedded(n));
}
