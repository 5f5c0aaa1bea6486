// Without any of its variables, the runtime is loaded only by calls that can repay that.
// { dg-targets auto } { dg-options -fplugin-arg-c2cuda-targets=cpu }
// { dg-args "exact" } { dg-args "regrouped" }
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "../c2cuda.cases/check.h"

static void scale(int n, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = (a[i] + 1) * 0.9;
#pragma kernel_end
}

static double total(int n, const double *a)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        sum += a[i];
#pragma kernel_end
    return sum;
}

static void check_loaded(bool expected)
{
#ifdef __C2CUDA__
    assert((dlopen("libc2cuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL) == expected);
#endif
}

int main(int argc, char **argv)
{
    enum { N = 100000 };
    double *a = new_doubles(N);
    clearenv();
    for (int call = 0; call < 100000; call++)
        scale(runtime(100), a);
    scale(runtime(N), a);
    check_loaded(false);
    if (strcmp(argv[argc - 1], "exact") == 0) {
        for (int call = 0; call < 100; call++)
            scale(runtime(N), a);
        check_loaded(true);
    } else {
        // Equal calls must give equal bits, so the first cannot be left to the original.
        const double first = total(runtime(N), a);
        check_loaded(true);
        for (int call = 0; call < 100; call++)
            assert(total(runtime(N), a) == first);
    }
    SHOW(a, N);
}
