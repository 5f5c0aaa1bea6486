/* Minima, magnitudes and selections in register tiles keep NaNs and the signs of zeros. */
// { dg-targets cpu } { dg-parallel }
// { dg-rerun "C2CUDA_ISA=baseline" } { dg-rerun "C2CUDA_ISA=avx2" }
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 37, COLUMNS = 83 };

static float x[ROWS][COLUMNS], low[COLUMNS];
static double y[ROWS][COLUMNS], high[COLUMNS];
static int k[ROWS][COLUMNS], count[COLUMNS];

static void scan_columns(int rows, int columns)
{
#pragma kernel_start
    for (int j = 0; j < columns; j++) { // { dg-optimized "parallel" }
        float least = 1;
        double most = -1;
        int n = 0, top = 0;
        for (int i = 0; i < rows; i++) {
            const float a = x[i][j];
            const double b = y[i][j];
            const int c = abs(k[i][j]);
            least = least < a ? least : a;
            most = a <= b ? -fabs(b) : most;
            top = c > top ? c : top;
            n += (a != 0 && b > 0) + (b < c);
        }
        low[j] = least;
        high[j] = most;
        count[j] = n * 1000 + top;
    }
#pragma kernel_end
}

int main(void)
{
    static const double values[] = {0.0, -0.0, NAN, 1.5, -2.5, INFINITY, 0.0, -0.0, 3};
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++) {
            x[i][j] = values[rand() % 9];
            y[i][j] = values[rand() % 9];
            k[i][j] = rand() % 201 - 100;
        }
    }
    scan_columns(ROWS, COLUMNS);
    for (int j = 0; j < COLUMNS; j++)
        printf("%a %a %d\n", isnan(low[j]) ? 9 : low[j], isnan(high[j]) ? 9 : high[j], count[j]);
    return 0;
}
// { dg-scan *.c {blend\(long, double, 4,} } { dg-scan *.c {without_signs\(long, 8,} }
