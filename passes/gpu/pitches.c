/* pitches.c: strides that the runtime may change.

   A slab of a matrix product takes some columns from every row of the right operand.  With the
   host's stride, those would take as much of a device's memory as the whole operand. */
#include "passes/analysis/footprint.h"
#include "passes/gpu/points.h"
#include "passes/gpu/slabs.h"

enum {
    NARROWEST_PANEL = 64 /* Rows of no more are better left with a stride that is known. */
};

static bool follows(struct poly subscript, const struct stmt *loop)
{
    return poly_any_atom(subscript, expr_is_var, loop->var);
}

/* Does LOAD follow the columns of STORE with its own, while its rows stay out of STORE's? */
static bool takes_columns(const struct access *load, const struct access *store)
{
    bool has_columns = false, has_rows = false;
    for (int k = 0; k < store->scope->depth && store->array->rank > 1; k++) {
        const struct stmt *loop = store->scope->loops[k];
        const bool is_row = follows(store->subscripts[0], loop);
        if (is_row && (follows(load->subscripts[0], loop) || follows(load->subscripts[1], loop)))
            return false;
        has_rows |= is_row;
        has_columns |= follows(store->subscripts[store->array->rank - 1], loop) &&
                       follows(load->subscripts[1], loop) && !follows(load->subscripts[0], loop);
    }
    return has_rows && has_columns;
}

static bool may_come_in_panels(const struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct statement, statement, r->analysis->statements)
        FOR_EACH_ITEM (struct access, store, statement->accesses)
            FOR_EACH_ITEM (struct access, load, array->accesses)
                if (store->is_store && store->relation && takes_columns(load, store))
                    return true;
    return false;
}

/* The analyses keep copies of a load that is part of a subscript, and know nothing of one that a
   pass made for itself.  Neither would get the new stride. */
static bool hides_load(const struct expr *e, const void *data)
{
    const struct array *array = data;
    return e->op == OP_LOAD &&
           (expr_any(e->args[0], is_element_of, array) ||
            (is_element_of(e, array) && list_find(&array->accesses, e->access) < 0));
}

static bool can_take_pitch(const struct region *r, const struct array *array)
{
    const struct footprint *footprint = array->footprint;
    if (!footprint || !footprint->has_shape || footprint->is_unsure || array->is_stored ||
        array->rank != 2 || array->table_depth)
        return false;
    if (poly_degree(array->strides[0]) <= 0 &&
        poly_constant_part(array->strides[0]) <= NARROWEST_PANEL)
        return false;
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (poly_degree(access->subscripts[0]) >= MAX_DEGREE)
            return false;
    FOR_EACH_STMT (s, r->body)
        if (stmt_any_expr(s, hides_load, array))
            return false;
    return true;
}

static struct expr *with_new_offset(struct region *r, struct expr *e, void *array)
{
    if (!is_element_of(e, array))
        return e;
    return expr_rebuild(r, e, (struct expr *[]){poly_to_expr(r, e->access->offset)});
}

static void free_pitch(struct region *r, struct array *array)
{
    struct var *pitch =
        var_new(r, VAR_DERIVED, TYPE_I64, arena_printf(r->arena, "%s pitch", array->name));
    pitch->definition = poly_to_expr(r, array->strides[0]);
    array->footprint->pitch = pitch;
    array->strides[0] = poly_atom(r, expr_var(r, pitch));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        access->offset = poly_add(r, poly_multiply(r, access->subscripts[0], array->strides[0]),
                                  access->subscripts[1]);
    stmts_map_exprs(r, r->body, with_new_offset, array);
}

void free_pitches(struct region *r)
{
    FOR_EACH_ITEM (struct statement, statement, r->analysis->statements)
        if (statement->reduces)
            return;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (can_take_pitch(r, array) && may_come_in_panels(r, array))
            free_pitch(r, array);
}
