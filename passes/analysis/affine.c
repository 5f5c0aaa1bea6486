#include "passes/analysis/affine.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"

/* Each selection can double the pieces of a function. */
enum {
    MAX_PIECES = 8
};

isl_id *var_id(struct region *r, struct var *var)
{
    return isl_id_alloc(r->analysis->ctx, var->name ? var->name : "t", var);
}

static isl_val *value_of(const struct region *r, int64_t value)
{
    return isl_val_int_from_si(r->analysis->ctx, value);
}

static isl_set *everywhere(const struct scope *scope)
{
    return isl_set_universe(isl_set_get_space(scope->domain));
}

static isl_pw_aff *constant(struct region *r, const struct scope *scope, int64_t value)
{
    return isl_pw_aff_val_on_domain(everywhere(scope), value_of(r, value));
}

static isl_pw_aff *parameter(struct region *r, const struct scope *scope, struct expr *e)
{
    struct var *var = var_derived(r, e, NULL);
    assume_moderate(r, var);
    return isl_pw_aff_param_on_domain_id(everywhere(scope), var_id(r, var));
}

static isl_pw_aff *counter(const struct scope *scope, const struct var *var)
{
    for (int depth = 0; depth < scope->depth; depth++)
        if (scope->loops[depth]->var == var)
            return isl_pw_aff_var_on_domain(
                isl_local_space_from_space(isl_set_get_space(scope->domain)), isl_dim_set,
                (unsigned)depth);
    return NULL;
}

static isl_pw_aff *affine_of(struct region *r, const struct scope *scope, struct expr *e,
                             struct list *obligations)
{
    return affine_of_poly(r, scope, poly_exact(r, e, obligations), obligations);
}

/* Combine two functions, either of which may be null. */
static isl_pw_aff *both(isl_pw_aff *(*combine)(isl_pw_aff *, isl_pw_aff *), isl_pw_aff *a,
                        isl_pw_aff *b)
{
    if (a && b)
        return combine(a, b);
    isl_pw_aff_free(a);
    return isl_pw_aff_free(b);
}

static bool is_new_wide_input(const struct expr *e, const void *data)
{
    const struct region *r = data;
    return e->var && type_size(e->type) == 8 && list_find(&r->analysis->parameters, e->var) < 0;
}

isl_set *affine_comparison(enum op op, isl_pw_aff *left, isl_pw_aff *right)
{
    static isl_set *(*const compare[])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LESS] = isl_pw_aff_lt_set,    [OP_LESS_EQUAL] = isl_pw_aff_le_set,
        [OP_GREATER] = isl_pw_aff_gt_set, [OP_GREATER_EQUAL] = isl_pw_aff_ge_set,
        [OP_EQUAL] = isl_pw_aff_eq_set,   [OP_NOT_EQUAL] = isl_pw_aff_ne_set};
    if (left && right)
        return compare[op](left, right);
    isl_pw_aff_free(left);
    isl_pw_aff_free(right);
    return NULL;
}

/* Return where CONDITION holds, or null if that is not affine. */
static isl_set *truth_of(struct region *r, const struct scope *scope, struct expr *e,
                         struct list *obligations)
{
    if (e->op == OP_INTEGER)
        return e->integer ? everywhere(scope) : isl_set_empty(isl_set_get_space(scope->domain));
    if (e->op == OP_AND || e->op == OP_OR)
        return (e->op == OP_AND ? isl_set_intersect
                                : isl_set_union)(truth_of(r, scope, e->args[0], obligations),
                                                 truth_of(r, scope, e->args[1], obligations));

    /* A wide constant might be a hash or a limit, too large to be a parameter. */
    const bool is_invariant = expr_is_invariant(r, e);
    if (op_compares(e->op) && !type_is_float(e->args[0]->type) &&
        !(is_invariant && expr_any(e, is_new_wide_input, r)))
        return affine_comparison(e->op, affine_of(r, scope, e->args[0], obligations),
                                 affine_of(r, scope, e->args[1], obligations));
    return is_invariant ? isl_pw_aff_pos_set(parameter(r, scope, e)) : NULL;
}

/* Return E, whose second operand is a positive constant, if it divides by one. */
static isl_pw_aff *quotient_of(struct region *r, const struct scope *scope, struct expr *e,
                               struct list *obligations)
{
    int64_t divisor = e->args[1]->integer;
    if (e->op == OP_SHIFT_RIGHT)
        divisor = divisor < 62 ? (int64_t)1 << divisor : 0;
    if (e->op == OP_BIT_AND)
        divisor = divisor < INT32_MAX && (divisor & (divisor + 1)) == 0 ? divisor + 1 : 0;
    isl_pw_aff *dividend = divisor ? affine_of(r, scope, e->args[0], obligations) : NULL;
    if (!dividend)
        return NULL;

