/* data.c: a function's arrays and scalars, and their declarations.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

static enum shape random_shape(void)
{
    static const int weights[] = {36, 9, 13, 2, 7, 10, 13, 16};

    return weighted(weights, COUNT(weights));
}

static enum cell random_cell(const struct type *type)
{
    static const int integers[] = {70, 9, 4, 10, 7, 0};
    static const int reals[] = {76, 10, 4, 0, 0, 10};

    if (type->bits == 1)
        return chance(25) ? CELL_STRUCT : CELL_NUMBER;
    return weighted(type->suffix ? reals : integers, COUNT(reals));
}

static bool is_global(const struct array *array)
{
    return array->shape == SHAPE_GLOBAL || array->shape == SHAPE_THREAD_LOCAL;
}

bool is_on_heap(const struct array *array)
{
    return !is_global(array) && array->shape != SHAPE_STACK;
}

bool may_overlap(const struct array *a, const struct array *b)
{
    bool both_flat = a->shape <= SHAPE_MEMBER && b->shape <= SHAPE_MEMBER;

    return strcmp(a->cell_type, b->cell_type) == 0 && (a->rank == 3) == (b->rank == 3) &&
           (both_flat || (a->shape == b->shape && a->shape >= SHAPE_ROWS));
}

/* Arrays of like cells share the type of the first.  */
static const char *name_cell_type(const struct function *f, const struct array *array)
{
    const struct array *first = f->arrays;

    if (array->cell == CELL_NUMBER)
        return array->type->name;
    if (array->cell == CELL_COMPLEX)
        return text("%s _Complex", array->type->name);
    while (first->type != array->type || first->cell != array->cell)
        first++;
    return text("%s cell%d_%lu", array->cell == CELL_UNION ? "union" : "struct",
                (int)(first - f->arrays), f->seed);
}

static void choose_array(struct function *f, int index, const struct array *usual)
{
    static const char *const names[MAX_ARRAYS] = {"u", "z", "a", "b", "c", "d", "bins", "cube"};
    struct array *array = &f->arrays[index];
    bool may_differ = index == VECTORS - 1 || index >= VECTORS + MATRICES - 1;

    *array = *usual;
    array->rank = index == CUBE ? 3 : index < VECTORS || index == BINS ? 1 : 2;
    if (index < VECTORS || index >= VECTORS + f->rotated) {
        if (may_differ && chance(index == BINS ? 85 : 50))
            array->type = random_element_type();
        if (array->type != usual->type || chance(25))
            array->cell = random_cell(array->type);
        if (chance(30))
            array->shape = index == CUBE && chance(70) ? SHAPE_TABLE : random_shape();
    }
    if (index == BINS && chance(85))
        array->cell = CELL_NUMBER;
    if (index == 0 || (array->rank == 1 && array->shape >= SHAPE_ROWS))
        array->shape = SHAPE_POINTER;
    array->name = is_global(array) ? text("%s_%lu", names[index], f->seed) : names[index];
    array->cell_type = name_cell_type(f, array);
    array->repeats_rows = array->shape == SHAPE_TABLE && !f->vouched && chance(70);
    for (int i = 0; i < index; i++)
        array->overlaps |= may_overlap(array, &f->arrays[i]);
    /* Bins of other types must hold small numbers.  */
    if (f->vouched || (index == BINS && array->type->is_signed) || chance(25))
        array->overlaps = false;
}

static void choose_arrays(struct function *f)
{
    struct array usual = {.type = f->type, .shape = random_shape()};

    usual.cell = random_cell(f->type);
    if (f->rotated && (!is_on_heap(&usual) || usual.shape == SHAPE_MEMBER))
        usual.shape = SHAPE_POINTER;
    f->array_count = chance(18) ? CUBE + 1 : CUBE;
    for (int i = 0; i < f->array_count; i++)
        choose_array(f, i, &usual);
}

static struct variable place_variable(const struct function *f, const char *identifier,
                                      const struct type *type, enum storage storage)
{
    const char *name = identifier;

    if (storage == STORAGE_GLOBAL || storage == STORAGE_THREAD_LOCAL)
        name = identifier = text("%s_%lu", identifier, f->seed);
    else if (storage == STORAGE_MEMBER)
        name = text("%s.x", identifier);
    else if (storage == STORAGE_POINTER)
        name = text("(*%s)", identifier);
    else if (storage == STORAGE_ELEMENT)
        name = text("%s[k + 3]", identifier);
    return (struct variable){name, type, identifier, storage};
}

static const struct type *choose_scalar_type(const struct function *f, enum role role)
{
    if (role <= ROLE_FIRST)
        return f->type;
    if (role == ROLE_SECOND)
        return chance(50) ? random_counter_type() : random_element_type();
    if (role <= ROLE_TALLY)
        return named_type(role == ROLE_PLACE ? TYPE_LONG : TYPE_INT);
    return named_type(chance(40) ? TYPE_FLOAT : TYPE_DOUBLE);
}

