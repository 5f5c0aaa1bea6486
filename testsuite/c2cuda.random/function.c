/* function.c: the data of a function, and the code around its region.  */
#include "testsuite/c2cuda.random/generate.h"

static bool is_on_heap(const struct array *array)
{
    return array->shape != SHAPE_GLOBAL && array->shape != SHAPE_STACK;
}

static void choose_arrays(struct function *f)
{
    static const int weights[] = {34, 8, 7, 15, 8, 12, 16, 20};
    enum shape usual = weighted(weights, COUNT(weights));

    for (int i = 0; i < ARRAYS; i++) {
        struct array *array = &f->arrays[i];
        bool may_differ = i == VECTORS - 1 || i == ARRAYS - 1;

        array->name = text("%c%d", "uzabcd"[i], f -> index);
        array->is_matrix = i >= VECTORS;
        array->type = may_differ && chance(50) ? random_element_type() : f->type;
        array->shape = chance(70) ? usual : (enum shape)weighted(weights, COUNT(weights));
        if (i == 0 || (!array->is_matrix && array->shape >= SHAPE_ROWS))
            array->shape = SHAPE_POINTER;
    }
}

static void choose_variables(struct function *f)
{
    static const char *const sizes[] = {"n", "m", "p"};
    const char *holder = chance(15) ? "view->" : "";

    for (int i = 0; i < COUNT(sizes); i++)
        f->sizes[i] = text("%s%s", holder, sizes[i]);
    for (int i = 0; i < SCALARS; i++)
        f->scalars[i] =
            (struct variable){text("v%d", i), i < SCALARS - 1 ? f->type : random_element_type()};
    for (int i = 0; i < MAX_DEPTH; i++)
        f->kept_counters[i] =
            (struct variable){text("counter%d_%d", f->index, i), random_counter_type()};
}

static const char *declaration(const struct array *array)
{
    const char *type = array->type->name, *name = array->name;

    switch (array->shape) {
    case SHAPE_STRUCTS:
        return text("struct cell_%s *%s", name, name);
    case SHAPE_GLOBAL:
    case SHAPE_STACK:
        return text("%s %s[DIM]%s", type, name, array->is_matrix ? "[DIM]" : "");
    case SHAPE_ROWS:
        return text("%s (*%s)[DIM]", type, name);
    case SHAPE_VLA:
        return text("%s (*%s)[w]", type, name);
    case SHAPE_TABLE:
        return text("%s **%s", type, name);
    default:
        return text("%s *%s", type, name);
    }
}

/* Apply MACRO, which is FILL or SHOW, to every element.  */
static void emit_sweep(const struct array *array, const char *macro)
{
    const char *name = array->name;

    if (array->shape == SHAPE_STRUCTS) {
        emit("%s(%s_heap[at].x, DIM * DIM);\n", macro, name);
        emit("%s(%s_heap[at].tag, DIM * DIM);\n", macro, name);
        emit("%s(%s_heap[at].y, DIM * DIM);\n", macro, name);
    } else if (is_on_heap(array)) {
        emit("%s(%s_heap[at], DIM * DIM);\n", macro, name);
    } else if (array->is_matrix) {
        emit("%s(%s[at / DIM][at %% DIM], DIM * DIM);\n", macro, name);
    } else {
        emit("%s(%s[at], DIM);\n", macro, name);
    }
}

static void emit_sweeps(const struct function *f, const char *macro, bool on_stack)
{
    for (int i = 0; i < ARRAYS; i++)
        if ((f->arrays[i].shape == SHAPE_STACK) == on_stack)
            emit_sweep(&f->arrays[i], macro);
}

static void emit_declarations(const struct function *f, enum shape shape, const char *storage)
{
    for (int i = 0; i < ARRAYS; i++)
        if (f->arrays[i].shape == shape)
            emit("%s%s;\n", storage, declaration(&f->arrays[i]));
}

static void emit_counters(const struct function *f)
{
    for (int i = 0; i < MAX_DEPTH; i++)
        emit("%s %s = 99;\n", f->kept_counters[i].type->name, f->kept_counters[i].name);
}

static void emit_globals(const struct function *f)
{
    for (const struct array *array = f->arrays; array < f->arrays + ARRAYS; array++)
        if (array->shape == SHAPE_STRUCTS)
            emit("struct cell_%s { %s x; char tag; %s y; };\n", array->name, array->type->name,
                 array->type->name);
    emit("struct view%d {\nint n, m, p;\n", f->index);
    emit_declarations(f, SHAPE_MEMBER, "");
    emit("};\n");
    emit_declarations(f, SHAPE_GLOBAL, chance(50) ? "static " : "");
}