    if (e->op == OP_BIT_AND || (e->op == OP_REMAINDER && !type_is_signed(e->type)))
        return isl_pw_aff_mod_val(dividend, value_of(r, divisor));
    if (e->op == OP_REMAINDER)
        return isl_pw_aff_tdiv_r(dividend, constant(r, scope, divisor));
    if (e->op == OP_DIVIDE && type_is_signed(e->type))
        return isl_pw_aff_tdiv_q(dividend, constant(r, scope, divisor));
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(dividend, value_of(r, divisor)));
}

static isl_pw_aff *selection_of(struct region *r, const struct scope *scope, struct expr *e,
                                struct list *obligations)
{
    isl_set *truth = truth_of(r, scope, e->args[0], obligations);
    if (!truth)
        return NULL;
    return isl_pw_aff_cond(isl_set_indicator_function(truth),
                           affine_of(r, scope, e->args[1], obligations),
                           affine_of(r, scope, e->args[2], obligations));
}

static isl_pw_aff *operation_of(struct region *r, const struct scope *scope, struct expr *e,
                                struct list *obligations)
{
    switch (e->op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_FLOOR_DIVIDE:
    case OP_SHIFT_RIGHT:
    case OP_BIT_AND:
        if (e->args[1]->op != OP_INTEGER || e->args[1]->integer <= 0)
            return NULL;
        return quotient_of(r, scope, e, obligations);
    case OP_MIN:
    case OP_MAX:
        return both(e->op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max,
                    affine_of(r, scope, e->args[0], obligations),
                    affine_of(r, scope, e->args[1], obligations));
    case OP_SELECT:
        return selection_of(r, scope, e, obligations);
    case OP_CONVERT:
        if (e->args[0]->type != TYPE_BOOL)
            return NULL;
        return isl_set_indicator_function(truth_of(r, scope, e->args[0], obligations));
    default:
        return NULL;
    }
}

static isl_pw_aff *atom_of(struct region *r, const struct scope *scope, struct expr *atom,
                           struct list *obligations)
{
    if (atom->var && atom->var->kind == VAR_COUNTER)
        return counter(scope, atom->var);
    if (!expr_is_stable(r, atom) || atom->type == TYPE_POINTER)
        return NULL;

    const bool is_invariant = expr_is_invariant(r, atom);
    const int before = obligations->count;
    isl_pw_aff *value = is_invariant && expr_any(atom, is_new_wide_input, r)
                            ? NULL
                            : operation_of(r, scope, atom, obligations);
    if (value)
        value = isl_pw_aff_coalesce(isl_pw_aff_gist(value, isl_set_copy(scope->domain)));
    if (value && isl_pw_aff_n_piece(value) <= MAX_PIECES)
        return value;
    isl_pw_aff_free(value);
    obligations->count = before;
    return is_invariant ? parameter(r, scope, atom) : NULL;
}

/* Move the terms of P that have pointers to a polynomial of their own. */
static struct poly take_pointers(struct region *r, struct poly *p)
{
    struct poly pointers = {0};
    for (int i = 0; i < p->count; i++) {
        const struct poly term = poly_term(r, &p->terms[i]);
        if (poly_any_atom(term, expr_is_pointer, NULL))
            pointers = poly_add(r, pointers, term);
    }
    *p = poly_subtract(r, *p, pointers);
    return pointers;
}

/* Addresses are too large to be parameters, but the distances between them are not. */
static isl_pw_aff *distance_of(struct region *r, const struct scope *scope, struct poly pointers)
{
    uint64_t weight = 0;
    for (int i = 0; i < pointers.count; i++)
        weight += (uint64_t)pointers.terms[i].coefficient;
    struct expr *distance = expr_convert(r, TYPE_I64, poly_to_wrapping_expr(r, pointers));
    return weight == 0 && expr_is_invariant(r, distance) ? parameter(r, scope, distance) : NULL;
}

/* Return TERM without its coefficient. */
static isl_pw_aff *monomial_of(struct region *r, const struct scope *scope, struct term term,
                               struct list *obligations)
{
    if (term.degree < 2)
        return term.degree ? atom_of(r, scope, term.atoms[0], obligations) : constant(r, scope, 1);
    term.coefficient = 1;
    struct expr *product = poly_to_expr(r, poly_term(r, &term));
    return expr_is_invariant(r, product) ? parameter(r, scope, product) : NULL;
}

isl_pw_aff *affine_of_poly(struct region *r, const struct scope *scope, struct poly p,
                           struct list *obligations)
{
    const struct poly pointers = take_pointers(r, &p);
    isl_pw_aff *sum = pointers.count ? distance_of(r, scope, pointers) : constant(r, scope, 0);
    for (int i = 0; i < p.count && sum; i++) {
        isl_pw_aff *monomial = monomial_of(r, scope, p.terms[i], obligations);
        if (monomial)
            monomial = isl_pw_aff_scale_val(monomial, value_of(r, p.terms[i].coefficient));
        sum = both(isl_pw_aff_add, sum, monomial);
    }
    return sum;
}

