/* The installed dgemm rules, against OpenBLAS.  Small whole numbers give one sum in any order.
   { dg-require openblas } { dg-targets cpu } { dg-prune-output "no loop in this region" }
   { dg-options "-fplugin-arg-c2cuda-rules=dgemm -Wl,--wrap=cblas_dgemm -lopenblas" }
   { dg-env OPENBLAS_NUM_THREADS=1 } { dg-stderr {^(dgemm [^\n]*\n){22}} } */
#include <cblas.h>
#include <math.h>

#include "arrays.h"

__typeof__(cblas_dgemm) __real_cblas_dgemm;

void __wrap_cblas_dgemm(int order, int ta, int tb, int m, int n, int k, double alpha,
                        const double *a, int lda, const double *b, int ldb, double beta, double *c,
                        int ldc)
{
    fprintf(stderr, "dgemm %d %d %d\n", m, n, k);
    __real_cblas_dgemm(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

/* Only the first two calls suit a BLAS.  { dg-profile "calls == 2 && serial == 6" in=flat } */
static void flat(long m, long n, long p, const double *a, long lda, const double *b, long ldb,
                 double *c, long ldc)
{
#pragma kernel_start
    for (long i = 0; i < m; i++) /* { dg-optimized "rule 'dgemm' .* on your word, and regroups sums" } */
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < p; k++)
                sum += a[i * lda + k] * b[k * ldb + j];
            c[i * ldc + j] = sum;
        }
#pragma kernel_end
}

/* { dg-profile "calls == 1 && serial == 2" in=general } */
static void general(int n, double alpha, double beta, double c[n][N], double a[n][N], double b[n][N])
{
    int i, j, k;
#pragma kernel_start
    for (i = 0; i < n; i++) { /* { dg-optimized "rule 'dgemm_full' .* is applied" } */
        for (j = 0; j < n - 1; j++)
            c[i][j] *= beta;
        for (k = 0; k < n - 2; k++)
            for (j = 0; j < n - 1; j++)
                c[i][j] += alpha * a[i][k] * b[k][j];
    }
#pragma kernel_end
}

static void spelt(unsigned n, const double *a, const double *b, double *c)
{
#pragma kernel_start
    for (unsigned i = 0; i < n; i++) /* { dg-optimized "rule 'dgemm' .* is applied" } */
        for (unsigned j = 0; j < n; j++) {
            c[i * n + j] = 0.0;
            for (unsigned k = 0; k < n; k++)
                c[i * n + j] = b[k * n + j] * a[i * n + k] + c[i * n + j];
        }
#pragma kernel_end
#pragma kernel_start
    for (size_t i = 0; i != n; i++) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        for (size_t k = 0; k < n; k++) {
            const double t = A[i][k];
            for (size_t j = 0; j < n; j++)
                C[i][j] += t * B[k][j];
        }
#pragma kernel_end
}

#define EACH(i, n) for (int i = 0; i < n; i++)

/* In the second call the rows of 'a' run into each other.
   { dg-profile "calls == regions && serial == regions" in=transposed } */
static void transposed(int m, int n, int p, const double *a, int lda, const double *b, double *c)
{
#pragma kernel_start
    EACH(i, m) EACH(j, n) EACH(k, p) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        c[i * N + j] += a[k * lda + i] * b[k * n + j];
    EACH(i, m) EACH(j, n) { /* { dg-optimized "rule 'dgemm_full' .* is applied" } */
        c[i * N + j] *= 2;
        EACH(k, p)
            c[i * N + j] += 3 * a[i * lda + k] * b[j * p + k];
    }
    EACH(k, p) EACH(j, n) EACH(i, m) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        c[i * N + j] += a[k * lda + i] * b[j * p + k];
    EACH(j, n) EACH(k, p) EACH(i, m) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        c[i * N + j] += a[i * lda + k] * b[k * n + j];
    EACH(j, n) EACH(i, m) EACH(k, p) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        c[i * N + j] += a[i * lda + k] * b[j * p + k];
    EACH(i, m) EACH(j, n) { /* { dg-optimized "rule 'dgemm' .* is applied" } */
        double sum = 0;
        EACH(k, p)
            sum += a[k * lda + i] * a[k * lda + j];
        c[(j + 30) * N + i] = sum;
    }
#pragma kernel_end
}

/* The call shares its piece with one that can set errno.  { dg-profile "calls == 1" in=repeated } */
static void repeated(int n)
{
#pragma kernel_start
    EACH(t, 5) {
        EACH(i, n) EACH(j, n) EACH(k, n) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
            C[i][j] += A[i][k] * B[k][j];
        EACH(i, n) EACH(j, n)
            A[i][j] = fmod(C[i][j], 7);
    }
#pragma kernel_end
}

static struct {
    double a[9][8], b[8][7], c[9][7];
} members;

