// The host's library may report an underflow even though the result is not zero.
#include <errno.h>
#include <math.h>

#include "../c2cuda.cases/check.h"

static void exponentials(int n, float *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = expf(a[i]);
#pragma kernel_end
}

int main(void)
{
    // A subnormal result, two that round to the least subnormal, and zero.
    static const float arguments[] = {-95, -103, -103.5f, -110};
    for (int k = 0; k < 4; k++) {
        float a[100] = {[40] = arguments[k]};
        errno = 0;
        exponentials(runtime(100), a);
        printf("%d\n", errno == ERANGE);
    }
}

// { dg-parallel }
