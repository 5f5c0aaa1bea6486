/* analysis.h: what the analyses find, and the passes that find it, in the order they run. */
#ifndef C2CUDA_ANALYSIS_H
#define C2CUDA_ANALYSIS_H

#include <isl/aff.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

#include "passes/ir/access.h"
#include "passes/ir/loop.h"

/* The passes add at most one loop inside those of the source. */
enum {
    MAX_DEPTH = MAX_NESTING + 1
};

/* The values of the enclosing counters for which some code may run. */
struct scope {
    int depth;
    struct stmt *loops[MAX_DEPTH]; /* The STMT_FORs around it, outermost first. */
    isl_set *domain;
    bool is_certain;        /* It runs for all of them. */
    struct list discharged; /* struct obligation */
};

/* Something that is tested on entry.  If it fails, the original code runs. */
struct assumption {
    struct expr *holds; /* Null if it is that the threads repay OVERHEAD more operations. */
    struct expr *overhead;
    const char *reason; /* What is wrong otherwise. */
    isl_set *excluded;  /* The parameters that it rules out, if it can be put that way. */
};

/* What the scheduler moves as one piece: any statement but an affine loop or branch. */
struct statement {
    struct stmt *stmt;
    isl_id *id; /* Its user pointer is this structure. */
    struct list accesses;
    struct loop *reduces; /* If it is a loop with reductions, and its private variables. */
};

struct analysis {
    isl_ctx *ctx;
    struct list kept;        /* isl objects, freed with the region. */
    struct list parameters;  /* struct var: the constants that sets mention. */
    struct list assumptions; /* In the order they must be tested. */
    isl_set *context;        /* The parameters that were assumed to avoid a dependence. */
    struct list arrays;
    struct list surveys; /* struct survey, by number. */
    struct var *threads; /* Derived, without a definition: how many the CPU has.  May be null. */

    /* How many pairs of accesses each dependence test decided. */
    int decided_by_gcd, decided_by_banerjee, decided_by_isl;
    int ranges_abandoned; /* How many subscripts took too much work to bound. */

    struct list statements;
    bool is_coarse; /* See MAX_MODEL_STATEMENTS. */
    isl_union_set *instances;
    isl_schedule *original;
    isl_union_map *dependences; /* In a brief piece, only those within each outermost nest. */
    isl_union_map *live_in;     /* The loads that may see a value from before the region. */
};

/* Give room to the storage whose size is computed, and assume that it is enough. */
bool size_storage(struct region *r);

/* Give every statement its scope, and discharge the requirements of the loops. */
bool find_scopes(struct region *r);

/* See to it that a call that ends the program is followed by nothing that depends on it. */
bool confine_failures(struct region *r);

/* Where a variable only carries its last value out of a loop, assign it in that iteration alone. */
bool keep_last_values(struct region *r);

/* Group loads, stores and uses of locals into arrays, with offsets as polynomials. */
bool find_accesses(struct region *r);

/* Choose each array's dimensions, and give each access its subscripts and relation. */
bool recover_subscripts(struct region *r);

/* Find the scalars and storage whose values stay inside a run of statements. */
bool find_private(struct region *r);

/* Decide for each loop of the source whether its iterations may conflict, and why. */
bool test_loops(struct region *r);
/* Why LOOP cannot be tested, as a clause of a verdict, or null. */
const char *why_uncounted(const struct stmt *loop);

/* Cut the tree into the statements of the polyhedral model, and record their order. */
bool build_model(struct region *r);

bool compute_dependences(struct region *r);

/* Find the bytes that each array is read and written in, and assume that its rows are apart. */
bool compute_footprints(struct region *r);

/* Might a survey that makes ACCESS reach memory that the original never does? */
static inline bool may_be_unmapped(const struct access *access)
{
    return access->array->kind == ARRAY_MEMORY && !access->is_probed &&
           !(access->is_exact && access->scope->is_certain);
}

/* Does S hold a call that ends the program? */
bool stmt_may_fail(const struct stmt *s);
/* Set the parent and the numbers of every statement. */
void number_statements(struct region *r);
/* Does OUTER contain INNER, or is it INNER?  They must be numbered. */
bool stmt_encloses(const struct stmt *outer, const struct stmt *inner);
/* The link that points to the list which S is in.  S must be numbered, and have a parent. */
struct stmt **list_around(const struct stmt *s);
/* Take ARRAY, which has no accesses any more, out of the analysis. */
void drop_array(struct region *r, const struct array *array);
/* Grow the private range of ARRAY to the least run of siblings that also holds S. */
void extend_private_range(struct array *array, struct stmt *s);
/* Give ACCESS, whose array has its strides, its subscripts, relation and text. */
void relate_access(struct region *r, struct access *access);
/* May the statements from FIRST to LAST read VAR before they assign it?  LAST may be null. */
bool is_exposed(const struct stmt *first, const struct stmt *last, const struct var *var);

#endif
