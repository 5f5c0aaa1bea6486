// A signal handler's contraction leaves the panels and states of the one that it interrupts alone.
// { dg-targets cpu } { dg-scan *.c2cuda.c {runtime->contract\(} } { dg-rerun "OMP_NUM_THREADS=1" }
#include <signal.h>
#include <sys/mman.h>

#include "matrices.h"

enum { N = 128, PAGE = 4096 };

static double *left, *right, *result, *aside;

__attribute__((noipa)) static void multiply(int n, const double *a, const double *b, double *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#pragma kernel_end
}

// Threads that run this at once store the same values.
static void on_first_store(int number)
{
    (void)number;
    multiply(N, right, left, aside);
    mprotect(result, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
    left = fenced_doubles(N * N);
    right = fenced_doubles(N * N);
    aside = fenced_doubles(N * N);
    result = mmap(0, sizeof(double[N][N]), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(result, PAGE, PROT_READ);
    signal(SIGSEGV, on_first_store);
    multiply(N, left, right, result);
    SHOW(result, N * N);
    SHOW(aside, N * N);
}
