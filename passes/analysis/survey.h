/* survey.h: code that the entry runs to learn what only the data can tell.

   A survey is the slice of the region that computes some subscripts, with a probe in place of each
   access.  It stores nothing of the program's, and no load in it can fault. */
#ifndef C2CUDA_SURVEY_H
#define C2CUDA_SURVEY_H

#include "passes/analysis/analysis.h"

/* The least or the greatest of the values that probes give. */
struct finding {
    enum op op;
    struct var *own;   /* The local that they lower or raise. */
    struct var *value; /* The constant that has the outcome, or the far end of OWN's type. */
};

enum {
    SURVEY_PARTS = 1024
};

struct survey {
    int number;           /* It may use the findings of those with lower numbers. */
    const char *failure;  /* What is wrong if it meets memory that cannot be read. */
    struct list sweeps;   /* struct stmt: blocks, each run to its end before the next. */
    struct list findings; /* struct finding */
    struct array *table;  /* Zeroes that the sweeps share, or null. */
    /* Unless it is serial, a sweep runs as parts, of which one call does these. */
    struct var *first_part, *last_part;
    bool is_serial;
    struct expr *work; /* Of all the sweeps. */
};

/* Return the code to run wherever ACCESS may be made, in terms of the variables there. */
typedef struct stmt *probe_builder(struct region *r, const struct access *access, void *data);

struct survey *survey_new(struct region *r, const char *failure);
struct finding *survey_add_finding(struct region *r, struct survey *survey, enum op op,
                                   enum type type, const char *name);
/* Return the probe that gives VALUE to FINDING. */
struct stmt *finding_probe(struct region *r, const struct finding *finding, struct expr *value);

/* Add a sweep with a probe for each of ACCESSES.  Return false if the probes depend on memory that
   the region stores to.  The statements of the region must be numbered. */
bool survey_add_sweep(struct region *r, struct survey *survey, struct list accesses,
                      probe_builder *build, void *data);

/* Might SURVEY never end if it read memory that is out of date? */
bool survey_may_run_away(const struct survey *survey);

/* Have the entry run SURVEY when it needs one of its findings. */
void survey_adopt(struct region *r, struct survey *survey);

/* The greatest number of a survey that the invariant E depends on, or 0. */
int last_survey_in(const struct expr *e);

/* Is the range of ARRAY, which has a footprint, known before the survey NUMBER runs? */
bool is_known_before(const struct array *array, int number);

#endif
