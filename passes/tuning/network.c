#include "passes/tuning/network.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_TRIALS = 4
};

float feature_scaled(double value)
{
    return (float)(log2(1 + fabs(value)) / 2);
}

struct situation situation_of(const struct network *network, struct list features)
{
    struct situation situation = {{0}};
    FOR_EACH_ITEM (struct number, feature, features)
        for (int i = 0; i < network->feature_count; i++)
            if (strcmp(network->features[i], feature->name) == 0)
                situation.inputs[i] = feature_scaled(feature->value) - network->centres[i];
    return situation;
}

static bool passes_value(const struct choice_facts *facts, int chosen, int value)
{
    return value == chosen || (facts->traits & SCALES && (value < chosen) == (value > UNSCALED));
}

struct steps steps_of(const struct recipe *recipe)
{
    struct steps steps = {0};
    for (int c = 0; c < CHOICE_COUNT; c++) {
        const struct choice_facts *facts = &choice_table[c];
        for (int i = 0; recipe->options[c] && i < facts->count; i++)
            if (passes_value(facts, facts->values[recipe->options[c] - 1], facts->values[i]))
                steps.rows[steps.count++] = (short)row_of_step(c, i);
    }
    return steps;
}

/* Like tanh, but with the same bits in every C library. */
static float squashed(float x)
{
    return x / sqrtf(1 + x * x);
}

void network_activate(const struct network *network, const struct situation *situation,
                      float *activity)
{
    memcpy(activity, network->weights[BIAS_ROW], sizeof network->weights[BIAS_ROW]);
    for (int i = 0; i < network->feature_count; i++)
        for (int j = 0; j < HIDDEN_UNITS; j++)
            activity[j] += network->weights[FIRST_FEATURE_ROW + i][j] * situation->inputs[i];
    for (int j = 0; j < UNITS; j++)
        activity[j] = j < HIDDEN_UNITS ? squashed(activity[j]) : 1;
}

float network_output(const struct network *network, const float *activity, int row)
{
    float gain = 0;
    for (int j = 0; j < UNITS; j++)
        gain += network->weights[row][j] * activity[j];
    return gain;
}

float network_predict(const struct network *network, const struct situation *situation,
                      const struct recipe *recipe)
{
    const struct steps steps = steps_of(recipe);
    float activity[UNITS], gain = 0;
    network_activate(network, situation, activity);
    for (int i = 0; i < steps.count; i++)
        gain += network_output(network, activity, steps.rows[i]);
    return gain;
}

int network_choose(const struct network *network, const struct situation *situation,
                   enum choice choice)
{
    struct recipe recipe = {{0}};
    float most = CLEAR_GAIN;
    int best = 0;
    for (int option = 1; option <= choice_table[choice].count; option++) {
        recipe.options[choice] = (unsigned char)option;
        const float gain = network_predict(network, situation, &recipe);
        if (gain > most && network->trials[row_of_step(choice, option - 1)] >= LEAST_TRIALS) {
            most = gain;
            best = option;
        }
    }
    return best;
}

static const char *row_text(struct arena *arena, const float *row, int count)
{
    struct list numbers = {0};
    for (int j = 0; j < count; j++)
        numbers_add(arena, &numbers, "", row[j]);
    return numbers_text(arena, numbers);
}

static struct record *save_input(struct arena *arena, const char *name, const float *row,
                                 struct list *records)
{
    struct record *input = record_new(arena, "input");
    record_add(arena, input, "name", name);
    record_add(arena, input, "weights", row_text(arena, row, UNITS));
    list_add(arena, records, input);
    return input;
}

static void save_step(struct arena *arena, const struct network *network, int choice, int index,
                      struct list *records)
{
    const int row = row_of_step(choice, index);
    if (network->weights[row][HIDDEN_UNITS] == 0)
        return;
    struct recipe step = {{0}};
    step.options[choice] = (unsigned char)(index + 1);
    struct record *input =
        save_input(arena, recipe_text(arena, &step), network->weights[row], records);
    record_add(arena, input, "trials", row_text(arena, &network->trials[row], 1));
}

struct record *network_save(struct arena *arena, const struct network *network,
                            struct list *records)
{
    struct record *head = record_new(arena, "network");
    record_add(arena, head, "shape", "1");
    record_add(arena, head, "bias", row_text(arena, network->weights[BIAS_ROW], UNITS));
    list_add(arena, records, head);
    for (int i = 0; i < network->feature_count; i++) {
        struct record *input = save_input(arena, network->features[i],
                                          network->weights[FIRST_FEATURE_ROW + i], records);
        record_add(arena, input, "centre", row_text(arena, &network->centres[i], 1));
    }
    for (int c = 0; c < CHOICE_COUNT; c++)
        for (int i = 0; i < choice_table[c].count; i++)
            save_step(arena, network, c, i, records);
    return head;
}

/* Return false unless the field NAME has just COUNT numbers. */
static bool load_row(struct arena *arena, const struct record *record, const char *name, float *row,
                     int count)
{
    const struct list numbers = record_numbers(arena, record, name);
    for (int j = 0; j < count && j < numbers.count; j++)
        row[j] = (float)((const struct number *)numbers.items[j])->value;
    return numbers.count == count;
}

/* A step that this version lacks is never on, so it is passed over. */
static bool load_input(struct arena *arena, struct network *network, const struct record *input)
{
    const char *name = record_text(input, "name");
    if (!strchr(name, ':')) {
        const int i = network->feature_count++;
        if (i == MOST_FEATURES)
            return false;
        network->features[i] = name;
        return load_row(arena, input, "centre", &network->centres[i], 1) &&
               load_row(arena, input, "weights", network->weights[FIRST_FEATURE_ROW + i], UNITS);
    }
    struct recipe step = {{0}};
    recipe_parse(arena, name, &step);
    for (int c = 0; c < CHOICE_COUNT; c++) {
        const int row = row_of_step(c, step.options[c] - 1);
        if (step.options[c])
            return load_row(arena, input, "trials", &network->trials[row], 1) &&
                   load_row(arena, input, "weights", network->weights[row], UNITS);
    }
    return true;
}

struct network *network_load(struct arena *arena, const struct record *head, struct list records)
{
    struct network *network = NEW(arena, struct network);
    bool fits = record_says(head, "shape", "1") &&
                load_row(arena, head, "bias", network->weights[BIAS_ROW], UNITS);
    FOR_EACH_ITEM (struct record, record, records)
        fits = fits && (!record_is(record, "input") || load_input(arena, network, record));
    return fits ? network : NULL;
}
