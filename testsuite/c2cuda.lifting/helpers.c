/* Helpers as people write them: structures both ways, output parameters, tables and strings. */
/* { dg-levels -O0 -O2 } { dg-parallel in=structures } { dg-parallel in=strings } */
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "../c2cuda.cases/check.h"

enum { N = 120 };
enum month { JANUARY, DECEMBER = 11 };
typedef struct { double x, y, z; } vector;
typedef struct { double cells[9][9]; } matrix;
static vector points[N];
static matrix matrices[N];
static int extremes[N][2], numbers[N];
static char names[N][12];
static bool flags[N];
static _Thread_local int bias = 3;

static vector sum(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }

static matrix scaled(matrix m, double factor)
{
    for (int k = 0; k < 9; k++)
        m.cells[k][k] = m.cells[k][k] * factor + 1;
    return m;
}

static void bounds(int rows, int columns, double m[rows][columns], int *least, int *most)
{
    *least = *most = m[0][0];
    for (int k = 1; k < rows; k++) {
        *least = m[k][k] < *least ? m[k][k] : *least;
        *most = m[k][k] > *most ? m[k][k] : *most;
    }
}

static int days_before(enum month wanted)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int total = 0;
    for (enum month m = JANUARY; m < wanted; m++)
        total += days[m];
    return total;
}

static void structures(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "'i' runs in parallel" } */
        unsigned seed = i;
        const div_t parts = div(rand_r(&seed), DECEMBER + 1);
        points[i] = sum(points[i], (vector){i, bias, parts.quot});
        matrices[i] = scaled(scaled(matrices[i], 1), i);
        bounds(9, 9, matrices[i].cells, &extremes[i][0], &extremes[i][1]);
        numbers[i] = days_before(parts.rem) + rand_r(&seed) % 1000;
        flags[i] ^= numbers[i] & 4;
    }
#pragma kernel_end
}

static void strings(void)
{
#pragma kernel_start
    for (int i = 0; i < N; i++) { /* { dg-optimized "'i' runs in parallel" } */
        char both[24];
        strcpy(both, names[i]);
        strcat(both, names[N - 1 - i]);
        both[i % 2] = toupper(both[i % 2]);
        numbers[i] += strlen(both) + 100 * (strcmp(both, "n5") < 0);
    }
#pragma kernel_end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        sprintf(names[i], "n%d", i * i);
    structures();
    strings();
    SHOW(points, N);
    SHOW(matrices, N);
    SHOW(extremes, N);
    SHOW(numbers, N);
    SHOW(flags, N);
}
