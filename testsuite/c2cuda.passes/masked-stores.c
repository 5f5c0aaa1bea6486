// No byte is stored that the original would not store: the middle page here is read-only.
#include <sys/mman.h>
#include <unistd.h>

#include "../c2cuda.cases/check.h"

// { dg-scan *.cu {unsigned char \*__restrict__ chosen\w*mask} }
static void conditional(int n, int *chosen, const int *wanted)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        if (wanted[i])
            chosen[i] = i;
#pragma kernel_end
}

// Whole rows need no mask, however far apart they are.
// { dg-scan-not *.cu {box\w*mask} }
static void two_rows(int m, int stride, int *box)
{
#pragma kernel_start
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < m; j++) // { dg-optimized "'j' runs in parallel" }
            box[i * stride + j] += j;
#pragma kernel_end
}

static void with_hole(int page, int *a)
{
#pragma kernel_start
    for (int i = 0; i < 3 * page; i++) // { dg-optimized "'i' runs in parallel" }
        if (i < page || i >= 2 * page)
            a[i] ^= 5;
#pragma kernel_end
}

int main(void)
{
    const int bytes = sysconf(_SC_PAGESIZE), page = bytes / sizeof(int);
    int *a = mmap(NULL, 3 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *wanted = new_ints(3 * page, 0, 1);
    if (a == MAP_FAILED)
        return 1;
    for (int i = 0; i < 3 * page; i++) {
        a[i] = -i;
        wanted[i] &= i / page != 1;
    }
    if (mprotect(a + page, bytes, PROT_READ) != 0)
        return 1;
    conditional(3 * page, a, wanted);
    two_rows(page, 2 * page, a);
    with_hole(page, a);
    SHOW(a, 3 * page);
}

// { dg-profile "calls == 3 && parallel_launches == 3" }
// { dg-opencl pocl }
