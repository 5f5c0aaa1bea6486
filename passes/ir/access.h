/* access.h: arrays, and the loads and stores that reach them. */
#ifndef C2CUDA_ACCESS_H
#define C2CUDA_ACCESS_H

#include "passes/ir/poly.h"

enum {
    MAX_RANK = C2CUDA_MAX_BOX_RANK
};

/* A scalar in memory that the region treats as a variable. */
struct cell {
    struct expr *address;
    bool is_mapped;      /* The address can certainly be read. */
    struct var *initial; /* Derived by a load. */
    struct var *current; /* Null if the region only reads it. */
};

enum array_kind {
    ARRAY_MEMORY,       /* The user's memory, at BASE. */
    ARRAY_SCALAR,       /* The local variable VAR. */
    ARRAY_STORAGE,      /* The object that VAR points to. */
    ARRAY_PARTS,        /* LENGTH partial results of a reduction, on the host. */
    ARRAY_DEVICE_PARTS, /* Likewise, on the device. */
    ARRAY_VALUES        /* No memory: the offsets are values that must fit in TYPE. */
};

/* All that a region reaches through one base address. */
struct array {
    enum array_kind kind;
    const char *name;
    struct expr *base;
    struct var *var;
    struct list accesses;
    bool is_stored;
    int length;

    int unit;        /* Offsets and strides count this many bytes. */
    enum type type;  /* Of the first access. */
    bool is_uniform; /* Every access has that type, and is one unit long. */
    int rank;
    struct poly strides[MAX_RANK]; /* The last is 1. */

    /* The sibling statements that its values never leave; null if it is shared. */
    struct stmt *private_from, *private_to;

    /* Set if BASE is a table of row pointers: a variable that multiplies the row in an offset.  It
       is the first stride, and its value is 0, so that an offset counts from its row's start. */
    struct var *row_stride;

    struct inspection *inspection;
    struct footprint *footprint;
};

struct access {
    struct array *array;
    enum type type;
    bool is_store;
    bool is_lazy; /* Its statement may run without it. */
    struct stmt *stmt;
    struct scope *scope;
    const char *text; /* "a[i-1][j]" */

    struct poly offset; /* The sum of each subscript times its stride. */
    struct poly subscripts[MAX_RANK];
    /* From the counters of SCOPE to the units that it may reach; null if those are unknown. */
    struct isl_map *relation;
    bool is_exact; /* It reaches all of those, if it runs. */
};

#endif
