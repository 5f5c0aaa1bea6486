#include "tools/tune/assess.h"

#include <math.h>
#include <string.h>

#include "tools/tune/learn.h"
#include "tools/tune/search.h"

enum {
    LEAST_PLANS = 8,    /* For a study to judge by. */
    LEAST_PROGRAMS = 6, /* For trust. */
    FOLDS = 4,
    GUIDED_REPLAYS = 200,
    RANDOM_REPLAYS = 1000
};

static const double NEAR_BEST = 1.05, LEAST_TRUSTED_GAIN = 0.02;

/* The gain of the plan in TABLE that the network would take, which may be the default. */
static double gain_of_pick(const struct network *network, const struct study *study,
                           struct list table)
{
    const struct situation situation = situation_of(network, study->features);
    double most = CLEAR_GAIN, gain = 0;
    FOR_EACH_ITEM (struct sample, sample, table) {
        const double predicted = network_predict(network, &situation, &sample->recipe);
        if (predicted > most) {
            most = predicted;
            gain = sample_gain(study, sample);
        }
    }
    return gain;
}

/* The gains of the picks for one target. */
struct standing {
    double sum, squares;
    int count;
    uint64_t programs; /* A bit for each, as far as they go. */
};

static bool is_trusted(const struct standing *s)
{
    if (__builtin_popcountll(s->programs) < LEAST_PROGRAMS)
        return false;
    const double mean = s->sum / s->count;
    const double error = sqrt(fmax(s->squares / s->count - mean * mean, 0) / (s->count - 1));
    return mean > LEAST_TRUSTED_GAIN && mean > 2 * error;
}

/* STANDINGS are for a device and for the CPU.  NUMBERS are those of each study's program. */
static void judge_fold(struct arena *arena, struct list studies, const int *numbers, int fold,
                       struct standing *standings)
{
    struct list taught = {0};
    for (int i = 0; i < studies.count; i++)
        if (numbers[i] % FOLDS != fold)
            list_add(arena, &taught, studies.items[i]);
    const struct network *network = &learn(arena, taught, studies)->network;
    for (int i = 0; i < studies.count; i++) {
        const struct study *study = studies.items[i];
        const struct list table =
            numbers[i] % FOLDS == fold ? study_ranking(arena, study) : (struct list){0};
        if (table.count < LEAST_PLANS)
            continue;
        const double gain = gain_of_pick(network, study, table);
        struct standing *s = &standings[study->is_cpu];
        *s = (struct standing){s->sum + gain, s->squares + gain * gain, s->count + 1,
                               s->programs | UINT64_C(1) << numbers[i] % 64};
    }
}

/* Return for each of STUDIES the number of its program, counting from 0. */
static const int *number_programs(struct arena *arena, struct list studies)
{
    int *numbers = NEW_ARRAY(arena, int, studies.count), count = 0;
    struct study *const *all = (struct study *const *)studies.items;
    for (int i = 0; i < studies.count; i++) {
        int first = 0;
        while (strcmp(all[first]->program, all[i]->program) != 0)
            first++;
        numbers[i] = first < i ? numbers[first] : count++;
    }
    return numbers;
}

void add_network(struct arena *arena, struct list studies, const char *machine,
                 struct list *records)
{
    const int *numbers = number_programs(arena, studies);
    struct standing standings[2] = {{0}};
    for (int fold = 0; fold < FOLDS && studies.count >= LEAST_PROGRAMS; fold++)
        judge_fold(arena, studies, numbers, fold, standings);
    struct record *head = network_save(arena, &learn(arena, studies, studies)->network, records);
    record_add(arena, head, "machine", machine);
    record_add(arena, head, "cpu", is_trusted(&standings[1]) ? "trusted" : "untrusted");
    record_add(arena, head, "device", is_trusted(&standings[0]) ? "trusted" : "untrusted");
}

/* A search over the plans of TABLE, which ends at one that gains ENOUGH. */
struct replay {
    const struct study *study;
    struct list table;
    double enough;
};

/* The position in LEFT of the plan to try next, with SEEN as all that has been measured. */
static int next_of(const struct prior *prior, const struct study *seen, struct list left)
{
    struct guide guide;
    guide_start(&guide, prior, seen);
    int best = 0;
    double most = -INFINITY;
    for (int i = 0; i < left.count; i++) {
        const double promise =
            guide_promise(&guide, &((const struct sample *)left.items[i])->recipe);
        if (promise > most) {
            most = promise;
            best = i;
        }
    }
    return best;
}

/* Return how many trials it takes.  Each shows one of its plan's timings.  PRIOR guides them, or if
   it is null, chance does. */
