/* region.c: a region's clauses, its time loop, and the statements between its nests.  */
#include "testsuite/c2cuda.random/generate.h"

enum time_loop {
    TIME_NONE,
    TIME_COUNTED,
    TIME_BREAK, /* This and the rest end when some data says so.  */
    TIME_WHILE,
    TIME_DO
};

/* Outside the nests, the time stands for a counter, and any array may be read.  */
static void enter_host(struct function *f)
{
    f->nest.unruly = true;
    f->nest.is_small = f->nest.writes_cube = false;
    enter_loop(f, "time", "6");
}

/* Return an element that the last nest may have written.  */
static const char *recent_element(struct function *f, const struct type **type)
{
    const struct array *array = chance(50) ? f->nest.vector : f->nest.matrix;
    const char *row = chance(50) ? "time" : "1";

    *type = array->type;
    return element(array, row, chance(50) ? "time" : "2");
}

static void emit_host_statement(struct function *f)
{
    const struct type *type;
    int roll = below(100);

    enter_host(f);
    if (roll < 40) {
        const struct variable *factor = scalar(f, ROLE_FACTOR);
        const char *value = recent_element(f, &type);

        use(USES_HOST_READ);
        emit("%s = %s;\n", factor->name, convert(value, type, factor->type));
    } else if (roll < 80) {
        const char *target = recent_element(f, &type);

        use(USES_HOST_WRITE);
        emit_assignment(f, target, type, chance(40));
    } else if (roll < 90) {
        emit("%s = time;\n", scalar(f, ROLE_FIRST + below(ROLE_TOTAL))->name);
    } else {
        emit("{\n");
        emit_print(f);
        emit("}\n");
    }
    leave_loop(f);
}

static void emit_nests(struct function *f, bool timed)
{
    static const int count_weights[] = {50, 38, 12};

    for (int count = 1 + weighted(count_weights, COUNT(count_weights)); count > 0; count--) {
        emit_nest(f, f->rotated ? &f->arrays[VECTORS + 1] : NULL);
        if (!f->vouched && chance(timed ? 45 : 12))
            emit_host_statement(f);
    }
}

static void emit_rotation(const struct function *f)
{
    use(USES_SWAPPED_POINTERS);
    emit("void *spare = a;\na = b;\n%s = spare;\n", f->rotated == 3 ? "b = c;\nc" : "b");
}

/* Return a test, mostly false, of what the last nest has left.  */
static const char *convergence_test(struct function *f)
{
    const struct type *type;

    use(USES_CONVERGENCE);
    for (int role = ROLE_FIRST; role < ROLES; role++)
        if (f->nest.claimed[role])
            return text("(%s & 3) == 1", convert(f->scalars[role].name, f->scalars[role].type,
                                                 named_type(TYPE_UNSIGNED)));
    use(USES_HOST_READ);
    const char *value = recent_element(f, &type);
    return text("(%s & 3) == 1", convert(value, type, named_type(TYPE_UNSIGNED)));
}

/* The time stays below 6.  */
static void emit_time_loop(struct function *f, enum time_loop kind)
{
    size_t start = mark();

    emit_nests(f, true);
    const char *test = kind == TIME_COUNTED ? NULL : convergence_test(f);
    if (f->rotated)
        emit_rotation(f);
    const char *body = cut(start);
    if (kind == TIME_COUNTED)
        emit("for (time = 0; time < steps; time++) {\n%s}\n", body);
    else if (kind == TIME_BREAK)
        emit("for (time = 0; time < steps; time++) {\n%sif (%s) break;\n}\n", body, test);
    else if (kind == TIME_WHILE)
        emit("while (time < steps && !(%s)) {\n%stime++;\n}\n", test, body);
    else
        emit("do {\n%stime++;\n} while (!(%s) && time < steps);\n", body, test);
}

/* Without the clause, the sum must keep its order.  */
static void emit_reduction_clause(char sign, const char *name)
{
    if (chance(15))
        return;
    use(USES_REDUCTION_CLAUSE);
    emit(" reduction(%c:%s)", sign, name);
}

static const char *clause_name(const struct variable *variable)
{
    return variable->storage == STORAGE_MEMBER ? variable->name : variable->identifier;
}

static void emit_clauses(const struct function *f)
{
    static const char *const targets[] = {"cpu", "cuda", "cuda", "opencl"};
    static const char *const blocks[] = {"1", "7", "32", "96", "1024", "8, 8", "5, 3", "4, 2, 3"};
    const struct array *bins = &f->arrays[BINS];

    if (f->regroups_total)
        emit_reduction_clause('+', clause_name(&f->scalars[ROLE_TOTAL]));
    if (f->regroups_sign)
        emit_reduction_clause('*', clause_name(&f->scalars[ROLE_SIGN]));
    if (f->regroups_bins)
        emit_reduction_clause(
            '+', text("%s%s", bins->shape == SHAPE_MEMBER ? "view->" : "", bins->name));
    if (f->vouched) {
        use(USES_INDEPENDENT_CLAUSE);
        emit(" independent");
    }
    if (chance(10)) {
        use(USES_TARGET_CLAUSE);
        emit(" target(%s)", PICK(targets));
    }
    if (chance(15)) {
        use(USES_BLOCK_CLAUSE);
        emit(" block(%s)", PICK(blocks));
    }
}

void emit_region(struct function *f)
{
    static const char *const integers[] = {"time", "sx", "sy", "sz"};
    static const int time_weights[] = {74, 12, 5, 4, 5};
    enum time_loop kind = f->vouched ? TIME_NONE : weighted(time_weights, COUNT(time_weights));

    if (f->rotated && kind == TIME_NONE)
        kind = TIME_COUNTED;
    emit("int time = 0, sx = n %% 10, sy = m %% 10, sz = p %% 10;\nerrno = 0;\n");
    for (int i = 0; i < COUNT(integers); i++)
        bind(f, (struct binding){"int ", integers[i], "", false});

    size_t start = mark();
    if (kind == TIME_NONE)
        emit_nests(f, false);
    else
        emit_time_loop(f, kind);
    const char *body = cut(start);
    emit("#pragma kernel_start");
    emit_clauses(f);
    emit("\n%s#pragma kernel_end\n", body);
}
