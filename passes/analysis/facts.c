#include "passes/analysis/facts.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/context.h"

/* More cases than this are merged into one. */
enum {
    MAX_CASES = 16
};

/* What assume_moderate allows. */
enum {
    MODERATE_BITS = 42
};

static bool is_integer(enum type type)
{
    return !type_is_float(type) && type != TYPE_POINTER;
}

void visit_leaves(struct expr *e, expr_visitor *visit, void *data)
{
    if (e->op == OP_INTEGER || !is_integer(e->type))
        return;
    const bool is_opaque = e->op == OP_VAR || e->op == OP_LOAD || e->op == OP_INVOKE ||
                           e->op == OP_BIT_OR || e->op == OP_BIT_XOR ||
                           !is_integer(e->args[0]->type);
    if (is_opaque)
        visit(e, data);
    for (int i = e->op == OP_SELECT; i < e->arity && !is_opaque; i++)
        visit_leaves(e->args[i], visit, data);
}

bool is_relevant(const struct symbols *symbols, const struct expr *leaf)
{
    FOR_EACH_ITEM (struct expr, known, symbols->relevant)
        if (expr_same_value(known, leaf))
            return true;
    return false;
}

struct search {
    const struct symbols *symbols;
    bool is_found;
};

static void find_relevant(struct expr *leaf, void *data)
{
    struct search *search = data;
    search->is_found |= is_relevant(search->symbols, leaf);
}

bool has_relevant_leaf(const struct symbols *symbols, struct expr *e)
{
    struct search search = {symbols, false};
    visit_leaves(e, find_relevant, &search);
    return search.is_found;
}

isl_set *facts_none(const struct region *r)
{
    return isl_set_universe(isl_space_set_alloc(r->analysis->ctx, 0, 0));
}

isl_id *symbol_id(const struct region *r, struct symbol *symbol)
{
    return isl_id_alloc(r->analysis->ctx, "symbol", symbol);
}

isl_pw_aff *symbol_value(const struct region *r, struct symbol *symbol)
{
    return isl_pw_aff_param_on_domain_id(facts_none(r), symbol_id(r, symbol));
}

struct symbol *symbol_at(isl_set *facts, int position)
{
    isl_id *id = isl_set_get_dim_id(facts, isl_dim_param, (unsigned)position);
    struct symbol *symbol = isl_id_get_user(id);
    isl_id_free(id);
    return symbol;
}

static isl_pw_aff *constant(const struct region *r, int64_t value)
{
    return isl_pw_aff_val_on_domain(facts_none(r), isl_val_int_from_si(r->analysis->ctx, value));
}

static isl_pw_aff *power_of_two(const struct region *r, int exponent)
{
    return isl_pw_aff_val_on_domain(facts_none(r),
                                    isl_val_2exp(isl_val_int_from_si(r->analysis->ctx, exponent)));
}

/* These two only look at their operands. */
static isl_set *at_most(isl_pw_aff *a, isl_pw_aff *b)
{
    return isl_pw_aff_le_set(isl_pw_aff_copy(a), isl_pw_aff_copy(b));
}

static isl_set *natural(isl_pw_aff *a)
{
    return isl_pw_aff_nonneg_set(isl_pw_aff_copy(a));
}

/* LOW <= VALUE < END, where VALUE is only looked at. */
static isl_set *between(isl_pw_aff *low, isl_pw_aff *value, isl_pw_aff *end)
{
    return isl_set_intersect(isl_pw_aff_le_set(low, isl_pw_aff_copy(value)),
                             isl_pw_aff_lt_set(isl_pw_aff_copy(value), end));
}

static isl_set *in_bits(const struct region *r, isl_pw_aff *value, int bits, bool is_signed)
{
    isl_pw_aff *end = power_of_two(r, bits - is_signed);
    return between(is_signed ? isl_pw_aff_neg(isl_pw_aff_copy(end)) : constant(r, 0), value, end);
}

static isl_set *in_type(const struct region *r, isl_pw_aff *value, enum type type)
{
    return in_bits(r, value, type_bits(type), type_is_signed(type));
}

/* YES where CONDITION holds, and NO elsewhere. */
static isl_set *cases(isl_set *condition, isl_set *yes, isl_set *no)
{
    yes = isl_set_intersect(yes, isl_set_copy(condition));
    return isl_set_union(yes, isl_set_subtract(no, condition));
}

