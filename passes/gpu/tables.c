/* tables.c: small arrays that all threads read alike, such as a filter's weights.

   They are passed by value, which puts them in a device's constant memory: an element then costs no
   load.  That memory serves one address at a time, so a table that is looked up by data stays where
   it is, behind the read-only cache. */
#include <isl/ilp.h>

#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"

enum {
    TABLE_BYTES = 512 /* Of the 1,024 bytes of arguments that any OpenCL device takes. */
};

struct search {
    const struct region *r;
    const struct kernel *kernel;
    const struct array *array;
};

static bool uses_point(const struct search *s, const struct expr *e)
{
    for (int d = 0; d < s->kernel->rank; d++)
        if (expr_uses(e, s->kernel->axes[d].low))
            return true;
    return false;
}

struct use {
    const struct search *search;
    const struct expr *load;
};

/* Is S a loop that takes the load along, from a start that depends on the point? */
static bool starts_apart(const struct stmt *s, const void *data)
{
    const struct use *use = data;
    return s->kind == STMT_FOR && expr_uses(use->load, s->var) && uses_point(use->search, s->first);
}

static bool differs_by_thread(const struct expr *e, const void *data)
{
    const struct search *s = data;
    return is_element_of(e, s->array) &&
           (uses_point(s, e) || !expr_is_stable(s->r, e->args[0]) ||
            stmts_any(s->kernel->body, starts_apart, &(struct use){s, e}));
}

static bool is_read_alike(const struct search *s)
{
    FOR_EACH_STMT (stmt, s->kernel->body)
        if (stmt_any_expr(stmt, differs_by_thread, s))
            return false;
    return stmts_reach(s->kernel->body, s->array);
}

/* Take LIMIT, and add it times STRIDE to SUM.  Return false unless it is a small number. */
static bool add_limit(isl_val *limit, int64_t stride, int64_t *sum)
{
    const bool is_small = isl_val_is_int(limit) == isl_bool_true &&
                          isl_val_cmp_si(limit, -INT16_MAX) > 0 &&
                          isl_val_cmp_si(limit, INT16_MAX) < 0;
    *sum += is_small ? isl_val_get_num_si(limit) * stride : 0;
    isl_val_free(limit);
    return is_small;
}

/* Widen the range from FIRST to LAST to the offsets that ACCESS may have for any parameters. */
static bool cover(const struct access *access, int64_t *first, int64_t *last)
{
    const struct array *array = access->array;
    isl_set *elements = isl_map_range(access_reach(access));
    int64_t low = 0, high = 0;
    bool is_bounded = true;
    for (int d = 0; d < array->rank && is_bounded; d++) {
        const int64_t stride = poly_constant_part(array->strides[d]);
        is_bounded = poly_degree(array->strides[d]) <= 0 && stride > 0 && stride < INT16_MAX &&
                     add_limit(isl_set_dim_min_val(isl_set_copy(elements), d), stride, &low) &&
                     add_limit(isl_set_dim_max_val(isl_set_copy(elements), d), stride, &high);
    }
    isl_set_free(elements);
    *first = low < *first ? low : *first;
    *last = high > *last ? high : *last;
    return is_bounded;
}

/* Return null unless ARRAY has a table of at most ROOM bytes. */
static struct table *table_for(struct region *r, struct array *array, int64_t room)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!cover(access, &first, &last))
            return NULL;
    if (first > last || (last - first + 1) * array->unit > room)
        return NULL;
    struct table *table = NEW(r->arena, struct table);
    *table = (struct table){array,
                            array_of_length(r, ARRAY_CONSTANT, array->name, array->type,
                                            expr_index(r, last - first + 1)),
                            first};
    return table;
}

struct list find_tables(struct region *r, const struct kernel *kernel)
{
    struct list tables = {0};
    int64_t room = TABLE_BYTES;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind != ARRAY_MEMORY || array->is_stored || !array->is_uniform ||
            array->type == TYPE_BOOL || (array->var && array->var->wants_shared) ||
            array->table_depth || array->footprint->is_unsure ||
            !is_read_alike(&(struct search){r, kernel, array}))
            continue;
        struct table *table = table_for(r, array, room);
        if (table) {
            list_add(r->arena, &tables, table);
            room -= table->copy->length->integer * array->unit;
        }
    }
    return tables;
}

static struct expr *load_from_table(struct region *r, struct expr *e, void *data)
{
    const struct table *table = data;
    if (!is_element_of(e, table->array))
        return e;
    return array_element(r, table->copy, expr_shifted(r, e->args[0], -table->first), false);
}

void pass_tables(struct region *r, struct kernel *kernel, struct list tables)
{
    kernel->tables = tables;
    FOR_EACH_ITEM (struct table, table, tables) {
        stmts_map_exprs(r, kernel->body, load_from_table, table);
        table->array->is_passed_by_value = true;
    }
}