static int replay_once(const struct replay *replay, const struct prior *prior, uint64_t *state)
{
    struct arena *arena = arena_new();
    struct study seen = {.features = replay->study->features};
    struct list left = {0};
    list_add(arena, &seen.samples, replay->study->samples.items[0]);
    /* The order in the table must not settle ties. */
    FOR_EACH_ITEM (struct sample, sample, replay->table) {
        list_add(arena, &left, sample);
        const int at = random_below(state, left.count);
        left.items[left.count - 1] = left.items[at];
        left.items[at] = sample;
    }
    for (double gain = 0; gain < replay->enough && left.count;) {
        const int at = prior ? next_of(prior, &seen, left) : 0;
        const struct sample *sample = left.items[at];
        const struct series *gains = &sample->timings->gains;
        struct sample *shown = NEW(arena, struct sample);
        *shown = (struct sample){sample->recipe, NEW(arena, struct timings)};
        series_add(&shown->timings->gains, gains->values[random_below(state, gains->count)]);
        list_add(arena, &seen.samples, shown);
        left.items[at] = left.items[--left.count];
        gain = sample_gain(replay->study, sample);
    }
    arena_free(arena);
    return seen.samples.count - 1;
}

static double mean_trials(const struct replay *replay, const struct prior *prior)
{
    const int count = prior ? GUIDED_REPLAYS : RANDOM_REPLAYS;
    uint64_t state = 1;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += replay_once(replay, prior, &state);
    return sum / count;
}

/* The first three are gains, and the others counts of trials. */
enum column {
    BEST,
    NETWORK,
    AT_RANDOM,
    GUIDED_TRIALS,
    UNTRAINED_TRIALS,
    RANDOM_TRIALS,
    COLUMNS
};

struct totals {
    double columns[COLUMNS];
    int studies;
    double network_near, heuristic_near, random_near; /* How often each is near the best. */
};

static void print_row(const char *name, const char *plans, const double *columns, int count)
{
    printf("%-24s %5s", name, plans);
    for (int c = 0; c < COLUMNS; c++)
        printf(c < GUIDED_TRIALS ? " %9.3f" : " %9.1f",
               c < GUIDED_TRIALS ? exp(columns[c] / count) : columns[c]);
    putchar('\n');
}

static void assess(struct arena *arena, struct list studies, const struct study *study,
                   const struct prior *untrained, struct totals *totals)
{
    struct replay replay = {study, study_ranking(arena, study), 0};
    if (replay.table.count < LEAST_PLANS)
        return;
    struct list others = {0};
    FOR_EACH_ITEM (struct study, other, studies)
        if (strcmp(other->program, study->program) != 0)
            list_add(arena, &others, other);
    const struct prior *prior = learn(arena, others, studies);

    double row[COLUMNS] = {[NETWORK] = gain_of_pick(&prior->network, study, replay.table)};
    FOR_EACH_ITEM (struct sample, sample, replay.table) {
        row[BEST] = fmax(row[BEST], sample_gain(study, sample));
        row[AT_RANDOM] += sample_gain(study, sample) / replay.table.count;
    }
    replay.enough = row[BEST] - log(NEAR_BEST);
    row[GUIDED_TRIALS] = mean_trials(&replay, prior);
    row[UNTRAINED_TRIALS] = mean_trials(&replay, untrained);
    row[RANDOM_TRIALS] = mean_trials(&replay, NULL);
    print_row(study->name, arena_printf(arena, "%d", replay.table.count), row, 1);

    for (int c = 0; c < COLUMNS; c++)
        totals->columns[c] += row[c];
    totals->studies++;
    totals->network_near += row[NETWORK] >= replay.enough;
    totals->heuristic_near += replay.enough <= 0;
    FOR_EACH_ITEM (struct sample, sample, replay.table)
        totals->random_near +=
            (sample_gain(study, sample) >= replay.enough) / (double)replay.table.count;
}

bool print_assessment(struct arena *arena, struct list studies)
{
    struct totals totals = {0};
    const struct prior *untrained = learn(arena, (struct list){0}, studies);
    printf("%-30s %-29s %s\n", "", "Speed over the heuristic's", "Trials to within 5% of best");
    printf("%-24s %5s %9s %9s %9s %9s %9s %9s\n", "Region", "Plans", "Best", "Network", "Random",
           "Guided", "Untrained", "Random");
    FOR_EACH_ITEM (struct study, study, studies)
        assess(arena, studies, study, untrained, &totals);
    if (!totals.studies)
        return false;
    print_row("Geometric mean, or sum", "", totals.columns, totals.studies);
    printf("\nOf %d first choices, these are within 5%% of the best: the network's %.0f, the "
           "heuristic's %.0f, random ones %.1f.\n",
           totals.studies, totals.network_near, totals.heuristic_near, totals.random_near);
    if (totals.columns[RANDOM_TRIALS] > 0)
        printf("Guided search takes %.2f times the trials of random search.\n",
               totals.columns[GUIDED_TRIALS] / totals.columns[RANDOM_TRIALS]);
    return true;
}
