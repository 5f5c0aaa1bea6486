/* variables.c: what a piece does with each of the user's variables.

   The passes may have several for one name, such as an input and the local that starts from it. */
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/analysis/updates.h"
#include "passes/report/report.h"
#include "passes/report/wording.h"

enum usage {
    USAGE_INPUT = 1,
    USAGE_OUTPUT = 2,
    USAGE_REDUCTION = 4
};

struct variable {
    const char *name, *kind, *type;
    unsigned usage;
    struct array *memory;  /* Or null. */
    int64_t private_bytes; /* Of each iteration's copy of an array. */
};

struct census {
    struct region *r;
    struct list variables;
};

static struct variable *find(const struct census *c, const char *name, bool is_array)
{
    FOR_EACH_ITEM (struct variable, v, c->variables)
        if (strcmp(v->name, name) == 0 && (strcmp(v->kind, "array") == 0) == is_array)
            return v;
    return NULL;
}

static struct variable *add(struct census *c, const char *name, const char *kind, enum type type,
                            unsigned usage)
{
    struct variable *v = find(c, name, strcmp(kind, "array") == 0);
    if (!v) {
        v = NEW(c->r->arena, struct variable);
        *v = (struct variable){name, kind, type == TYPE_POINTER ? "pointer" : type_name(type),
                               0,    NULL, 0};
        list_add(c->r->arena, &c->variables, v);
    }
    v->usage |= usage;
    return v;
}

static bool is_reduced(const struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct loop, loop, r->loops) {
        if (reductions_have(loop->reductions, array->var))
            return true;
        FOR_EACH_ITEM (struct tally, tally, loop->tallies)
            if (tally->cover.array == array)
                return true;
    }
    return false;
}

/* May a load of ARRAY see a value from before the piece? */
static bool is_live_in(struct region *r, struct array *array)
{
    isl_space *space = isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank);
    space = isl_space_set_tuple_id(space, isl_dim_set, array_id(r, array));
    isl_union_set *all = isl_union_map_range(isl_union_map_copy(r->analysis->live_in));
    const bool is_live = !set_was_empty(isl_union_set_extract_set(all, space));
    isl_union_set_free(all);
    return is_live;
}

static void add_memory(struct census *c, struct array *array)
{
    struct region *r = c->r;
    struct variable *v = NEW(r->arena, struct variable);
    budget_renew(r);
    *v = (struct variable){array->name, "array", array->is_uniform ? type_name(array->type) : NULL,
                           0,           array,   0};
    v->usage = (array->is_stored ? USAGE_OUTPUT : 0) |
               (!array->is_stored || is_live_in(r, array) ? USAGE_INPUT : 0) |
               (is_reduced(r, array) ? USAGE_REDUCTION : 0);
    list_add(r->arena, &c->variables, v);
}

static void add_local(struct census *c, const struct array *array)
{
    const struct var *var = array->var;
    if (array->kind == ARRAY_STORAGE)
        add(c, var->name, "array", array->type, 0)->private_bytes = var->object_size;
    else
        add(c, var->name, "scalar", var->type,
            (var_is_result(var) ? USAGE_OUTPUT : 0) |
                (is_reduced(c->r, array) ? USAGE_REDUCTION : 0));
}

static void add_counter(struct stmt *s, void *census)
{
    if (s->kind == STMT_FOR && s->loop->name)
        add(census, s->loop->name, "counter", s->var->type, 0);
}

/* A pointer that the piece does not change is listed only as the array that it leads to. */
static void add_given(struct census *c, const struct var *var)
{
    if (var->name && (var->type != TYPE_POINTER || find(c, var->name, false)))
        add(c, var->name, "scalar", var->type, USAGE_INPUT);
}

/* The parameters for which every access to ARRAY is made, if there are such. */
static isl_set *usual_case(struct region *r, const struct array *array)
{
    isl_set *usual = isl_set_copy(r->analysis->context);
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        isl_set *made = isl_set_params(isl_map_range(access_reach(access)));
        made = isl_set_coalesce(isl_set_intersect(made, isl_set_copy(usual)));
        const bool is_possible = isl_set_is_empty(made) == isl_bool_false;
        isl_set_free(is_possible ? usual : made);
        usual = is_possible ? made : usual;
    }
    return usual;
}

static isl_stat add_case(isl_set *where, isl_aff *value, void *data)
{
    isl_pw_aff_list **cases = data;
    isl_set_free(where);
    *cases = isl_pw_aff_list_add(*cases, isl_pw_aff_from_aff(value));
    return isl_stat_ok;
}

