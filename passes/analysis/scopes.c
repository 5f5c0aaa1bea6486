#include "passes/analysis/scopes.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"

/* A domain in more pieces than this costs more than it tells. */
enum {
    MAX_DISJUNCTS = 8
};

static struct scope *scope_new(struct region *r, const struct scope *outer, isl_set *domain,
                               bool is_exact)
{
    struct scope *scope = NEW(r->arena, struct scope);
    *scope = *outer;
    scope->domain = keep_set(r, domain);
    scope->is_certain &= is_exact;
    scope->discharged.capacity = scope->discharged.count;
    return scope;
}

static struct scope *uncertain(struct region *r, struct scope *scope)
{
    return scope->is_certain ? scope_new(r, scope, isl_set_copy(scope->domain), false) : scope;
}

struct scope *scope_where(struct region *r, struct scope *scope, struct expr *condition,
                          bool wanted, bool *is_exact)
{
    bool is_known = true;
    isl_set *domain = where_may_be(r, scope, condition, wanted, &is_known);
    const bool is_useful = isl_set_n_basic_set(domain) <= MAX_DISJUNCTS &&
                           (is_known || isl_set_is_equal(domain, scope->domain) != isl_bool_true);
    *is_exact &= is_known && is_useful;
    if (is_useful)
        return scope_new(r, scope, domain, is_known);
    isl_set_free(domain);
    return uncertain(r, scope);
}

/* Return false if the loop S must go back to being uncounted. */
static bool discharge_requirement(struct region *r, const struct stmt *s, struct expr *requirement)
{
    if (requirement->op == OP_AND)
        return discharge_requirement(r, s, requirement->args[0]) &&
               discharge_requirement(r, s, requirement->args[1]);

    bool is_exact = true;
    isl_set *failing = where_may_be(r, s->scope, requirement, false, &is_exact);
    if (!is_exact || always_reaches(s->scope, failing)) {
        isl_set_free(failing);
        return false;
    }
    assume_outside(r, isl_set_params(failing),
                   arena_printf(r->arena, "'%s' wraps around or misses its bound",
                                s->loop->name ? s->loop->name : "the counter"));
    return true;
}

/* Constrain the last dimension of DOMAIN by BOUND, a function of the others, if it is not null. */
static isl_set *bounded_by(isl_set *domain, isl_pw_aff *bound, bool is_upper)
{
    if (!bound)
        return domain;
    isl_space *line = isl_space_set_alloc(isl_pw_aff_get_ctx(bound), 0, 1);
    isl_map *values = isl_map_apply_range(isl_map_from_pw_aff(bound),
                                          is_upper ? isl_map_lex_ge(line) : isl_map_lex_le(line));
    return isl_set_coalesce(isl_set_intersect(domain, isl_set_flatten(isl_map_wrap(values))));
}

static struct scope *loop_scope(struct region *r, struct stmt *s)
{
    struct scope *outer = s->scope;
    const struct interval lower = interval_of(r, outer, s->step > 0 ? s->first : s->last);
    const struct interval upper = interval_of(r, outer, s->step > 0 ? s->last : s->first);
    s->is_affine = interval_is_exact(lower) && interval_is_exact(upper) && !stmt_jumps_out(s);

    isl_set *domain = isl_set_add_dims(isl_set_copy(outer->domain), isl_dim_set, 1);
    domain = bounded_by(domain, isl_pw_aff_copy(lower.low), false);
    domain = bounded_by(domain, isl_pw_aff_copy(upper.high), true);
    interval_free(lower);
    interval_free(upper);

    if (s->requirement && !discharge_requirement(r, s, s->requirement))
        (s->loop->original ? s->loop->original : s->loop)->stays_uncounted = r->must_restart = true;
    s->requirement = NULL;

    struct scope *scope = scope_new(r, outer, domain, s->is_affine);
    scope->loops[scope->depth++] = s;
    return scope;
}

