/* points.h: what a kernel with a thread for each point runs, as the raw stuff of other mappings. */
#ifndef C2CUDA_POINTS_H
#define C2CUDA_POINTS_H

#include "passes/transform/plan.h"

struct point {
    struct var *at[GRID_RANK]; /* Its coordinates. */
    struct expr *exists;       /* Whether there is one there, within the bounds of the axes. */
    struct stmt *body;         /* The kernel's own. */
};

struct point point_of(struct region *r, const struct kernel *kernel);

/* What is known in any launch of a COUNTER that lies within the bounds of AXIS. */
__isl_give isl_set *axis_range(struct region *r, const struct axis *axis, struct var *counter);
/* Have a block take SIZE points of AXIS at once.  Its corners become new variables. */
void widen_axis(struct region *r, struct axis *axis, int64_t size);
/* Does a block have all those points? */
struct expr *axis_is_full(struct region *r, const struct axis *axis);
/* The corner of AXIS at which something with that TREND is greatest, or else least. */
struct expr *corner_of(struct region *r, const struct axis *axis, enum trend trend,
                       bool is_greatest);

/* Return CODE for the point AT that lies at PLACE in a block's part of AXIS, if there is one.
   BLOCK, which the code must follow in, gets that coordinate. */
struct stmt *at_place(struct region *r, struct stmt *block, const struct axis *axis, struct var *at,
                      struct expr *place, struct stmt *code);

/* How many elements LOAD moves on as VAR grows by one.  UNKNOWN_STEP if that is no constant. */
int64_t element_step(struct region *r, const struct expr *load, struct var *var);
static const int64_t UNKNOWN_STEP = INT32_MAX;
/* How many elements the load TO lies beyond FROM, in the same array. */
struct poly elements_between(struct region *r, const struct expr *from, const struct expr *to);
/* Do neighbouring values of VAR take LOAD to one sector of memory, or nearly? */
bool stays_near(struct region *r, const struct expr *load, struct var *var);

/* Add to LOADS, once for each value, the loads that the statements from FIRST on are sure to make.
   Those in loops and after jumps are left out. */
void collect_sure_loads(struct region *r, struct stmt *first, struct list *loads);
/* The first statement that the list FIRST runs, seen through a block that is all of it. */
struct stmt *first_inside(struct stmt *first);
/* A test for expr_any: is E an element of ARRAY, as a load or as a target? */
bool is_element_of(const struct expr *e, const void *array);
bool stmts_reach(const struct stmt *first, const struct array *array);
bool stmts_store_to(const struct stmt *first, const struct array *array);

/* Does either of the lists A and B store to memory that the other reaches? */
bool stmts_share_stores(const struct stmt *a, const struct stmt *b);

/* Is the counter of LOOP, which counts upwards, within its bounds? */
struct expr *loop_has_step(struct region *r, const struct stmt *loop);

/* BODY, in a branch unless CONDITION is sure. */
struct stmt *only_if(struct region *r, struct expr *condition, struct stmt *body);

#endif
