#include "passes/analysis/forms.h"

static struct expr *bare(struct expr *e)
{
    while (e->op == OP_CONVERT && e->fits)
        e = e->args[0];
    return e;
}

struct expr *low_part(struct expr *e, enum type type)
{
    while (e->op == OP_CONVERT && !type_is_float(e->type) && !type_is_float(e->args[0]->type) &&
           type != TYPE_BOOL && type_bits(e->type) >= type_bits(type) &&
           type_bits(e->args[0]->type) >= type_bits(type))
        e = e->args[0];
    return e;
}

static bool are_equal(struct expr *a, struct expr *b)
{
    if (a->op == OP_INTEGER && b->op == OP_INTEGER)
        return a->integer == b->integer && (a->integer >= 0 || a->type == b->type);
    return expr_same_value(bare(a), bare(b));
}

/* "LEFT OP RIGHT ? IF_TRUE : IF_FALSE", turned so that only LEFT has the old value, and that
   integers are tested with <, <= or !=. */
struct choice {
    enum op op;
    struct expr *left, *right, *if_true, *if_false;
};

static bool as_choice(struct region *r, struct expr *e, const struct var *old,
                      struct choice *choice)
{
    e = as_selection(r, e);
    if (e->op != OP_SELECT || !op_compares(e->args[0]->op))
        return false;
    struct expr *test = e->args[0];
    if (expr_uses(test->args[0], old) == expr_uses(test->args[1], old))
        return false;
    if (expr_uses(test->args[1], old))
        test = expr_binary(r, op_mirrored(test->op), test->args[1], test->args[0]);
    const bool is_negated =
        !type_is_float(test->args[0]->type) &&
        (test->op == OP_GREATER || test->op == OP_GREATER_EQUAL || test->op == OP_EQUAL);
    if (is_negated)
        test = expr_unary(r, OP_NOT, test);
    if (!op_compares(test->op))
        return false;
    *choice = (struct choice){test->op, test->args[0], test->args[1],
                              low_part(e->args[1 + is_negated], old->type),
                              low_part(e->args[2 - is_negated], old->type)};
    return true;
}

/* Return the new value if CHOICE keeps the least or the greatest, and otherwise null. */
static struct expr *match_extreme(struct region *r, const struct choice *choice, struct tally *form)
{
    struct var *old = old_value(form);
    struct expr *candidate = bare(choice->right);
    const bool keeps_if_true = choice->if_true->var == old;
    const bool is_less = choice->op == OP_LESS || choice->op == OP_LESS_EQUAL;
    if (bare(choice->left)->var != old || choice->op >= OP_EQUAL ||
        (!keeps_if_true && choice->if_false->var != old) ||
        !are_equal(keeps_if_true ? choice->if_false : choice->if_true,
                   low_part(candidate, old->type)))
        return NULL;
    if (type_is_float(old->type) ? keeps_if_true || candidate->type != old->type ||
                                       (choice->op != OP_LESS && choice->op != OP_GREATER)
                                 : !type_holds(old->type, candidate->type))
        return NULL;
    form->how.op = is_less == keeps_if_true ? OP_MIN : OP_MAX;
    return expr_binary(r, form->how.op, expr_convert(r, old->type, candidate), expr_var(r, old));
}

/* Return what SUM adds to OLD, if that is never negative; null otherwise.  If IS_EXACT, SUM must
   not wrap around either. */
static struct expr *added_term(struct expr *sum, const struct var *old, bool is_exact)
{
    if (sum->op != OP_ADD || expr_uses(sum->args[0], old) == expr_uses(sum->args[1], old))
        return NULL;
    const int side = expr_uses(sum->args[1], old);
    struct expr *term = bare(sum->args[!side]);
    const struct expr *base =
        is_exact ? bare(sum->args[side]) : low_part(sum->args[side], old->type);
    const bool is_small =
        term->op == OP_INTEGER
            ? term->integer > 0 && term->integer <= type_max(old->type)
            : !type_is_signed(term->type) && type_bits(term->type) <= type_bits(old->type);
    const bool may_wrap =
        !type_is_signed(sum->type) && type_bits(sum->type) <= type_bits(old->type);
    return base->var == old && is_small && !(is_exact && may_wrap) ? term : NULL;
}

/* The least value for which the test of CHOICE fails. */
static struct expr *first_failing(struct region *r, const struct choice *choice, enum type type)
{
    struct expr *bound = expr_convert(r, TYPE_I64, choice->right);
    if (choice->op == OP_NOT_EQUAL)
        return expr_is_integer(bound, type_max(type)) ? bound : NULL;
    return expr_binary(r, OP_ADD, bound, expr_index(r, choice->op == OP_LESS_EQUAL));
}

