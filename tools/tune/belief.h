/* belief.h: what is known of each step in one study, as a normal distribution.

   It starts from the network's predictions, and each sample corrects it by Bayes' rule. */
#ifndef C2CUDA_TUNE_BELIEF_H
#define C2CUDA_TUNE_BELIEF_H

#include "passes/tuning/network.h"
#include "tools/tune/history.h"

/* What other studies have taught. */
struct prior {
    struct network network;
    /* For each step, the mean square by which the network misses it in a study. */
    double variances[FIRST_FEATURE_ROW];
};

/* Both go by the rows of the steps. */
struct belief {
    double means[FIRST_FEATURE_ROW];
    double covariances[FIRST_FEATURE_ROW][FIRST_FEATURE_ROW];
};

struct estimate {
    double mean, variance;
};

void belief_form(struct belief *belief, const struct prior *prior, const struct study *study);

/* The gain of RECIPE.  Losses are softened, since it does not matter how bad a bad plan is. */
struct estimate belief_estimate(const struct belief *belief, const struct recipe *recipe);

#endif
