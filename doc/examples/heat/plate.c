#include "plate.h"

void plate_advance(int n, int steps, double *plate, double *spare)
{
#pragma kernel_start
    for (int step = 0; step < steps; step++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                spare[i * n + j] = 0.25 * (plate[(i - 1) * n + j] + plate[(i + 1) * n + j] +
                                           plate[i * n + j - 1] + plate[i * n + j + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                plate[i * n + j] = spare[i * n + j];
    }
#pragma kernel_end
}
