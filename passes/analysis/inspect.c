#include "passes/analysis/inspect.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/analysis/survey.h"

/* The values that the inspected accesses of ARRAY have in one dimension. */
struct limits {
    const struct array *array;
    int dimension;
    struct list accesses;
    struct finding *least, *greatest;
};

struct inspection {
    struct survey *survey;
    struct list accesses, limits;
};

static int width_in(const struct access *access, int d)
{
    return d == access->array->rank - 1 ? type_size(access->type) / access->array->unit : 1;
}

/* The map to what ACCESS reaches in dimension D, or null if that subscript is not affine. */
static isl_map *exact_values(struct region *r, const struct access *access, int d)
{
    const struct interval bounds = interval_of_poly(r, access->scope, access->subscripts[d]);
    if (!interval_is_exact(bounds)) {
        interval_free(bounds);
        return NULL;
    }
    return isl_map_intersect_domain(values_within(bounds, width_in(access, d)),
                                    isl_set_copy(access->scope->domain));
}

static bool needs_limits(struct region *r, const struct access *access, int d)
{
    isl_map *values = exact_values(r, access, d);
    isl_set *range = values ? isl_map_range(values) : NULL;
    const bool is_bounded = range && isl_set_is_bounded(range) == isl_bool_true;
    isl_set_free(range);
    return !is_bounded;
}

static struct limits *limits_of(struct region *r, struct inspection *inspection,
                                const struct array *array, int d)
{
    FOR_EACH_ITEM (struct limits, limits, inspection->limits)
        if (limits->array == array && limits->dimension == d)
            return limits;
    struct limits *limits = NEW(r->arena, struct limits);
    *limits = (struct limits){.array = array, .dimension = d};
    list_add(r->arena, &inspection->limits, limits);
    return limits;
}

/* The narrowest type that holds all of the subscripts, since more of those fit in a vector. */
static enum type probe_type(struct region *r, const struct limits *limits)
{
    enum type type = TYPE_I64;
    FOR_EACH_ITEM (struct access, access, limits->accesses) {
        const struct expr *value = poly_to_expr(r, access->subscripts[limits->dimension]);
        if (value->op != OP_CONVERT || !value->fits || width_in(access, limits->dimension) > 1 ||
            type_bits(value->args[0]->type) > 32 || value->args[0]->type == TYPE_BOOL ||
            (type != TYPE_I64 && type != value->args[0]->type))
            return TYPE_I64;
        type = value->args[0]->type;
    }
    return type;
}

static struct stmt *measure(struct region *r, const struct access *access, void *data)
{
    const struct inspection *inspection = data;
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct limits, limits, inspection->limits) {
        if (list_find(&limits->accesses, access) < 0)
            continue;
        struct expr *first = poly_to_expr(r, access->subscripts[limits->dimension]);
        struct expr *last =
            expr_binary(r, OP_ADD, first, expr_index(r, width_in(access, limits->dimension) - 1));
        code = stmts_join(code, stmts_join(finding_probe(r, limits->least, first),
                                           finding_probe(r, limits->greatest, last)));
    }
    return code;
}

/* Return false if ACCESSES cannot be inspected. */
static bool plan(struct region *r, struct inspection *inspection, struct list accesses)
{
    const struct access *first = accesses.items[0];
    const char *failure = arena_printf(r->arena, "the range of '%s' cannot be found", first->text);
    *inspection = (struct inspection){survey_new(r, failure), accesses, {0}};
    FOR_EACH_ITEM (struct access, access, accesses) {
        if (access->array->kind != ARRAY_MEMORY)
            return false;
        for (int d = 0; d < access->array->rank; d++)
            if (needs_limits(r, access, d))
                list_add(r->arena, &limits_of(r, inspection, access->array, d)->accesses, access);
    }
    FOR_EACH_ITEM (struct limits, limits, inspection->limits) {
        const enum type type = probe_type(r, limits);
        const char *name = ((struct access *)limits->accesses.items[0])->text;
        limits->least = survey_add_finding(r, inspection->survey, OP_MIN, type, name);
        limits->greatest = survey_add_finding(r, inspection->survey, OP_MAX, type, name);
    }
    return survey_add_sweep(r, inspection->survey, accesses, measure, inspection);
}

