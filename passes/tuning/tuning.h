/* tuning.h: the choices that a tuning file makes for a region, in place of the heuristics. */
#ifndef C2CUDA_TUNING_H
#define C2CUDA_TUNING_H

#include "passes/passes.h"
#include "passes/tuning/network.h"

/* What the mappings have asked about one region, and been told. */
struct choices {
    const char *key;
    struct list features; /* struct number */
    struct recipe recipe;
    bool is_asked[CHOICE_COUNT];
    struct menu menu; /* The values that differ from some answer of the heuristics. */
    bool regroups;    /* It has a floating sum whose order may change. */
    /* For the CPU's choices and then for a device's: null, or what decides them when asked. */
    const struct network *networks[2];
    struct situation situation;
};

/* These are members of struct passes. */
const char *open_tuning(const char *path, bool is_trial, const struct tuning **tuning);
const char *describe_choices(struct region *r);
int write_trial(const struct unit *unit, const char *path);

/* The pass.  Give the region its choices, if there is a tuning file. */
bool look_up_choices(struct region *r);
void dump_choices(FILE *out, const struct region *r);

/* Return the value of CHOICE, which is USUAL unless tuning has another.  Ask only where the answer
   matters, since c2cuda-tune tries whatever is asked.  A scaled result is at least 1. */
int64_t choose(const struct region *r, enum choice choice, int64_t usual);

/* A hash of the region's structure, in which names and places play no part. */
uint64_t region_key(const struct region *r);
/* Return struct numbers that describe the region to the network. */
struct list region_features(struct region *r);

#endif
