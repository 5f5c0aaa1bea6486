// A large copy or initialisation is a loop, also where GCC has made an assignment of a memcpy.
// { dg-levels -O0 -O2 }
#include <string.h>

#include "../c2cuda.cases/check.h"

enum {
    N = 1003
};
struct page {
    short cells[300];
    char mark;
};
static double now[N], before[N];
static struct page pages[20], blank = {{1, 2, 3}, 4};
static int numbers[N];

static void smooth(void)
{
#pragma kernel_start
    memcpy(before, now, sizeof now); // { dg-optimized "^(the copy|'memcpy') runs in parallel" }
    for (int i = 1; i < N; i++)      // { dg-optimized "'i' runs in parallel" }
        now[i] += before[i - 1];
#pragma kernel_end
}

static void reset(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        pages[i] = blank;         // { dg-optimized "^the copy " }
        pages[i].cells[i] = (short)i;
    }
#pragma kernel_end
}

static void tally(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel" }
        int counts[200] = {0};    // { dg-optimized "^the initialisation " }
        counts[i % 200]++;
        numbers[i] = counts[i % 7];
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        now[i] = random_double();
    smooth();
    reset(runtime(19));
    tally(runtime(N));
    SHOW(now, N);
    SHOW(before, N);
    SHOW(numbers, N);
    for (int i = 0; i < 20; i++) {
        SHOW(pages[i].cells, 300);
        printf("%d\n", pages[i].mark);
    }
}

// { dg-parallel in=smooth }
// { dg-parallel in=reset }
// { dg-parallel in=tally }
