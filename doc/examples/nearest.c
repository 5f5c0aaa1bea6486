/* Finds the distance from each of many points to its nearest neighbour, and prints the mean and the
   time taken. */
#include <math.h>
#include <stdio.h>
#include <time.h>

enum {
    COUNT = 20000
};

static void find_nearest(int n, const double *x, const double *y, double *distance)
{
#pragma kernel_start
    for (int i = 0; i < n; i++) {
        double least = INFINITY;
        for (int j = 0; j < n; j++) {
            const double dx = x[i] - x[j], dy = y[i] - y[j];
            if (j != i && dx * dx + dy * dy < least)
                least = dx * dx + dy * dy;
        }
        distance[i] = sqrt(least);
    }
#pragma kernel_end
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(void)
{
    static double x[COUNT], y[COUNT], distance[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = sqrt(i) * cos(i);
        y[i] = sqrt(i) * sin(i);
    }

    const double start = seconds();
    find_nearest(COUNT, x, y, distance);
    fprintf(stderr, "%.3f s\n", seconds() - start);

    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += distance[i];
    printf("mean %.17g\n", sum / COUNT);
    return 0;
}
