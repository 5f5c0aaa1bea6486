#include "passes/analysis/quick_tests.h"

#include <math.h>

/* Below this, products of coefficients and bounds are exact in a double. */
enum {
    LARGEST_EXACT = 1 << 24
};

/* sum (first[k] * x[k]) - sum (second[k] * y[k]) = constant, over the two accesses' counters. */
struct equation {
    int64_t first[MAX_DEPTH], second[MAX_DEPTH];
    int64_t constant;
};

static bool is_small(int64_t value)
{
    return value > -LARGEST_EXACT && value < LARGEST_EXACT;
}

/* Move the multiples of SCOPE's counters from P to COEFFICIENTS. */
static bool take_counters(struct region *r, const struct scope *scope, struct poly *p,
                          int64_t *coefficients)
{
    for (int k = 0; k < scope->depth; k++) {
        struct expr *counter = expr_var(r, scope->loops[k]->var);
        const struct poly factor = poly_coefficient(r, *p, counter);
        coefficients[k] = poly_constant_part(factor);
        if (poly_degree(factor) > 0 || !is_small(coefficients[k]))
            return false;
        *p = poly_subtract(r, *p, poly_scale(r, poly_atom(r, counter), coefficients[k]));
    }
    return expr_is_invariant(r, poly_to_expr(r, *p));
}

/* Equate subscript D of both accesses.  Return false if that is not of the simple form. */
static bool equate(struct region *r, const struct access *first, const struct access *second, int d,
                   struct equation *equation)
{
    const int unit = first->array->unit;
    if (d == first->array->rank - 1 &&
        (type_size(first->type) != unit || type_size(second->type) != unit))
        return false;

    *equation = (struct equation){0};
    struct poly left = first->subscripts[d], right = second->subscripts[d];
    if (!take_counters(r, first->scope, &left, equation->first) ||
        !take_counters(r, second->scope, &right, equation->second))
        return false;
    const struct poly difference = poly_subtract(r, right, left);
    equation->constant = poly_constant_part(difference);
    return poly_degree(difference) == 0 && is_small(equation->constant);
}

static bool fails_gcd(const struct equation *equation, const struct scope *first,
                      const struct scope *second, int depth)
{
    (void)first;
    (void)second;
    int64_t divisor = 0;
    for (int k = 0; k < MAX_DEPTH; k++)
        divisor = k < depth ? gcd(divisor, equation->first[k] - equation->second[k])
                            : gcd(divisor, gcd(equation->first[k], equation->second[k]));
    return divisor ? equation->constant % divisor != 0 : equation->constant != 0;
}

struct bounds {
    double low, high;
};

static double bound_or(const struct expr *bound, double otherwise)
{
    return bound->op == OP_INTEGER && is_small(bound->integer) ? (double)bound->integer : otherwise;
}

static struct bounds counter_bounds(const struct stmt *loop)
{
    return (struct bounds){bound_or(loop->step > 0 ? loop->first : loop->last, -INFINITY),
                           bound_or(loop->step > 0 ? loop->last : loop->first, INFINITY)};
}

static void add_multiple(struct bounds *sum, int64_t factor, struct bounds x)
{
    if (factor == 0)
        return;
    sum->low += (double)factor * (factor > 0 ? x.low : x.high);
    sum->high += (double)factor * (factor > 0 ? x.high : x.low);
}

/* Add the bounds of A * x - B * y, where x < y and both are within RANGE. */
static void add_ordered(struct bounds *sum, int64_t a, int64_t b, struct bounds range)
{
    if (isinf(range.low) || isinf(range.high)) {
        add_multiple(sum, a - b, (struct bounds){range.low, range.high - 1});
        add_multiple(sum, -b, (struct bounds){1, INFINITY});
        return;
    }
    const double corners[] = {(double)a * range.low - (double)b * (range.low + 1),
                              (double)a * range.low - (double)b * range.high,
                              (double)a * (range.high - 1) - (double)b * range.high};
    sum->low += fmin(corners[0], fmin(corners[1], corners[2]));
    sum->high += fmax(corners[0], fmax(corners[1], corners[2]));
}

static bool fails_banerjee(const struct equation *equation, const struct scope *first,
                           const struct scope *second, int depth)
{
    struct bounds sum = {0, 0};
    for (int k = 0; k < depth; k++)
        add_multiple(&sum, equation->first[k] - equation->second[k],
                     counter_bounds(first->loops[k]));

    const struct stmt *loop = first->loops[depth];
    if (loop->step > 0)
        add_ordered(&sum, equation->first[depth], equation->second[depth], counter_bounds(loop));
    else
        add_ordered(&sum, -equation->second[depth], -equation->first[depth], counter_bounds(loop));

    for (int k = depth + 1; k < first->depth; k++)
        add_multiple(&sum, equation->first[k], counter_bounds(first->loops[k]));
    for (int k = depth + 1; k < second->depth; k++)
        add_multiple(&sum, -equation->second[k], counter_bounds(second->loops[k]));
    return (double)equation->constant < sum.low || (double)equation->constant > sum.high;
}

typedef bool equation_test(const struct equation *equation, const struct scope *first,
                           const struct scope *second, int depth);

/* One subscript that cannot be equal is enough. */
static bool separates(struct region *r, const struct access *first, const struct access *second,
                      int depth, equation_test *fails)
{
    struct equation equation;
    for (int d = 0; d < first->array->rank && first->relation && second->relation; d++)
        if (equate(r, first, second, d, &equation) &&
            fails(&equation, first->scope, second->scope, depth))
            return true;
    return false;
}

bool gcd_test_separates(struct region *r, const struct access *first, const struct access *second,
                        int depth)
{
    return separates(r, first, second, depth, fails_gcd);
}

bool banerjee_test_separates(struct region *r, const struct access *first,
                             const struct access *second, int depth)
{
    return separates(r, first, second, depth, fails_banerjee);
}