static void parts(int n)
{
#pragma kernel_start
    for (int batch = 0; batch < 4; batch++)
        for (int i = 0; i < n; i++) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
            for (int j = 2; j < n; j++)
                for (int k = 1; k <= n; k++)
                    C[batch * 10 + i][j + 1] += A[i + 2][k - 1] * B[k][batch + j];
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 7; j++)
            members.a[i][j] = members.b[j][i % 7] = C[i][j];
    for (int i = 0; i < 9; i++) /* { dg-optimized "rule 'dgemm_add_scaled' .* is applied" } */
        for (int j = 0; j < 7; j++)
            for (int k = 0; k < 8; k++)
                members.c[i][j] += 3 * members.a[i][k] * members.b[k][j];
#pragma kernel_end
    SHOW(members.c, 9);
}

/* Real data, whose sums C2CUDA_VERIFY must allow to differ in their last bits. */
static void rounded(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-optimized "rule 'dgemm_add' .* is applied" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += A[i][k] * B[k][j];
#pragma kernel_end
    double total = 0;
    for (int i = 0; i < n; i++)
        total += fabs(C[i][i]);
    printf("value total %.17g\n", total); /* { dg-regrouped total } */
}

static void near_misses(int n, float *f, double **rows)
{
    double sum = 0;
#pragma kernel_start
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: its condition 'has_type" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += f[i * n + k] * B[k][j];
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: its condition 'distinct" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += C[i][k] * B[k][j];
    for (int i = 0; i < n; i++) /* { dg-bogus "rule" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += A[i][k] * B[j][i];
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: its condition 'equal.STRIDE.b" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += A[i][k] * B[k][2 * j];
    for (int i = 0; i < n; i++) /* { dg-bogus "rule" } */
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += A[i][k] * B[k][j];
    for (int i = 0; i < n; i++) /* { dg-bogus "rule" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += (int)A[i][k] * B[k][j];
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: 'rows' is a table of pointers" } */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                C[i][j] += rows[i + 1][k] * B[k][j];
    for (int i = 0; i < n; i++) /* { dg-missed "not applied: 'sum' is needed afterwards" } */
        for (int j = 0; j < n; j++) {
            sum = 0;
            for (int k = 0; k < n; k++)
                sum += A[i][k] * B[k][j];
            C[i + 20][j] = sum;
        }
    for (int i = 0; i < n; i++) /* { dg-missed {not applied: 'C.*' is needed afterwards} } */
        for (int j = 0; j < n; j++) {
            C[40][1] = 0;
            for (int k = 0; k < n; k++)
                C[40][1] += A[i][k] * B[k][j];
            C[i + 40][j] = C[40][1];
        }
#pragma kernel_end
    printf("%a\n", sum);
}

static void fill_whole(void)
{
    for (int i = 0; i < N * N; i++) {
        A[i / N][i % N] = random_int(1, 9);
        B[i / N][i % N] = random_int(1, 9);
        C[i / N][i % N] = random_int(1, 9);
    }
}

#undef TRY
#define TRY(call) (fill_whole(), (call), show(#call))

int main(void)
{
    const int n = (int)runtime(N);
    TRY(flat(n, n - 1, n - 2, A[0], n, B[0], n, C[0], n));
    TRY(flat(1, 1, 1, A[0], 1, B[0], 1, C[0], 1));
    TRY(flat(9, 9, 9, A[0], n, B[0], n, A[2], n));
    TRY(flat(9, 9, 0, A[0], n, B[0], n, C[0], n));
    TRY(flat(-1, 9, 9, NULL, n, NULL, n, NULL, n));
    TRY(flat(9, 9, 9, A[0], 8, B[0], n, C[0], n));
    TRY(flat(9, 9, 9, A[0], n, B[20], -n, C[0], n));
    TRY(flat(1, 9, 9, A[0], (1L << 32) + 9, B[0], n, C[0], n));
    TRY(general(n, 2, 3, C, A, B));
    TRY((A[3][3] = INFINITY, general(n, 0, 3, C, A, B), printf("%d\n", isnan(C[3][0]) != 0), fill_whole()));
    TRY((C[3][3] = INFINITY, general(n, 2, 0, C, A, B), printf("%d\n", isnan(C[3][3]) != 0), fill_whole()));
    TRY(spelt(n - 9, A[0], B[0], C[0]));
    TRY(transposed(n / 10, 9, 11, A[0], 13, B[0], C[0]));
    TRY(transposed(n / 10, 9, 11, A[0], 6, B[0], C[0]));
    TRY(repeated(n / 5));
    TRY(parts(n / 10));
    double *rows[] = {A[3], A[2], A[0], A[1]};
    float f[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    TRY(near_misses(n / 20, f, rows));
    fill();
    rounded(n);
}