static struct interval exactly(isl_pw_aff *value)
{
    return (struct interval){value, isl_pw_aff_copy(value)};
}

bool interval_is_exact(struct interval interval)
{
    return interval.low && interval.low == interval.high;
}

void interval_free(struct interval interval)
{
    isl_pw_aff_free(interval.low);
    isl_pw_aff_free(interval.high);
}

isl_map *values_within(struct interval bounds, int width)
{
    if (!bounds.low || !bounds.high) {
        interval_free(bounds);
        return NULL;
    }
    if (interval_is_exact(bounds) && width == 1) {
        isl_pw_aff_free(bounds.high);
        return isl_map_from_pw_aff(bounds.low);
    }
    isl_ctx *ctx = isl_pw_aff_get_ctx(bounds.low);
    isl_pw_aff *high =
        isl_pw_aff_add_constant_val(bounds.high, isl_val_int_from_si(ctx, width - 1));
    isl_map *from = isl_map_apply_range(isl_map_from_pw_aff(bounds.low),
                                        isl_map_lex_le(isl_space_set_alloc(ctx, 0, 1)));
    isl_map *to = isl_map_apply_range(isl_map_from_pw_aff(high),
                                      isl_map_lex_ge(isl_space_set_alloc(ctx, 0, 1)));
    return isl_map_intersect(from, to);
}

/* Return the tighter of two bounds, either of which may be missing. */
static isl_pw_aff *either(isl_pw_aff *(*tighter)(isl_pw_aff *, isl_pw_aff *), isl_pw_aff *a,
                          isl_pw_aff *b)
{
    return a && b ? tighter(a, b) : a ? a : b;
}

static bool is_never_negative(const struct scope *scope, isl_pw_aff *low)
{
    return low && set_was_empty(isl_set_subtract(isl_set_copy(scope->domain),
                                                 isl_pw_aff_nonneg_set(isl_pw_aff_copy(low))));
}

static struct interval remainder_bounds(struct region *r, const struct scope *scope, enum type type,
                                        struct interval dividend, struct interval divisor)
{
    isl_pw_aff *size = both(isl_pw_aff_max, isl_pw_aff_neg(divisor.low), divisor.high);
    isl_pw_aff *high = both(isl_pw_aff_sub, size, constant(r, scope, 1));
    const bool is_natural = !type_is_signed(type) || is_never_negative(scope, dividend.low);
    interval_free(dividend);
    return (struct interval){
        is_natural ? constant(r, scope, 0) : isl_pw_aff_neg(isl_pw_aff_copy(high)), high};
}

static struct interval mask_bounds(struct region *r, const struct scope *scope, struct interval a,
                                   struct interval b)
{
    isl_pw_aff *high =
        either(isl_pw_aff_min, is_never_negative(scope, a.low) ? isl_pw_aff_copy(a.high) : NULL,
               is_never_negative(scope, b.low) ? isl_pw_aff_copy(b.high) : NULL);
    interval_free(a);
    interval_free(b);
    return (struct interval){high ? constant(r, scope, 0) : NULL, high};
}

static struct interval quotient_bounds(struct region *r, const struct expr *e, struct interval a)
{
    const int64_t k = e->args[1]->integer;
    isl_val *divisor = value_of(r, e->op == OP_SHIFT_RIGHT ? (int64_t)1 << k : k);
    isl_pw_aff *low = isl_pw_aff_scale_down_val(a.low, isl_val_copy(divisor));
    isl_pw_aff *high = isl_pw_aff_scale_down_val(a.high, divisor);
    return (struct interval){isl_pw_aff_floor(low),
                             (e->op == OP_DIVIDE ? isl_pw_aff_ceil : isl_pw_aff_floor)(high)};
}

static isl_pw_aff *greatest_below(struct region *r, struct scope *scope, struct expr *limit)
{
    const struct interval bounds = interval_of(r, scope, limit);
    isl_pw_aff_free(bounds.low);
    return both(isl_pw_aff_sub, bounds.high, constant(r, scope, 1));
}

static struct interval operation_bounds(struct region *r, struct scope *scope, struct expr *e)
{
    const bool divides = (e->op == OP_DIVIDE || e->op == OP_SHIFT_RIGHT) &&
                         e->args[1]->op == OP_INTEGER && e->args[1]->integer > 0 &&
                         (e->op == OP_DIVIDE || e->args[1]->integer < 62);
    if (divides)
        return quotient_bounds(r, e, interval_of(r, scope, e->args[0]));
    if (e->op == OP_REVERSE)
        return (struct interval){constant(r, scope, 0), greatest_below(r, scope, e->args[1])};
    if (e->op != OP_MIN && e->op != OP_MAX && e->op != OP_SELECT && e->op != OP_REMAINDER &&
        e->op != OP_BIT_AND)
        return (struct interval){0};

