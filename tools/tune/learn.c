/* learn.c: expectation and maximisation.

   A study's samples say what each step gains there, given the network so far.  The network is then
   fitted to those gains.  So a study counts once for each step, however many plans it has, and what
   is peculiar to it goes into the variances. */
#include "tools/tune/learn.h"

#include <math.h>
#include <string.h>

enum {
    ROUNDS = 4,
    PASSES = 200,        /* Of gradient descent, in each round. */
    MOST_VISITS = 20000, /* To studies, in those passes. */
    DAMPING = 8          /* Enough to keep a row of UNITS inputs from overshooting. */
};

/* What is assumed of a step weighs as much as one study does, and that features are of no help, as
   much as DECAY studies. */
static const double USUAL_VARIANCE = 0.06 * 0.06;
static const float DECAY = 3, HIDDEN_RATE = 2;

struct example {
    const struct study *study;
    struct situation situation;
    bool has_step[FIRST_FEATURE_ROW];
    struct estimate steps[FIRST_FEATURE_ROW];
};

struct course {
    struct list examples;
    int counts[FIRST_FEATURE_ROW]; /* Of the examples that have each step. */
};

static void add_example(struct arena *arena, struct course *course, struct network *network,
                        const struct study *study)
{
    struct example *example = NEW(arena, struct example);
    example->study = study;
    example->situation = situation_of(network, study->features);
    FOR_EACH_ITEM (struct sample, sample, study->samples) {
        const struct steps steps = steps_of(&sample->recipe);
        for (int i = 0; i < steps.count; i++) {
            course->counts[steps.rows[i]] += !example->has_step[steps.rows[i]];
            example->has_step[steps.rows[i]] = true;
        }
        for (int c = 0; c < CHOICE_COUNT; c++)
            if (sample->recipe.options[c])
                network->trials[row_of_step(c, sample->recipe.options[c] - 1)]++;
    }
    list_add(arena, &course->examples, example);
}

static void estimate_steps(const struct prior *prior, struct example *example)
{
    struct belief belief;
    belief_form(&belief, prior, example->study);
    for (int row = FIRST_STEP_ROW; row < FIRST_FEATURE_ROW; row++)
        example->steps[row] = (struct estimate){belief.means[row], belief.covariances[row][row]};
}

static float slope_at(float activation)
{
    const float rest = fmaxf(1 - activation * activation, 0);
    return rest * sqrtf(rest);
}

/* Add to SLOPES those of the squared errors in EXAMPLE. */
static void propagate_back(const struct network *network, const struct example *example,
                           float slopes[][UNITS])
{
    float activity[UNITS], of_unit[UNITS] = {0};
    network_activate(network, &example->situation, activity);
    for (int row = FIRST_STEP_ROW; row < FIRST_FEATURE_ROW; row++) {
        if (!example->has_step[row])
            continue;
        const float error =
            network_output(network, activity, row) - (float)example->steps[row].mean;
        for (int j = 0; j < UNITS; j++) {
            slopes[row][j] += error * activity[j];
            of_unit[j] += error * network->weights[row][j];
        }
    }
    for (int j = 0; j < HIDDEN_UNITS; j++) {
        const float slope = of_unit[j] * slope_at(activity[j]);
        slopes[BIAS_ROW][j] += slope;
        for (int i = 0; i < network->feature_count; i++)
            slopes[FIRST_FEATURE_ROW + i][j] += slope * example->situation.inputs[i];
    }
}

static void descend(struct network *network, const struct course *course)
{
    float slopes[NETWORK_ROWS][UNITS] = {{0}};
    FOR_EACH_ITEM (struct example, example, course->examples)
        propagate_back(network, example, slopes);
    for (int row = 0; row < NETWORK_ROWS; row++) {
        const bool is_step = row >= FIRST_STEP_ROW && row < FIRST_FEATURE_ROW;
        const float rate = is_step ? 1 / ((float)(DAMPING * course->counts[row]) + DECAY)
                                   : HIDDEN_RATE / (float)course->examples.count;
        for (int j = 0; j < UNITS; j++) {
            const float decay = !is_step ? 0 : j < HIDDEN_UNITS ? DECAY : 1;
            network->weights[row][j] -= rate * (slopes[row][j] + decay * network->weights[row][j]);
        }
    }
}

static void fit_variances(struct prior *prior, const struct course *course)
{
    for (int row = FIRST_STEP_ROW; row < FIRST_FEATURE_ROW; row++)
        prior->variances[row] = USUAL_VARIANCE / (course->counts[row] + 1);
    FOR_EACH_ITEM (struct example, example, course->examples) {
        float activity[UNITS];
        network_activate(&prior->network, &example->situation, activity);
        for (int row = FIRST_STEP_ROW; row < FIRST_FEATURE_ROW; row++) {
            const struct estimate step = example->steps[row];
            const double error = network_output(&prior->network, activity, row) - step.mean;
            if (example->has_step[row])
                prior->variances[row] +=
                    (error * error + step.variance) / (course->counts[row] + 1);
        }
    }
}

static void train(struct prior *prior, struct list studies)
{
    struct arena *arena = arena_new();
    struct course course = {0};
    fit_variances(prior, &course);
    FOR_EACH_ITEM (struct study, study, studies)
        add_example(arena, &course, &prior->network, study);
    for (int round = 0; round < ROUNDS && studies.count; round++) {
        FOR_EACH_ITEM (struct example, example, course.examples)
            estimate_steps(prior, example);
        for (int pass = 0; pass < PASSES && pass * studies.count < MOST_VISITS; pass++)
            descend(&prior->network, &course);
        fit_variances(prior, &course);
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

struct prior *learn(struct arena *arena, struct list taught, struct list known)
{
    struct prior *prior = NEW(arena, struct prior);
    add_features(&prior->network, known);
    scatter_weights(&prior->network);
    train(prior, taught);
    return prior;
}
