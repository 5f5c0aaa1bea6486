#include "passes/ir/poly.h"

#include <stdlib.h>

/* A product with more terms than this stays an atom. */
enum {
    MAX_TERMS = 64
};

int64_t gcd(int64_t a, int64_t b)
{
    uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a, y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    while (y) {
        const uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return x > INT64_MAX ? 1 : (int64_t)x;
}

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* Counters come first and the outer ones before the inner, as people write subscripts. */
static int compare_atoms(const struct expr *a, const struct expr *b)
{
    const bool a_counts = a->var && a->var->kind == VAR_COUNTER;
    const bool b_counts = b->var && b->var->kind == VAR_COUNTER;
    if (a_counts != b_counts)
        return a_counts ? -1 : 1;
    return a->atom_number - b->atom_number;
}

static int compare_terms(const void *first, const void *second)
{
    const struct term *a = first, *b = second;
    if (a->degree != b->degree)
        return b->degree - a->degree;
    for (int i = 0; i < a->degree; i++)
        if (a->atoms[i] != b->atoms[i])
            return compare_atoms(a->atoms[i], b->atoms[i]);
    return 0;
}

/* Sort TERMS in place, and gather those that are alike. */
static struct poly normalised(struct term *terms, int count)
{
    qsort(terms, (size_t)count, sizeof *terms, compare_terms);
    int kept = 0;
    for (int i = 0; i < count;) {
        struct term sum = terms[i];
        for (i++; i < count && compare_terms(&sum, &terms[i]) == 0; i++)
            sum.coefficient = (int64_t)((uint64_t)sum.coefficient + (uint64_t)terms[i].coefficient);
        if (sum.coefficient)
            terms[kept++] = sum;
    }
    return (struct poly){kept, terms};
}

struct poly poly_term(struct region *r, const struct term *term)
{
    struct term *copy = NEW(r->arena, struct term);
    *copy = *term;
    return normalised(copy, 1);
}

struct poly poly_constant(struct region *r, int64_t value)
{
    return poly_term(r, &(struct term){.coefficient = value});
}

static struct expr *interned(struct region *r, const struct expr *atom)
{
    FOR_EACH_ITEM (struct expr, known, r->atoms)
        if (known->var == atom->var && expr_equal(known, atom))
            return known;
    struct expr *copy = NEW(r->arena, struct expr);
    *copy = *atom;
    copy->atom_number = r->atoms.count;
    list_add(r->arena, &r->atoms, copy);
    return copy;
}

struct poly poly_atom(struct region *r, struct expr *atom)
{
    return poly_term(r, &(struct term){1, 1, {interned(r, atom)}});
}

struct poly poly_add(struct region *r, struct poly a, struct poly b)
{
    if (!a.count || !b.count)
        return a.count ? a : b;
    struct term *terms = NEW_ARRAY(r->arena, struct term, a.count + b.count);
    for (int i = 0; i < a.count + b.count; i++)
        terms[i] = i < a.count ? a.terms[i] : b.terms[i - a.count];
    return normalised(terms, a.count + b.count);
}

struct poly poly_scale(struct region *r, struct poly p, int64_t factor)
{
    return factor == 1 ? p : poly_multiply(r, p, poly_constant(r, factor));
}

struct poly poly_subtract(struct region *r, struct poly a, struct poly b)
{
    return poly_add(r, a, poly_scale(r, b, -1));
}

static struct term term_product(const struct term *a, const struct term *b)
{
    struct term product = {.coefficient = wrapping_product(a->coefficient, b->coefficient)};
    for (int i = 0, j = 0; i < a->degree || j < b->degree;) {
        const bool from_a =
            j == b->degree || (i < a->degree && compare_atoms(a->atoms[i], b->atoms[j]) < 0);
        product.atoms[product.degree++] = from_a ? a->atoms[i++] : b->atoms[j++];
    }
    return product;
}

struct poly poly_multiply(struct region *r, struct poly a, struct poly b)
{
    struct term *terms = NEW_ARRAY(r->arena, struct term, a.count * b.count);
    for (int i = 0; i < a.count; i++)
        for (int j = 0; j < b.count; j++)
            terms[i * b.count + j] = term_product(&a.terms[i], &b.terms[j]);
    return normalised(terms, a.count * b.count);
}

struct poly poly_divide(struct region *r, struct poly p, int64_t divisor)
{
    struct term *terms = NEW_ARRAY(r->arena, struct term, p.count);
    for (int i = 0; i < p.count; i++) {
        terms[i] = p.terms[i];
        terms[i].coefficient /= divisor;
    }
    return (struct poly){p.count, terms};
}

int poly_degree(struct poly p)
{
    return p.count ? p.terms[0].degree : 0;
}

bool poly_equal(struct poly a, struct poly b)
{
    if (a.count != b.count)
        return false;
    for (int i = 0; i < a.count; i++)
        if (a.terms[i].coefficient != b.terms[i].coefficient ||
            compare_terms(&a.terms[i], &b.terms[i]) != 0)
            return false;
    return true;
}

int64_t poly_constant_part(struct poly p)
{
    return p.count && p.terms[p.count - 1].degree == 0 ? p.terms[p.count - 1].coefficient : 0;
}

int64_t poly_content(struct poly p)
{
    int64_t content = 0;
    for (int i = 0; i < p.count; i++)
        content = gcd(content, p.terms[i].coefficient);
    return content;
}

bool poly_any_atom(struct poly p, expr_test *test, const void *data)
{
    for (int i = 0; i < p.count; i++)
        for (int j = 0; j < p.terms[i].degree; j++)
            if (test(p.terms[i].atoms[j], data))
                return true;
    return false;
}

bool poly_is_nonlinear_in(struct poly p, const struct var *var)
{
    for (int i = 0; i < p.count; i++) {
        int power = 0;
        for (int j = 0; j < p.terms[i].degree; j++) {
            const struct expr *atom = p.terms[i].atoms[j];
            if (expr_uses(atom, var) && (atom->var != var || ++power > 1))
                return true;
        }
    }
    return false;
}

bool term_remove_atoms(const struct term *term, const struct term *divisor, struct term *quotient)
{
    *quotient = (struct term){.coefficient = term->coefficient};
    int removed = 0;
    for (int i = 0; i < term->degree; i++) {
        if (removed < divisor->degree && term->atoms[i] == divisor->atoms[removed])
            removed++;
        else
            quotient->atoms[quotient->degree++] = term->atoms[i];
    }
    return removed == divisor->degree;
}

struct poly poly_coefficient(struct region *r, struct poly p, const struct expr *atom)
{
    const struct term divisor = {1, 1, {interned(r, atom)}};
    struct term *terms = NEW_ARRAY(r->arena, struct term, p.count);
    int count = 0;
    for (int i = 0; i < p.count; i++)
        count += term_remove_atoms(&p.terms[i], &divisor, &terms[count]);
    return normalised(terms, count);
}

static struct poly from_atom(struct region *r, struct expr *e, bool *is_exact)
{
    /* Polynomials are evaluated in TYPE_I64, where the upper half of this type is negative. */
    *is_exact = e->type != TYPE_U64;
    return poly_atom(r, e);
}

static struct poly from_conversion(struct region *r, struct expr *e, struct list *obligations,
                                   bool *is_exact)
{
    struct expr *inner = e->args[0];
    if (type_is_float(inner->type) || e->type == TYPE_BOOL || inner->type == TYPE_BOOL)
        return from_atom(r, e, is_exact);

    const bool widens = type_bits(e->type) > type_bits(inner->type);
    if (widens && obligations) {
        *is_exact = e->fits;
        return poly_exact(r, inner, obligations);
    }
    const struct poly p = poly_modular(r, inner, obligations, is_exact);
    if (widens && !*is_exact) {
        *is_exact = e->fits;
        return poly_atom(r, inner);
    }
    *is_exact &= e->fits || (inner->type == TYPE_POINTER && type_bits(e->type) == 64);
    return p;
}

/* GCC writes "i - 1" as "i + 65535" in a narrow unsigned type. */
static bool is_narrow_decrement(const struct expr *e)
{
    return e->op == OP_ADD && (e->type == TYPE_U8 || e->type == TYPE_U16) &&
           e->args[1]->op == OP_INTEGER && e->args[1]->integer > type_max(e->type) / 16 * 16;
}

static struct poly from_arithmetic(struct region *r, struct expr *e, struct list *obligations,
                                   bool *is_exact)
{
    bool left_is_exact, right_is_exact = true;
    const struct poly left = poly_modular(r, e->args[0], obligations, &left_is_exact);
    const struct poly right = e->arity == 2
                                  ? poly_modular(r, e->args[1], obligations, &right_is_exact)
                                  : poly_constant(r, e->op == OP_COMPLEMENT ? -1 : 0);
    *is_exact =
        e->type == TYPE_POINTER || (type_is_signed(e->type) && left_is_exact && right_is_exact);

    if (is_narrow_decrement(e))
        return poly_add(r, left, poly_constant(r, e->args[1]->integer - type_max(e->type) - 1));
    if (e->op == OP_ADD)
        return poly_add(r, left, right);
    if (e->op == OP_SUBTRACT)
        return poly_subtract(r, left, right);
    if (e->op != OP_MULTIPLY)
        return poly_subtract(r, right, left);
    if (poly_degree(left) + poly_degree(right) > MAX_DEGREE || left.count * right.count > MAX_TERMS)
        return from_atom(r, e, is_exact);
    return poly_multiply(r, left, right);
}

struct poly poly_modular(struct region *r, struct expr *e, struct list *obligations, bool *is_exact)
{
    bool ignored;
    is_exact = is_exact ? is_exact : &ignored;
    if (e->op == OP_INTEGER) {
        const int64_t nearest = type_wrap(type_integer(type_size(e->type), true), e->integer);
        const bool is_small_negative = type_size(e->type) >= 4 && nearest < 0;
        *is_exact = type_is_signed(e->type) || !is_small_negative;
        return poly_constant(r, is_small_negative ? nearest : e->integer);
    }
    if (e->type == TYPE_BOOL)
        return from_atom(r, e, is_exact);

    switch (e->op) {
    case OP_MEMBER:
        return poly_modular(r, e->args[0], obligations, is_exact);
    case OP_CONVERT:
        return from_conversion(r, e, obligations, is_exact);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_NEGATE:
    case OP_COMPLEMENT:
        return from_arithmetic(r, e, obligations, is_exact);
    case OP_SHIFT_LEFT:
        if (e->args[1]->op != OP_INTEGER || (uint64_t)e->args[1]->integer > 30)
            return from_atom(r, e, is_exact);
        *is_exact = false;
        return poly_scale(r, poly_modular(r, e->args[0], obligations, NULL),
                          (int64_t)1 << e->args[1]->integer);
    default:
        return from_atom(r, e, is_exact);
    }
}

struct poly poly_of(struct region *r, struct expr *e)
{
    return poly_modular(r, e, NULL, NULL);
}

struct poly poly_exact(struct region *r, struct expr *e, struct list *obligations)
{
    if (e->op == OP_INTEGER && e->integer >= 0)
        return poly_constant(r, e->integer);

    bool is_exact;
    const struct poly p = poly_modular(r, e, obligations, &is_exact);
    if (!is_exact) {
        struct obligation *obligation = NEW(r->arena, struct obligation);
        *obligation = (struct obligation){p, e->type, e};
        list_add(r->arena, obligations, obligation);
    }
    return p;
}

static struct expr *term_to_expr(struct region *r, enum type type, const struct term *term,
                                 int64_t sign)
{
    struct expr *product = expr_integer(r, type, wrapping_product(term->coefficient, sign));
    for (int i = 0; i < term->degree; i++)
        product = expr_binary(r, OP_MULTIPLY, product, expr_convert(r, type, term->atoms[i]));
    return product;
}

static struct expr *sum_to_expr(struct region *r, enum type type, struct poly p)
{
    struct expr *sum = NULL;
    for (int i = 0; i < p.count; i++) {
        if (p.terms[i].coefficient > 0) {
            struct expr *term = term_to_expr(r, type, &p.terms[i], 1);
            sum = sum ? expr_binary(r, OP_ADD, sum, term) : term;
        }
    }
    for (int i = 0; i < p.count; i++) {
        if (p.terms[i].coefficient < 0) {
            struct expr *term = term_to_expr(r, type, &p.terms[i], -1);
            sum = sum ? expr_binary(r, OP_SUBTRACT, sum, term) : expr_unary(r, OP_NEGATE, term);
        }
    }
    return sum ? sum : expr_integer(r, type, 0);
}

struct expr *poly_to_expr(struct region *r, struct poly p)
{
    return sum_to_expr(r, TYPE_I64, p);
}

struct expr *poly_to_wrapping_expr(struct region *r, struct poly p)
{
    return sum_to_expr(r, TYPE_U64, p);
}
