/* Arrays stay on a device through an unmarked loop that tests for convergence. */
/* { dg-options -fplugin-arg-c2cuda-regions=auto } */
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

int main(void)
{
    static int level[2000];
    for (int i = 0; i < 2000; i++)
        level[i] = rand();
    const int steps = settle(2000, level);
    printf("%d %d %d\n", steps, level[0], level[1999]);
}
