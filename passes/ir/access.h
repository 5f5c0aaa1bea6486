/* access.h: arrays, and the loads and stores that reach them. */
#ifndef C2CUDA_ACCESS_H
#define C2CUDA_ACCESS_H

#include "passes/ir/stmt.h"

/* All the memory that a region reaches through one base address. */
struct array {
    int id;
    const char *name;
};

struct access {
    struct array *array;
    const char *text; /* "a[i-1][j]" */
};

#endif