static bool scope_branch(struct region *r, struct stmt *s)
{
    s->is_affine = true;
    struct scope *yes = scope_where(r, s->scope, s->value, true, &s->is_affine);
    struct scope *no =
        s->otherwise ? scope_where(r, s->scope, s->value, false, &s->is_affine) : yes;
    if (!s->is_affine) {
        yes = uncertain(r, yes);
        no = uncertain(r, no);
    }
    return scope_statements(r, s->body, yes) && scope_statements(r, s->otherwise, no);
}

static bool scope_inside(struct region *r, struct stmt *s)
{
    switch (s->kind) {
    case STMT_IF:
        return scope_branch(r, s);
    case STMT_FOR:
        return scope_statements(r, s->body, loop_scope(r, s));
    case STMT_LOOP:
        return scope_statements(r, s->body, uncertain(r, s->scope));
    default:
        return scope_statements(r, s->body, s->scope);
    }
}

bool scope_statements(struct region *r, struct stmt *first, struct scope *scope)
{
    FOR_EACH_STMT (s, first) {
        s->scope = scope;
        if (!scope_inside(r, s) || !budget_held(r))
            return false;
        if (stmt_jumps_out(s))
            scope = uncertain(r, scope);
    }
    return true;
}

struct expr *is_last_time(struct region *r, const struct scope *scope, int depth)
{
    struct var *counters[MAX_DEPTH];
    isl_set *times = isl_set_copy(scope->domain);
    for (int i = 0; i < scope->depth; i++)
        counters[i] = scope->loops[i]->var;
    times = set_bind_dimensions(r, times, counters, depth);

    isl_multi_aff *forwards = isl_multi_aff_identity_on_domain_space(isl_set_get_space(times));
    for (int i = depth; i < scope->depth; i++)
        if (scope->loops[i]->step < 0)
            forwards = isl_multi_aff_set_at(forwards, i - depth,
                                            isl_aff_neg(isl_multi_aff_get_at(forwards, i - depth)));
    isl_set *last = isl_set_lexmax(
        isl_set_preimage_multi_aff(isl_set_copy(times), isl_multi_aff_copy(forwards)));
    last = isl_set_preimage_multi_aff(last, forwards);

    const int inner = scope->depth - depth;
    last = isl_set_params(set_bind_dimensions(r, last, counters + depth, inner));
    times = isl_set_params(set_bind_dimensions(r, times, counters + depth, inner));
    struct expr *condition = expr_from_set(r, last, times);
    isl_set_free(times);
    return condition;
}

/* Return the multiple of the single term DIVISOR that P is, or zero. */
static struct poly exact_quotient(struct region *r, struct poly p, struct poly divisor)
{
    struct poly quotient = {0};
    for (int i = 0; i < p.count; i++) {
        struct term term;
        if (divisor.count != 1 || divisor.terms->coefficient == -1 ||
            !term_remove_atoms(&p.terms[i], divisor.terms, &term) ||
            term.coefficient % divisor.terms->coefficient != 0)
            return (struct poly){0};
        term.coefficient /= divisor.terms->coefficient;
        quotient = poly_add(r, quotient, poly_term(r, &term));
    }
    return quotient;
}

struct poly in_source_terms(struct region *r, const struct scope *scope, struct poly p)
{
    for (int k = scope->depth - 1; k >= 0; k--) {
        struct var *counter = scope->loops[k]->var, *source = counter->source;
        if (!source || !expr_is_stable(r, source->definition))
            continue;
        const struct poly value = poly_modular(r, source->definition, NULL, NULL);
        const struct poly times = exact_quotient(r, poly_coefficient(r, p, expr_var(r, counter)),
                                                 poly_coefficient(r, value, expr_var(r, counter)));
        const struct poly zero = poly_subtract(r, poly_atom(r, expr_var(r, source)), value);
        if (poly_degree(times) + poly_degree(zero) <= MAX_DEGREE)
            p = poly_add(r, p, poly_multiply(r, times, zero));
    }
    return p;
}

bool find_scopes(struct region *r)
{
    isl_set *once = isl_set_universe(isl_space_set_alloc(r->analysis->ctx, 0, 0));
    struct scope *top = scope_new(r, &(struct scope){.is_certain = true}, once, true);
    return scope_statements(r, r->body, top) && !r->must_restart;
}
