#include "passes/analysis/assume.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/ir/print.h"

/* With both limits, an affine function stays far from the ends of a 64-bit type. */
static const int64_t LARGEST_PARAMETER = (int64_t)1 << 42;
static const int64_t LARGEST_COEFFICIENT = (int64_t)1 << 17;

/* How many of the latest assumptions a new one is compared with. */
enum {
    RECENT = 12
};

static struct assumption *add_assumption(struct region *r, struct expr *holds, const char *reason)
{
    struct assumption *assumption = NEW(r->arena, struct assumption);
    *assumption = (struct assumption){.holds = holds, .reason = reason};
    list_add(r->arena, &r->analysis->assumptions, assumption);
    return assumption;
}

void assume(struct region *r, struct expr *holds, const char *reason)
{
    FOR_EACH_ITEM (struct assumption, assumption, r->analysis->assumptions)
        if (assumption->holds && expr_equal(assumption->holds, holds))
            return;
    if (!expr_is_integer(holds, 1))
        add_assumption(r, holds, reason);
}

void assume_repaid(struct region *r, struct expr *overhead, const char *reason)
{
    add_assumption(r, NULL, reason)->overhead = overhead;
}

void assume_moderate(struct region *r, struct var *var)
{
    if (list_find(&r->analysis->parameters, var) >= 0)
        return;
    list_add(r->arena, &r->analysis->parameters, var);
    if (type_size(var->type) < 8)
        return;
    struct expr *value = expr_var(r, var);
    struct expr *shifted = expr_binary(r, OP_ADD, expr_convert(r, TYPE_U64, value),
                                       expr_integer(r, TYPE_U64, LARGEST_PARAMETER));
    assume(r, expr_binary(r, OP_LESS, shifted, expr_integer(r, TYPE_U64, 2 * LARGEST_PARAMETER)),
           arena_printf(r->arena, "'%s' is too large", expr_describe(r, value)));
}

/* The values that the parameters of SET can have. */
static isl_set *parameter_ranges(isl_set *set)
{
    isl_ctx *ctx = isl_set_get_ctx(set);
    isl_set *ranges = isl_set_universe(isl_set_get_space(set));
    for (int i = 0; i < isl_set_dim(set, isl_dim_param); i++) {
        isl_id *id = isl_set_get_dim_id(set, isl_dim_param, (unsigned)i);
        const struct var *var = isl_id_get_user(id);
        isl_id_free(id);
        if (!var)
            return isl_set_free(ranges);
        const bool is_wide = type_size(var->type) == 8;
        ranges = isl_set_lower_bound_val(
            ranges, isl_dim_param, (unsigned)i,
            isl_val_int_from_si(ctx, is_wide ? -LARGEST_PARAMETER : type_min(var->type)));
        ranges = isl_set_upper_bound_val(
            ranges, isl_dim_param, (unsigned)i,
            isl_val_int_from_si(ctx, is_wide ? LARGEST_PARAMETER : type_max(var->type)));
    }
    return ranges;
}

static bool is_excluded_already(const struct region *r, isl_set *excluded)
{
    const struct list made = r->analysis->assumptions;
    for (int i = made.count - 1; i >= 0 && i >= made.count - RECENT; i--) {
        const struct assumption *assumption = made.items[i];
        if (assumption->excluded &&
            isl_set_is_subset(excluded, assumption->excluded) == isl_bool_true)
            return true;
    }
    return false;
}

void assume_outside(struct region *r, isl_set *excluded, const char *reason)
{
    if (!excluded)
        return;
    excluded = keep_set(r, isl_set_drop_unused_params(isl_set_coalesce(excluded)));
    isl_set *ranges = parameter_ranges(excluded);
    if (isl_set_is_disjoint(excluded, ranges) != isl_bool_true &&
        !is_excluded_already(r, excluded)) {
        struct expr *fails = expr_from_set(r, isl_set_copy(excluded), NULL);
        add_assumption(r, expr_unary(r, OP_NOT, fails), reason)->excluded = excluded;
    }
    isl_set_free(ranges);
}

bool always_reaches(const struct scope *scope, isl_set *failing)
{
    if (isl_set_is_empty(failing) == isl_bool_true)
        return false;
    return set_was_empty(isl_set_subtract(isl_set_params(isl_set_copy(scope->domain)),
                                          isl_set_params(isl_set_copy(failing))));
}

