/* inductions.h: the variables of a loop as functions of the number of the iteration.

   One iteration is evaluated symbolically.  A variable that gains the same amount each time is an
   induction variable.  So is one whose value follows from those: it lags an iteration behind,
   alternates, or gains the length of a triangle's row. */
#ifndef C2CUDA_INDUCTIONS_H
#define C2CUDA_INDUCTIONS_H

#include "passes/ir/poly.h"
#include "passes/normalize/bases.h"

/* How a variable depends on the number of the iteration. */
enum form {
    FORM_UNKNOWN,
    FORM_LINEAR,      /* k += 2 */
    FORM_QUADRATIC,   /* k += i */
    FORM_ALTERNATING, /* sign = -sign */
    FORM_DELAYED      /* previous = a[i] */
};

/* A value that is linear in the number of the iteration. */
struct line {
    struct poly start, slope;
};

/* A variable that the loop assigns. */
struct variable {
    struct var *var;
    struct expr *value; /* So far, in terms of the values when the iteration began; or null. */
    struct expr *next;  /* Likewise, at the end of the iteration. */
    enum form form;
    bool is_exact; /* Its increments cannot wrap around. */
    struct poly gain;
    struct line growth; /* The gain of a quadratic form. */
    struct var *initial;
};

struct counting {
    struct region *r;
    const struct bases *bases;
    struct stmt *loop;
    struct list variables;
    struct stmt *test;    /* "if (...) leave", directly in the body. */
    bool is_test_certain; /* No jump comes before it. */

    struct variable *counter; /* The induction variable that the test is about. */
    struct expr *last_index;  /* Of the last iteration that passes the test, counting from 0. */
    struct expr *residue;     /* The rest of the test, as written. */
    struct list obligations;
    struct expr *requirement;
};

/* List the variables of the loop, and find the linear ones.  Each is then at the start of an
   iteration. */
void find_inductions(struct counting *c);
/* Once the loop is bounded: give forms to the variables that follow from the linear ones. */
void find_other_forms(struct counting *c);
/* Null if the loop does not assign VAR. */
struct variable *variable_of(const struct counting *c, const struct var *var);

/* Take the variables past S. */
void iteration_execute(struct counting *c, struct stmt *s);
/* Return E in terms of the values when the iteration began, or null. */
struct expr *iteration_evaluate(struct counting *c, struct expr *e);

/* Store P, which is in those terms, as a LINE; return false if it is not linear. */
bool line_of(struct counting *c, struct poly p, struct line *line);
struct expr *value_on(struct region *r, struct line line, struct expr *index);

/* Return the assignments that give the induction variables their values after INDEX iterations.
   IS_IN_RANGE says that the counter has not wrapped around by then. */
struct stmt *set_inductions(struct counting *c, struct expr *index, bool is_in_range);

#endif
