/* recurrence.h: a body in which each point of a table needs its neighbours above and to the left.

   Points on one diagonal are independent.  What one of them loads, a point on the diagonal before
   has often stored or loaded, so it can be passed on in a register. */
#ifndef C2CUDA_RECURRENCE_H
#define C2CUDA_RECURRENCE_H

#include "passes/transform/bindings.h"

/* An element that each point loads or stores. */
struct cell_access {
    struct expr *element;
    struct expr *step; /* To that of the next point on the diagonal, which is in the next row. */
    struct var *var;   /* Holds its value, in 32 bits if it has fewer. */
    bool is_store;
    /* For a load: the access that reached it from the point to the left, or from the one above. */
    const struct cell_access *source;
    bool comes_from_above;
};

struct recurrence {
    struct var *row, *column;
    struct list accesses; /* struct cell_access */
    struct stmt *code;    /* Assigns those of the stores from those of the loads, as vectors can. */
};

/* Does each iteration of the loop COLUMNS load what one just before it stored? */
bool is_recurrence(struct region *r, const struct stmt *columns);

/* Take apart the body of the loop inside ROWS.  Return false if it does not suit vectors. */
bool find_recurrence(struct region *r, const struct stmt *rows, struct recurrence *found);

#endif
