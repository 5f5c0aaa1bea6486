// Matrices that end at an unreadable page, and sizes around those of register tiles and blocks.
#ifndef MATRICES_H
#define MATRICES_H

#include "../c2cuda.cases/check.h"
#include "../c2cuda.everyday/fence.h"

static inline double *fenced_doubles(size_t count)
{
    double *values = allocate_fenced(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_double();
    return values;
}

static inline float *fenced_floats(size_t count)
{
    float *values = allocate_fenced(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_double();
    return values;
}

static inline int *fenced_ints(size_t count, int most)
{
    int *values = allocate_fenced(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_int(0, most);
    return values;
}

// Symmetric, with a dominant diagonal.
static inline double *fenced_system(int n)
{
    double *a = fenced_doubles((size_t)n * n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            a[j * n + i] = a[i * n + j];
        a[i * n + i] += n + 1;
    }
    return a;
}

// Rows, columns and terms.
static const int shapes[][3] = {{1, 1, 1},    {9, 9, 0},     {2, 70, 40},  {70, 1, 40},
                                {12, 32, 16}, {13, 35, 257}, {521, 19, 9}, {31, 301, 530}};

#endif
