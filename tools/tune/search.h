/* search.h: which recipe to try next. */
#ifndef C2CUDA_TUNE_SEARCH_H
#define C2CUDA_TUNE_SEARCH_H

#include "tools/tune/belief.h"

struct guide {
    struct belief belief;
    double bar; /* The gain that a recipe must have to be of use. */
};

void guide_start(struct guide *guide, const struct prior *prior, const struct study *study);
/* By how much RECIPE is expected to pass the bar, counting 0 where it does not. */
double guide_promise(const struct guide *guide, const struct recipe *recipe);

/* Return a recipe that STUDY lacks, made of values on MENU: the most promising of those
   near its best.  It is empty if there is none. */
struct recipe propose_guided(const struct prior *prior, const struct study *study,
                             const struct menu *menu);
/* Likewise, with up to three choices drawn at random. */
struct recipe propose_random(uint64_t *state, const struct study *study, const struct menu *menu);

#endif
