/* bindings.h: straight-line code as variables with values. */
#ifndef C2CUDA_BINDINGS_H
#define C2CUDA_BINDINGS_H

#include "passes/ir/walk.h"

struct binding {
    struct var *var;
    struct expr *value;
};

/* Give VAR that VALUE among BINDINGS. */
struct binding *set_binding(struct region *r, struct list *bindings, struct var *var,
                            struct expr *value);
/* The binding of VAR, or null. */
struct binding *binding_of(struct list bindings, const struct var *var);

/* Return E with the values of BINDINGS in place of their variables.  What then depends on a vector
   is one. */
struct expr *with_bindings(struct region *r, struct expr *e, struct list bindings);

/* A visitor that raises the int at SIZE to the size of E. */
void note_widest(struct expr *e, void *size);

/* Return the list FIRST without the blocks that only declare variables, and add those to LOCALS. */
struct stmt *without_blocks(struct region *r, struct stmt *first, struct list *locals);

/* Return a new vector that BLOCK declares. */
struct expr *declare_vector(struct region *r, struct stmt *block, enum type type, int lanes,
                            const char *name);
/* Return the element LOAD and those that follow it, each STEP further on. */
struct expr *spaced_lanes(struct region *r, const struct expr *load, struct expr *step, int lanes);

#endif
