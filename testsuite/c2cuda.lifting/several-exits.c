// A loop whose exits meet again is a piece of its own when the region as a whole is refused.
// { dg-levels -O0 -O2 }
// { dg-options -g }
#include "../c2cuda.cases/check.h"

enum {
    N = 3001
};
static int a[N];
static volatile int obstacle;

static int two_tests(int bound, int most_steps)
{
    int step = 0;
#pragma kernel_start
    obstacle++;
    if (most_steps > 0)
        while (a[7] < bound && step < most_steps) { // { dg-bogus "more than one exit" }
            for (int i = 0; i < N; i++)             // { dg-optimized "'i' runs in parallel" }
                a[i] += i;
            step++;
        }
#pragma kernel_end
    return step;
}

static int work_before_break(int bound, int most_steps)
{
    int found = -1, step;
#pragma kernel_start
    obstacle++;
    for (step = 0; step < most_steps; step++) { // { dg-bogus "more than one exit" }
        for (int i = 0; i < N; i++)             // { dg-optimized "'i' runs in parallel" }
            a[i] -= i;
        if (a[7] < bound) {
            found = step % 2 ? step : -step;
            break;
        }
    }
#pragma kernel_end
    return 100 * found + step;
}

static int leaves_region(int bound)
{
#pragma kernel_start
    for (int step = 0; step < 5; step++) { // { dg-missed {more than one exit \[jump\]} }
        for (int i = 0; i < N; i++)        // { dg-optimized "'i' runs in parallel" }
            a[i] += 2;
        if (a[0] > bound)
            return step;
    }
#pragma kernel_end
    return -1;
}

int main(void)
{
    for (int steps = 0; steps < 9; steps += 2) {
        printf("%d\n", two_tests(runtime(30), steps));
        printf("%d\n", work_before_break(runtime(-5), steps));
    }
    printf("%d\n", leaves_region(runtime(5)));
    SHOW(a, N);
}

// { dg-parallel in=two_tests }
// { dg-parallel in=work_before_break }
