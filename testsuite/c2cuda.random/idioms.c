/* idioms.c: nests of the shapes that the compiler treats specially, with random parts.  */
#include "testsuite/c2cuda.random/generate.h"

void emit_stencil(struct function *f)
{
    const struct array *source = &f->arrays[VECTORS + (f->rotated ? 0 : below(MATRICES))];
    const char *i = open_loop(f, false)->counter;
    const char *j = open_loop(f, false)->counter;

    emit("%s = (", element(f->nest.matrix, text("(%s + 1)", i), text("(%s + 1)", j)));
    for (int points = 2 + below(4); points > 0; points--) {
        const char *row = text("(%s + %d)", i, below(3));
        const char *column = text("(%s + %d)", j, below(3));
        const char *point = element(source, row, column);

        emit("%s%s", convert(point, source->type, f->nest.matrix->type),
             points > 1 ? " + " : ") / 3;\n");
    }
    if (chance(30))
        emit_reduction(f);
    close_loop(f);
    close_loop(f);
}

/* The factors are the two matrices of the function's type that the nest does not write.  */
static const char *product(const struct function *f, const char *i, const char *j, const char *l)
{
    int written = (int)(f->nest.matrix - &f->arrays[VECTORS]);
    const struct array *a = &f->arrays[VECTORS + (written + 1) % 3];
    const struct array *b = chance(15) ? a : &f->arrays[VECTORS + (written + 2) % 3];
    const char *x = chance(75) ? element(a, i, l) : element(a, l, i);
    const char *y = chance(65) ? element(b, l, j) : element(b, j, l);

    switch (below(8)) {
    case 0:
        return text("%s * %s * %s", scalar(f, ROLE_FACTOR)->name, x, y);
    case 1:
        return text("(%s - %s) * (%s - %s)", x, y, x, y);
    case 2:
        return text("%s * %s / 3", x, y);
    default:
        return text("%s * %s", x, y);
    }
}

static void emit_dot_products(struct function *f, const char *i)
{
    const char *j = open_loop(f, true)->counter;
    const char *result = element(f->nest.matrix, i, j);
    const char *factor = scalar(f, ROLE_FACTOR)->name;
    const char *sum = new_variable(f, f->type->name, "sum");
    bool in_memory = chance(45);

    if (!in_memory)
        emit("%s %s = %s;\n", f->type->name, sum, chance(70) ? "0" : result);
    else if (chance(60))
        emit("%s %s;\n", result, chance(50) ? "= 0" : text("*= %s", factor));
    struct helper helper = open_helper(f, 15);
    const char *term = product(f, i, j, open_loop(f, true)->counter);
    emit("%s %s %s;\n", in_memory ? result : sum, chance(85) ? "+=" : "-=", term);
    close_loop(f);
    close_helper(f, &helper);
    if (!in_memory)
        emit("%s %s;\n", result, chance(60) ? text("= %s", sum) : text("+= %s * %s", factor, sum));
    close_loop(f);
}

static void emit_row_updates(struct function *f, const char *i)
{
    const char *l = open_loop(f, true)->counter;
    struct helper helper = open_helper(f, 25);
    const char *j = open_loop(f, true)->counter;
    const char *term = product(f, i, j, l);

    emit("%s += %s;\n", element(f->nest.matrix, i, j), term);
    close_loop(f);
    close_helper(f, &helper);
    close_loop(f);
}

/* A contraction has no casts, so the function's type must be one that cannot overflow.  */
void emit_contraction(struct function *f)
{
    if (!f->rotated)
        f->nest.matrix = &f->arrays[VECTORS + below(3)];
    const char *i = open_loop(f, true)->counter;
    if (chance(75))
        emit_dot_products(f, i);
    else
        emit_row_updates(f, i);
    close_loop(f);
}

/* The pointer is the loop's counter too.  */
static void emit_pointer_loop(struct function *f, const char *at)
{
    const char *size = f->nest.sizes[0];

    emit("for (; %s %s u + %s; %s++) {\n", at, chance(50) ? "<" : "!=", size, at);
    enter_loop(f, text("(int)(%s - u)", at), size);
    const char *target = member(f->arrays, text("(*%s)", at));
    emit_assignment(f, target, f->type, chance(40));
}

static void emit_stepping(struct function *f, const char *at, const char *whole)
{
    for (int depth = 1 + chance(35); f->depth < depth;)
        open_loop(f, chance(60));
    const char *target = member(f->arrays, whole);
    emit_assignment(f, target, f->type, chance(25));
    if (f->nest.unruly && chance(50))
        emit("if (%s) ", random_condition(f));
    emit("%s += %d;\n", at, 1 + below(2));
}

/* Fill the first vector through an induction variable or a walking pointer.  */
void emit_walk(struct function *f)
{
    const char *type = chance(60) ? text("%s *", f->arrays[0].cell_type) : NULL;
    struct scope outside = f->scope;
    const char *at = new_variable(f, type ? type : "int", "at");

    use(type ? USES_WALKING_POINTER : USES_INDUCTION_VARIABLE);
    f->nest.vector = &f->arrays[0];
    emit("{\n%s%s = %s;\n", type ? type : "int ", at, type ? "u" : "k + 3");
    if (type && chance(35))
        emit_pointer_loop(f, at);
    else
        emit_stepping(f, at, text(type ? "(*%s)" : "u[%s]", at));
    if (chance(25))
        emit_reduction(f);
    while (f->depth > 0)
        close_loop(f);
    if (chance(50))
        emit("%s += %s%s;\n", scalar(f, ROLE_PLACE)->name, at, type ? " - u" : "");
    emit("}\n");
    f->scope = outside;
}