    const struct interval a = interval_of(r, scope, e->args[e->arity - 2]);
    const struct interval b = interval_of(r, scope, e->args[e->arity - 1]);
    if (e->op == OP_REMAINDER)
        return remainder_bounds(r, scope, e->type, a, b);
    if (e->op == OP_BIT_AND)
        return mask_bounds(r, scope, a, b);
    return (struct interval){e->op == OP_MAX ? either(isl_pw_aff_max, a.low, b.low)
                                             : both(isl_pw_aff_min, a.low, b.low),
                             e->op == OP_MIN ? either(isl_pw_aff_min, a.high, b.high)
                                             : both(isl_pw_aff_max, a.high, b.high)};
}

/* Fill in what the type of E says about the missing ends of BOUNDS. */
static struct interval within_type(struct region *r, const struct scope *scope,
                                   const struct expr *e, struct interval bounds)
{
    const enum type type =
        e->op == OP_CONVERT && e->args[0]->type == TYPE_BOOL ? TYPE_BOOL : e->type;
    const bool is_narrow = type_size(type) <= 2;
    if (!bounds.low && (is_narrow || type == TYPE_U32))
        bounds.low = constant(r, scope, type_min(type));
    if (!bounds.high && is_narrow)
        bounds.high = constant(r, scope, type_max(type));
    return bounds;
}

static isl_pw_aff *discharged(struct region *r, struct scope *scope, struct poly p,
                              struct list obligations)
{
    isl_pw_aff *value = affine_of_poly(r, scope, p, &obligations);
    return value && discharge(r, scope, obligations) ? value : isl_pw_aff_free(value);
}

static struct interval term_bounds(struct region *r, struct scope *scope, const struct term *term)
{
    isl_pw_aff *value = discharged(r, scope, poly_term(r, term), (struct list){0});
    if (value || term->degree != 1 || term->atoms[0]->type == TYPE_POINTER)
        return exactly(value);

    struct expr *atom = term->atoms[0];
    const struct interval bounds = within_type(r, scope, atom, operation_bounds(r, scope, atom));
    isl_pw_aff *low = isl_pw_aff_scale_val(bounds.low, value_of(r, term->coefficient));
    isl_pw_aff *high = isl_pw_aff_scale_val(bounds.high, value_of(r, term->coefficient));
    return term->coefficient > 0 ? (struct interval){low, high} : (struct interval){high, low};
}

struct interval interval_of_poly(struct region *r, struct scope *scope, struct poly p)
{
    isl_pw_aff *value = discharged(r, scope, p, (struct list){0});
    if (value)
        return exactly(value);

    struct interval sum = {constant(r, scope, 0), constant(r, scope, 0)};
    for (int i = 0; i < p.count; i++) {
        const struct interval term = term_bounds(r, scope, &p.terms[i]);
        sum.low = both(isl_pw_aff_add, sum.low, term.low);
        sum.high = both(isl_pw_aff_add, sum.high, term.high);
    }
    return sum;
}

struct interval interval_of(struct region *r, struct scope *scope, struct expr *e)
{
    struct list obligations = {0};
    const struct poly p = poly_exact(r, e, &obligations);
    struct interval bounds = {0};
    if (discharge(r, scope, obligations))
        bounds = interval_of_poly(r, scope, p);
    else if (expr_is_invariant(r, e) && type_size(e->type) < 8)
        bounds = exactly(parameter(r, scope, e));
    return within_type(r, scope, e, bounds);
}

isl_set *where_may_be(struct region *r, struct scope *scope, struct expr *condition, bool wanted,
                      bool *is_exact)
{
    if (condition->op == OP_AND || condition->op == OP_OR) {
        isl_set *left = where_may_be(r, scope, condition->args[0], wanted, is_exact);
        isl_set *right = where_may_be(r, scope, condition->args[1], wanted, is_exact);
        const bool needs_both = (condition->op == OP_AND) == wanted;
        return isl_set_coalesce((needs_both ? isl_set_intersect : isl_set_union)(left, right));
    }

    struct list obligations = {0};
    isl_set *domain = isl_set_copy(scope->domain);
    isl_set *truth =
        expr_is_stable(r, condition) ? truth_of(r, scope, condition, &obligations) : NULL;
    if (truth && discharge(r, scope, obligations))
        return isl_set_coalesce((wanted ? isl_set_intersect : isl_set_subtract)(domain, truth));
    isl_set_free(truth);
    *is_exact = false;
    return domain;
}