/* The parameter for what FINDING found, which is IF_NONE if no probe ran. */
static isl_pw_aff *parameter_for(struct region *r, const struct limits *limits,
                                 const struct finding *finding, int64_t if_none)
{
    struct expr *is_empty = expr_binary(r, OP_GREATER, expr_var(r, limits->least->value),
                                        expr_var(r, limits->greatest->value));
    struct var *var = var_derived(
        r, expr_select(r, is_empty, expr_index(r, if_none), expr_var(r, finding->value)),
        finding->value->name);
    assume_moderate(r, var);
    return isl_pw_aff_param_on_domain_id(
        isl_set_universe(isl_space_set_alloc(r->analysis->ctx, 0, 1)), var_id(r, var));
}

static isl_set *values_between(struct region *r, const struct limits *limits)
{
    isl_pw_aff *value = isl_pw_aff_var_on_domain(
        isl_local_space_from_space(isl_space_set_alloc(r->analysis->ctx, 0, 1)), isl_dim_set, 0);
    isl_set *above =
        isl_pw_aff_ge_set(isl_pw_aff_copy(value), parameter_for(r, limits, limits->least, 0));
    return isl_set_intersect(
        above, isl_pw_aff_le_set(value, parameter_for(r, limits, limits->greatest, -1)));
}

static void relate_by_limits(struct region *r, struct inspection *inspection, struct access *access)
{
    isl_map *anywhere = isl_map_from_domain(isl_set_copy(access->scope->domain));
    isl_map *relation = isl_map_copy(anywhere);
    for (int d = 0; d < access->array->rank; d++) {
        isl_map *values = exact_values(r, access, d);
        if (!values)
            values = isl_map_add_dims(isl_map_copy(anywhere), isl_dim_out, 1);
        if (needs_limits(r, access, d))
            values = isl_map_intersect_range(
                values, values_between(r, limits_of(r, inspection, access->array, d)));
        relation = isl_map_flat_range_product(relation, values);
    }
    isl_map_free(anywhere);
    access->relation = keep_map(r, relation);
    access->is_exact = false;
    access->is_inspected = true;
}

static bool is_declared(const struct array *array)
{
    return array->var && array->var->object_size > 0 && !array->table_depth;
}

static bool is_narrow_index(const struct expr *atom, const void *array)
{
    const int size = type_size(atom->type);
    return atom->op == OP_LOAD &&
           (size == 2 || (size == 1 && ((const struct array *)array)->is_stored));
}

/* The size of a declared object bounds an access, but does not keep it in its row.  The range of a
   narrow index is so wide that it would seem to overlap the arrays around it. */
static bool gains_by_inspection(struct region *r, const struct access *access)
{
    const struct array *array = access->array;
    if (array->kind != ARRAY_MEMORY)
        return false;
    if (is_declared(array))
        return !access->relation && array->is_stored && array->rank > 1 &&
               !needs_limits(r, access, 0);
    return poly_any_atom(access->offset, is_narrow_index, array);
}

/* Is ACCESS in a row that the outermost loop picks, at a place whose bounds are only a guess?  They
   may be too wide for the row, as for each transform of a batch. */
static bool may_seem_to_leave_row(struct region *r, const struct access *access)
{
    const struct array *array = access->array;
    return array->kind == ARRAY_MEMORY && array->is_stored && array->rank > 1 && access->relation &&
           access->scope->depth && !needs_limits(r, access, 0) &&
           expr_uses(poly_to_expr(r, access->subscripts[0]), access->scope->loops[0]->var) &&
           poly_any_atom(access->subscripts[array->rank - 1], expr_is_local, NULL);
}