struct symbol *symbol_of(struct symbols *symbols, struct expr *e)
{
    struct region *r = symbols->r;
    FOR_EACH_ITEM (struct symbol, symbol, symbols->all)
        if (expr_same_value(symbol->e, e))
            return symbol;
    struct symbol *symbol = NEW(r->arena, struct symbol);
    symbol->e = e;
    list_add(r->arena, &symbols->all, symbol);

    const bool is_signed = type_is_signed(e->type);
    const bool is_moderate = type_size(e->type) == 8 && expr_is_invariant(r, e);
    isl_pw_aff *value = symbol_value(r, symbol);
    symbols->limits = isl_set_intersect(
        symbols->limits,
        in_bits(r, value, is_moderate ? MODERATE_BITS + is_signed : type_bits(e->type), is_signed));
    isl_pw_aff_free(value);
    return symbol;
}

/* Is nothing that FACTS and the types allow outside CLAIM? */
static bool implies(const struct symbols *symbols, isl_set *facts, isl_set *claim)
{
    return set_was_empty(isl_set_subtract(
        isl_set_intersect(isl_set_copy(facts), isl_set_copy(symbols->limits)), claim));
}

/* Return the symbol for E, of which nothing is known yet.  The far ends of wide types stay out of
   the facts, where they would only multiply the cases. */
static isl_pw_aff *unknown(struct symbols *symbols, isl_set **facts, struct expr *e)
{
    isl_pw_aff *value = symbol_value(symbols->r, symbol_of(symbols, e));
    if (type_size(e->type) <= 2)
        *facts = isl_set_intersect(*facts, in_type(symbols->r, value, e->type));
    else if (!type_is_signed(e->type))
        *facts = isl_set_intersect(*facts, natural(value));
    return value;
}

/* Where LOST is what wrapping around in TYPE takes from a value that is near that type. */
static isl_set *wraps_or_not(const struct symbols *symbols, isl_pw_aff *lost, enum type type)
{
    isl_pw_aff *size = isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(lost)), isl_pw_aff_copy(lost));
    isl_set *wraps = isl_pw_aff_eq_set(size, power_of_two(symbols->r, type_bits(type)));
    return isl_set_union(isl_pw_aff_zero_set(isl_pw_aff_copy(lost)),
                         isl_set_intersect(wraps, isl_set_copy(symbols->limits)));
}

/* Return the value of E, given that it is VALUE but for wrap-around. */
static isl_pw_aff *wrapped(struct symbols *symbols, isl_set **facts, struct expr *e,
                           isl_pw_aff *value)
{
    const struct region *r = symbols->r;
    if (implies(symbols, *facts, in_type(r, value, e->type)))
        return value;

    const int bits = type_bits(e->type);
    isl_pw_aff *end =
        isl_pw_aff_add(power_of_two(r, bits), power_of_two(r, bits - type_is_signed(e->type)));
    isl_set *near = between(isl_pw_aff_neg(power_of_two(r, bits)), value, end);
    const bool is_near = implies(symbols, *facts, near);
    isl_pw_aff *result = unknown(symbols, facts, e);
    isl_pw_aff *lost = isl_pw_aff_sub(value, isl_pw_aff_copy(result));
    if (is_near && !expr_is_invariant(r, e))
        *facts = isl_set_intersect(*facts, wraps_or_not(symbols, lost, e->type));
    isl_pw_aff_free(lost);
    *facts = facts_simplify(*facts);
    return result;
}

static isl_set *as_selection(struct symbols *symbols, isl_set *facts, struct symbol *result,
                             struct expr *condition, struct expr *if_true, struct expr *if_false)
{
    isl_set *yes = facts_given(symbols, isl_set_copy(facts), condition, true);
    isl_set *no = facts_given(symbols, facts, condition, false);
    return isl_set_union(facts_equate(symbols, yes, result, if_true),
                         facts_equate(symbols, no, result, if_false));
}

