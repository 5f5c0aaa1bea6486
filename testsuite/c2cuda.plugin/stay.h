/* What the tests of stays share. */
#include <stdio.h>

enum { N = 3000, STEPS = 6 };

static void fill(double *x)
{
    for (int i = 0; i < N; i++)
        x[i] = i % 11;
}

static void show(const char *title, const double *x)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += x[i] * (i % 7 + 1);
    printf("%s %a\n", title, sum);
}