static void choose_scalars(struct function *f)
{
    static const char *const names[ROLES] = {"v0", "v1", "v2", "place", "tally", "total", "sign"};
    static const int weights[] = {58, 10, 6, 8, 7, 11};
    enum storage counters = chance(20) ? STORAGE_GLOBAL : STORAGE_LOCAL;

    for (int i = 0; i < ROLES; i++) {
        const struct type *type = choose_scalar_type(f, i);

        f->scalars[i] = place_variable(f, names[i], type, weighted(weights, COUNT(weights)));
    }
    for (int i = 0; i < MAX_DEPTH; i++)
        f->kept_counters[i] =
            place_variable(f, text("counter%d", i), random_counter_type(), counters);
}

void choose_data(struct function *f)
{
    f->type = random_element_type();
    f->vouched = chance(7);
    f->bounds_in_struct = chance(15);
    if (!f->vouched && chance(9))
        f->rotated = chance(75) ? 2 : 3;
    choose_arrays(f);
    choose_scalars(f);
}

struct binding array_pointer(const struct array *array)
{
    struct binding result = {text("%s *", array->cell_type), array->name, "", true};

    if (array->shape == SHAPE_TABLE) {
        result.prefix = text("%s %.*s", array->cell_type, array->rank, "***");
    } else if (array->rank > 1 && array->shape > SHAPE_MEMBER) {
        result.prefix = text("%s (*", array->cell_type);
        if (array->shape == SHAPE_VLA)
            result.suffix = array->rank == 2 ? ")[w]" : ")[side][side]";
        else
            result.suffix = array->rank == 2 ? ")[DIM]" : ")[SIDE][SIDE]";
    }
    return result;
}

const char *declaration(struct binding binding)
{
    return text("%s%s%s", binding.prefix, binding.name, binding.suffix);
}

/* Qualifiers are hints, so any will do for any variable.  */
static const char *random_qualifier(void)
{
    static const char *const macros[] = {"KERNEL ", "LOCAL_KERNEL ", "SHARED_KERNEL "};

    if (!chance(10))
        return "";
    int choice = below(COUNT(macros));
    use(USES_KERNEL_QUALIFIER + choice);
    return macros[choice];
}

static const char *global_storage(bool is_thread_local)
{
    const char *linkage = chance(50) ? "static " : "";

    return text("%s%s", linkage, is_thread_local ? "_Thread_local " : random_qualifier());
}

static void emit_array(const struct array *array, const char *storage)
{
    static const char *const extents[] = {"[DIM]", "[DIM][DIM]", "[SIDE][SIDE][SIDE]"};

    emit("%s%s %s%s;\n", storage, array->cell_type, array->name, extents[array->rank - 1]);
}

/* Bit-fields are narrow enough for an int to hold the product of two.  */
static void emit_cell_type(const struct array *array)
{
    const char *type = array->type->name;
    int widest = array->type->bits == 8 ? 3 : array->type->bits == 16 ? 7 : 13;
    int x = 2 + below(widest - 1), y = 2 + below(widest - 1);

    emit("%s { ", array->cell_type);
    if (array->cell == CELL_STRUCT)
        emit("%s x; char tag; %s y;", type, type);
    else if (array->cell == CELL_NESTED)
        emit("struct { %s x; } in; %s y[2];", type, type);
    else if (array->cell == CELL_BITS)
        emit("%s x : %d, y : %d, rest : %d;", type, x, y, array->type->bits - x - y);
    else
        emit("%s x; unsigned char bytes[sizeof(%s)];", type, type);
    emit(" };\n");
}

static void emit_types(const struct function *f)
{
    const struct array *end = f->arrays + f->array_count;

    for (const struct array *array = f->arrays; array < end; array++) {
        const struct array *first = f->arrays;

        while (strcmp(first->cell_type, array->cell_type) != 0)
            first++;
        if (first == array && array->cell != CELL_NUMBER && array->cell != CELL_COMPLEX)
            emit_cell_type(array);
    }
    emit("struct pair%lu { %s x; int y; };\n", f->seed, f->type->name);
    emit("struct view%lu {\nint n, m, p;\n", f->seed);
    for (const struct array *array = f->arrays; array < end; array++)
        if (array->shape == SHAPE_MEMBER)
            emit("%s;\n", declaration(array_pointer(array)));
    emit("};\n");
}