/* Where RESULT is the quotient or shift E, by a constant. */
static isl_set *quotient(struct symbols *symbols, isl_set **facts, struct expr *e,
                         isl_pw_aff *result)
{
    const struct region *r = symbols->r;
    const int64_t k = e->args[1]->integer, size = e->op == OP_SHIFT_RIGHT ? (int64_t)1 << k : k;
    isl_pw_aff *dividend = facts_evaluate(symbols, facts, e->args[0]);
    isl_pw_aff *rest = isl_pw_aff_sub(isl_pw_aff_copy(dividend),
                                      isl_pw_aff_mul(isl_pw_aff_copy(result), constant(r, size)));
    isl_set *holds = between(constant(r, 0), rest, constant(r, size));
    if (e->op == OP_DIVIDE && type_is_signed(e->type))
        holds =
            cases(natural(dividend), holds, between(constant(r, 1 - size), rest, constant(r, 1)));
    isl_pw_aff_free(dividend);
    isl_pw_aff_free(rest);
    return holds;
}

/* Where RESULT may be the remainder E. */
static isl_set *remainder_of(struct symbols *symbols, isl_set **facts, struct expr *e,
                             isl_pw_aff *result)
{
    const struct region *r = symbols->r;
    isl_pw_aff *divisor = facts_evaluate(symbols, facts, e->args[1]);
    if (!type_is_signed(e->type))
        return between(constant(r, 0), result, divisor);
    isl_pw_aff *size = isl_pw_aff_max(isl_pw_aff_neg(isl_pw_aff_copy(divisor)), divisor);
    isl_pw_aff *least = isl_pw_aff_sub(constant(r, 1), isl_pw_aff_copy(size));
    return cases(isl_pw_aff_nonneg_set(facts_evaluate(symbols, facts, e->args[0])),
                 between(constant(r, 0), result, size), between(least, result, constant(r, 1)));
}

/* Where RESULT may be the bitwise conjunction E. */
static isl_set *masked(struct symbols *symbols, isl_set **facts, struct expr *e, isl_pw_aff *result)
{
    const struct region *r = symbols->r;
    isl_pw_aff *mask = facts_evaluate(symbols, facts, e->args[!expr_is_invariant(r, e->args[0])]);
    isl_set *holds = cases(natural(mask), isl_set_intersect(natural(result), at_most(result, mask)),
                           facts_none(r));
    isl_pw_aff_free(mask);
    return holds;
}

/* Where RESULT is the minimum, maximum or magnitude E. */
static isl_set *extreme(struct symbols *symbols, isl_set **facts, struct expr *e,
                        isl_pw_aff *result)
{
    isl_pw_aff *a = facts_evaluate(symbols, facts, e->args[0]);
    isl_pw_aff *b = e->op == OP_ABS ? isl_pw_aff_neg(isl_pw_aff_copy(a))
                                    : facts_evaluate(symbols, facts, e->args[1]);
    return isl_pw_aff_eq_set(isl_pw_aff_copy(result),
                             (e->op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max)(a, b));
}

typedef isl_set *definition(struct symbols *symbols, isl_set **facts, struct expr *e,
                            isl_pw_aff *result);

static definition *definition_of(const struct expr *e)
{
    const int64_t k = e->arity == 2 && e->args[1]->op == OP_INTEGER ? e->args[1]->integer : 0;
    switch (e->op) {
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
        return k > 0 ? quotient : NULL;
    case OP_SHIFT_RIGHT:
        return k > 0 && k < type_bits(e->type) - 1 ? quotient : NULL;
    case OP_REMAINDER:
        return remainder_of;
    case OP_BIT_AND:
        return masked;
    case OP_MIN:
    case OP_MAX:
    case OP_ABS:
        return extreme;
    default:
        return NULL;
    }
}

/* Return the value of E, which a polynomial does not take apart. */
static isl_pw_aff *atom_value(struct symbols *symbols, isl_set **facts, struct expr *e)
{
    struct region *r = symbols->r;
    isl_pw_aff *result = unknown(symbols, facts, e);
    struct expr *truth = e->op == OP_CONVERT && e->args[0]->type == TYPE_BOOL ? e->args[0] : e;
    definition *define = definition_of(e);
    if (define) {
        isl_set *holds = define(symbols, facts, e, result);
        *facts = facts_simplify(isl_set_intersect(*facts, holds));
    } else if (e->op == OP_SELECT) {
        *facts = as_selection(symbols, *facts, symbol_of(symbols, e), e->args[0], e->args[1],
                              e->args[2]);
    } else if (truth != e || op_compares(e->op) || e->op == OP_AND || e->op == OP_OR) {
        *facts = as_selection(symbols, *facts, symbol_of(symbols, e), truth, expr_index(r, 1),
                              expr_index(r, 0));
    }
    return result;
}

