#include "passes/ir/access.h"

struct array *array_of_length(struct region *r, enum array_kind kind, const char *name,
                              enum type type, struct expr *length)
{
    struct array *array = NEW(r->arena, struct array);
    *array = (struct array){.kind = kind,
                            .name = name,
                            .length = length,
                            .unit = type_size(type),
                            .type = type,
                            .is_uniform = true};
    return array;
}

struct expr *as_access(struct region *r, struct expr *e, struct array *array, bool is_store)
{
    e->access = NEW(r->arena, struct access);
    *e->access = (struct access){.array = array, .type = e->type, .is_store = is_store};
    return e;
}

struct expr *array_element(struct region *r, struct array *array, struct expr *index, bool is_store)
{
    return as_access(r, expr_load(r, array->type, index), array, is_store);
}

struct expr *offset_in_row(struct region *r, const struct array *array, struct expr *offset,
                           struct expr **entries)
{
    if (!array->table_depth)
        return offset;
    struct poly rest = poly_modular(r, offset, NULL, NULL);
    for (int level = 0; level < array->table_depth; level++) {
        struct expr *stride = expr_var(r, array->table_strides[level]);
        const struct poly entry = poly_coefficient(r, rest, stride);
        entries[level] = poly_to_expr(r, entry);
        rest = poly_subtract(r, rest, poly_multiply(r, entry, poly_atom(r, stride)));
    }
    return poly_to_expr(r, rest);
}

bool are_interleaved(struct region *r, const struct access *a, const struct access *b)
{
    int64_t period = 0;
    const struct access *const both[] = {a, b};
    for (size_t i = 0; i < COUNT(both); i++) {
        struct poly moving = poly_subtract(r, both[i]->offset,
                                           poly_constant(r, poly_constant_part(both[i]->offset)));
        for (int level = 0; level < a->array->table_depth; level++)
            moving = poly_subtract(
                r, moving, poly_multiply(r, both[i]->subscripts[level], a->array->strides[level]));
        period = gcd(period, poly_content(moving));
    }
    if (!period)
        return false;
    const int unit = a->array->unit;
    const int64_t gap =
        ((poly_constant_part(a->offset) - poly_constant_part(b->offset)) % period + period) %
        period;
    return gap >= type_size(b->type) / unit && period - gap >= type_size(a->type) / unit;
}

const struct cell *region_cell(const struct region *r, const struct var *var)
{
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->initial == var)
            return cell;
    return NULL;
}
