/* large.c: the code around a large program's region.  */
#include "testsuite/c2cuda.random/large.h"

const char *at(const struct kernel *k, char matrix, const char *row, const char *column)
{
    enum layout layout = k->layouts[matrix - 'a'];

    if (layout == LAYOUT_FLAT)
        return text("%c[(%s) * ld + %s]", matrix, row, column);
    return text("%c[%s]%s[%s]", matrix, row, layout == LAYOUT_MEMBERS ? ".cells" : "", column);
}

void loop_up(const struct kernel *k, const char *counter, const char *low, const char *high)
{
    emit("for (%s %s = %s; %s < %s; %s++) {\n", k->counter, counter, low, counter, high, counter);
}

void loop_down(const struct kernel *k, const char *counter, const char *low, const char *high)
{
    emit("for (%s %s = %s - 1; %s >= %s; %s--) {\n", k->counter, counter, high, counter, low,
         counter);
}

void close_loops(int count)
{
    while (count-- > 0)
        emit("}\n");
}

bool is_real(const struct kernel *k)
{
    return k->narrow->suffix != NULL;
}

void emit_extreme(const char *target, char beats, const char *value)
{
    int roll = below(3);

    if (roll == 0)
        emit("if (%s %c %s) %s = %s;\n", value, beats, target, target, value);
    else if (roll == 1)
        emit("%s = %s %c %s ? %s : %s;\n", target, value, beats, target, value, target);
    else
        emit("%s = %s %c %s ? %s : %s;\n", target, target, beats, value, target, value);
}

static void choose_kernel_data(struct kernel *k)
{
    static const int layout_weights[] = {35, 15, 20, 20, 10};
    enum layout usual = weighted(layout_weights, COUNT(layout_weights));

    do
        k->wide = k->narrow = random_element_type();
    while (k->narrow->bits == 1);
    if (is_narrow(k->narrow) || chance(15))
        k->wide = named_type(is_real(k) ? TYPE_DOUBLE : chance(80) ? TYPE_INT : TYPE_LONG);
    if (!is_real(k) && k->wide->bits <= k->narrow->bits)
        k->wide = k->narrow;
    if (k->wide != k->narrow)
        use(USES_MIXED_TYPES);
    k->counter = chance(80) ? "int" : "long";
    for (int i = 0; i < LARGE_MATRICES; i++)
        k->layouts[i] = chance(90) ? usual : (enum layout)below(COUNT(layout_weights));
    if (usual == LAYOUT_MEMBERS)
        use(USES_MEMBER_ROWS);
}

static const char *type_of(const struct kernel *k, int matrix)
{
    return (matrix < 2 ? k->narrow : k->wide)->name;
}

static const char *matrix_declaration(const struct kernel *k, int matrix)
{
    static const char *const formats[] = {"%s *%c", "%s (*%c)[WIDEST]", "%s (*%c)[ld]", "%s **%c"};
    enum layout layout = k->layouts[matrix];

    if (layout == LAYOUT_MEMBERS)
        return text("struct row%d_%lu *%c", matrix, k->seed, 'a' + matrix);
    return text(formats[layout], type_of(k, matrix), 'a' + matrix);
}

static void emit_kernel(const struct kernel *k)
{
    static const struct {
        void (*emit)(const struct kernel *k);
        enum mechanism mechanism;
        int weight;
        bool needs_reals;
    } kinds[] = {
        {emit_product, USES_MATRIX_PRODUCT, 22, false},
        {emit_deep_product, USES_DEEP_PRODUCT, 5, false},
        {emit_vector_products, USES_VECTOR_PRODUCTS, 5, false},
        {emit_shortest_paths, USES_SHORTEST_PATHS, 3, false},
        {emit_lu, USES_LU, 9, true},
        {emit_cholesky, USES_CHOLESKY, 6, true},
        {emit_solve, USES_TRIANGULAR_SOLVE, 9, true},
        {emit_time_stencil, USES_TIME_STENCIL, 12, false},
        {emit_in_place_sweep, USES_IN_PLACE_SWEEP, 5, false},
        {emit_alignment, USES_ALIGNMENT_TABLE, 6, false},
        {emit_row_table, USES_ROW_TABLE_RECURRENCE, 4, false},
        {emit_interval_table, USES_INTERVAL_TABLE, 3, false},
        {emit_escape, USES_ESCAPE_LOOP, 6, false},
        {emit_search, USES_SEARCH, 5, false},
        {emit_filter, USES_BORDER_FILTER, 7, false},
        {emit_division, USES_INVARIANT_DIVISION, 4, false},
        {emit_pairs, USES_ALL_PAIRS, 5, false},
        {emit_long_reduction, USES_LONG_REDUCTION, 7, false},
        {emit_gather, USES_LONG_GATHER, 4, false},
        {emit_sparse_product, USES_SPARSE_PRODUCT, 4, false},
        {emit_binning, USES_BINNING, 5, false},
        {emit_network, USES_BUTTERFLY_NETWORK, 5, false},
        {emit_transpose, USES_TRANSPOSE, 7, false},
        {emit_structures, USES_INTERLEAVED_MEMBERS, 7, false},
        {emit_row_walks, USES_ROW_WALKS, 7, false},
        {emit_moving_window, USES_MOVING_WINDOW, 7, false},
    };
    int weights[COUNT(kinds)];

    for (int i = 0; i < COUNT(kinds); i++)
        weights[i] = kinds[i].needs_reals && !is_real(k) ? 0 : kinds[i].weight;
    int choice = weighted(weights, COUNT(kinds));
    use(kinds[choice].mechanism);
    kinds[choice].emit(k);
}

