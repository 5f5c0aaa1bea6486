/* tidy.h: taking away what only the spelling of a nest puts between its loops. */
#ifndef C2CUDA_RULES_TIDY_H
#define C2CUDA_RULES_TIDY_H

#include "passes/ir/region.h"

/* Dissolve the blocks in LIST that nothing leaves, take from bounds the counters that cancel, and
   move the assignments that only leave a counter's final value behind the loops around them. */
void tidy_nests(struct region *r, struct stmt **list);

/* Give each loop a counter of its own, so that any loop can be put inside any other. */
void separate_counters(struct region *r);

#endif
