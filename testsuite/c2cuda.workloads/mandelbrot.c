/* Counts the grid points that do not escape under the Mandelbrot iteration. */
#include "workload.h"

struct view {
    double left, right, bottom, top;
    int width, height;
};

void count_inside(const struct view *view, int max_iterations, long *result)
{
    double step_x = (view->right - view->left) / view->width;
    double step_y = (view->top - view->bottom) / view->height;
    long inside = 0;

#pragma kernel_start
    //omp parallel for schedule(dynamic) reduction(+:inside)
    for (int row = 0; row < view->height; row++) { /* { dg-optimized "loop over 'row' runs in parallel as a reduction" } */
        for (int column = 0; column < view->width; column++) {
            double cx = view->left + (column + 0.5) * step_x;
            double cy = view->bottom + (row + 0.5) * step_y;
            double x = 0.0, y = 0.0;
            int iteration;
            for (iteration = 0; iteration < max_iterations; iteration++) {
                if (x * x + y * y > 4.0)
                    break;
                double next_x = x * x - y * y + cx;
                y = 2.0 * x * y + cy;
                x = next_x;
            }
            if (iteration == max_iterations)
                inside++;
        }
    }
#pragma kernel_end

    *result = inside;
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    struct view view = {-2.1, 0.6, -1.15, 1.25, pick(2200, 53), pick(1900, 41)};
    int max_iterations = pick(100, 47);
    long *inside = allocate(1, sizeof *inside);

    double start = now();
    count_inside(&view, max_iterations, inside);
    print_time(now() - start);

    print_value("inside", *inside);
    free(inside);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
