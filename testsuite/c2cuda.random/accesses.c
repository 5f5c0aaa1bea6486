/* accesses.c: subscripts, cells and elements.  */
#include "testsuite/c2cuda.random/generate.h"

const struct variable *scalar(const struct function *f, enum role role)
{
    const struct variable *variable = &f->scalars[role];

    use_type(variable->type);
    if (variable->storage == STORAGE_GLOBAL)
        use(USES_GLOBAL);
    if (variable->storage == STORAGE_THREAD_LOCAL)
        use(USES_THREAD_LOCAL);
    return variable;
}

enum subscript random_subscript(const struct function *f, bool for_store)
{
    static const int loads[] = {54, 22, 4, 5, 3, 1, 2, 1, 2, 2, 2, 2};
    static const int stores[] = {70, 6, 5, 5, 4, 7, 3};

    if (!for_store)
        return weighted(loads, COUNT(loads));
    if (f->vouched && f->depth == 0)
        return chance(60) ? SUBSCRIPT_PERMUTED : weighted(stores, SUBSCRIPT_PERMUTED);
    return weighted(stores, COUNT(stores));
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
    case SUBSCRIPT_PERMUTED:
        return text("order[%s]", i);
    case SUBSCRIPT_INDIRECT:
        return text("(indices[%s] + 6)", i);
    case SUBSCRIPT_SHIFTED:
        return text("(%s + (indices[%s] + 6))", i, f->loops[0].counter);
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

static void use_array(const struct array *array)
{
    static const enum mechanism cells[] = {[CELL_STRUCT] = USES_STRUCT_ARRAY,
                                           [CELL_NESTED] = USES_STRUCT_ARRAY,
                                           [CELL_BITS] = USES_BIT_FIELD,
                                           [CELL_UNION] = USES_UNION,
                                           [CELL_COMPLEX] = USES_COMPLEX};

    use_type(array->type);
    if (array->cell != CELL_NUMBER)
        use(cells[array->cell]);
    if (array->shape == SHAPE_MEMBER)
        use(USES_POINTER_IN_STRUCT);
    else if (array->shape == SHAPE_GLOBAL)
        use(USES_GLOBAL);
    else if (array->shape == SHAPE_THREAD_LOCAL)
        use(USES_THREAD_LOCAL);
    else if (array->shape == SHAPE_TABLE)
        use(array->rank == 2 ? USES_ROW_TABLE : USES_PLANE_TABLE);
    else if (array->shape == SHAPE_POINTER && array->rank == 2)
        use(USES_PADDED_ROWS);
    if (array->overlaps)
        use(USES_OVERLAP);
    if (array->repeats_rows)
        use(USES_REPEATED_ROWS);
}

/* FLAT is the one subscript for a pointer, and NESTED the brackets for any other shape.  */
static const char *subscripted(const struct array *array, const char *flat, const char *nested)
{
    use_array(array);
    if (array->shape > SHAPE_MEMBER)
        return text("%s%s", array->name, nested);
    return text("%s%s[%s]", array->shape == SHAPE_MEMBER ? "view->" : "", array->name, flat);
}

const char *cell(const struct array *array, const char *row, const char *column)
{
    if (array->rank == 1)
        return subscripted(array, column, text("[%s]", column));
    return subscripted(array, text("%s * ld + %s", row, column), text("[%s][%s]", row, column));
}

static const char *cube_cell(const struct array *cube, const char *const at[3])
{
    use(USES_RANK_3);
    return subscripted(cube, text("(%s * side + %s) * side + %s", at[0], at[1], at[2]),
                       text("[%s][%s][%s]", at[0], at[1], at[2]));
}

/* Return any element of the cell WHOLE.  */
const char *member(const struct array *array, const char *whole)
{
    bool first = chance(55);

    switch (array->cell) {
    case CELL_NUMBER:
        break;
    case CELL_STRUCT:
    case CELL_BITS:
        return text("%s.%s", whole, first ? "x" : "y");
    case CELL_NESTED:
        return first ? text("%s.in.x", whole) : text("%s.y[%d]", whole, below(2));
    case CELL_UNION:
        return first ? text("%s.x", whole)
                     : text("%s.bytes[%d]", whole, below(array->type->bits / 8));
    case CELL_COMPLEX:
        return text("(%s %s)", first ? "__real__" : "__imag__", whole);
    }
    return whole;
}

const char *element(const struct array *array, const char *row, const char *column)
{
    return member(array, cell(array, row, column));
}

static const char *loaded_subscript(const struct function *f, const struct loop *loop)
{
    enum subscript form = random_subscript(f, false);

    if (form >= SUBSCRIPT_PERMUTED && form <= SUBSCRIPT_SHIFTED)
        use(USES_GATHER);
    return subscript(f, loop, form, below(3));
}

static const struct array *loaded_array(const struct function *f)
{
    const struct nest *nest = &f->nest;
    const struct array *array;

    if (nest->is_small && (!nest->writes_cube || nest->unruly) && chance(50))
        return &f->arrays[CUBE];
    if (f->rotated && chance(50))
        return &f->arrays[VECTORS];
    do
        array = &f->arrays[below(nest->unruly ? BINS + 1 : BINS)];
    while (!nest->unruly && (array == nest->vector || array == nest->matrix));
    return array;
}

const char *loaded_cell(const struct function *f, const struct array **array)
{
    const struct loop *outer = chance(70) ? &f->loops[0] : random_loop(f);
    const struct loop *inner = chance(70) ? &f->loops[f->depth - 1] : random_loop(f);

    *array = loaded_array(f);
    const char *column = loaded_subscript(f, inner);
    if ((*array)->rank == 1)
        return cell(*array, "0", column);
    const char *row = loaded_subscript(f, outer);
    if ((*array)->rank == 2)
        return chance(15) ? cell(*array, column, row) : cell(*array, row, column);
    const char *middle = loaded_subscript(f, &f->loops[f->depth / 2]);
    return cube_cell(*array, (const char *const[]){row, middle, column});
}

const char *random_load(const struct function *f, const struct type **type)
{
    const struct array *array;
    const char *whole = loaded_cell(f, &array);

    *type = array->type;
    return member(array, whole);
}

const char *stored_subscript(const struct function *f, int depth)
{
    const struct loop *loop = &f->loops[depth];

    if (f->nest.unruly && chance(25))
        return loaded_subscript(f, random_loop(f));
    if (loop->written == SUBSCRIPT_PERMUTED)
        use(USES_PERMUTING_SCATTER);
    if (loop->written == SUBSCRIPT_INDIRECT)
        use(USES_CONFLICTING_SCATTER);
    return subscript(f, loop, loop->written, 0);
}

/* Unless the nest is unruly or scatters with conflicts, each iteration of its outer loop has cells
   of its own.  */
const char *stored_cell(const struct function *f, const struct array **array)
{
    const char *outer = stored_subscript(f, 0);

    if (f->depth == 1 || chance(8)) {
        *array = f->nest.vector;
        return cell(*array, "0", outer);
    }
    const char *inner = stored_subscript(f, 1);
    if (f->nest.writes_cube) {
        const char *innermost = f->depth > 2 ? stored_subscript(f, 2) : "1";

        *array = &f->arrays[CUBE];
        return cube_cell(*array, (const char *const[]){outer, inner, innermost});
    }
    *array = f->nest.matrix;
    return f->nest.transposed ? cell(*array, inner, outer) : cell(*array, outer, inner);
}
