// Named objects cannot overlap, so their verdicts carry no condition.
// { dg-levels -O0 -O2 }
#include "../c2cuda.cases/check.h"

enum { N = 301 };

float source[N];
static float doubled[N];
int row, column, size;
int table[20][20];

static void globals(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) // { dg-optimized "'i' runs in parallel$" }
        doubled[i] = 2 * source[i];
#pragma kernel_end
}

static void stack(int n)
{
    int fixed[N];
    long variable[n];
#pragma kernel_start
    for (int i = 0; i < N; i++) // { dg-optimized "'i' runs in parallel$" }
        fixed[i] = i * i;
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel" }
        variable[i] = fixed[i] - n;
#pragma kernel_end
    SHOW(fixed, N);
    SHOW(variable, n);
}

static void global_counters(void)
{
#pragma kernel_start
    for (row = 0; row < size; row++) // { dg-optimized "'row' runs in parallel" }
        for (column = 0; column <= row; column++)
            table[row][column] = row - 3 * column;
#pragma kernel_end
    printf("%d %d\n", row, column);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        source[i] = random_double();
    globals();
    SHOW(doubled, N);
    stack(runtime(200));
    size = runtime(17);
    global_counters();
    size = runtime(0);
    global_counters();
    SHOW(table, 20);
}

// { dg-parallel in=globals } { dg-parallel in=stack } { dg-parallel in=global_counters }
// { dg-output "\n17 17\n0 17\n" }
