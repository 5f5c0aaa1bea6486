// The rows and columns of flat subscripts are recovered.
// { dg-options -fplugin-arg-c2cuda-dump=subscripts }
#include "../c2cuda.cases/check.h"

// { dg-scan compiler {store d\[i\]\[i\]} }
static void diagonal(int n, double *d)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel$" }
        for (int j = 0; j < n; j++)
            d[i * n + j] *= 2;
        d[i * (n + 1)] += 1;
    }
#pragma kernel_end
}

// { dg-scan compiler {store r\[i\]\[[-+1jm ]+\]} }
static void reversed_rows(int n, int m, double *r)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        for (int j = 0; j < m / 2; j++)
            r[i * m + m - 1 - j] += r[i * m + j];
#pragma kernel_end
}

// { dg-scan compiler {store p\[i\]\[j\]} } { dg-scan compiler {'p', strides m ?\+ ?3, 1} }
static void padded_rows(int n, int m, double *p)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel$" }
        for (int j = 0; j < m; j++)
            p[i * (m + 3) + j] = i - 0.5 * j;
#pragma kernel_end
}

// { dg-scan compiler {store v\[z\]\[y\]\[x\]} } { dg-scan compiler {load v\[z\]\[y-1\]\[x\]} }
static void volume(int nz, int ny, int nx, double *v)
{
#pragma kernel_start
    for (int z = 0; z < nz; z++) // { dg-optimized "'z' runs in parallel$" }
        for (int y = 1; y < ny; y++) // { dg-missed {direction \(=,<,=\)} }
            for (int x = 0; x < nx; x++)
                v[(z * ny + y) * nx + x] += v[(z * ny + y - 1) * nx + x];
#pragma kernel_end
}

int main(void)
{
    double *a = new_doubles(1000);
    diagonal(runtime(31), a);
    reversed_rows(runtime(20), runtime(41), a);
    SHOW(a, 1000);
    padded_rows(runtime(20), runtime(41), a);
    volume(runtime(7), runtime(9), runtime(11), a);
    SHOW(a, 1000);
}

// { dg-profile "calls == 4 && serial == 0 && parallel_launches >= 4" }
