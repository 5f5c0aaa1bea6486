#include <stdio.h>
#include <stdlib.h>

#include "work.h"

static double in[SIZE][SIZE], out[SIZE][SIZE];

#ifdef WITH_PARTS
static void print_part(void (*part)(int, long *))
{
    static long a[SIZE * SIZE];
    long sum = 0;
    int i;

    part(SIZE * SIZE, a);
    for (i = 0; i < SIZE * SIZE; i++)
        sum += a[i] ^ i;
    printf("%ld\n", sum);
}
#endif

int main(int argc, char **argv)
{
    int i, j, calls = argc > 1 ? atoi(argv[1]) : 1;
    double sum = 0;

#ifdef _OPENMP
#pragma omp parallel for private(j)
#endif
    for (i = 0; i < SIZE; i++)
        for (j = 0; j < SIZE; j++)
            in[i][j] = i * j % 101;
    while (calls-- > 0)
        smooth(SIZE, out, in);
    for (i = 0; i < SIZE; i++)
        for (j = 0; j < SIZE; j++)
            sum += out[i][j] * (i + 2 * j);
    printf("%.10e\n", sum);
#ifdef WITH_PARTS
    print_part(one);
    print_part(two);
    print_part(left);
    print_part(right);
#endif
    return 0;
}
