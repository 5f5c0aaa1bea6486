/* Finds the position of each of many keys in a sorted table, or -1 if absent. */
#include "workload.h"

void search_all(const int *table, int size, const int *keys, int count, int *position)
{
#pragma kernel_start
    //omp parallel for
    for (int q = 0; q < count; q++) { /* { dg-optimized "loop over 'q' runs in parallel" } */
        int low = 0, high = size - 1;
        position[q] = -1;
        while (low <= high) {
            int middle = low + (high - low) / 2;
            if (table[middle] == keys[q]) {
                position[q] = middle;
                break;
            }
            if (table[middle] < keys[q])
                low = middle + 1;
            else
                high = middle - 1;
        }
    }
#pragma kernel_end
}

int main(int argc, char **argv)
{
    read_arguments(argc, argv);
    int size = pick(1000000, 1009);
    int count = pick(2000000, 2003);

    int *table = allocate(size, sizeof *table);
    int *keys = allocate(count, sizeof *keys);
    int *position = allocate(count, sizeof *position);
    int last = 10;
    for (int i = 0; i < size; i++) {
        last += random_int(1, 3);
        table[i] = last;
    }
    for (int q = 0; q < count; q++)
        keys[q] = random_int(1, last + 10);

    double start = now();
    search_all(table, size, keys, count, position);
    print_time(now() - start);

    print_hash("position", position, count * sizeof *position);
    free(table);
    free(keys);
    free(position);
    return 0;
}

/* { dg-args "small" } { dg-parallel } */
