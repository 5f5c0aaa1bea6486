/* poly.h: integer expressions as polynomials, which is how subscripts are simplified. */
#ifndef C2CUDA_POLY_H
#define C2CUDA_POLY_H

#include "passes/ir/walk.h"

enum {
    MAX_DEGREE = 6
};

/* An atom is an integer or pointer expression that is not taken apart: a variable, a load, a
   quotient.  Equal atoms of one region are one pointer. */
struct term {
    int64_t coefficient;
    int degree;
    struct expr *atoms[MAX_DEGREE];
};

/* Immutable.  Terms are sorted, highest degree first, and none is zero.  Coefficients wrap. */
struct poly {
    int count;
    const struct term *terms;
};

/* VALUE must be in the range of TYPE, or some arithmetic has wrapped around. */
struct obligation {
    struct poly value;
    enum type type;
    const struct expr *source;
};

struct poly poly_constant(struct region *r, int64_t value);
struct poly poly_atom(struct region *r, struct expr *atom);
struct poly poly_term(struct region *r, const struct term *term);
struct poly poly_add(struct region *r, struct poly a, struct poly b);
struct poly poly_subtract(struct region *r, struct poly a, struct poly b);
struct poly poly_scale(struct region *r, struct poly p, int64_t factor);
/* The degrees of A and B must add up to at most MAX_DEGREE. */
struct poly poly_multiply(struct region *r, struct poly a, struct poly b);
/* DIVISOR must divide every coefficient. */
struct poly poly_divide(struct region *r, struct poly p, int64_t divisor);

int poly_degree(struct poly p);
bool poly_equal(struct poly a, struct poly b);
int64_t poly_constant_part(struct poly p);
/* The greatest common divisor of the coefficients; 0 for the zero polynomial. */
int64_t poly_content(struct poly p);
bool poly_any_atom(struct poly p, expr_test *test, const void *data);
/* Is P anything but a multiple of VAR plus terms without it? */
bool poly_is_nonlinear_in(struct poly p, const struct var *var);
/* The sum of the terms that contain ATOM, each divided by it. */
struct poly poly_coefficient(struct region *r, struct poly p, const struct expr *atom);
/* If the atoms of DIVISOR are among those of TERM, store TERM without them in QUOTIENT. */
bool term_remove_atoms(const struct term *term, const struct term *divisor, struct term *quotient);

/* Return a polynomial that equals E but for wrap-around in E's own type, and say in IS_EXACT, if
   not null, whether there can be none.  Wrap-around in a narrower operand is ruled out by adding
   to OBLIGATIONS, or makes that operand an atom if that list is null. */
struct poly poly_modular(struct region *r, struct expr *e, struct list *obligations,
                         bool *is_exact);
/* Likewise, with neither. */
struct poly poly_of(struct region *r, struct expr *e);
/* Return a polynomial that equals E if what is added to OBLIGATIONS holds. */
struct poly poly_exact(struct region *r, struct expr *e, struct list *obligations);

/* Return P as an expression of TYPE_I64. */
struct expr *poly_to_expr(struct region *r, struct poly p);
/* Return P as an expression of TYPE_U64, for values that may wrap around. */
struct expr *poly_to_wrapping_expr(struct region *r, struct poly p);

int64_t gcd(int64_t a, int64_t b);

#endif
