/* widen.h: the body of a loop, run for several iterations at once in the lanes of vectors.

   Where the iterations part ways, a mask says which lanes are on, and the others wait for the code
   to reach the place that they have gone to.  A lane that is off may compute anything, but it
   does not store, trap, set errno or keep a loop going. */
#ifndef C2CUDA_WIDEN_H
#define C2CUDA_WIDEN_H

#include "passes/analysis/reductions.h"

/* A variable that the iterations accumulate into.  Each lane has a PARTIAL result of its own. */
struct lane_sum {
    struct reduction reduction;
    struct var *whole, *partial;
};

/* Statements on variables that pass from one iteration to the next, but seldom change.  They run
   one lane at a time, and only if the TEST holds in some lane. */
struct screen {
    const struct stmt *block;
    struct expr *test;
};

/* What is known about a body. */
struct lane_body {
    struct region *r;
    struct var *row, *lane; /* The counters that differ between iterations; ROW may be null. */
    struct stmt *code;      /* A copy, which the analyses rewrite. */
    bool has_same_bounds;   /* The caller tests that all iterations agree on each inner bound. */
    struct list privates;   /* struct var: each iteration has its own. */
    struct list sums, screens;
    struct list varying;   /* struct var: the privates whose values differ between lanes. */
    struct list divergent; /* struct stmt: branches, loops and blocks where lanes may wait. */
    struct list blended;   /* struct stmt: assignments that must spare the lanes that wait. */
};

/* One vector of iterations. */
struct lane_copy {
    struct expr *row, *lane; /* The counters' values; for the first lane. */
    struct var *on;          /* The mask. */
    struct list originals, renamed;
    struct list loads; /* struct known_load */
};

/* How many lanes are on at a place.  Only the last is more than a guess. */
enum presence {
    FEW_ON,
    MOST_ON,
    ALL_ON
};

/* Several vectors that go through a body together. */
struct widener {
    struct region *r;
    const struct lane_body *body;
    int lanes; /* With 1 they are scalars, and must agree on how the inner loops go. */
    enum type mask_type;
    struct lane_copy *copies;
    int count;
    struct list locals;    /* struct var: what the result declares. */
    struct list cleared;   /* Those of them that stand for privates. */
    int widest;            /* The size of the largest type that has been given lanes. */
    struct stmt **end;     /* Where the next statement goes. */
    const struct stmt *at; /* The one that is being widened. */
    /* If not null, these count the iterations of inner loops under a mask, and in each lane of the
       first copy how many of them it was on for, negated. */
    struct var *steps, *busy;
    enum presence presence;
    bool is_alive; /* Some lane of some copy is known to be on. */
};

/* flow.c */

/* Has E the same value all through LOOP, whatever is in memory? */
bool is_fixed_in(const struct stmt *loop, const struct expr *e);
/* Does the counter of the counted LOOP stay between two constants, LEAST and MOST? */
bool has_constant_limits(const struct stmt *loop, int64_t *least, int64_t *most);
/* May something read the value that VAR has when S, which is in the list ROOT, ends? */
bool is_live_after(const struct stmt *root, const struct stmt *s, const struct var *var);
/* Find what varies, diverges and is blended in BODY.  Counted loops whose bounds vary become
   uncounted. */
void find_divergence(struct lane_body *body);
/* May E differ between iterations?  Within one row? */
bool is_varying(const struct lane_body *body, const struct expr *e);
bool varies_in_row(const struct lane_body *body, const struct expr *e);
/* May lanes wait in S, or at its end?  BODY may be null. */
bool diverges(const struct lane_body *body, const struct stmt *s);
/* The screen whose block S is, or null. */
const struct screen *screen_of(const struct lane_body *body, const struct stmt *s);
/* Do some lanes leave S while others stay? */
bool loses_lanes(const struct lane_body *body, const struct stmt *s);

/* carried.c */

/* Do the iterations of the counted LOOP reach no element that another stores to? */
bool is_free_in_memory(struct region *r, const struct stmt *loop);
/* Prepare BODY for the iterations of LOOP, which is in the list ROOT and has no conflicts in
   memory.  Return false if they cannot go side by side. */
bool prepare_lanes(struct lane_body *body, const struct stmt *root, const struct stmt *loop);
/* Likewise if all that the code assigns is private. */
bool prepare_private_lanes(struct lane_body *body);

/* widen.c */

/* Return a widener for COUNT copies, whose counters the caller sets. */
struct widener widener_new(const struct lane_body *body, int lanes, int widest, int count);
/* Return the body for all copies.  If LAST is not null, the lanes after that iteration are off. */
struct stmt *widen_body(struct widener *w, struct expr *last);

/* values.c.  A MASK is a truth value with lanes, or null if all lanes are on. */

