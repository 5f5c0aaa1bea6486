/* history.h: the measurements in a tuning file. */
#ifndef C2CUDA_TUNE_HISTORY_H
#define C2CUDA_TUNE_HISTORY_H

#include "passes/tuning/recipe.h"
#include "passes/tuning/records.h"
#include "tools/tune/series.h"

/* A lesser gain is not worth having, and each choice that a recipe makes must earn something. */
static const double LEAST_GAIN = 0.02, PRICE_OF_CHOICE = 0.005;

/* The runs of one generated code, which several recipes may give. */
struct timings {
    const char *code;
    /* For each run, the logarithm of its speed over that of the default at the time. */
    struct series gains;
};

struct sample {
    struct recipe recipe;
    struct timings *timings; /* Null if the recipe was dropped. */
};

/* One region on one target, in one program on one machine. */
struct study {
    const char *id, *program, *name;
    bool is_cpu;
    struct list features; /* struct number: the region's and the machine's. */
    struct list samples;  /* The first is the default. */
};

/* Return the struct studies of RECORDS, without the trials whose choices this version lacks. */
struct list history_load(struct arena *arena, struct list records);
struct study *study_new(struct arena *arena, const struct record *record);
struct study *study_with_id(struct list studies, const char *id);
void study_add_trial(struct arena *arena, struct study *study, const struct record *trial);

struct sample *study_sample(const struct study *study, const struct recipe *recipe);
struct timings *study_timings(const struct study *study, const char *code);
/* The median of its gains: 0 for the default, and a heavy loss if it was dropped. */
double sample_gain(const struct study *study, const struct sample *sample);
/* Return the samples that were run, but not the default, with the shortest recipe for each code.
   The fastest come first, with some doubt about those that have few runs or many choices. */
struct list study_ranking(struct arena *arena, const struct study *study);

#endif
