/* study.h: the reports and profiles that a page is made from, matched with each other.

   Reports stay as JSON.  Below the level of a region, a member that is absent or of another type
   counts as empty, so that no file can crash the tool. */
#ifndef C2CUDA_TOOLS_STUDY_H
#define C2CUDA_TOOLS_STUDY_H

#include <jansson.h>
#include <stdbool.h>

#include "passes/ir/arena.h"

enum target {
    TARGET_CUDA,
    TARGET_OPENCL,
    TARGET_CPU,
    TARGET_SERIAL,
    TARGETS
};

extern const struct target_names {
    const char *key, *title;
} target_names[TARGETS];

/* In seconds.  The serial target's KERNELS are the original loops, for the calls that were timed.
 */
struct times {
    double calls, total, kernels, transfers;
};

struct reason {
    const char *text;
    double calls; /* 0 if the profile does not say. */
};

/* What the profiles say of a piece or of a region, added up. */
struct usage {
    struct times targets[TARGETS];
    double timed_originals, bytes_to_device, bytes_from_device;
    double verified, undecided, differences;
    struct list reasons; /* struct reason */
};

struct place {
    const char *file, *function;
    long line;
};

struct record {
    struct place place;
    struct usage usage;
    bool is_claimed; /* By a region. */
};

struct region {
    struct place place;
    json_t *report; /* Null if only a profile speaks of it. */
    struct list records;
    struct usage usage;
    int number; /* From 1, in the order in which they were read. */
    int loops, improved_loops;
};

struct study {
    struct arena *arena;
    struct list documents; /* json_t: they own all text. */
    struct list inputs;    /* char: the files that they came from. */
    struct list regions;   /* struct region */
    struct list records;   /* struct record */
    struct list notices;   /* char: what the reader should know. */
    int reports, profiles;
};

/* Add the report or profile at PATH.  Return false after saying what is wrong with it. */
bool study_load(struct study *study, const char *path);

/* Once all is loaded, give the regions their records, and put the slowest first. */
void study_match(struct study *study);

/* Say TEXT on stderr and on the page, once. */
void study_notice(struct study *study, const char *text);

void usage_add(struct arena *arena, struct usage *sum, const struct usage *more);
double usage_seconds(const struct usage *usage);
double usage_calls(const struct usage *usage);
bool same_place(const struct place *a, const struct place *b);

/* Members of OBJECT, which may be null or anything else: "" or 0 if there is none of that type. */
const char *text_of(const json_t *object, const char *key);
double number_of(const json_t *object, const char *key);
long line_of(const json_t *object);
/* Likewise for a VALUE itself. */
const char *as_text(const json_t *value);

#define FOR_EACH_MEMBER_ITEM(name, object, key)                                                    \
    for (size_t name##_at = 0, name##_go = 1; name##_go; name##_go = 0)                            \
        for (json_t * name; (name = json_array_get(json_object_get(object, key), name##_at));      \
             name##_at++)

static inline size_t count_of(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

#endif