/* S may be a list. */
void add_stmt(struct widener *w, struct stmt *s);
void add_rare_branch(struct widener *w, struct expr *test, struct stmt *body,
                     struct stmt *otherwise);
/* The type of the lanes that hold values of TYPE. */
enum type held_type(enum type type);
struct var *new_vector(struct widener *w, enum type type, const char *name);
/* The vector or scalar that stands for the private VAR in COPY. */
struct expr *private_copy(struct widener *w, struct lane_copy *copy, struct var *var);
struct expr *whole_var(struct region *r, struct var *var);
/* The vector 0, 1, 2 and so on. */
struct expr *lane_numbers(struct widener *w, enum type type);
/* OP on A and, unless it is null, B.  The result has lanes if they have, or if OP makes them. */
struct expr *in_lanes(struct widener *w, enum op op, enum type type, struct expr *a,
                      struct expr *b);
/* The lanes of MASK where TEST holds. */
struct expr *both(struct widener *w, struct expr *mask, struct expr *test);
struct expr *any_lane(struct widener *w, struct expr *mask);
/* Return E, having put it in a variable if it is more than one. */
struct expr *named(struct widener *w, struct expr *e);
/* The values of E in the lanes of COPY.  It is a scalar if they are known to be the same. */
struct expr *widen_value(struct widener *w, struct lane_copy *copy, struct expr *e,
                         struct expr *mask);
/* E with the counters of COPY's first lane. */
struct expr *in_first_lane(struct widener *w, struct lane_copy *copy, struct expr *e);
void widen_assignment(struct widener *w, struct lane_copy *copy, const struct stmt *s,
                      struct expr *mask);
/* VECTOR as a scalar of TYPE, which the next two take to mean its value in each lane. */
struct expr *as_scalar(struct widener *w, struct expr *vector, enum type type);
/* Return the code that sets the lanes of RESULT that are on to E, one at a time. */
struct stmt *compute_each_lane(struct widener *w, struct lane_copy *copy, struct var *result,
                               struct expr *e, struct expr *mask);
/* Return the code that runs S in each lane that is on, in order.  S assigns no private. */
struct stmt *lane_by_lane(struct widener *w, struct lane_copy *copy, const struct stmt *s,
                          struct expr *mask);

/* memory.c */

struct expr *widen_load(struct widener *w, struct lane_copy *copy, struct expr *load,
                        struct expr *mask);
void widen_store(struct widener *w, struct lane_copy *copy, struct expr *target, struct expr *value,
                 struct expr *mask);
/* Forget the loads whose values S may change. */
void forget_loads(struct widener *w, const struct stmt *s);
/* How far the index of LOAD moves with each step of COUNTER, or null if that is not the same each
   time. */
struct expr *step_along(struct region *r, const struct expr *load, struct var *counter);

/* interior.c */

/* Return the counted LOOP in three stretches, of which the middle one, INTERIOR, needs none of the
   tests, clamps and remainders that matter only near the ends.  Return null if it has none. */
struct stmt *split_interior(struct region *r, const struct stmt *loop, struct stmt **interior);

/* registers.c */

/* Return the register tiles that replace the loop S, or null. */
struct stmt *register_tile(struct region *r, const struct stmt *s, enum c2cuda_isa isa);

/* distances.c */

/* Return what replaces S if it is a nest that sums the distances between bytes, or null. */
struct stmt *sum_distances(struct region *r, const struct stmt *s);

/* strips.c */

/* A loop in lanes. */
struct strips {
    struct stmt *code; /* Null if there can be none. */
    double cost;
    int lanes;
    bool regroups; /* A floating sum has changed its order. */
};

/* LOOP is in the list ROOT, counts by one and has no conflicts in memory. */
struct strips loop_in_lanes(struct region *r, const struct stmt *root, const struct stmt *loop,
                            enum c2cuda_isa isa);

struct expr *lane_of(struct region *r, struct var *vector, int lane);
struct expr *offset_by(struct region *r, struct expr *e, int64_t amount);
struct stmt *loop_over(struct region *r, const struct var *like, struct expr *first,
                       struct expr *last, int64_t step);
/* The first value after the whole groups of SIZE that fit between FIRST and LAST. */
struct expr *after_groups(struct region *r, struct expr *first, struct expr *last, int size);
/* Add to BLOCK a variable that is set to VALUE, and return it. */
struct expr *name_value(struct region *r, struct stmt *block, const char *name, struct expr *value);

/* cost.c */

/* Does the compiler's own vectoriser do well with the counted LOOP? */
bool suits_compiler(struct region *r, const struct stmt *loop);
/* About how many times the body of LOOP runs. */
double expected_trips(const struct stmt *loop);
/* About how many operations' time the statements from FIRST take. */
double cost_of(struct region *r, const struct stmt *first);
double cost_of_one(struct region *r, const struct stmt *s);

#endif
