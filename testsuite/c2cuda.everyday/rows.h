// Matrices whose rows are allocated one by one.
#ifndef ROWS_H
#define ROWS_H

#include "../c2cuda.cases/check.h"

// The rows lie in the table in a random order.
static inline double **new_rows(int n, int m)
{
    double **rows = allocate((n + 1) * sizeof *rows);
    for (int i = 0; i < n; i++) {
        int other = random_int(0, i);
        rows[i] = rows[other];
        rows[other] = new_doubles(m + 1);
    }
    return rows;
}

static inline void show_rows(double *const *rows, int n, int m)
{
    uint64_t hash = 0;
    for (int i = 0; i < n; i++)
        if (rows[i])
            hash = hash_more(hash, rows[i], m * sizeof **rows);
    show_hash("rows", hash);
}

#endif
