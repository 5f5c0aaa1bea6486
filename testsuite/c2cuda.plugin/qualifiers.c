/* The qualifiers are accepted in declarations, and everywhere else their words are ordinary names. */
/* { dg-options "-fplugin-arg-c2cuda-qualifiers -fopenmp -g3 -Wall -Wextra -Wno-unknown-pragmas -Werror" } */
/* { dg-targets cpu } */
#include <complex.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/utsname.h>

#if defined kernel || defined local || defined shared
#error "the words look like macros"
#endif

/* The plain build has no qualifiers. */
#ifdef __C2CUDA__
#define Q(...) __VA_ARGS__
#else
#define Q(...)
#endif

#define NUMBER float
#define UNUSED __attribute__((unused))
typedef double real;
enum { N = 200 };

#ifdef __C2CUDA__
kernel int a[N][N];
kernel static real b[N][N];
shared kernel static const NUMBER scale = 2;
extern shared kernel const float weights[3];
shared kernel const float weights[3] = {1, 2, 4};
local kernel
    bool flag = true;
kernel real (*rows)[N] = b, *first = b[0];
kernel struct { int n; } sizes = {N};
#else
int a[N][N];
static real b[N][N];
static const NUMBER scale = 2;
const float weights[3] = {1, 2, 4};
bool flag = true;
real (*rows)[N] = b, *first = b[0];
struct { int n; } sizes = {N};
#endif

static void blend(Q(kernel) int n, Q(shared kernel) const float *w)
{
    Q(local kernel) int shift = 3;
    static Q(shared kernel) float tile[N];
    tile[5] = scale;
#pragma kernel_start
    for (Q(local kernel) int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
        for (int j = 0; j < n; j++)
            b[i][j] = a[i][j] * w[1] + tile[j] + shift;
#pragma kernel_end
}

struct kernel {
    int kernel, local, shared;
};

static int as_names(struct kernel const *local, struct kernel shared)
{
    int kernel UNUSED = local->kernel * shared.kernel;
    struct kernel copy __attribute__((aligned(16))) = shared;
    int total = 0;
#pragma omp parallel default(shared) shared(total, kernel) num_threads(1)
    total += kernel * copy.local;
    goto kernel;
kernel:
    return total + local->shared;
}

static int as_type(void)
{
    typedef int kernel;
    kernel local = 2;
    kernel const shared = 3, *p = &local;
    static kernel last[1];
    return (kernel)shared * *p + last[0];
}

/* As in zlib. */
#define local static
local int own_macro(void)
{
    return 7;
}

int main(void)
{
    a[1][5] = 4;
    blend(sizes.n, weights);
    const struct kernel k = {2, 3, 5};
    printf("%g %g %d %d %d %d\n", rows[1][5], *first, flag, as_names(&k, k), as_type(), own_macro());
}
/* { dg-parallel } */
