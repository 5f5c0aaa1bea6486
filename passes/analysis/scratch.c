#include "passes/analysis/scratch.h"

#include <isl/ilp.h>

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/scopes.h"

/* The size of a copy whose length is not a constant; it fits a GPU thread's local memory. */
enum {
    LARGEST_COPY = 1 << 14
};

/* An array whose private range is where ARRAY is used. */
static struct array range_of(const struct array *array)
{
    struct array range = {0};
    FOR_EACH_ITEM (struct access, access, array->accesses)
        extend_private_range(&range, access->stmt);
    return range;
}

static bool is_sure_store(const struct access *access)
{
    return access->is_store && access->is_exact && access->scope->is_certain;
}

/* The instances of LOAD that see what STORE wrote, with the counters above DEPTH unchanged. */
static isl_set *covered_by(const struct access *load, const struct access *store, int depth)
{
    isl_map *same = isl_map_apply_range(isl_map_copy(load->relation),
                                        isl_map_reverse(isl_map_copy(store->relation)));
    isl_map *earlier = isl_map_empty(isl_map_get_space(same));
    const struct scope *a = load->scope, *b = store->scope;
    for (int k = 0; k < a->depth && k < b->depth && a->loops[k] == b->loops[k]; k++) {
        if (k >= depth)
            earlier = isl_map_union(earlier,
                                    (a->loops[k]->step > 0 ? isl_map_order_gt : isl_map_order_lt)(
                                        isl_map_copy(same), isl_dim_in, k, isl_dim_out, k));
        same = isl_map_equate(same, isl_dim_in, k, isl_dim_out, k);
    }
    if (store->stmt->number < load->stmt->number)
        earlier = isl_map_union(earlier, isl_map_copy(same));
    isl_map_free(same);
    return isl_map_domain(earlier);
}

static bool is_covered(const struct access *load, int depth)
{
    isl_set *exposed = isl_set_copy(load->scope->domain);
    FOR_EACH_ITEM (struct access, store, load->array->accesses)
        if (is_sure_store(store))
            exposed = isl_set_subtract(exposed, covered_by(load, store, depth));
    return set_was_empty(exposed);
}

/* The elements from 0 up to the last that ARRAY is accessed at. */
static isl_set *used_prefix(const struct region *r, const struct array *array)
{
    isl_space *line = isl_space_set_alloc(r->analysis->ctx, 0, 1);
    isl_set *used = isl_set_empty(isl_space_copy(line));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        used = isl_set_union(used, isl_map_range(isl_map_copy(access->relation)));
    isl_set *below = isl_set_apply(isl_set_copy(used), isl_map_lex_ge(line));
    return isl_set_coalesce(isl_set_union(used, isl_set_lower_bound_si(below, isl_dim_set, 0, 0)));
}

/* Does every execution of SCOPE store to all of the prefix, and to nothing before it? */
static bool is_always_filled(const struct region *r, const struct array *array,
                             const struct scope *scope)
{
    isl_set *prefix = used_prefix(r, array);
    const bool is_natural =
        set_was_empty(isl_set_upper_bound_si(isl_set_copy(prefix), isl_dim_set, 0, -1));
    isl_map *unfilled = isl_map_from_domain_and_range(isl_set_copy(scope->domain), prefix);
    FOR_EACH_ITEM (struct access, store, array->accesses)
        if (is_sure_store(store))
            unfilled = isl_map_subtract(
                unfilled, isl_map_project_out(isl_map_copy(store->relation), isl_dim_in,
                                              (unsigned)scope->depth,
                                              (unsigned)(store->scope->depth - scope->depth)));
    return set_was_empty(isl_map_wrap(unfilled)) && is_natural;
}

/* The bytes that a copy of ARRAY always suffices with, or 0 if there is no such number. */
static int64_t constant_size(const struct region *r, const struct array *array)
{
    isl_val *last = isl_set_dim_max_val(used_prefix(r, array), 0);
    const bool is_small =
        isl_val_is_int(last) == isl_bool_true && isl_val_cmp_si(last, INT32_MAX) < 0;
    const int64_t size = is_small ? (isl_val_get_num_si(last) + 1) * array->unit : 0;
    isl_val_free(last);
    return size;
}

bool is_scratch(struct region *r, const struct array *array, const struct stmt *loop)
{
    if (array->kind != ARRAY_MEMORY || array->rank != 1 || !array->is_uniform)
        return false;
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!access->is_exact || access->stmt == loop || !stmt_encloses(loop, access->stmt))
            return false;

    const struct stmt *first = range_of(array).private_from;
    if (first == loop || !first->scope->is_certain || constant_size(r, array) > LARGEST_COPY)
        return false;
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!access->is_store && !is_covered(access, first->scope->depth))
            return false;
    return is_always_filled(r, array, first->scope);
}

static struct expr *new_element(struct region *r, struct array *array, struct stmt *s,
                                struct var *index, bool is_store)
{
    struct expr *element = expr_load(r, array->type, expr_var(r, index));
    element->access = NEW(r->arena, struct access);
    *element->access = (struct access){.array = array,
                                       .type = array->type,
                                       .is_store = is_store,
                                       .stmt = s,
                                       .scope = s->scope,
                                       .offset = poly_atom(r, element->args[0])};
    list_add(r->arena, &array->accesses, element->access);
    relate_access(r, element->access);
    return element;
}

/* After the last use of COPY, in its last execution, store its elements up to LAST in ARRAY. */
static void add_final_stores(struct region *r, struct array *array, struct array *copy,
                             struct expr *last)
{
    struct stmt *end = copy->private_to, *store = stmt_new(r, STMT_ASSIGN, end->location);
    struct stmt *loop =
        stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "element"), expr_index(r, 0), last, store);
    struct stmt *guard = stmt_if(r, end->location, is_last_time(r, end->scope, 0), loop, NULL);
    loop->loop = NEW(r->arena, struct loop);
    scope_statements(r, guard, end->scope);
    if (!store->scope)
        return;
    store->value = new_element(r, copy, store, loop->var, false);
    store->target = new_element(r, array, store, loop->var, true);

    guard->next = end->next;
    end->next = copy->private_to = guard;
    number_statements(r);
}

void privatise_scratch(struct region *r, struct array *array)
{
    const struct array range = range_of(array);
    struct array *copy = NEW(r->arena, struct array);
    *copy = *array;
    copy->kind = ARRAY_STORAGE;
    copy->private_from = range.private_from;
    copy->private_to = range.private_to;
    copy->var = var_new(r, VAR_STORAGE, TYPE_POINTER, array->name);
    copy->var->array = copy;
    copy->var->object_size = constant_size(r, array);

    isl_set *prefix = used_prefix(r, array);
    if (!copy->var->object_size) {
        copy->var->object_size = LARGEST_COPY;
        assume_outside(
            r,
            isl_set_params(isl_set_lower_bound_si(isl_set_copy(prefix), isl_dim_set, 0,
                                                  LARGEST_COPY / array->unit)),
            arena_printf(r->arena, "'%s' is too long to copy for each thread", array->name));
    }
    struct expr *is_used = expr_from_set(r, isl_set_params(isl_set_copy(prefix)), NULL);
    struct expr *last = expr_from_function(r, isl_set_dim_max(prefix, 0));

    FOR_EACH_ITEM (struct access, access, copy->accesses)
        access->array = copy;
    array->accesses = (struct list){0};
    list_add(r->arena, &r->analysis->arrays, copy);
    add_final_stores(r, array, copy, expr_select(r, is_used, last, expr_index(r, -1)));
}
