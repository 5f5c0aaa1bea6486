/* "#pragma unroll" needs no warning, and is harmless wherever GCC ignores it. */
/* { dg-levels -O0 -O2 } { dg-targets cpu } { dg-options "-g -fopenmp" } */
#include <stdio.h>

#define FOUR (TWICE_TWO)
#define TWICE_TWO 4u
#define ITSELF ITSELF
#define CALL(x) x
#define UNROLL _Pragma("unroll")
enum { N = 300, FIVE = 5 };
static int a[N][N];

#pragma unroll 2
struct odd {
#pragma unroll
    int member;
};

static int anywhere(int n)
{
    int sum = 0;
    if (n < 0)
#pragma unroll
        sum += 1000;
    for (int i = 0; i < n; i++)
#pragma unroll 3
        sum += i;
    if (n > 0)
#pragma unroll ITSELF
        while (n-- > 2)
            sum++;
    else
#pragma unroll CALL(2) + "nonsense" ) 1.5e -3
        sum = 0;
#pragma GCC ivdep
#pragma unroll 99999999999999999999999
    for (int i = 0; i < 9; i++)
        sum +=
#pragma unroll 0
            i;
#pragma omp parallel for collapse(2) reduction(+ : sum)
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
            sum += i * j;
    UNROLL for (;;) break;
#pragma unroll 2
    do
        sum++;
    while (0);
    return sum;
#pragma unroll
}

static void in_region(int n)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { /* { dg-optimized "loop over 'i' runs in parallel" } */
        unsigned hash = i;
#pragma unroll FOUR
        for (int j = 0; j < n; j++)
            hash = hash * 3 + j;
#pragma unroll(FIVE)
        for (int j = 0; j < n; j++)
            hash = hash * 5 + j;
#pragma unroll 6
        hash++;
        for (int j = 0; j < n; j++)
            hash = hash * 7 + j;
        a[i][N - 3] = hash % 1000;
    }
#pragma kernel_end
}
/* { dg-scan *.c2cuda.c {unroll 4\s+for} } { dg-scan *.c2cuda.c {unroll 5\s+for} } */
/* { dg-scan-not *.c2cuda.c {unroll 6\s} } */

int main(void)
{
    in_region(N - 1);
    printf("%d %d\n", anywhere(5), a[N - 2][N - 3]);
}
/* { dg-parallel } */
