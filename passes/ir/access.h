/* access.h: arrays, and the loads and stores that reach them. */
#ifndef C2CUDA_ACCESS_H
#define C2CUDA_ACCESS_H

#include "passes/ir/poly.h"

enum {
    MAX_RANK = C2CUDA_MAX_BOX_RANK,
    MAX_TABLE_DEPTH = 2
};

/* A scalar in memory that the region treats as a variable. */
struct cell {
    struct expr *address;
    bool is_mapped;       /* The address can certainly be read. */
    struct expr *read_if; /* Null, or an invariant under which the original reads it. */
    struct var *initial;  /* Derived by a load. */
    struct var *current;  /* Null if the region only reads it. */
};

/* The cell whose initial value is VAR, or null. */
const struct cell *region_cell(const struct region *r, const struct var *var);

enum array_kind {
    ARRAY_MEMORY,       /* The user's memory, at BASE. */
    ARRAY_SCALAR,       /* The local variable VAR. */
    ARRAY_STORAGE,      /* The object that VAR points to. */
    ARRAY_PARTS,        /* LENGTH partial results of a reduction, on the host. */
    ARRAY_DEVICE_PARTS, /* Likewise, on the device. */
    ARRAY_COPIES,       /* LENGTH elements in the scratch memory of a call on the host. */
    ARRAY_BLOCK,        /* LENGTH elements that the threads of a device's block share. */
    ARRAY_CONSTANT,     /* LENGTH elements that a kernel takes by value. */
    ARRAY_PANEL,        /* Values of a contraction, in a buffer of the runtime's. */
    ARRAY_TABLE,        /* LENGTH elements that a survey works in. */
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
    bool must_be_mapped;     /* Kernels may load elements that the original would not. */
    bool is_passed_by_value; /* To some kernel, so the host must have it. */
    struct expr *length;

    int unit;        /* Offsets and strides count this many bytes. */
    enum type type;  /* Of the first access. */
    bool is_uniform; /* Every access has that type, and is one unit long. */
    int rank;
    struct poly strides[MAX_RANK]; /* The last is 1. */

    /* The sibling statements that its values never leave; null if it is shared. */
    struct stmt *private_from, *private_to;

    /* How many tables of pointers lead to a row: 1 for "T **".  Each has a variable that multiplies
       its subscript in an offset.  Those are the first strides, and their values are 0, so that an
       offset counts from its row's start. */
    int table_depth;
    struct var *table_strides[MAX_TABLE_DEPTH];
    /* If the table is an array of structures: a load of the member that points to a row.  Row I is
       entry FIRST_ENTRY + I * ENTRY_STEP, counting in pointers. */
    const struct access *member;
    int64_t first_entry, entry_step;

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
    bool is_exact;     /* It reaches all of those, if it runs. */
    bool is_inspected; /* Its relation has limits that a survey finds. */
    bool is_probed;    /* In a survey: its pages have been found readable. */
};

/* Does the entry make a table of the rows of ARRAY, for the runtime and for a device? */
static inline bool has_row_list(const struct array *array)
{
    return array->table_depth > 1 || array->member;
}

/* Can A and B never share a byte, since they are different members of a structure? */
bool are_interleaved(struct region *r, const struct access *a, const struct access *b);

/* Return an array of our own, which is in no list yet. */
struct array *array_of_length(struct region *r, enum array_kind kind, const char *name,
                              enum type type, struct expr *length);
/* Make the new load or variable E an access to ARRAY that no analysis will look at. */
struct expr *as_access(struct region *r, struct expr *e, struct array *array, bool is_store);
struct expr *array_element(struct region *r, struct array *array, struct expr *index,
                           bool is_store);

/* Return OFFSET counted from its row's start, and store its subscript in each table in ENTRIES. */
struct expr *offset_in_row(struct region *r, const struct array *array, struct expr *offset,
                           struct expr **entries);

#endif
