// Each reason for which the passes give up a nest.  The loops inside it are then tried alone.
// { dg-levels -O0 -O2 } { dg-targets cpu }
#include "../c2cuda.cases/check.h"

static void unknown_range(int n, int *a)
{
#pragma kernel_start // { dg-warning "no loop in this region was improved" }
    for (int i = 0; i < n; i++) // { dg-missed {range of 'a\[.*' is not known .* \[subscript\]} }
        a[a[i]] = i;
#pragma kernel_end
}

static void two_shapes(int n, int m, int total, int *a)
{
#pragma kernel_start
    // { dg-missed {treats 'a' as one row, and other lines as many \[subscript\]} .+1 }
    for (int t = 0; t < 3; t++) {
        for (int k = 0; k < total; k++) // { dg-optimized "'k' runs in parallel" }
            a[k] += 1;
        for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
            for (int j = 0; j < m; j++)
                a[i * m + j] ^= i;
    }
#pragma kernel_end
}

static void pointer(int n, int *odd, int *even)
{
#pragma kernel_start // { dg-warning "no loop in this region was improved" }
    for (int i = 0; i < n; i++) // { dg-missed {can change to another array \[pointer\]} }
        (odd[i] & 1 ? odd : even)[i] += i;
#pragma kernel_end
}

static void no_gain(int n, const int *a)
{
#pragma kernel_start // { dg-warning "no loop in this region was improved" }
    for (int i = 0; i < n; i++) // { dg-missed {no work to share among threads \[no-gain\]} }
        (void)a[i];
#pragma kernel_end
}

static void too_complex(int n, int *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-missed {'scratch' is too large .* \[too-complex\]} }
        int scratch[300000];
        for (int k = 0; k < n; k++) // { dg-optimized "'k' runs in parallel" }
            scratch[k] = a[i] + k;
        a[i] = scratch[i];
    }
#pragma kernel_end
}

int main(void)
{
    const int n = runtime(64);
    int *a = new_ints(n, -99, 99), *index = new_ints(n, 0, n - 1);
    unknown_range(n, index);
    two_shapes(runtime(8), runtime(8), n, a);
    pointer(n, a, new_ints(n, 0, 9));
    no_gain(n, a);
    too_complex(n, a);
    SHOW(a, n);
}

// { dg-profile "regions == 0" in=unknown_range in=pointer in=no_gain }
// { dg-parallel in=two_shapes } { dg-parallel in=too_complex }