static void emit_global_scalar(const struct function *f, const struct variable *variable)
{
    const char *type = variable->type->name;

    if (variable->storage == STORAGE_GLOBAL || variable->storage == STORAGE_THREAD_LOCAL)
        emit("%s%s %s;\n", global_storage(variable->storage == STORAGE_THREAD_LOCAL), type,
             variable->name);
    else if (variable->storage == STORAGE_MEMBER)
        emit("struct %s_%lu { char tag; %s x; }%s;\n", variable->identifier, f->seed, type,
             chance(15) ? " __attribute__((packed))" : "");
}

void emit_globals(const struct function *f)
{
    emit_types(f);
    for (const struct array *array = f->arrays; array < f->arrays + f->array_count; array++)
        if (is_global(array))
            emit_array(array, global_storage(array->shape == SHAPE_THREAD_LOCAL));
    for (int i = 0; i < ROLES; i++)
        emit_global_scalar(f, &f->scalars[i]);
    for (int i = 0; i < MAX_DEPTH; i++)
        emit_global_scalar(f, &f->kept_counters[i]);
    emit("\n");
}

static void emit_local(struct function *f, struct binding binding, const char *value)
{
    emit("%s%s = %s;\n", random_qualifier(), declaration(binding), value);
    bind(f, binding);
}

static void emit_scalar(struct function *f, const struct variable *variable, const char *value)
{
    const char *name = variable->identifier;

    if (variable->storage == STORAGE_LOCAL)
        emit_local(f, (struct binding){text("%s ", variable->type->name), name, "", false}, value);
    else if (variable->storage == STORAGE_MEMBER)
        emit_local(f, (struct binding){text("struct %s_%lu ", name, f->seed), name, "", false},
                   text("{1, %s}", value));
    else
        emit("%s = %s;\n", variable->name, value);
}

static void emit_scratch_arrays(struct function *f)
{
    const char *type = f->type->name;

    emit("%s%s work[6] = {1, 0, 1};\n", random_qualifier(), type);
    emit("%s%s work2[3][6] = {{1}, {0, 1}};\n", random_qualifier(), type);
    bind(f, (struct binding){text("%s *", type), "work", "", true});
    bind(f, (struct binding){text("%s (*", type), "work2", ")[6]", true});
}

void emit_locals(struct function *f)
{
    for (int i = 0; i < ROLES; i++) {
        bool is_inexact = i < ROLE_TOTAL && f->scalars[i].type->suffix;

        emit_scalar(f, &f->scalars[i], is_inexact ? "(k + 4) * 0.13" : "(k + 4) * 3");
    }
    for (int i = 0; i < MAX_DEPTH; i++)
        emit_scalar(f, &f->kept_counters[i], "99");
    emit_local(f, (struct binding){text("struct pair%lu ", f->seed), "pair", "", false}, "{1, k}");
    emit_scratch_arrays(f);
    for (const struct array *array = f->arrays; array < f->arrays + f->array_count; array++)
        if (array->shape == SHAPE_STACK) {
            emit_array(array, random_qualifier());
            bind(f, array_pointer(array));
        }
}

/* A sweep takes in some rows beyond those that the call can reach.  */
static const char *swept_cells(const struct array *array)
{
    if (array->rank == 3)
        return "SIDE * SIDE * SIDE";
    return array->rank == 2 || is_on_heap(array) ? "MIN(w + 22, DIM) * DIM" : "DIM";
}

/* Cells are swept as runs of numbers, but padding is not shown.  */
static void emit_sweep(const struct array *array, const char *macro)
{
    static const char *const members[] = {"x", "tag", "y"};
    const char *start = is_on_heap(array) ? text("%s_heap", array->name) : array->name;
    const char *type = array->type->name, *cells = swept_cells(array);

    if (array->cell == CELL_STRUCT && strcmp(macro, "SHOW") == 0) {
        for (int i = 0; i < COUNT(members); i++)
            emit("SHOW_MEMBER(%s, %s, %s, %s);\n", array->cell_type, start, members[i], cells);
    } else {
        emit("%s(%s, %s, %s * sizeof(%s));\n", macro, type, start, cells, array->cell_type);
    }
}

void emit_sweeps(const struct function *f, const char *macro, bool on_stack)
{
    const struct array *bins = &f->arrays[BINS];

    for (int i = 0; i < f->array_count; i++)
        if ((f->arrays[i].shape == SHAPE_STACK) == on_stack)
            emit_sweep(&f->arrays[i], macro);
    if ((bins->shape == SHAPE_STACK) == on_stack && strcmp(macro, "FILL") == 0)
        emit("for (size_t at = 0; at < DIM * sizeof(%s) / sizeof(%s); at++) "
             "((%s *)%s%s)[at] = draw() %% 40;\n",
             bins->cell_type, bins->type->name, bins->type->name, bins->name,
             is_on_heap(bins) ? "_heap" : "");
}