static void emit_definition(const struct kernel *k)
{
    const char *narrow = k->narrow->name, *wide = k->wide->name;

    for (int i = 0; i < LARGE_MATRICES; i++)
        if (k->layouts[i] == LAYOUT_MEMBERS)
            emit("struct row%d_%lu { int length; %s *cells; };\n", i, k->seed, type_of(k, i));
    emit("__attribute__((noipa)) void f%lu(int n, int m, int p, int ld, int steps, int divisor, "
         "int far, const int *keys, const int *starts, %s *u, %s *v, %s *z, %s *x, %s *y",
         k->seed, narrow, narrow, wide, narrow, narrow);
    for (int i = 0; i < LARGE_MATRICES; i++)
        emit(", %s", matrix_declaration(k, i));
    emit(")\n{\n%s best = 1;\n%s total = 2;\nlong place = 0;\n", narrow, wide);
    emit("#pragma kernel_start\n");
    emit_kernel(k);
    if (is_real(k) && chance(15))
        emit_kernel(k);
    emit("#pragma kernel_end\nSHOW_VALUE(best);\nSHOW_VALUE(total);\nSHOW_VALUE(place);\n}\n\n");
}

/* A heavy diagonal keeps factorisations finite.  */
static void emit_matrix(const struct kernel *k, int matrix)
{
    const char *type = type_of(k, matrix), *member = "";
    const char *stride = k->layouts[matrix] == LAYOUT_ROWS ? "WIDEST" : "ld";
    char name = (char)('a' + matrix);

    emit("FENCED(%s, %c_cells, w ? (w - 1) * %s + w : 0);\n", type, name, stride);
    if (k->layouts[matrix] < LAYOUT_TABLE) {
        emit("%s = (void *)%c_cells;\n", matrix_declaration(k, matrix), name);
    } else {
        member = k->layouts[matrix] == LAYOUT_MEMBERS ? ".cells" : member;
        emit("%s = fenced(w * sizeof *%c, call->side);\n", matrix_declaration(k, matrix), name);
        emit("for (int i = 0; i < w; i++) %c[i]%s = %c_cells + (%s) * ld;\n", name, member, name,
             chance(50) ? "i" : "w - 1 - i");
    }
    if (is_real(k) && name == 'd')
        emit("for (int i = 0; i < w; i++) %s += w;\n", at(k, name, "i", "i"));
}

/* Only reals overlap, since integers would grow until they overflow.  */
static void emit_runner(const struct kernel *k)
{
    static const char *const shown[] = {"u",       "v",       "z",       "x",      "y",
                                        "a_cells", "b_cells", "c_cells", "d_cells"};
    const char *narrow = k->narrow->name;

    emit("static void run%lu(const volatile struct call *call)\n{\n", k->seed);
    emit("int w = call->w, ld = call->ld;\n");
    emit("FENCED(%s, u, w);\nFENCED(%s, v, w);\nFENCED(%s, z, w);\n", narrow, narrow,
         k->wide->name);
    emit("FENCED(%s, x, w * w);\nFENCED(%s, y, w * w);\n", narrow, narrow);
    for (int i = 0; i < LARGE_MATRICES; i++)
        emit_matrix(k, i);
    if (is_real(k))
        emit("if (call->twist) y = x;\n");
    if (is_real(k) && k->wide == k->narrow && k->layouts[1] == k->layouts[2])
        emit("if (call->twist) b = (void *)c;\n");
    emit("const int *keys = draw_keys(w, call->side), *starts = draw_starts(w, call->side);\n");
    emit("f%lu(call->n, call->m, call->p, ld, call->steps, call->step, 1000000007 + call->k, keys, "
         "starts, u, v, z, x, y, a, b, c, d);\n",
         k->seed);
    for (int i = 0; i < COUNT(shown); i++)
        emit("SHOW(__typeof__(*%s), %s, %s_bytes);\n", shown[i], shown[i], shown[i]);
    emit("}\n\n");
}

/* SIDE says at which end the arrays are fenced.  */
static void emit_call(int least, int most, bool is_square, bool overlaps)
{
    static const int divisors[] = {1, 2, 3, 7, 10, 64, 255, 641, 65537, 2147483647, -2, -7};
    int sizes[3], w = 0;

    for (int i = 0; i < COUNT(sizes); i++) {
        sizes[i] = i > 0 && is_square ? sizes[0] : least + below(most - least + 1);
        w = sizes[i] > w ? sizes[i] : w;
    }
    emit("{%d, %d, %d, %d, %d, ", sizes[0], sizes[1], sizes[2], w + (w == 0 || chance(30)), w);
    emit("%d, ", chance(25));
    emit("%d, ", below(1000));
    emit("%d, ", PICK(divisors));
    emit("%d, %d},\n", below(chance(50) ? 6 : 41), overlaps);
}

void emit_large_program(unsigned long seed)
{
    struct kernel k = {.seed = seed};

    seed_random(seed);
    choose_kernel_data(&k);
    emit_definition(&k);
    emit_runner(&k);
    emit("static volatile struct call calls%lu[] = {\n", seed);
    emit_call(0, 2, false, false);
    emit_call(1, 9, false, false);
    emit_call(3, 20, true, false);
    emit_call(5, 40, false, true);
    emit_call(1, 80, false, false);
    emit_call(17, 100, true, false);
    emit_call(32, 32, true, false);
    emit_call(60, 300, false, false);
    emit("};\n\n");
}
