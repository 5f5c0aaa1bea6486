// Offsets beyond 32 bits, in a mapping of which only a few pages are ever touched.
#include <sys/mman.h>

#include "../c2cuda.cases/check.h"

// The subscript fits an int, but its offset in bytes does not fit 32 bits.
static void far_rows(int n, int m, int stride, double *a)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        for (int j = 0; j < m; j++)
            a[i * stride + j] += i + 0.5 * j;
#pragma kernel_end
}

static void far_counter(long first, long end, char *a)
{
#pragma kernel_start
    for (long i = first; i < end; i++) // { dg-optimized "'i' runs in parallel" }
        a[i] = (char)(i + (i >> 32));
#pragma kernel_end
}

int main(int argc, char **argv)
{
    const long edge = 1L << 32, stride = edge / 16 + 512;
    void *memory = mmap(NULL, 2 * edge, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED || argc != 2)
        return 1;
    char *bytes = memory;
    far_counter(runtime(edge - 300), runtime(edge + 300), bytes);
    SHOW(bytes + edge - 400, 800);
    if (argv[1][0] == 'n')
        return 0;

    double *a = memory;
    far_rows(runtime(4), runtime(100), runtime(stride), a);
    for (int i = 0; i < 4; i++)
        SHOW(a + i * stride, 101);
}

// A device would need a buffer as wide as the rows are apart.
// { dg-args narrow cuda } { dg-args wide cpu }
// { dg-parallel in=far_counter } { dg-parallel in=far_rows cpu }
