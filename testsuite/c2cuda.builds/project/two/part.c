/* The other part.c has a function of the same name, with its region on the same line. */
#include "work.h"

static void fill(int n, long *a)
{
    int i;
#pragma kernel_start
    for (i = 0; i < n; i++)
        a[i] = i % 5;
#pragma kernel_end
}

void two(int n, long *a)
{
    fill(n, a);
}