static void emit_refill(struct function *f, const struct array *work, const char *length)
{
    struct helper helper = open_helper(f, 20);

    if (f->nest.unruly) {
        const char *target = element(work, "1", open_loop(f, false)->counter);

        emit_assignment(f, target, work->type, false);
        close_loop(f);
    } else {
        const char *target = element(work, "r", "e");

        emit("%sfor (int e = 0; e < %s; e++) %s = %s * (e + 1);\n",
             work->rank == 2 ? "for (int r = 0; r < 3; r++) " : "", length, target,
             random_value(f, work->type, 1));
    }
    close_helper(f, &helper);
}

/* Each iteration refills an array, wholly unless the nest is unruly, and then reads it.  */
void emit_scratch(struct function *f)
{
    const struct array *result = f->nest.matrix, *work = f->nest.vector;
    const char *length = chance(70) ? f->nest.sizes[1] : "5";
    bool guarded = chance(45);

    if (result != &f->arrays[BINS - 1] && chance(40))
        work = f->nest.vector = &f->arrays[BINS - 1];
    use(work->rank == 2 ? USES_SCRATCH_MATRIX : USES_SCRATCH_VECTOR);
    const char *target = element(result, open_loop(f, false)->counter, "e");
    if (guarded) {
        use(USES_CONDITIONAL_SCRATCH);
        emit("if (%s) {\n", random_condition(f));
    }
    emit_refill(f, work, length);
    const char *row = chance(50) ? "(e % 3)" : "2";
    const char *value = element(work, row, chance(60) ? text("%s - 1 - e", length) : "e / 2");
    emit("for (int e = 0; e < %s; e++) %s = %s;\n", length, target,
         convert(value, work->type, result->type));
    if (guarded)
        emit("}\n");
    close_loop(f);
}

/* Each row comes from the one before, at an offset that data gives.  An unruly nest reads the row
   that it writes.  */
void emit_knapsack(struct function *f)
{
    const struct array *best = f->nest.matrix;
    const char *i = open_loop(f, true)->counter;
    bool alternates = chance(25);
    const char *from = alternates ? text("(%s & 1)", i) : i;
    const char *to = text(alternates ? "((%s + 1) & 1)" : "(%s + 1)", i);
    const char *weight = emit_variable(f, named_type(TYPE_INT), text("indices[%s] + 6", i));
    struct helper helper = open_helper(f, 15);
    const char *j = open_loop(f, false)->value;
    const char *kept = element(best, from, j);
    const char *taken = element(best, f->nest.unruly ? to : from, text("(%s - %s)", j, weight));
    const char *target = element(best, to, j);

    use(USES_KNAPSACK);
    taken = text("(%s)(%s + %s)", best->type->name, taken, random_value(f, best->type, 0));
    if (chance(50))
        emit("%s = %s < %s ? %s : MAX(%s, %s);\n", target, j, weight, kept, kept, taken);
    else
        emit("%s = %s;\nif (%s >= %s && %s > %s) %s = %s;\n", target, kept, j, weight, taken, kept,
             target, taken);
    close_loop(f);
    close_helper(f, &helper);
    close_loop(f);
}

/* Open the loops of one stage, and return the subscript of each butterfly's first element.  */
static const char *open_stage(struct function *f, const char *half, const char *size)
{
    const char *at = new_variable(f, "int", "at"), *j = new_variable(f, "int", "j");
    const char *stride = f->nest.unruly ? half : text("2 * %s", half);

    if (chance(30)) {
        emit("for (int %s = 0; %s < %s / 2; %s++) {\n{\n", j, j, size, j);
        emit("int %s = %s / %s * %s + %s %% %s;\n", at, j, half, stride, j, half);
        enter_loop(f, j, size);
        return at;
    }
    emit("for (int %s = 0; %s %s; %s += %s) {\n", at, at,
         chance(50) ? text("< %s", size) : text("+ 2 * %s <= %s", half, size), at, stride);
    emit("for (int %s = 0; %s < %s; %s++) {\n", j, j, half, j);
    enter_loop(f, j, size);
    return text("%s + %s", at, j);
}

/* The butterflies of a stage are apart, unless the nest is unruly.  */
void emit_butterflies(struct function *f)
{
    const struct array *data = f->nest.vector;
    const char *size = f->nest.sizes[0], *type = data->type->arithmetic;
    struct scope outside = f->scope;
    const char *half = new_variable(f, "int", "half");

    use(USES_BUTTERFLY);
    if (chance(70))
        emit("for (int %s = 1; 2 * %s <= %s; %s *= 2) {\n", half, half, size, half);
    else
        emit("for (int %s = %s / 2; %s > 0; %s /= 2) {\n", half, size, half, half);
    const char *at = open_stage(f, half, size);
    const char *first = cell(data, "0", at), *second = cell(data, "0", text("%s + %s", at, half));
    if (data->cell == CELL_COMPLEX) {
        type = data->cell_type;
    } else {
        first = member(data, first);
        second = member(data, second);
    }
    emit("%s even = %s, odd = %s * %s;\n", type, first, second, random_value(f, data->type, 0));
    emit("%s = even + odd;\n%s = even - odd;\n", first, second);
    close_loop(f);
    emit("}\n}\n");
    f->scope = outside;
}
