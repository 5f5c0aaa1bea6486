/* Fills the 0/1 knapsack table of best values by item count and weight limit. */
#include "workload.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void knapsack(int items, int capacity, const int *weight, const int *value, int *best)
{
    size_t stride = capacity + 1;

#pragma kernel_start
    for (int w = 0; w <= capacity; w++)
        best[w] = 0;

    for (int i = 1; i <= items; i++) {
        //omp parallel for
        for (int w = 0; w <= capacity; w++) { /* { dg-optimized "loop over 'w' runs in parallel" } */
            int without = best[(i - 1) * stride + w];
            if (weight[i - 1] <= w) {
                int with = best[(i - 1) * stride + w - weight[i - 1]] + value[i - 1];
                best[i * stride + w] = MAX(with, without);
            } else {
                best[i * stride + w] = without;
            }
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int items = pick(1200, 19);
    int capacity = pick(200000, 502);
    size_t cells = (size_t)(items + 1) * (capacity + 1);

    int *weight = allocate(items, sizeof *weight);
    int *value = allocate(items, sizeof *value);
    int *best = allocate(cells, sizeof *best);
    for (int i = 0; i < items; i++) {
        weight[i] = random_int(1, 5 * capacity / items);
        value[i] = random_int(1, 1000);
    }

    double start = now();
    knapsack(items, capacity, weight, value, best);
    print_time(now() - start);

    print_hash("table", best, cells * sizeof *best);
    free(weight);
    free(value);
    free(best);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
