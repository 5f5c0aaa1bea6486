// Finding the range of a gather fetches its indices from the device if need be, and nothing else.
// { dg-targets cuda } { dg-require nvcc }
#include <math.h>

#include "../c2cuda.cases/check.h"

enum { N = 1000, ROW = 3 };

static int converge(const int *start, const int *column, double *x, double *y)
{
    int steps = 0;
    double change;
#pragma kernel_start
    do {
        change = 0;
        for (int i = 0; i < N; i++) { // { dg-optimized "'i' runs in parallel" }
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++)
                sum += x[column[k]];
            y[i] = sum / (ROW + 2);
        }
        for (int i = 0; i < N; i++) {
            change = fmax(change, fabs(y[i] - x[i]));
            x[i] = y[i];
        }
        steps++;
    } while (change > 1e-4);
#pragma kernel_end
    return steps;
}

// The device changes only the end of the indices, which the host's copy does not show.
static void shifting(const int *start, int *column, const double *x, double *y)
{
    int reach = 10;
#pragma kernel_start
    while (reach < N) {
        for (int k = N; k < ROW * N; k++)
            column[k] = k % reach;
        for (int i = 0; i < N; i++) // { dg-optimized "'i' runs in parallel" }
            for (int k = start[i]; k < start[i + 1]; k++)
                y[i] += x[column[k]];
        reach *= 4;
    }
#pragma kernel_end
}

// The host's copy of these lists is all zeroes, which is a cycle.
static void relinked(int *next, int *length)
{
#pragma kernel_start
    while (length[0] < 5) {
        for (int k = N; k < 2 * N; k++)
            next[k] = k % 4 == 3 ? -1 : k + 1;
        for (int i = 0; i < N; i++) // { dg-optimized "'i' runs in parallel" }
            for (int k = N + i; k >= 0; k = next[k])
                length[i]++;
    }
#pragma kernel_end
    SHOW(length, N);
}

int main(void)
{
    int *start = new_ints(N + 1, 0, 0), *column = new_ints(ROW * N, 0, N - 1);
    double *x = new_doubles(N), *y = new_doubles(N);
    for (int i = 0; i <= N; i++)
        start[i] = ROW * i;
    printf("%d\n", converge(start, column, x, y));
    shifting(start, new_ints(ROW * N, 0, 3), new_doubles(N), y);
    relinked(new_ints(2 * N, 0, 0), new_ints(N, 0, 0));
    SHOW(x, N);
    SHOW(y, N);
}

// { dg-profile "calls >= 20 && serial == 0 && bytes_from_device < 3 * 8000" in=converge }
// { dg-profile "calls == 8 && serial == 0" in=shifting }
// { dg-profile "calls == 4 && serial == 0" in=relinked }
