/* network.h: a neural network that predicts how much faster a recipe is than the heuristic.

   The features of a region and of the machine feed a hidden layer.  That feeds an output for each
   step away from the heuristic, and the sum of those of a recipe's steps is the logarithm of its
   speed-up.  Adding them up lets a few trials speak for combinations that were never tried. */
#ifndef C2CUDA_NETWORK_H
#define C2CUDA_NETWORK_H

#include "passes/tuning/recipe.h"
#include "passes/tuning/records.h"

enum {
    HIDDEN_UNITS = 12,
    UNITS = HIDDEN_UNITS + 1, /* The last is always 1, so its weights are the outputs' biases. */
    MOST_FEATURES = 64,
    /* The rows of weights: the hidden layer's biases, each step, and then each feature. */
    BIAS_ROW = 0,
    FIRST_STEP_ROW,
    FIRST_FEATURE_ROW = FIRST_STEP_ROW + CHOICE_COUNT * MOST_OPTIONS,
    NETWORK_ROWS = FIRST_FEATURE_ROW + MOST_FEATURES
};

/* A lesser prediction does not overrule the heuristic. */
static const float CLEAR_GAIN = 0.04F;

static inline int row_of_step(int choice, int index)
{
    return FIRST_STEP_ROW + choice * MOST_OPTIONS + index;
}

struct network {
    int feature_count;
    const char *features[MOST_FEATURES];
    float centres[MOST_FEATURES];
    float trials[FIRST_FEATURE_ROW]; /* How often training met the very value of each step. */
    float weights[NETWORK_ROWS][UNITS];
};

/* The features of a region and a machine, in the order and on the scale of one network. */
struct situation {
    float inputs[MOST_FEATURES];
};

/* The rows that a recipe turns on.  A scale turns on each value that it passes. */
struct steps {
    int count;
    short rows[CHOICE_COUNT * MOST_OPTIONS];
};

/* Bring a feature, which may be a count, to about the range from 0 to 1. */
float feature_scaled(double value);
/* FEATURES are struct numbers.  The network takes those that are missing to be average. */
struct situation situation_of(const struct network *network, struct list features);
struct steps steps_of(const struct recipe *recipe);

/* Store the values of the UNITS in ACTIVITY. */
void network_activate(const struct network *network, const struct situation *situation,
                      float *activity);
/* The gain of the step in ROW. */
float network_output(const struct network *network, const float *activity, int row);
float network_predict(const struct network *network, const struct situation *situation,
                      const struct recipe *recipe);

/* Return the best option for CHOICE, or 0 unless the gain is clear.  Values that training has
   seldom met are passed over. */
int network_choose(const struct network *network, const struct situation *situation,
                   enum choice choice);

/* Add the network's record and then those of its inputs to RECORDS, and return the first. */
struct record *network_save(struct arena *arena, const struct network *network,
                            struct list *records);
/* Return the network with the record HEAD among RECORDS, or null if it has another shape. */
struct network *network_load(struct arena *arena, const struct record *head, struct list records);

#endif
