/* accesses.c: subscripts and array elements.  */
#include "testsuite/c2cuda.random/generate.h"

enum subscript random_subscript(bool for_store)
{
    static const int loads[] = {52, 24, 5, 6, 4, 3, 2, 2, 2};
    static const int stores[] = {76, 7, 6, 6, 5};

    return for_store ? weighted(stores, COUNT(stores)) : weighted(loads, COUNT(loads));
}

static const struct loop *random_loop(const struct function *f)
{
    return &f->loops[below(f->depth)];
}

/* VARIANT, from 0 to 2, selects the constant.  */
static const char *subscript(const struct function *f, const struct loop *loop, enum subscript form,
                             int variant)
{
    const char *i = loop->counter;

    switch (form) {
    case SUBSCRIPT_PLAIN:
        break;
    case SUBSCRIPT_NEIGHBOUR:
        return loop->skips_zero && variant != 1 ? text("(%s - 1)", i)
                                                : text("(%s + %d)", i, variant + 1);
    case SUBSCRIPT_OFFSET:
        return text("(%s + k + 3)", i);
    case SUBSCRIPT_REVERSED:
        return text("(%s - 1 - %s)", loop->size, i);
    case SUBSCRIPT_STRIDED:
        return text("(2 * %s + %d)", i, variant);
    case SUBSCRIPT_SKEWED:
        return text("(%s + %s)", i, random_loop(f)->counter);
    case SUBSCRIPT_MODULO:
        return variant ? text("(%s %% %d)", i, variant + 2)
                       : text("((%s + 1) %% %s)", i, loop->size);
    case SUBSCRIPT_HALVED:
        return text("(%s / 2)", i);
    case SUBSCRIPT_CONSTANT:
        return text("%d", variant);
    }
    return i;
}

/* A vector ignores ROW.  */
const char *element(const struct array *array, const char *row, const char *column)
{
    const char *flat = array->is_matrix ? text("%s * ld + %s", row, column) : column;

    switch (array->shape) {
    case SHAPE_POINTER:
        return text("%s[%s]", array->name, flat);
    case SHAPE_MEMBER:
        return text("view->%s[%s]", array->name, flat);
    case SHAPE_STRUCTS:
        return text("%s[%s].%s", array->name, flat, chance(50) ? "x" : "y");
    default:
        return array->is_matrix ? text("%s[%s][%s]", array->name, row, column)
                                : text("%s[%s]", array->name, column);
    }
}

static const char *loaded_subscript(const struct function *f, const struct loop *loop)
{
    enum subscript form = random_subscript(false);

    return subscript(f, loop, form, below(3));
}

static const struct array *loaded_array(const struct function *f)
{
    const struct array *array;

    do
        array = &f->arrays[below(ARRAYS)];
    while (!f->unruly && (array == f->vector || array == f->matrix));
    return array;
}

const char *random_load(struct function *f, const struct type **type)
{
    const struct array *array = loaded_array(f);
    const struct loop *outer = chance(70) ? &f->loops[0] : random_loop(f);
    const struct loop *inner = chance(70) ? &f->loops[f->depth - 1] : random_loop(f);
    const char *row = loaded_subscript(f, outer);
    const char *column = loaded_subscript(f, inner);

    *type = array->type;
    return chance(15) ? element(array, column, row) : element(array, row, column);
}

static const char *stored_subscript(const struct function *f, int depth)
{
    const struct loop *loop = &f->loops[depth];

    if (f->unruly && chance(25))
        return loaded_subscript(f, random_loop(f));
    return subscript(f, loop, loop->written, 0);
}

/* Unless the nest is unruly, each iteration of its outer loop has elements of its own.  */
const char *stored_element(struct function *f, const struct type **type)
{
    const char *outer = stored_subscript(f, 0);

    if (f->depth == 1 || chance(8)) {
        *type = f->vector->type;
        return element(f->vector, "0", outer);
    }
    const char *inner = stored_subscript(f, 1);
    *type = f->matrix->type;
    return f->transposed ? element(f->matrix, inner, outer) : element(f->matrix, outer, inner);
}
