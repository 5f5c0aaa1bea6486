/* Variables of a construct whose sizes are worked out outside it. */
/* { dg-options "-fopenmp -g -fplugin-arg-c2cuda-regions=omp" } { dg-targets cpu serial } */
/* { dg-profile "calls == 2 && parallel_launches >= 2" cpu } */
#include <stdio.h>
#include <stdlib.h>

enum { PLANES = 40, SIDE = 20 };

static double cells[PLANES * SIDE * SIDE];

static void through_typedef(int side)
{
    typedef double plane[side][side];
    plane *const all = (plane *)cells;
#pragma omp parallel for
    for (int i = 0; i < PLANES; i++) { /* { dg-optimized "'i' runs in parallel" } */
        plane *own = all + i;
        for (int j = 0; j < side; j++)
            for (int k = 0; k < side; k++)
                (*own)[j][k] += i + j;
    }
}

/* The output divides the region, so each loop is copied once more, and the second copy runs. */
static void divided(int rows, int columns, double a[rows][columns])
{
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < rows; i++) { /* { dg-optimized "'i' runs in parallel" } */
            __typeof__(a[0]) row;
            for (int j = 0; j < columns; j++)
                row[j] = a[i][j];
            for (int j = 0; j < columns; j++)
                a[i][j] += row[columns - 1 - j];
        }
#pragma omp single
        printf("%a\n", a[1][2]);
#pragma omp for
        for (int i = 0; i < rows; i++) { /* { dg-missed "stays OpenMP's: it calls 'snprintf'" } */
            char digits[columns];
            snprintf(digits, sizeof digits, "%d", i);
            a[i][0] += strtod(digits, NULL);
        }
    }
}

static void with_structure(int length)
{
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < PLANES; i++) { /* { dg-missed "a structure of variable size" } */
            struct {
                int count;
                double values[length];
            } own;
            own.values[2] = strtod("1", NULL);
            cells[i] += own.values[2] + sizeof own;
        }
    }
}

int main(void)
{
    double digest = 0;
    through_typedef(SIDE);
    with_structure(SIDE);
    divided(PLANES * SIDE, SIDE, (void *)cells);
    for (int i = 0; i < PLANES * SIDE * SIDE; i++)
        digest += cells[i] * (i % 13 + 1);
    printf("%a\n", digest);
    return 0;
}
