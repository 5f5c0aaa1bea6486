#include <math.h>
#include <string.h>

#include "work.h"

void smooth(int n, double (*out)[SIZE], double (*in)[SIZE])
{
    int i, j;
#pragma kernel_start
    double scale = 1.0 / n;

    for (i = 0; i < n; i++) {
        double row[SIZE];

        memcpy(row, in[i], (size_t)n * sizeof *row);
        for (j = 0; j < n; j++)
            out[i][j] = exp(row[j] * scale) + row[n - 1 - j]; /* hot */
    }
#pragma kernel_end
}

/* No code of the region may seem to come from here. */
int later(int x);
int later(int x)
{
    return x + 1; /* cold */
}
