// Recurrences go by diagonals, and pass values on in registers only where those are still right.
// { dg-targets cpu } { dg-parallel } { dg-rerun C2CUDA_ISA=baseline } { dg-rerun C2CUDA_ISA=avx2 }
// { dg-scan *.c {shufflevector\(spread\(int, 8, [^;]*table_} }
// { dg-scan *.c {shufflevector\(spread\(int, 8, [^;]*score_} }
// { dg-scan *.c {shufflevector\(spread\(double, 4, [^;]*grid_} }
// { dg-scan *.c {shufflevector\(spread\(float, 8, [^;]*rows_} }
// { dg-scan *.c {long from_[^@]*heat_\[} } { dg-scan-not *.c {shufflevector[^;]*heat_} }
#include <math.h>

#include "matrices.h"

static void distance(int n, int m, int table[n][m], const char *a, const char *b)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = 1; j < m; j++) {
            int best = table[i - 1][j - 1] + ((a[i] & 3) != (b[j] & 3));
            if (table[i - 1][j] + 1 < best)
                best = table[i - 1][j] + 1;
            if (table[i][j - 1] + 1 < best)
                best = table[i][j - 1] + 1;
            table[i][j] = best;
        }
#pragma kernel_end
}

// Narrow elements that wrap around, a second store, and a triangle.
static void wrapping(int n, int m, signed char score[n][m], int moves[n][m])
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = i; j < m; j++) {
            const int sum = score[i][j - 1] * 3 + score[i - 1][j] + score[i][j];
            moves[i][j] = sum;
            score[i][j] = (signed char)(sum + score[i - 1][j - 1]);
        }
#pragma kernel_end
}

static void relax(int n, int m, double grid[n][m])
{
#pragma kernel_start
    for (int t = 0; t < 3; t++) // { dg-optimized "as a wavefront" }
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < m - 1; j++)
                grid[i][j] = (grid[i - 1][j - 1] + grid[i - 1][j] + grid[i - 1][j + 1] +
                              grid[i][j - 1] + grid[i][j] + grid[i][j + 1] + grid[i + 1][j - 1] +
                              grid[i + 1][j] + grid[i + 1][j + 1]) /
                             9;
#pragma kernel_end
}

static void in_rows(int n, int m, float **rows)
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = 2; j < m; j++)
            rows[i][j] += 0.3F * rows[i][j - 2] - 0.6F * rows[i - 1][j];
#pragma kernel_end
}

// The rows take turns, since the call cannot go in vectors.
static void with_call(int n, int m, double heat[n][m])
{
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = 1; j < m; j++)
            heat[i][j] = tanh(heat[i - 1][j] + heat[i][j - 1] + heat[i][j]);
#pragma kernel_end
}

static void run(int n, int m)
{
    const size_t area = (size_t)n * m;
    int *table = fenced_ints(area, 50), *moves = fenced_ints(area, 9);
    signed char *score = new_bytes(area);
    double *grid = fenced_doubles(area), *heat = fenced_doubles(area);
    float **rows = allocate_fenced(n * sizeof *rows);
    for (int i = 0; i < n; i++)
        rows[i] = fenced_floats(m);
    const char *text = new_bytes(n + m);

    distance(n, m, (void *)table, text, text + n);
    wrapping(n, m, (void *)score, (void *)moves);
    relax(n, m, (void *)grid);
    in_rows(n, m, rows);
    with_call(n, m, (void *)heat);
    SHOW(table, area);
    SHOW(moves, area);
    SHOW(score, area);
    SHOW(grid, area);
    SHOW(heat, area);
    SHOW(rows[n - 1], m);
}

int main(void)
{
    static const int sizes[][2] = {{2, 3}, {40, 5}, {33, 18}, {70, 91}, {37, 4200}};
    for (int i = 0; i < 5; i++)
        run(sizes[i][0], sizes[i][1]);
    return 0;
}
