/* scatter.h: stores such as out[target[i]], whose conflicts only the data can rule out. */
#ifndef C2CUDA_SCATTER_H
#define C2CUDA_SCATTER_H

#include "passes/analysis/survey.h"

/* Return a survey that finds whether an iteration of LOOP reaches an element of ARRAY that another
   stores, or null if there can be none. */
struct survey *plan_scatter_check(struct region *r, const struct stmt *loop,
                                  const struct array *array);

/* Have the entry make that check, where it pays. */
void assume_no_clash(struct region *r, const struct stmt *loop, const struct array *array,
                     struct survey *survey);

#endif
