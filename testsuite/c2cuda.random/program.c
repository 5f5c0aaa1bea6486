/* program.c: the code around a region, which calls it with several sizes and prints hashes.  */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

/* What is odd about a call.  Generated code compares "call->twist" with these numbers.  */
enum twist {
    TWIST_NONE,
    TWIST_EVEN_OVERLAP, /* The arrays with even indices point into earlier ones.  */
    TWIST_ODD_OVERLAP,
    TWIST_REPEATS,   /* Tables repeat a row, and the permutation an element.  */
    TWIST_SHORT_ROWS /* The stride of flat matrices is less than their columns.  */
};

struct size_range {
    int least, most;
};

struct call_kind {
    struct size_range sizes[3];
    enum twist twist;
};

static const struct call_kind call_kinds[] = {
    {{{0, 0}, {0, 3}, {0, 3}}, TWIST_NONE},
    {{{2, 9}, {0, 0}, {0, 5}}, TWIST_NONE},
    {{{2, 9}, {2, 9}, {0, 0}}, TWIST_NONE},
    {{{1, 1}, {1, 1}, {1, 1}}, TWIST_NONE},
    {{{3, 7}, {3, 7}, {3, 7}}, TWIST_NONE},
    {{{64, 70}, {17, 37}, {2, 9}}, TWIST_NONE},
    {{{9, 19}, {64, 70}, {9, 19}}, TWIST_NONE},
    {{{8, 17}, {8, 33}, {33, 70}}, TWIST_NONE},
    {{{7, 19}, {7, 19}, {7, 19}}, TWIST_EVEN_OVERLAP},
    {{{7, 19}, {7, 19}, {7, 19}}, TWIST_ODD_OVERLAP},
    {{{7, 19}, {7, 19}, {7, 19}}, TWIST_REPEATS},
    {{{9, 21}, {9, 21}, {9, 21}}, TWIST_SHORT_ROWS},
};

/* The members of "struct call" that the function takes.  */
static const char *const integers[] = {"n", "m", "p", "ld", "w", "side", "k", "step", "steps"};

static bool is_parameter(const struct array *array)
{
    return is_on_heap(array) && array->shape != SHAPE_MEMBER;
}

static bool is_in_caller(const struct variable *variable)
{
    return variable->storage == STORAGE_POINTER || variable->storage == STORAGE_ELEMENT;
}

/* The parameters are the only bindings, once this returns.  */
static void bind_parameters(struct function *f)
{
    static const char *const tables[] = {"indices", "starts", "order"};

    for (int i = 0; i < COUNT(integers); i++)
        bind(f, (struct binding){"int ", integers[i], "", false});
    for (int i = 0; i < COUNT(tables); i++)
        bind(f, (struct binding){"const int *", tables[i], "", true});
    bind(f, (struct binding){text("const struct view%lu *", f->seed), "view", "", true});
    for (int i = 0; i < f->array_count; i++)
        if (is_parameter(&f->arrays[i]))
            bind(f, array_pointer(&f->arrays[i]));
    for (const struct variable *v = f->scalars; v < f->scalars + ROLES; v++)
        if (is_in_caller(v))
            bind(f, (struct binding){text("%s *", v->type->name), v->identifier, "", true});
}

static void emit_results(const struct function *f)
{
    if (f->leaves)
        emit("left:\n");
    if (f->uses_libm)
        emit("SHOW_VALUE(errno);\n");
    for (int i = 0; i < ROLES; i++)
        emit("SHOW_VALUE(%s);\n", f->scalars[i].name);
    for (int i = 0; i < MAX_DEPTH; i++)
        emit("SHOW_VALUE(%s);\n", f->kept_counters[i].name);
    /* Private data need not be live, which is another case.  */
    if (f->uses_pair && chance(75))
        emit("SHOW_VALUE(pair.x);\nSHOW_VALUE(pair.y);\n");
    if (f->uses_scratch && chance(75))
        emit("SHOW(%s, work, sizeof work);\nSHOW(%s, work2, sizeof work2);\n", f->type->name,
             f->type->name);
    emit_sweeps(f, "SHOW", true);
}

static void emit_definition(struct function *f)
{
    emit("%svoid f%lu(", chance(30) ? "static " : "__attribute__((noinline)) ", f->seed);
    for (int i = 0; i < f->scope.bindings; i++)
        emit("%s%s", i ? ", " : "", declaration(f->bindings[i]));
    emit(")\n{\n");
    emit_locals(f);
    emit_sweeps(f, "FILL", true);
    emit_region(f);
    emit_results(f);
    emit("}\n\n");
}

/* The rows may be out of order.  */
static void emit_table(const struct array *array)
{
    const char *name = array->name, *type = array->cell_type;
    const char *rows = array->rank == 2 ? "DIM" : "SIDE * SIDE";

    emit("%s *%s_rows[%s];\n", type, name, rows);
    emit("for (int at = 0; at < %s; at++) %s_rows[at] = %s_heap + (at ^ %d) * %s;\n", rows, name,
         name, chance(50) ? 5 : 0, array->rank == 2 ? "DIM" : "SIDE");
    if (array->rank == 3) {
        emit("%s **%s_planes[SIDE];\n", type, name);
        emit("for (int at = 0; at < SIDE; at++) %s_planes[at] = %s_rows + (at ^ %d) * SIDE;\n",
             name, name, below(2));
    }
    emit("%s = %s_%s;\n", declaration(array_pointer(array)), name,
         array->rank == 2 ? "rows" : "planes");
    if (!array->repeats_rows)
        return;
    if (array->rank == 3 && chance(50))
        emit("if (call->twist == %d) %s[1][3] = %s[%d][2];\n", TWIST_REPEATS, name, name, below(4));
    else
        emit("if (call->twist == %d) %s[4] = %s[%d];\n", TWIST_REPEATS, name, name, below(4));
}

