/* search.h: which recipe to try next. */
#ifndef C2CUDA_TUNE_SEARCH_H
#define C2CUDA_TUNE_SEARCH_H

#include "tools/tune/learn.h"

/* The network as the samples of one study have corrected it. */
struct guide {
    struct network network;
    struct situation situation;
    int uses[FIRST_FEATURE_ROW]; /* How many of those samples have each step. */
};

void guide_start(struct guide *guide, const struct network *prior, const struct study *study);
/* The predicted gain of RECIPE, and something more for steps of which little is known. */
double guide_promise(const struct guide *guide, const struct recipe *recipe);

/* Return a recipe that STUDY lacks, made of values on MENU: the most promising of those
   near its best.  It is empty if there is none. */
struct recipe propose_guided(const struct network *prior, const struct study *study,
                             const struct menu *menu);
/* Likewise, with up to three choices drawn at random. */
struct recipe propose_random(uint64_t *state, const struct study *study, const struct menu *menu);

#endif
