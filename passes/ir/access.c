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