/* Plan for WANTED and those accesses too, if one row then stands for all. */
static bool plan_with_rows(struct region *r, struct inspection *inspection, struct list wanted)
{
    struct list all = {0}, in_rows = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        FOR_EACH_ITEM (struct access, access, array->accesses) {
            if (may_seem_to_leave_row(r, access))
                list_add(r->arena, &in_rows, access);
            if (list_find(&wanted, access) >= 0 || list_find(&in_rows, access) >= 0)
                list_add(r->arena, &all, access);
        }
    }
    if (!in_rows.count || !plan(r, inspection, all))
        return false;
    FOR_EACH_ITEM (struct access, access, in_rows)
        if (stmts_use(inspection->survey->sweeps.items[0], access->scope->loops[0]->var))
            return false;
    return true;
}

static bool refuse_unbounded(struct region *r, struct list needed)
{
    struct inspection alone;
    const struct access *culprit = needed.items[0];
    for (int i = needed.count - 1; i >= 0; i--)
        if (!plan(r, &alone, (struct list){&needed.items[i], 1, 1}))
            culprit = needed.items[i];
    return refuse(r, WHY_SUBSCRIPT, culprit->stmt ? culprit->stmt->location : r->location,
                  "the range of '%s' is not known before the loop runs", culprit->text);
}

/* A survey's operations are cheap if they are done in vectors, since they store nothing.  One that
   follows links takes as long as the loops themselves. */
static void assume_survey_repaid(struct region *r, const struct inspection *inspection)
{
    const struct survey *survey = inspection->survey;
    const struct access *first = inspection->accesses.items[0];
    const bool follows_links = stmts_have_uncounted_loop(survey->sweeps.items[0]);
    struct expr *share = expr_real(r, TYPE_F64,
                                   follows_links       ? 1
                                   : survey->is_serial ? 0.5
                                                       : 0.125);
    assume_repaid(
        r, expr_binary(r, OP_MULTIPLY, survey->work, share),
        arena_printf(r->arena, "finding the range of '%s' costs more than it gains", first->text));
}

bool inspect_ranges(struct region *r)
{
    struct list needed = {0}, wanted = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        FOR_EACH_ITEM (struct access, access, array->accesses) {
            const bool is_needed = !access->relation && !is_declared(array);
            if (is_needed)
                list_add(r->arena, &needed, access);
            if (is_needed || gains_by_inspection(r, access))
                list_add(r->arena, &wanted, access);
        }
    }

    struct inspection inspection;
    if (!plan_with_rows(r, &inspection, wanted) &&
        (!wanted.count || !plan(r, &inspection, wanted))) {
        if (!needed.count)
            return true;
        if (!plan(r, &inspection, needed))
            return refuse_unbounded(r, needed);
    }
    survey_adopt(r, inspection.survey);
    assume_survey_repaid(r, &inspection);
    FOR_EACH_ITEM (struct access, access, inspection.accesses)
        relate_by_limits(r, &inspection, access);
    return true;
}

/* Is ACCESS inside the innermost loop of a store to its array? */
static bool meets_store(const struct access *access)
{
    FOR_EACH_ITEM (struct access, store, access->array->accesses) {
        const struct scope *scope = store->scope;
        if (store->is_store && scope->depth &&
            stmt_encloses(scope->loops[scope->depth - 1], access->stmt))
            return true;
    }
    return false;
}

/* An outermost sequential loop is fine if the survey leaves it out, and a loop inside is parallel.
   Otherwise the survey would be a large part of the work, or be in vain. */
static bool is_hindered(const struct region *r, const struct access *access)
{
    const struct stmt *outermost = access->scope->loops[0];
    const struct survey *survey = r->analysis->surveys.items[0];
    return outermost->loop->why != WHY_NONE && (!has_parallel_ancestor(access->stmt) ||
                                                stmts_use(survey->sweeps.items[0], outermost->var));
}

bool check_inspected_loops(struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        FOR_EACH_ITEM (struct access, access, array->accesses)
            if (access->is_inspected && access->scope->depth && meets_store(access) &&
                is_hindered(r, access))
                return refuse_around(r, access->stmt);
    return true;
}