static bool is_parameter(const struct array *array)
{
    return is_on_heap(array) && array->shape != SHAPE_MEMBER;
}

static void emit_definition(struct function *f, bool global_counters)
{
    emit("\n%svoid f%d(int n, int m, int p, int ld, int w, int k, int step, int steps,\n",
         chance(30) ? "static " : "__attribute__((noinline)) ", f->index);
    emit("        const int *indices, const int *starts, const struct view%d *view", f->index);
    for (int i = 0; i < ARRAYS; i++)
        if (is_parameter(&f->arrays[i]))
            emit(", %s", declaration(&f->arrays[i]));
    emit(")\n{\nlong walked = 0;\n");
    for (int i = 0; i < SCALARS; i++)
        emit("%s v%d = (k + 4) %s;\n", f->scalars[i].type->name, i,
             f->scalars[i].type->suffix ? "* 0.13" : "* 3");
    if (!global_counters)
        emit_counters(f);
    emit_declarations(f, SHAPE_STACK, "");
    emit_sweeps(f, "FILL", true);
    emit("errno = 0;\n");
    emit_region(f);
    if (f->uses_libm)
        emit("SHOW(errno, 1);\n");
    emit("SHOW(walked, 1);\n");
    for (int i = 0; i < SCALARS; i++)
        emit("SHOW(v%d, 1);\n", i);
    for (int i = 0; i < MAX_DEPTH; i++)
        emit("SHOW(%s, 1);\n", f->kept_counters[i].name);
    emit_sweeps(f, "SHOW", true);
    emit("}\n\n");
}

static bool may_overlap(const struct array *a, const struct array *b)
{
    bool both_flat = a->shape <= SHAPE_MEMBER && b->shape <= SHAPE_MEMBER;

    return a->type == b->type && (both_flat || (a->shape == b->shape && a->shape >= SHAPE_ROWS));
}

/* The rows are out of order.  In some calls, two of them are the same.  */
static void emit_table(const struct array *array)
{
    const char *name = array->name;

    emit("%s *%s_rows[DIM], **%s = %s_rows;\n", array->type->name, name, name, name);
    emit("for (int at = 0; at < DIM; at++) %s[at] = %s_heap + at * 7 %% DIM * DIM;\n", name, name);
    if (chance(40))
        emit("if (call->overlap) %s[5] = %s[%d];\n", name, name, below(5));
}

/* Declare the pointer for array INDEX.  In some calls, it points into an earlier array.  */
static void emit_pointer(const struct function *f, int index)
{
    const struct array *array = &f->arrays[index];
    const char *name = array->name;
    const char *type =
        array->shape == SHAPE_STRUCTS ? text("struct cell_%s", name) : array->type->name;

    emit("%s *%s_heap = allocate(sizeof(%s));\n", type, name, type);
    if (array->shape == SHAPE_TABLE)
        emit_table(array);
    else
        emit("%s = (void *)%s_heap;\n", declaration(array), name);
    for (int i = 0; i < index; i++)
        if (may_overlap(array, &f->arrays[i]) && chance(60))
            emit("if (call->overlap == %d) %s = %s + %d;\n", 1 + index % 2, name, f->arrays[i].name,
                 chance(50) ? 0 : 1 + below(2));
}

static void emit_runner(const struct function *f)
{
    const struct array *end = f->arrays + ARRAYS;

    emit("static void run%d(const volatile struct call *call)\n{\nint w = call->w;\n", f->index);
    for (int i = 0; i < ARRAYS; i++)
        if (is_on_heap(&f->arrays[i]))
            emit_pointer(f, i);
    emit("struct view%d view = {call->n, call->m, call->p", f->index);
    for (const struct array *array = f->arrays; array < end; array++)
        if (array->shape == SHAPE_MEMBER)
            emit(", %s", array->name);
    emit("};\n");
    emit_sweeps(f, "FILL", false);
    emit("draw_indices();\n");
    emit("f%d(call->n, call->m, call->p, call->ld, w, call->k, call->step, call->steps, "
         "indices, starts, &view",
         f->index);
    for (const struct array *array = f->arrays; array < end; array++)
        if (is_parameter(array))
            emit(", %s", array->name);
    emit(");\n");
    emit_sweeps(f, "SHOW", false);
    for (const struct array *array = f->arrays; array < end; array++)
        if (is_on_heap(array))
            emit("free(%s_heap);\n", array->name);
    emit("}\n\n");
}

void emit_function(int index)
{
    struct function f = {.index = index, .type = random_element_type()};
    bool global_counters = chance(20);

    choose_arrays(&f);
    choose_variables(&f);
    emit_globals(&f);
    if (global_counters)
        emit_counters(&f);
    emit_definition(&f, global_counters);
    emit_runner(&f);
    release_texts();
}
