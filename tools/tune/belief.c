#include "tools/tune/belief.h"

#include <math.h>
#include <string.h>

enum {
    WEIGHT_OF_USUAL_NOISE = 8 /* In runs. */
};

/* Standard deviations: of a run's gain, and of a plan's from the sum of its steps. */
static const double USUAL_NOISE = 0.12, INTERPLAY = 0.03;
static const double DEEPEST_LOSS = 0.15;

static double softened(double gain)
{
    return gain < 0 ? gain / (1 - gain / DEEPEST_LOSS) : gain;
}

/* The variance of one run's gain, from the plans that have had several. */
static double noise_of(const struct study *study)
{
    double runs = WEIGHT_OF_USUAL_NOISE, squares = runs * USUAL_NOISE * USUAL_NOISE;
    FOR_EACH_ITEM (struct sample, sample, study->samples) {
        if (!sample->timings || sample->timings->gains.count < 2)
            continue;
        const struct series *gains = &sample->timings->gains;
        const double spread = series_spread(gains);
        squares += (gains->count - 1) * spread * spread;
        runs += gains->count - 1;
    }
    return squares / runs;
}

struct estimate belief_estimate(const struct belief *belief, const struct recipe *recipe)
{
    const struct steps steps = steps_of(recipe);
    struct estimate estimate = {0, INTERPLAY * INTERPLAY};
    for (int i = 0; i < steps.count; i++) {
        estimate.mean += belief->means[steps.rows[i]];
        for (int j = 0; j < steps.count; j++)
            estimate.variance += belief->covariances[steps.rows[i]][steps.rows[j]];
    }
    return estimate;
}

/* A step of Kalman's filter.  NOISE is the variance of the GAIN that was measured. */
static void observe(struct belief *belief, const struct recipe *recipe, double gain, double noise)
{
    const struct estimate expected = belief_estimate(belief, recipe);
    const struct steps steps = steps_of(recipe);
    double ties[FIRST_FEATURE_ROW] = {0};
    for (int i = 0; i < steps.count; i++)
        for (int row = 0; row < FIRST_FEATURE_ROW; row++)
            ties[row] += belief->covariances[steps.rows[i]][row];

    for (int row = 0; row < FIRST_FEATURE_ROW; row++) {
        const double share = ties[row] / (expected.variance + noise);
        belief->means[row] += share * (gain - expected.mean);
        for (int other = 0; share != 0 && other < FIRST_FEATURE_ROW; other++)
            belief->covariances[row][other] -= share * ties[other];
    }
}

void belief_form(struct belief *belief, const struct prior *prior, const struct study *study)
{
    const struct situation situation = situation_of(&prior->network, study->features);
    float activity[UNITS];
    network_activate(&prior->network, &situation, activity);
    memset(belief, 0, sizeof *belief);
    for (int row = FIRST_STEP_ROW; row < FIRST_FEATURE_ROW; row++) {
        belief->means[row] = network_output(&prior->network, activity, row);
        belief->covariances[row][row] = prior->variances[row];
    }

    /* A recipe that gives the default's code, or is dropped, has no runs and so no noise. */
    const double noise = noise_of(study);
    FOR_EACH_ITEM (struct sample, sample, study->samples) {
        const int runs = sample->timings ? sample->timings->gains.count : 0;
        observe(belief, &sample->recipe, softened(sample_gain(study, sample)),
                runs ? noise / runs : 0);
    }
}
