#include "tools/tune/learn.h"

#include <math.h>
#include <string.h>

/* Stochastic gradient descent, in which each weight is also drawn back to that of a prior. */
struct regimen {
    int passes, most_steps;
    float rate, pull;
};

static const struct regimen from_nothing = {100, 150000, 0.05F, 0.002F};
static const struct regimen adapting = {40, 10000, 0.05F, 0.02F};

/* It does not matter how bad a bad plan is, and one wild timing must not count for much. */
static const float WORST_GAIN = -0.4F, LARGEST_ERROR = 0.15F;

struct example {
    struct situation situation;
    struct steps steps;
    float gain;
};

static void add_examples(struct arena *arena, struct network *network, const struct study *study,
                         struct list *examples)
{
    const struct situation situation = situation_of(network, study->features);
    for (int i = 1; i < study->samples.count; i++) {
        const struct sample *sample = study->samples.items[i];
        struct example *example = NEW(arena, struct example);
        *example = (struct example){situation, steps_of(&sample->recipe),
                                    fmaxf((float)sample_gain(study, sample), WORST_GAIN)};
        list_add(arena, examples, example);
        for (int c = 0; c < CHOICE_COUNT; c++)
            if (sample->recipe.options[c])
                network->trials[row_of_step(c, sample->recipe.options[c] - 1)]++;
    }
}

struct descent {
    struct network *network;
    const struct network *prior;
    float rate, pull;
};

static void move_row(const struct descent *d, int row, const float *slopes, float input)
{
    float *weights = d->network->weights[row];
    for (int j = 0; j < UNITS; j++)
        weights[j] -=
            d->rate * (slopes[j] * input + d->pull * (weights[j] - d->prior->weights[row][j]));
}

static float slope_at(float activation)
{
    const float rest = fmaxf(1 - activation * activation, 0);
    return rest * sqrtf(rest);
}

static void learn_from(const struct descent *d, const struct example *example)
{
    float activity[UNITS], of_feature[UNITS] = {0};
    float error =
        network_run(d->network, &example->situation, &example->steps, activity) - example->gain;
    error = fmaxf(fminf(error, LARGEST_ERROR), -LARGEST_ERROR);

    for (int i = 0; i < example->steps.count; i++)
        for (int j = 0; j < HIDDEN_UNITS; j++)
            of_feature[j] +=
                error * d->network->weights[example->steps.rows[i]][j] * slope_at(activity[j]);
    move_row(d, BIAS_ROW, of_feature, 1);
    for (int i = 0; i < example->steps.count; i++)
        move_row(d, example->steps.rows[i], activity, error);
    for (int i = 0; i < d->network->feature_count; i++)
        move_row(d, FIRST_FEATURE_ROW + i, of_feature, example->situation.inputs[i]);
}

static void train(struct network *network, const struct network *prior, struct list studies,
                  const struct regimen *regimen)
{
    struct arena *arena = arena_new();
    struct list examples = {0};
    *network = *prior;
    FOR_EACH_ITEM (struct study, study, studies)
        add_examples(arena, network, study, &examples);
    const int steps = (int)fmin((double)regimen->passes * examples.count, regimen->most_steps);
    uint64_t state = 1;
    for (int step = 0; examples.count && step < steps; step++) {
        const float rate = regimen->rate * (1 - (float)step / (float)steps);
        learn_from(&(struct descent){network, prior, rate, regimen->pull},
                   examples.items[random_below(&state, examples.count)]);
    }
    arena_free(arena);
}

/* Give NETWORK an input for each feature of STUDIES, centred on its mean. */
static void add_features(struct network *network, struct list studies)
{
    int counts[MOST_FEATURES] = {0};
    FOR_EACH_ITEM (struct study, study, studies) {
        FOR_EACH_ITEM (struct number, feature, study->features) {
            int i = 0;
            while (i < network->feature_count && strcmp(network->features[i], feature->name) != 0)
                i++;
            if (i == MOST_FEATURES || !*feature->name)
                continue;
            network->feature_count += i == network->feature_count;
            network->features[i] = feature->name;
            network->centres[i] +=
                (feature_scaled(feature->value) - network->centres[i]) / (float)++counts[i];
        }
    }
}

/* The steps start with no weight, so an untrained network predicts no gain for any recipe. */
static void scatter_weights(struct network *network)
{
    enum {
        GRAINS = 1000
    };
    const float reach = 0.6F;
    uint64_t state = 1;
    for (int j = 0; j < HIDDEN_UNITS; j++) {
        for (int i = 0; i < network->feature_count; i++)
            network->weights[FIRST_FEATURE_ROW + i][j] =
                reach * (float)(random_below(&state, 2 * GRAINS) - GRAINS) / GRAINS;
    }
}

struct network *network_train(struct arena *arena, struct list taught, struct list known)
{
    struct network start = {0}, *network = NEW(arena, struct network);
    add_features(&start, known);
    scatter_weights(&start);
    train(network, &start, taught, &from_nothing);
    return network;
}

void network_adapt(struct network *adapted, const struct network *prior, const struct study *study)
{
    train(adapted, prior, (struct list){(void *[]){(void *)study}, 1, 1}, &adapting);
}
