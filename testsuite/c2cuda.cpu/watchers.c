// The best cell of a table is found after it is filled, unless the filling depends on it.
// { dg-parallel in=align } { dg-parallel in=deepest }
#include "matrices.h"

static int larger(int a, int b)
{
    return a > b ? a : b;
}

// Many cells tie, and the first must win.
static void align(int n, int m, int h[n][m], const int *a, const int *b)
{
    int best = 0, row = -1, column = -1;
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = 1; j < m; j++) {
            int score = h[i - 1][j - 1] + (a[i] == b[j] ? 1 : -3);
            score = larger(larger(score, 0), larger(h[i - 1][j], h[i][j - 1]) - 2);
            if (score > best) {
                best = score;
                row = i;
                column = j;
            }
            h[i][j] = score;
        }
#pragma kernel_end
    printf("%d at %d %d\n", best, row, column);
}

static void deepest(int n, int m, int h[n][m])
{
    long total = 0;
#pragma kernel_start
    for (int i = 1; i < n; i++) // { dg-optimized "as a wavefront" }
        for (int j = 1; j < m; j++) {
            if (j < i / 2) {
                h[i][j] = 0;
            } else {
                h[i][j] = larger(h[i - 1][j], h[i][j - 1]) + h[i][j] % 2;
                total += h[i][j];
            }
        }
#pragma kernel_end
    printf("%ld\n", total);
}

static void feeds_back(int n, int m, int h[n][m])
{
    int best = 0;
#pragma kernel_start // { dg-warning "no loop" }
    for (int i = 1; i < n; i++)
        for (int j = 1; j < m; j++) {
            h[i][j] = (h[i - 1][j] + h[i][j - 1] + best) % 1009;
            best = larger(best, h[i][j]);
        }
#pragma kernel_end
    printf("%d\n", best);
}

static void overwritten(int n, int m, int h[n][m])
{
    int best = 0;
#pragma kernel_start // { dg-warning "no loop" }
    for (int i = 1; i < n; i++)
        for (int j = 1; j < m; j++) {
            h[i][j] = (h[i - 1][j] + h[i][j - 1] + h[i - 1][j - 1]) % 1009;
            best = larger(best, h[i][j]);
            h[i - 1][j] = h[i][j] / 2;
        }
#pragma kernel_end
    printf("%d\n", best);
}

static void sees_old_value(int n, int m, int h[n][m])
{
    int best = 0;
#pragma kernel_start // { dg-warning "no loop" }
    for (int i = 1; i < n; i++)
        for (int j = 1; j < m; j++) {
            const int cell = (h[i - 1][j] + h[i][j - 1] + j) % 1009;
            best = larger(best, cell - h[i][j]);
            h[i][j] = cell;
        }
#pragma kernel_end
    printf("%d\n", best);
}

int main(void)
{
    const int n = (int)runtime(41), m = (int)runtime(67);
    int *h = fenced_ints((size_t)n * m, 0), *text = fenced_ints(n + m, 3);
    align(n, m, (void *)h, text, text + n);
    SHOW(h, n * m);
    deepest(n, m, (void *)h);
    feeds_back(n, m, (void *)h);
    sees_old_value(n, m, (void *)h);
    overwritten(n, m, (void *)h);
    SHOW(h, n * m);
    return 0;
}
