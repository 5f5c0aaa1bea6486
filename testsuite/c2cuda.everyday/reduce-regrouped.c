// A regrouped sum stays close to the sequential one, and has the same bits on any number of threads.
// { dg-levels -O0 -O2 } { dg-options "-D_GNU_SOURCE" }
#include "../c2cuda.cases/check.h"
#include <math.h>
#include <string.h>

static double dot(int n, const double *a, const double *b, double sum)
{
#pragma kernel_start reduction(+ : sum)
    for (int i = 0; i < n; i++) // { dg-optimized "'i' runs in parallel as a reduction" }
        sum -= a[i] * b[i];
#pragma kernel_end
    return sum;
}

// Runs this program again on that many threads, and returns its sum.
static double sum_on(const char *program, int threads)
{
    char *command, line[64];
    if (asprintf(&command, "C2CUDA_PROFILE=/dev/null OMP_NUM_THREADS=%d '%s' sum", threads, program) < 0)
        abort();
    FILE *child = popen(command, "r");
    if (!child || !fgets(line, sizeof line, child) || pclose(child))
        abort();
    return strtod(line, NULL);
}

int main(int argc, char **argv)
{
    int n = runtime(20011);
    const double *a = new_doubles(n), *b = new_doubles(n), *zeros = allocate(n * sizeof *a);
    double sum = dot(n, a, b, 0.5), in_order = 0.5;
    if (argc > 1)
        return printf("%a\n", sum) < 0;

    for (int i = 0; i < n; i++)
        in_order -= a[i] * b[i];
    printf("close %d\n", fabs(sum - in_order) < 1e-9);
    printf("same %d %d\n", sum_on(argv[0], 1) == sum, sum_on(argv[0], 7) == sum);
    printf("zeros %g %g %g\n", dot(n, zeros, zeros, -0.0), dot(n, zeros, zeros, 0.0),
           dot(runtime(0), a, b, -0.0));
}

// { dg-output "close 1\nsame 1 1\nzeros -0 0 -0\n" }
// { dg-parallel }
