// Timings may choose between two targets only if those give the same bits.
// { dg-do compile } { dg-targets cpu } { dg-options -fplugin-arg-c2cuda-dump=appraisal }
#include <math.h>

#ifdef __x86_64__
#define FUSING __attribute__((target("fma")))
#else
#define FUSING
#endif

// { dg-scan compiler {only_products, [^:]*:\s+the same bits on every target} }
FUSING void only_products(int n, double *c, const double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] *= a[i];
#pragma kernel_end
}

// { dg-scan compiler {through_memory, [^:]*:\s+the same bits on no other target} }
FUSING void through_memory(int n, double *c, const double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] *= a[i];
    for (int i = 0; i < n; i++)
        c[i] += a[i];
#pragma kernel_end
}

// { dg-scan compiler {library, [^:]*:\s+the same bits on the CPU} }
void library(int n, double *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = pow(c[i], 1.5);
#pragma kernel_end
}

// { dg-scan compiler {any_power, [^:]*:\s+the same bits on no other target} }
void any_power(int n, double *c, double power)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = pow(c[i], power);
#pragma kernel_end
}

// { dg-scan compiler {decay, [^:]*:\s+the same bits on no other target} }
void decay(int n, double *c, double rate)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] *= exp(-rate);
#pragma kernel_end
}

// { dg-scan compiler {clamp, [^:]*:\s+the same bits on no other target} }
void clamp(int n, double *c)
{
#pragma kernel_start
    for (int i = 0; i < n; i++)
        c[i] = fmax(c[i], 0);
#pragma kernel_end
}

// { dg-scan compiler {regrouped, [^:]*:\s+the same bits on no other target} }
double regrouped(int n, const double *a)
{
    double sum = 0;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i];
#pragma kernel_end
    return sum;
}
