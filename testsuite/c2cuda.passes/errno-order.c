// errno ends as the last failing call of the original loops leaves it.
#include <errno.h>
#include <math.h>

#include "../c2cuda.cases/check.h"

enum { N = 400 };

static void logarithms(int n, double *out, const double *in)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        out[i] = log(in[i]);
#pragma kernel_end
}

// These loops are fused and interchanged, which must not show.
static void two_nests(int n, double out[n][n], double in[n][n])
{
#pragma kernel_start
    for (int j = n - 1; j >= 0; j--) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++)
            out[i][j] = log(fabs(in[i][j]));
    for (int j = 0; j < n; j++) // { dg-optimized "'j' runs in parallel" }
        for (int i = 0; i < n; i++)
            out[i][j] += log(in[i][j] == 0 ? 1 : in[i][j]);
#pragma kernel_end
}

static void show_errno(void)
{
    puts(errno == EDOM ? "EDOM" : errno == ERANGE ? "ERANGE" : errno == EINTR ? "kept" : "other");
}

// A position of N stands for no such error.
static void try_errors(int domain, int range)
{
    static double in[N + 1], out[N];
    for (int i = 0; i < N; i++)
        in[i] = 1;
    in[domain] = -1;
    in[range] = 0;
    errno = EINTR;
    logarithms(runtime(N), out, in);
    show_errno();
    errno = EINTR;
    two_nests(runtime(20), (void *)out, (void *)in);
    show_errno();
}

int main(void)
{
    try_errors(N, N);
    try_errors(7, N);
    try_errors(N, 7);
    try_errors(7, 390);
    try_errors(390, 7);
}

// { dg-output "^kept\nkept\nEDOM\nEDOM\nERANGE\nERANGE\nERANGE\nEDOM\nEDOM\nEDOM\n$" }
// { dg-parallel in=logarithms } { dg-parallel in=two_nests } { dg-profile "calls == 10" cpu }
// { dg-profile "cuda == 6 && cpu == 4" cuda } { dg-reason "EDOM or as ERANGE" cuda }
// { dg-opencl pocl }
