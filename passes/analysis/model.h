/* model.h: questions about the polyhedral model of a region. */
#ifndef C2CUDA_MODEL_H
#define C2CUDA_MODEL_H

#include "passes/analysis/analysis.h"

/* From the counters of ACCESS to what it may reach, which is everything if that is unknown. */
__isl_give isl_map *access_reach(const struct access *access);

/* Likewise from the instances of STATEMENT, which ACCESS is inside. */
__isl_give isl_union_map *statement_reach(struct region *r, const struct statement *statement,
                                          const struct access *access);

/* Return those of LOADS that none of SURE_STORES comes before.  Both are such maps. */
__isl_give isl_union_map *loads_from_outside(struct region *r, __isl_take isl_union_map *loads,
                                             __isl_take isl_union_map *sure_stores);

/* Is ARRAY seen by more than one execution of one statement of the model? */
bool array_is_shared(const struct array *array);

/* May two iterations of LOOP, which is the source's or a copy, conflict in ARRAY? */
bool conflicts_in(struct region *r, const struct stmt *loop, const struct array *array);

/* Is S a loop that the independent clause speaks of? */
bool is_vouched_for(const struct region *r, const struct stmt *s);

/* Is S inside an affine loop whose iterations do not conflict? */
bool has_parallel_ancestor(const struct stmt *s);

/* Refuse for the sake of the loops inside S, giving the cause of the outermost loop around them. */
bool refuse_around(struct region *r, const struct stmt *s);

/* The statement whose instances are in INSTANCES. */
struct statement *statement_of(__isl_keep isl_set *instances);

/* The struct statements that have instances in INSTANCES, in source order. */
struct list statements_in(struct region *r, __isl_keep isl_union_set *instances);

/* The position of the first statement from END on that starts a nest, or their count. */
int end_of_nest(const struct analysis *analysis, int end);

/* The space of STATEMENT's instances. */
__isl_give isl_space *statement_space(const struct statement *statement);

/* The array that ELEMENTS belong to has this identifier. */
__isl_give isl_id *array_id(struct region *r, struct array *array);

#endif
