/* builder.h: turning the conditions and the result of a matched rule into the IR.

   A step that cannot be done records an obstacle and returns a harmless stand-in, so callers need
   not check.  Nothing here changes the region's tree. */
#ifndef C2CUDA_RULES_BUILDER_H
#define C2CUDA_RULES_BUILDER_H

#include "passes/rules/trial.h"

/* A name that the result gives a meaning to. */
struct local {
    const char *name;
    struct expr *value; /* Null for a VAR that has not been assigned yet. */
    bool is_counter;    /* VALUE is not a temporary, but what the counter NAME stands for. */
    bool is_stale;      /* A statement has given NAME a value that VALUE does not follow. */
    struct local *outer;
};

/* Some matched statements, where the result has put them. */
struct use {
    struct run original, copy;
    const struct binding *binding;
    struct list counters; /* struct expr: for the matched loops around them, outermost first. */
};

struct builder {
    struct region *r;
    const struct match *m;
    const struct trial *trial;
    const char *obstacle;
    bool is_in_conditions;  /* Counters then stand for themselves. */
    const char *dependence; /* The latest that a condition has found. */

    struct local *locals;
    const struct call_site *call; /* Of the PROCCALL that is being given a body. */
    struct list uses, temporaries;
    struct list made; /* struct stmt: the loops, branches and assignments that are written out. */
    bool is_novel;    /* It computes something that the matched statements do not. */
    bool has_own_control; /* It has a branch, a header or a counter that the pattern lacks. */
    bool acts;            /* It calls a function that does more than give a result. */
};

struct expr *give_up(struct builder *b, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct local *local_named(const struct builder *b, const char *name);
struct expr *local_value(struct builder *b, const struct local *local);
/* What the counter of the matched LOOP, which is around BINDING, is in the result. */
struct expr *counter_value(struct builder *b, const struct binding *binding,
                           const struct binding *loop);

struct expr *build_value(struct builder *b, const struct node *node);
/* Likewise, if it is a number. */
struct expr *build_number(struct builder *b, const struct node *node);
/* The type of NODE, or of its elements if it is an array. */
enum type type_of_node(struct builder *b, const struct node *node);
/* VALUE, which is a number, as C would convert it. */
struct expr *converted(struct builder *b, enum type type, struct expr *value);
/* If NODE points to the elements of a matched array, return that array. */
const struct binding *array_of_node(const struct builder *b, const struct node *node);

/* With IS_USED, CALL must give a result. */
struct expr *build_call(struct builder *b, const struct node *call, bool is_used);

/* Is the NODE_TEST or NODE_DEPENDENCE true? */
bool test_holds(struct builder *b, const struct node *node);
/* Return a struct assumption for each condition that only the entry can test. */
struct list build_conditions(struct builder *b);

struct stmt *build_result(struct builder *b);
/* For expr_map: give each matched counter the value that it has in the struct use DATA. */
struct expr *rename_counter(struct region *r, struct expr *e, void *data);

#endif
