/* Arrays stay on a device through an unmarked loop that tests for convergence. */
/* { dg-options "-fplugin-arg-c2cuda-regions=auto -fdump-tree-optimized=stderr" } */
/* { dg-parallel in=settle } */
/* { dg-profile "calls >= 20 && bytes_to_device < 3 * 4 * 2000" in=settle cuda } */
#include <stdio.h>
#include <stdlib.h>

static int settle(int n, int *level)
{
    int steps = 0, highest;
    do {
        highest = 0;
        for (int i = 0; i < n; i++) { /* { dg-optimized "runs in parallel" } */
            level[i] /= 2;
            highest = level[i] > highest ? level[i] : highest;
        }
        steps++;
    } while (highest > 100);
    return steps;
}

/* A stay would end in each step, so there is none to guard. */
void hands_over(int n, int *level, void (*use)(int *))
{
    for (int step = 0; step < n; step++) {
        for (int i = 0; i < n; i++) /* { dg-optimized "runs in parallel" } */
            level[i] += step;
        use(level);
    }
}
/* { dg-scan compiler {= settle_c2cuda\w+ \(&c2cuda_arguments\S+ &c2cuda_stay} } */
/* { dg-scan compiler {= hands_over_c2cuda\w+ \(&c2cuda_arguments\S+ 0B} } */

int main(void)
{
    static int level[2000];
    for (int i = 0; i < 2000; i++)
        level[i] = rand();
    const int steps = settle(2000, level);
    printf("%d %d %d\n", steps, level[0], level[1999]);
}