static bool is_discharged(const struct scope *scope, const struct obligation *obligation)
{
    FOR_EACH_ITEM (struct obligation, done, scope->discharged)
        if (done->type == obligation->type && poly_equal(done->value, obligation->value))
            return true;
    return false;
}

static bool has_moderate_terms(struct poly p)
{
    for (int i = 0; i < p.count; i++) {
        const int64_t limit = p.terms[i].degree ? LARGEST_COEFFICIENT : INT64_MAX / 4;
        if (p.terms[i].coefficient > limit || p.terms[i].coefficient < -limit)
            return false;
    }
    return true;
}

/* Return the points of SCOPE where VALUE is outside TYPE. */
static isl_set *outside_type(const struct scope *scope, isl_pw_aff *value, enum type type)
{
    isl_ctx *ctx = isl_pw_aff_get_ctx(value);
    isl_set *inside = isl_set_universe(isl_space_set_alloc(ctx, 0, 1));
    if (type != TYPE_I64)
        inside = isl_set_lower_bound_val(inside, isl_dim_set, 0,
                                         isl_val_int_from_si(ctx, type_min(type)));
    if (type_size(type) < 8)
        inside = isl_set_upper_bound_val(inside, isl_dim_set, 0,
                                         isl_val_int_from_si(ctx, type_max(type)));
    isl_map *values =
        isl_map_from_pw_aff(isl_pw_aff_intersect_domain(value, isl_set_copy(scope->domain)));
    return isl_map_domain(isl_map_subtract_range(values, inside));
}

/* Is each term a constant times at most one counter?  Such values are bounded like offsets. */
static bool is_linear_in_counters(const struct region *r, struct poly p)
{
    for (int i = 0; i < p.count; i++) {
        int counters = 0;
        for (int j = 0; j < p.terms[i].degree; j++) {
            const struct expr *atom = p.terms[i].atoms[j];
            if (atom->var && atom->var->kind == VAR_COUNTER)
                counters++;
            else if (!expr_is_invariant(r, atom))
                return false;
        }
        if (counters > 1)
            return false;
    }
    return true;
}

static void check_as_offsets(struct region *r, struct scope *scope,
                             const struct obligation *obligation)
{
    struct array *array = NEW(r->arena, struct array);
    struct access *access = NEW(r->arena, struct access);
    *array = (struct array){.kind = ARRAY_VALUES,
                            .name = expr_describe(r, obligation->source),
                            .unit = 1,
                            .type = obligation->type};
    *access = (struct access){
        .array = array, .type = TYPE_U8, .scope = scope, .offset = obligation->value};
    list_add(r->arena, &array->accesses, access);
    list_add(r->arena, &r->analysis->arrays, array);
}

struct pending {
    struct obligation *obligation;
    isl_set *failing; /* Null if the value is not affine. */
};

bool discharge(struct region *r, struct scope *scope, struct list obligations)
{
    struct list tested = {0};
    for (int i = 0; i < obligations.count; i++) {
        struct obligation *obligation = obligations.items[i];
        if (is_discharged(scope, obligation))
            continue;
        const bool is_wide = type_size(obligation->type) == 8;
        if (is_wide && !has_moderate_terms(obligation->value))
            return false;

        isl_pw_aff *value = affine_of_poly(r, scope, obligation->value, &obligations);
        struct pending *pending = NEW(r->arena, struct pending);
        pending->obligation = obligation;
        pending->failing = value ? keep_set(r, outside_type(scope, value, obligation->type)) : NULL;
        if (value ? always_reaches(scope, pending->failing)
                  : !is_linear_in_counters(r, obligation->value))
            return false;
        list_add(r->arena, &tested, pending);
    }

    FOR_EACH_ITEM (struct pending, pending, tested) {
        if (is_discharged(scope, pending->obligation))
            continue;
        list_add(r->arena, &scope->discharged, pending->obligation);
        if (pending->failing)
            assume_outside(r, isl_set_params(isl_set_copy(pending->failing)),
                           arena_printf(r->arena, "'%s' wraps around",
                                        expr_describe(r, pending->obligation->source)));
        else
            check_as_offsets(r, scope, pending->obligation);
    }
    return true;
}
