/* lab.h: timing recipes for the regions of one program, and recording the results. */
#ifndef C2CUDA_TUNE_LAB_H
#define C2CUDA_TUNE_LAB_H

#include "tools/tune/answer.h"
#include "tools/tune/history.h"
#include "tools/tune/program.h"

/* What the command line asks for. */
struct request {
    const char *path, *runner;
    char *const *command;
    double budget;
    int repeats; /* The least runs of each plan. */
    bool is_random, is_quiet;
};

/* The regions that have one key, on the target where they spend most of their time. */
struct subject {
    const struct record *built; /* Of the first, by default. */
    struct study *study;
    struct recipe winner; /* What the file has for it. */
    struct menu menu;     /* What the compiler has offered for it. */
    double usual;         /* The seconds that the default took last. */
    long untimed_calls;   /* The most that the default had. */
};

struct lab {
    struct arena *arena;
    const struct request *request;
    struct program program;
    struct list records; /* Of the file, at the start. */
    struct list studies, subjects;
    struct list places; /* struct record: what the default's build said of each region. */
    struct answer answer;
    int status; /* The default's. */
    double start, deadline;
    struct series build_seconds, run_seconds;
    struct list news; /* The records that are not saved yet. */
    bool has_failed;
};

/* One build, with a recipe for each subject. */
struct trial {
    const char *name; /* Of its file. */
    struct entry {
        struct recipe recipe;
        const char *code;
        struct series gains; /* Of the runs of this build, as in struct timings. */
    } * entries;
};

enum verdict {
    VERDICT_SOUND,
    VERDICT_NO_TIME, /* Or a signal or a failure of the tool's own has ended the work. */
    VERDICT_NO_BUILD,
    VERDICT_HANGS,
    VERDICT_FAILS,
    VERDICT_DIFFERS,
    VERDICT_UNTIMED
};

/* Read the file, then build and run the default to find the subjects.  Return false after saying
   why there are none.  Close it either way. */
bool lab_open(struct lab *lab, const struct request *request);
void lab_close(struct lab *lab);
bool lab_has_time(const struct lab *lab, double seconds);

/* A trial whose recipes are empty. */
struct trial trial_new(struct lab *lab, const char *name);
enum verdict trial_build(struct lab *lab, struct trial *trial);
/* Run TRIAL once, and record its times beside those of the last run of the default. */
enum verdict trial_run(struct lab *lab, struct trial *trial);
/* Likewise for the default, whose times go to the subjects. */
enum verdict run_default(struct lab *lab);

/* Record that the recipe in ENTRY gives code that has been timed already, or if VERDICT is not
   VERDICT_SOUND, that it must not be used. */
void note_entry(struct lab *lab, struct subject *subject, const struct entry *entry,
                enum verdict verdict);
void note_winner(struct lab *lab, struct subject *subject, const struct recipe *recipe,
                 double gain);
/* Write the news to the file. */
void lab_save(struct lab *lab);

const char *verdict_text(enum verdict verdict);

#endif
