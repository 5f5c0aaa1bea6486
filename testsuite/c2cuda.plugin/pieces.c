/* An obstacle costs only the loops around it, and values pass from one piece to the next. */
/* { dg-levels -O0 -O1 -O3 -Og } { dg-targets cpu } { dg-options "-g -Wall -Wextra -Werror -Wno-unknown-pragmas" } */
#include <stdio.h>
#include <stdlib.h>

static int steps(int n, int a[n][n], int b[n][n])
{
    int i, j = -1, last;
#pragma kernel_start
    for (int t = 0; t < 2; t++) { /* { dg-missed "loop over 't' stays sequential: it calls 'rand'" } */
        for (i = 0; i < n; i++) /* { dg-optimized "" } */
            for (j = 0; j < n; j++)
                a[i][j] = i - j + t;
        last = i;
        printf("%d\n", a[rand() % n][0]);
        for (int k = 0; k < last; k++) /* { dg-optimized "" } */
            for (int m = 0; m < n; m++)
                b[k][m] = a[m][k] * 2;
    }
#pragma kernel_end
    return i + j + b[2][1];
}

static void forever(int n, int *a)
{
#pragma kernel_start
    for (;;) {
        for (int i = 0; i < n; i++) /* { dg-optimized "" } */
            a[i] += i;
        if (printf("%d\n", a[n - 1]) > 6) /* { dg-missed "^loop stays sequential" } */
            exit(0);
    }
#pragma kernel_end
}

int main(void)
{
    static int a[300][300], b[300][300], c[90000];
    printf("%d\n", steps(300, a, b));
    forever(90000, c);
}
/* { dg-parallel in=steps } { dg-parallel in=forever } */