/* Declare the pointer for array INDEX.  In some calls, it points into an earlier array.  */
static void emit_pointer(const struct function *f, int index)
{
    const struct array *array = &f->arrays[index];
    const char *name = array->name, *type = array->cell_type;
    const struct array *other;

    emit("%s *%s_heap = allocate(sizeof(%s));\n", type, name, type);
    if (array->shape == SHAPE_TABLE)
        emit_table(array);
    else
        emit("%s = (void *)%s_heap;\n", declaration(array_pointer(array)), name);
    if (!array->overlaps)
        return;
    do
        other = &f->arrays[below(index)];
    while (!may_overlap(array, other));
    emit("if (call->twist == %d) %s = %s + %d;\n", TWIST_EVEN_OVERLAP + index % 2, name,
         other->name, chance(50) ? 0 : 1 + below(2));
}

/* In some calls, a scalar of any value lies in the first vector.  */
static void emit_scalar_pointer(const struct function *f, enum role role)
{
    const char *name = f->scalars[role].identifier, *type = f->scalars[role].type->name;

    emit("%s %s_home[7] = {0}, *%s = %s_home;\n", type, name, name, name);
    if (role <= ROLE_SECOND && !f->vouched && strcmp(type, f->arrays[0].cell_type) == 0)
        emit("if (call->twist == %d) %s = u + %d;\n", TWIST_ODD_OVERLAP, name, below(6));
}

static void emit_arguments(const struct function *f)
{
    const struct array *end = f->arrays + f->array_count;

    for (int i = 0; i < COUNT(integers); i++)
        emit("%s%s = call->%s", i ? ", " : "int ", integers[i], integers[i]);
    emit(";\n");
    for (int i = 0; i < f->array_count; i++)
        if (is_on_heap(&f->arrays[i]))
            emit_pointer(f, i);
    for (int i = 0; i < ROLES; i++)
        if (is_in_caller(&f->scalars[i]))
            emit_scalar_pointer(f, i);
    emit("const struct view%lu *view = &(struct view%lu){n, m, p", f->seed, f->seed);
    for (const struct array *array = f->arrays; array < end; array++)
        if (array->shape == SHAPE_MEMBER)
            emit(", %s", array->name);
    emit("};\n");
}

static void emit_runner(const struct function *f, int parameters)
{
    emit("static void run%lu(const volatile struct call *call)\n{\n", f->seed);
    emit_arguments(f);
    emit_sweeps(f, "FILL", false);
    emit("draw_indices(w, call->twist == %d);\nf%lu(", TWIST_REPEATS, f->seed);
    for (int i = 0; i < parameters; i++)
        emit("%s%s", i ? ", " : "", f->bindings[i].name);
    emit(");\n");
    emit_sweeps(f, "SHOW", false);
    for (int i = 0; i < f->array_count; i++)
        if (is_on_heap(&f->arrays[i]))
            emit("free(%s_heap);\n", f->arrays[i].name);
    emit("}\n\n");
}

static void emit_call(const struct function *f, const struct call_kind *kind)
{
    int largest = 0;

    emit("{");
    for (int i = 0; i < COUNT(kind->sizes); i++) {
        int size = kind->sizes[i].least + below(kind->sizes[i].most - kind->sizes[i].least + 1);

        emit("%d, ", size);
        largest = size > largest ? size : largest;
    }
    int width = 2 * largest + 30;
    int stride = kind->twist == TWIST_SHORT_ROWS ? below(9)
                 : f->vouched || chance(65)      ? width
                                                 : largest;
    emit("%d, %d, %d, ", stride, width, 30 + below(3));
    emit("%d, ", below(7) - 3);
    emit("%d, ", 1 + below(3));
    emit("%d, %d},\n", largest < 4 ? below(3) : 1 + below(4), kind->twist);
}

static void emit_calls(const struct function *f)
{
    emit("static volatile struct call calls%lu[] = {\n", f->seed);
    for (int i = 0; i < COUNT(call_kinds); i++)
        if (!f->vouched || call_kinds[i].twist == TWIST_NONE)
            emit_call(f, &call_kinds[i]);
    emit("};\n\n");
}

void emit_program(unsigned long seed)
{
    struct function f = {.seed = seed, .before = "", .after = ""};

    seed_random(seed);
    choose_data(&f);
    emit_globals(&f);
    bind_parameters(&f);

    int parameters = f.scope.bindings;
    size_t start = mark();
    emit_definition(&f);
    const char *definition = cut(start);
    emit("%s%s%s", f.before, definition, f.after);
    emit_runner(&f, parameters);
    emit_calls(&f);
}