static bool is_not_integer(const struct expr *atom, const void *data)
{
    (void)data;
    return !is_integer(atom->type);
}

static isl_pw_aff *term_value(struct symbols *symbols, isl_set **facts, struct term term)
{
    struct region *r = symbols->r;
    isl_pw_aff *factor = constant(r, term.coefficient);
    if (term.degree == 0)
        return factor;
    if (term.degree == 1)
        return isl_pw_aff_mul(factor, facts_evaluate(symbols, facts, term.atoms[0]));
    term.coefficient = 1;
    return isl_pw_aff_mul(factor, unknown(symbols, facts, poly_to_expr(r, poly_term(r, &term))));
}

isl_pw_aff *facts_evaluate(struct symbols *symbols, isl_set **facts, struct expr *e)
{
    struct region *r = symbols->r;
    if (e->op == OP_INTEGER && e->integer < 0 && !type_is_signed(e->type))
        return isl_pw_aff_add(constant(r, e->integer), power_of_two(r, type_bits(e->type)));
    if (e->op == OP_INTEGER)
        return constant(r, e->integer);
    bool is_exact;
    const struct poly p = poly_modular(r, e, NULL, &is_exact);
    if (poly_any_atom(p, is_not_integer, NULL))
        return unknown(symbols, facts, e);
    if (p.count == 1 && p.terms->degree == 1 && expr_equal(p.terms->atoms[0], e))
        return atom_value(symbols, facts, e);

    isl_pw_aff *sum = constant(r, 0);
    for (int i = 0; i < p.count; i++)
        sum = isl_pw_aff_add(sum, term_value(symbols, facts, p.terms[i]));
    return is_exact ? sum : wrapped(symbols, facts, e, sum);
}

isl_set *facts_equate(struct symbols *symbols, isl_set *facts, struct symbol *symbol,
                      struct expr *e)
{
    isl_pw_aff *value = facts_evaluate(symbols, &facts, e);
    return facts_simplify(
        isl_set_intersect(facts, isl_pw_aff_eq_set(symbol_value(symbols->r, symbol), value)));
}

isl_set *facts_given(struct symbols *symbols, isl_set *facts, struct expr *condition, bool wanted)
{
    struct region *r = symbols->r;
    if (!has_relevant_leaf(symbols, condition))
        return facts;
    if (condition->op == OP_NOT)
        return facts_given(symbols, facts, condition->args[0], !wanted);
    if (condition->op == OP_AND || condition->op == OP_OR) {
        const bool goes_on = condition->op == OP_AND;
        isl_set *both = facts_given(symbols, isl_set_copy(facts), condition->args[0], goes_on);
        both = facts_given(symbols, both, condition->args[1], wanted);
        if (wanted != goes_on)
            return facts_simplify(
                isl_set_union(both, facts_given(symbols, facts, condition->args[0], wanted)));
        isl_set_free(facts);
        return both;
    }

    const bool compares = op_compares(condition->op);
    if (compares && !is_integer(condition->args[0]->type))
        return facts;
    isl_pw_aff *left = facts_evaluate(symbols, &facts, compares ? condition->args[0] : condition);
    isl_pw_aff *right =
        compares ? facts_evaluate(symbols, &facts, condition->args[1]) : constant(r, 0);
    isl_set *truth = affine_comparison(compares ? condition->op : OP_NOT_EQUAL, left, right);
    return facts_simplify((wanted ? isl_set_intersect : isl_set_subtract)(facts, truth));
}

isl_set *facts_forget(isl_set *facts, symbol_test *test, const void *data)
{
    bool has_changed = false;
    for (int i = isl_set_dim(facts, isl_dim_param) - 1; i >= 0 && facts; i--) {
        if (test(symbol_at(facts, i), data)) {
            facts = isl_set_remove_dims(facts, isl_dim_param, (unsigned)i, 1);
            has_changed = true;
        }
    }
    return has_changed ? facts_simplify(facts) : facts;
}

isl_set *facts_simplify(isl_set *facts)
{
    facts = isl_set_coalesce(isl_set_remove_divs(facts));
    return isl_set_n_basic_set(facts) > MAX_CASES
               ? isl_set_from_basic_set(isl_set_simple_hull(facts))
               : facts;
}