/* Return BOUND as the OP_MIN or the OP_MAX of its CASES, or null if it is not that. */
static struct expr *as_extreme(struct region *r, isl_pw_aff *bound, isl_pw_aff_list *cases,
                               enum op op)
{
    isl_pw_aff *extreme =
        (op == OP_MIN ? isl_pw_aff_list_min : isl_pw_aff_list_max)(isl_pw_aff_list_copy(cases));
    if (!set_was_empty(isl_pw_aff_ne_set(extreme, isl_pw_aff_copy(bound))))
        return NULL;
    struct expr *e = NULL;
    for (int i = 0; i < isl_pw_aff_list_size(cases); i++) {
        struct expr *value = expr_from_function(r, isl_pw_aff_list_get_at(cases, i));
        e = e ? expr_binary(r, op, e, value) : value;
    }
    return e;
}

/* The least or the greatest value of ELEMENTS in dimension D. */
static const char *bound_text(struct region *r, isl_set *elements, int d, bool is_high)
{
    isl_pw_aff *bound = isl_pw_aff_coalesce(
        (is_high ? isl_set_dim_max : isl_set_dim_min)(isl_set_copy(elements), d));
    isl_pw_aff_list *cases = isl_pw_aff_list_alloc(r->analysis->ctx, 0);
    isl_pw_aff_foreach_piece(bound, add_case, &cases);
    struct expr *e = as_extreme(r, bound, cases, OP_MIN);
    e = e ? e : as_extreme(r, bound, cases, OP_MAX);
    e = e ? e : expr_from_function(r, isl_pw_aff_copy(bound));
    isl_pw_aff_list_free(cases);
    isl_pw_aff_free(bound);
    return budget_held(r) ? brief_text(r, e) : NULL;
}

static const char *box_text(struct region *r, const struct array *array, isl_set *elements)
{
    const char *text = "";
    for (int d = 0; d < array->rank; d++) {
        const char *low = bound_text(r, elements, d, false);
        const char *high = bound_text(r, elements, d, true);
        if (!low || !high)
            return "computed on entry";
        text =
            arena_printf(r->arena, strcmp(low, high) ? "%s[%s .. %s]" : "%s[%s]", text, low, high);
    }
    return text;
}

/* The box around what the loads or the stores of ARRAY reach, or null if there are none. */
static const char *range_text(struct region *r, const struct array *array, bool is_store)
{
    bool has_any = false;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (access->is_store == is_store && (!access->relation || access->is_inspected))
            return access->relation ? "found from the data on entry" : "anywhere in the array";
        has_any |= access->is_store == is_store;
    }
    if (!has_any)
        return NULL;
    budget_renew(r);
    isl_set *elements =
        isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (access->is_store == is_store)
            elements = isl_set_union(elements, isl_map_range(access_reach(access)));
    elements = isl_set_coalesce(isl_set_intersect_params(elements, usual_case(r, array)));
    return isl_set_is_empty(keep_set(r, elements)) == isl_bool_true ? NULL
                                                                    : box_text(r, array, elements);
}

static void report_memory(struct json *j, struct region *r, const struct array *array)
{
    json_string(j, "read", range_text(r, array, false));
    json_string(j, "written", range_text(r, array, true));
    json_integer(j, "unit_bytes", array->unit);
    json_open(j, "strides", '[');
    for (int d = 0; d < array->rank; d++)
        json_string(j, NULL,
                    d < array->table_depth ? "pointer"
                                           : brief_text(r, poly_to_expr(r, array->strides[d])));
    json_close(j, ']');
}

static void report_variable(struct json *j, struct region *r, const struct variable *v)
{
    static const char *const classes[] = {"private", "input", "output", "both"};
    json_open_flat(j, NULL, '{');
    json_string(j, "name", v->name);
    json_string(j, "kind", v->kind);
    json_string(j, "type", strcmp(v->kind, "counter") == 0 ? NULL : v->type);
    json_string(j, "class", v->usage & USAGE_REDUCTION ? "reduction" : classes[v->usage]);
    if (v->memory)
        report_memory(j, r, v->memory);
    if (v->private_bytes)
        json_integer(j, "private_bytes", (long)v->private_bytes);
    json_close(j, '}');
}

void report_variables(struct json *j, struct region *r)
{
    struct census c = {r, {0}};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_MEMORY)
            add_memory(&c, array);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if ((array->kind == ARRAY_SCALAR || array->kind == ARRAY_STORAGE) && array->var->name)
            add_local(&c, array);
    FOR_EACH_VAR (var, r)
        if (var->kind == VAR_INPUT)
            add_given(&c, var);
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        add_given(&c, cell->initial);
    stmts_visit(r->body, add_counter, &c);

    json_open(j, "variables", '[');
    FOR_EACH_ITEM (struct variable, v, c.variables)
        report_variable(j, r, v);
    json_close(j, ']');
}
