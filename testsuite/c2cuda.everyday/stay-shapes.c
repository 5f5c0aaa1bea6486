/* Row tables, conditional stores and moving windows stay on a device too.  A grid has 19,200 bytes,
   and without a stay each of the 20 steps would move one or two. */
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 24,
    COLUMNS = 100,
    STEPS = 20
};

static double **new_grid(void)
{
    double **grid = malloc(ROWS * sizeof *grid);

    for (int i = 0; i < ROWS; i++) {
        grid[i] = malloc(COLUMNS * sizeof **grid);
        for (int j = 0; j < COLUMNS; j++)
            grid[i][j] = rand() % 100;
    }
    return grid;
}

static void print(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        printf("%a\n", values[i]);
}

static void relax_rows(double **now, double **next, int rows, int columns)
{
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        for (int i = 1; i < rows - 1; i++) /* { dg-optimized parallel } */
            for (int j = 1; j < columns - 1; j++)
                next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
        next[rand() % rows][rand() % columns] += 1;

        double *row = next[0];
        next[0] = next[t + 1];
        next[t + 1] = row;

        double **old = now;
        now = next;
        next = old;
    }
#pragma kernel_end
}
/* { dg-profile "calls == 20" in=relax_rows } */
/* { dg-profile "bytes_to_device < 80000 && bytes_from_device < 45000" in=relax_rows } */

static void clip(double *x, int n)
{
#pragma kernel_start
    for (int t = 0; t < STEPS; t++) {
        const double limit = x[rand() % n] + 50 - t;

        for (int i = 0; i < n; i++) /* { dg-optimized parallel } */
            if (x[i] > limit)
                x[i] = limit / 2;
    }
#pragma kernel_end
}
/* { dg-profile "calls == 20" in=clip } */
/* { dg-profile "bytes_to_device < 20000 && bytes_from_device < 20000" in=clip } */

static void fill_table(double *table, int columns)
{
#pragma kernel_start
    for (int i = 1; i < ROWS; i++) {
        const int bonus = rand() % 10;

        for (int j = 0; j < columns; j++) /* { dg-optimized parallel } */
            table[i * columns + j] = table[(i - 1) * columns + columns - 1 - j] + bonus;
    }
#pragma kernel_end
}
/* { dg-profile "calls == 23" in=fill_table } */
/* { dg-profile "bytes_to_device < 2000 && bytes_from_device < 20000" in=fill_table } */

int main(void)
{
    static double flat[ROWS * COLUMNS];
    double **a = new_grid(), **b = new_grid();

    relax_rows(a, b, ROWS, COLUMNS);
    for (int i = 0; i < ROWS; i++) {
        print(a[i], COLUMNS);
        print(b[i], COLUMNS);
    }
    for (int i = 0; i < ROWS * COLUMNS; i++)
        flat[i] = rand() % 100;
    clip(flat, ROWS * COLUMNS);
    print(flat, ROWS * COLUMNS);
    fill_table(flat, COLUMNS);
    print(flat, ROWS * COLUMNS);
}
// { dg-opencl pocl }