/* "old < limit ? old + 1 : old", or "old < limit - step ? old + step : limit". */
static struct expr *match_guarded_count(struct region *r, const struct choice *choice,
                                        struct tally *form)
{
    const struct var *old = old_value(form);
    struct expr *step = added_term(choice->if_true, old, false);
    struct expr *end = first_failing(r, choice, old->type);
    if (!step || step->op != OP_INTEGER || !end)
        return NULL;
    form->keeps_excess = choice->if_false->var == old;
    form->limit = form->keeps_excess ? end : expr_convert(r, TYPE_I64, choice->if_false);
    if (!expr_is_invariant(r, form->limit) ||
        (choice->right->type == TYPE_U64 && !expr_equal(form->limit, end)))
        return NULL;
    const struct poly gap = poly_subtract(r, poly_modular(r, form->limit, NULL, NULL),
                                          poly_modular(r, end, NULL, NULL));
    const int64_t short_by = step->integer - poly_constant_part(gap);
    return !poly_degree(gap) && (short_by == 0 || short_by == 1) ? step : NULL;
}

/* "old + term < limit ? old + term : limit" */
static struct expr *match_clamped_sum(struct region *r, const struct choice *choice,
                                      struct tally *form)
{
    const struct var *old = old_value(form);
    struct expr *term = added_term(bare(choice->left), old, true);
    struct expr *kept = added_term(choice->if_true, old, false);
    form->limit = expr_convert(r, TYPE_I64, choice->right);
    if (!term || !kept || !are_equal(term, kept) || choice->op == OP_NOT_EQUAL)
        return NULL;
    if (choice->op == OP_LESS && form->limit->op == OP_INTEGER &&
        expr_is_integer(choice->if_false, form->limit->integer - 1))
        form->limit = expr_index(r, choice->if_false->integer);
    else if (!are_equal(choice->if_false, choice->right))
        return NULL;
    /* A term of zero would leave no trace that the element must be clamped. */
    return term->op == OP_INTEGER || expr_is_integer(form->limit, type_max(old->type)) ? term
                                                                                       : NULL;
}

/* A sum with a choice in it, such as "old + (old < limit)", as a choice between sums. */
static struct expr *choice_outermost(struct region *r, struct expr *e, const struct var *old)
{
    for (int side = 0; side < 2 && e->op == OP_ADD && !type_is_float(e->type); side++) {
        struct expr *inner = as_selection(r, low_part(e->args[side], old->type));
        struct expr *arms[] = {expr_integer(r, e->type, 1), expr_integer(r, e->type, 0)};
        struct expr *test = inner->op == OP_SELECT ? inner->args[0] : bare(e->args[side]);
        if (!op_compares(test->op) || !expr_uses(test, old))
            continue;
        for (int i = 0; i < 2; i++) {
            arms[i] =
                inner->op == OP_SELECT ? expr_convert(r, e->type, inner->args[i + 1]) : arms[i];
            arms[i] = expr_binary(r, OP_ADD, arms[i], e->args[!side]);
        }
        return expr_select(r, test, arms[0], arms[1]);
    }
    return e;
}

struct expr *match_form(struct region *r, struct expr *e, struct tally *form)
{
    struct var *old = old_value(form);
    struct choice choice;
    if (expr_is_invariant(r, e)) {
        form->kind = TALLY_MARKING;
        form->limit = e;
        return expr_index(r, 1);
    }
    if (old->type == TYPE_BOOL || old->type == TYPE_POINTER || old->type == TYPE_LONG_DOUBLE)
        return NULL;
    if (is_accumulated(&form->how, e) && form->how.op != OP_VAR)
        return e;

    form->how.function = NULL;
    if (!as_choice(r, choice_outermost(r, low_part(e, old->type), old), old, &choice))
        return NULL;
    struct expr *extreme = match_extreme(r, &choice, form);
    if (extreme || type_is_float(old->type) || type_is_float(choice.right->type) ||
        type_size(old->type) > 4 || !expr_is_invariant(r, choice.right))
        return extreme;
    form->kind = TALLY_SATURATING;
    form->how.op = OP_ADD;
    return bare(choice.left)->var == old ? match_guarded_count(r, &choice, form)
                                         : match_clamped_sum(r, &choice, form);
}

bool have_one_form(const struct tally *a, const struct tally *b)
{
    return a->kind == b->kind && old_value(a)->type == old_value(b)->type &&
           a->how.op == b->how.op && a->how.function == b->how.function &&
           a->keeps_excess == b->keeps_excess && (!a->limit || expr_equal(a->limit, b->limit));
}
