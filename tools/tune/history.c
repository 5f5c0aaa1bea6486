#include "tools/tune/history.h"

#include <math.h>
#include <string.h>

static const double DROPPED_GAIN = -0.5;

struct study *study_new(struct arena *arena, const struct record *record)
{
    struct study *study = NEW(arena, struct study);
    *study = (struct study){.id = record_text(record, "id"),
                            .program = record_text(record, "program"),
                            .name = arena_printf(arena, "%s:%s", record_text(record, "file"),
                                                 record_text(record, "line")),
                            .is_cpu = record_says(record, "target", "cpu"),
                            .features = record_numbers(arena, record, "features")};
    numbers_parse(arena, record_text(record, "machine"), &study->features);
    struct sample *usual = NEW(arena, struct sample);
    usual->timings = NEW(arena, struct timings);
    usual->timings->code = record_text(record, "code");
    list_add(arena, &study->samples, usual);
    return study;
}

struct study *study_with_id(struct list studies, const char *id)
{
    FOR_EACH_ITEM (struct study, study, studies)
        if (strcmp(study->id, id) == 0)
            return study;
    return NULL;
}

struct sample *study_sample(const struct study *study, const struct recipe *recipe)
{
    FOR_EACH_ITEM (struct sample, sample, study->samples)
        if (recipe_equal(&sample->recipe, recipe))
            return sample;
    return NULL;
}

struct timings *study_timings(const struct study *study, const char *code)
{
    FOR_EACH_ITEM (struct sample, sample, study->samples)
        if (sample->timings && strcmp(sample->timings->code, code) == 0)
            return sample->timings;
    return NULL;
}

static struct sample *add_sample(struct arena *arena, struct study *study,
                                 const struct recipe *recipe, const char *code)
{
    struct sample *sample = NEW(arena, struct sample);
    *sample = (struct sample){*recipe, study_timings(study, code)};
    if (!sample->timings) {
        sample->timings = NEW(arena, struct timings);
        sample->timings->code = code;
    }
    list_add(arena, &study->samples, sample);
    return sample;
}

void study_add_trial(struct arena *arena, struct study *study, const struct record *trial)
{
    struct recipe recipe = {{0}};
    if (!recipe_parse(arena, record_text(trial, "plan"), &recipe))
        return;
    struct sample *sample = study_sample(study, &recipe);
    if (!sample)
        sample = add_sample(arena, study, &recipe, record_text(trial, "code"));
    if (*record_text(trial, "dropped") && recipe_size(&recipe))
        sample->timings = NULL;

    const struct list usual = record_numbers(arena, trial, "usual");
    const struct list runs = record_numbers(arena, trial, "seconds");
    const double reference = usual.count ? ((const struct number *)usual.items[0])->value : 0;
    FOR_EACH_ITEM (struct number, seconds, runs)
        if (sample->timings && reference > 0 && seconds->value > 0)
            series_add(&sample->timings->gains, log(reference) - log(seconds->value));
}

struct list history_load(struct arena *arena, struct list records)
{
    struct list studies = {0};
    FOR_EACH_ITEM (struct record, record, records) {
        struct study *study = NULL;
        if (record_is(record, "study") && !study_with_id(studies, record_text(record, "id")))
            list_add(arena, &studies, study_new(arena, record));
        else if (record_is(record, "trial"))
            study = study_with_id(studies, record_text(record, "study"));
        if (study)
            study_add_trial(arena, study, record);
    }
    return studies;
}

static bool is_default(const struct study *study, const struct sample *sample)
{
    return sample->timings == ((const struct sample *)study->samples.items[0])->timings;
}

double sample_gain(const struct study *study, const struct sample *sample)
{
    if (!sample->timings)
        return DROPPED_GAIN;
    return is_default(study, sample) ? 0 : series_median(&sample->timings->gains);
}

/* Among many plans, a single fast run is more often luck than speed. */
static double merit(const struct sample *sample)
{
    const struct series *gains = &sample->timings->gains;
    return series_median(gains) * gains->count / (gains->count + 1) -
           PRICE_OF_CHOICE * recipe_size(&sample->recipe);
}

static bool has_shorter_twin(const struct study *study, int index)
{
    const struct sample *sample = study->samples.items[index];
    for (int i = 0; i < study->samples.count; i++) {
        const struct sample *other = study->samples.items[i];
        if (other->timings == sample->timings &&
            recipe_size(&other->recipe) < recipe_size(&sample->recipe) + (i < index))
            return true;
    }
    return false;
}

struct list study_ranking(struct arena *arena, const struct study *study)
{
    struct list ranking = {0};
    for (int i = 1; i < study->samples.count; i++) {
        struct sample *sample = study->samples.items[i];
        if (!sample->timings || !sample->timings->gains.count || has_shorter_twin(study, i))
            continue;
        int at = ranking.count;
        list_add(arena, &ranking, sample);
        for (const double own = merit(sample); at > 0 && merit(ranking.items[at - 1]) < own; at--)
            ranking.items[at] = ranking.items[at - 1];
        ranking.items[at] = sample;
    }
    return ranking;
}
