// Scratch space of any shape is private, and each element ends with the last value stored in it.
// { dg-levels -O0 -O2 }
#include <string.h>

#include "../c2cuda.cases/check.h"

#define CASE(name) static void name(int n, int m, double *out, double *a, double *work)

static double matrix[8][8];
static int counts[8];
static struct {
    double weight;
    int id;
} pairs[5];

CASE(corner_of_matrix)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 1; j < 4; j++)
            for (int k = 0; k <= j; k++)
                matrix[j][k] = a[i + j] * a[i + k] + m;
        for (int j = 1; j < 4; j++)
            for (int k = 0; k <= j; k++)
                out[i] += matrix[j][j - k] * k;
    }
#pragma kernel_end
    SHOW(matrix, 8);
}

CASE(flat_matrix)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++)
                work[j * m + k] = a[i + j] - a[i + k] * j;
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++)
                out[i] += work[k * m + j] * j;
    }
#pragma kernel_end
}

CASE(commonest)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        memset(counts, 0, sizeof counts);
        for (int j = 0; j < m; j++)
            counts[(int)(4 + 4 * a[i + j])]++;
        int best = 0;
        for (int k = 1; k < 8; k++)
            if (counts[k] > counts[best])
                best = k;
        out[i] = best;
    }
#pragma kernel_end
    SHOW(counts, 8);
}

CASE(structures)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int k = 0; k < 4; k++) {
            pairs[k].weight = a[i + k];
            pairs[k].id = i * m + k;
        }
        for (int k = 0; k < 4; k++)
            out[i] += pairs[k].weight * pairs[3 - k].id;
    }
#pragma kernel_end
    SHOW(pairs, 5);
}

CASE(from_one)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 1; j <= m; j++)
            work[j] = work[j - 1] * 0.5 + a[i + j];
        out[i] = work[m];
    }
#pragma kernel_end
}

CASE(shrinking)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 0; j < n - i; j++)
            work[j] = a[i + j] + m;
        out[i] = work[0] + work[n - i - 1];
    }
#pragma kernel_end
}

CASE(with_gaps)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 0; j < m; j++)
            work[2 * j] = a[i + j];
        for (int j = 0; j < m; j++)
            out[i] += work[2 * j] * work[j];
    }
#pragma kernel_end
}

CASE(sometimes_changed)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
        for (int j = 0; j < m; j++)
            work[j] = a[i + j];
        if (a[i] > 0)
            continue;
        for (int j = 0; j < m; j++)
            work[j] += work[m - 1 - j];
        out[i] = work[0];
    }
#pragma kernel_end
}

CASE(two_sweeps)
{
#pragma kernel_start
    for (int t = 0; t < 3; t++) {
        for (int i = 0; i < n; i++) { // { dg-optimized "'i' runs in parallel unless" }
            for (int j = 0; j < m; j++)
                work[j] = a[i + j] * t;
            for (int j = 0; j < m; j++)
                out[i] += work[m - 1 - j] * j;
        }
        out[0] += work[1];
        for (int i = n - 1; i >= 0; i--) { // { dg-optimized "'i' runs in parallel unless" }
            for (int j = 0; j < m; j++)
                work[j + 1] = out[i + j];
            for (int j = 0; j < m; j++)
                a[i] = a[i] * 0.5 + work[m - j];
        }
    }
#pragma kernel_end
}

int main(void)
{
    static void (*const cases[])(int, int, double *, double *, double *) = {
        corner_of_matrix, flat_matrix, commonest,         structures, from_one,
        shrinking,        with_gaps,   sometimes_changed, two_sweeps};
    static const int sizes[][2] = {{0, 3}, {1, 1}, {30, 0}, {70, 5}, {9, 46}};
    for (int s = 0; s < 5; s++) {
        double *a = new_doubles(200), *out = new_doubles(200), *work = new_doubles(2200);
        for (int k = 0; k < 9; k++) {
            cases[k](sizes[s][0], sizes[s][1], out, a, work);
            SHOW(out, 200);
            SHOW(work, 2200);
        }
    }
}

// { dg-profile "regions == 9 && serial == 2" }
// { dg-reason ".work. is too long to copy" } { dg-reason ".work. is not filled" }
