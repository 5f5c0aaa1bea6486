// Reductions into scalars give the sequential result, ties and empty loops included.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

static void totals(int n, const int *a)
{
    long sum = 5;
    unsigned char parity = 1;
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "as a reduction into '(sum|parity)', '(sum|parity)'" }
        sum -= a[i];
        parity ^= a[i];
    }
#pragma kernel_end
    printf("%ld %d\n", sum, parity);
}

static void first_least(int n, const int *a)
{
    int least = 0, at = -1;
#pragma kernel_start
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'least', 'at'" }
        if (a[i] < least) {
            least = a[i];
            at = i;
        }
#pragma kernel_end
    printf("%d %d\n", least, at);
}

static void last_match(int n, const int *a)
{
    int at = -1;
#pragma kernel_start
    for (int i = n - 1; i >= 0; i--) // { dg-optimized "as a reduction into 'at'" }
        if (a[i] == 3)
            at = i;
#pragma kernel_end
    printf("%d\n", at);
}

// The terms are small integers, so every grouping gives the same bits.
static void permitted(int n, const int *a)
{
    double sum = 0.5;
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++) // { dg-optimized "as a reduction into 'sum'" }
        sum += a[i];
#pragma kernel_end
    printf("%a\n", sum);
}

int main(void)
{
    static const int sizes[] = {0, 1, 3001};
    const int *a = new_ints(3001, -9, 9);
    for (int k = 0; k < 3; k++) {
        totals(sizes[k], a);
        first_least(sizes[k], a);
        last_match(sizes[k], a);
        permitted(sizes[k], a);
    }
}

// { dg-parallel in=totals } { dg-parallel in=first_least } { dg-parallel in=last_match }
// { dg-parallel in=permitted }
