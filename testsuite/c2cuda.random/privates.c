/* privates.c: statements whose data is private to an iteration, or nearly so.  */
#include "testsuite/c2cuda.random/generate.h"

bool claim(struct function *f, enum role role)
{
    bool is_free = !f->nest.claimed[role] || f->nest.unruly;

    f->nest.claimed[role] = true;
    return is_free;
}

void emit_temporary(struct function *f)
{
    const struct type *type = chance(70) ? f->type : random_element_type();
    const char *name = emit_variable(f, type, random_value(f, type, 1 + below(2)));

    if (chance(20)) {
        struct helper helper = open_helper(f, 70);

        emit("if (%s) ", random_condition(f));
        emit_assignment(f, name, type, chance(30));
        close_helper(f, &helper);
    }
}

/* Only an unruly nest reads what an earlier iteration may have left.  */
void emit_last_value(struct function *f)
{
    enum role role = ROLE_FIRST + below(2);
    bool is_conditional = chance(45);

    if (!claim(f, role))
        return;
    const struct variable *variable = scalar(f, role);
    use(is_conditional ? USES_CONDITIONAL_LAST_VALUE : USES_LAST_VALUE);
    if (is_conditional)
        emit("if (%s) ", random_condition(f));
    emit_assignment(f, variable->name, variable->type, f->nest.unruly && chance(50));
    if (!is_conditional || f->nest.unruly)
        f->scope.temporary = *variable;
}

void emit_induction(struct function *f)
{
    static const char *const steps[] = {"++", "--", " += 3", " += step", " -= k"};

    if (!claim(f, ROLE_TALLY))
        return;
    use(USES_INDUCTION_VARIABLE);
    f->scope.temporary = *scalar(f, ROLE_TALLY);
    emit("%s%s;\n", f->scope.temporary.name, PICK(steps));
}

/* The struct is declared here, or is the function's.  An unruly nest may keep an old member.  */
void emit_private_struct(struct function *f)
{
    const char *type = text("struct pair%lu", f->seed), *name = "pair";
    const char *x = random_value(f, f->type, 1);
    const char *y = f->nest.unruly && chance(50) ? "(pair.y + 1) % 9" : small_value(f, 16);
    const char *value = text("(%s){%s, %s}", type, x, y);
    int roll = below(100);

    use(USES_PRIVATE_STRUCT);
    f->uses_pair = true;
    if (roll >= 25 && chance(40))
        value = helper_call(f, type, text("return %s;\n", value));
    if (roll < 25) {
        emit("pair.x = %s;\npair.y = %s;\n", x, y);
    } else if (roll < 45) {
        emit("pair = %s;\n", value);
    } else if (roll < 65) {
        use(USES_CONDITIONAL_LAST_VALUE);
        emit("if (%s) pair = %s;\n", random_condition(f), value);
        if (!f->nest.unruly)
            return;
    } else {
        name = new_variable(f, type, "s");
        emit("%s %s = %s;\n", type, name, value);
    }
    f->scope.temporary = (struct variable){
        .name = text("(%s)(%s.x + (%s)%s.y)", f->type->name, name, f->type->arithmetic, name),
        .type = f->type};
}

/* Assign the first LENGTH elements in each of the ROWS of NAME, which has none if it is a vector.
 */
static void emit_filling(struct function *f, const char *name, int rows, const char *length)
{
    struct helper helper = open_helper(f, 25);
    const char *value = random_value(f, f->type, 1);

    if (rows)
        emit("for (int r = 0; r < %d; r++) ", rows);
    emit(chance(80) ? "for (int e = 0; e < %s; e++) " : "for (int e = %s - 1; e >= 0; e--) ",
         length);
    emit("%s%s[e] = %s * (e + %s);\n", name, rows ? "[r]" : "", value, rows ? "r" : "1");
    close_helper(f, &helper);
}

static const char *any_below(struct function *f, int limit)
{
    return chance(50) ? text("%s %% %d", random_counter(f), limit) : small_value(f, limit);
}

/* Return an element of NAME, as emit_filling has it.  */
static const char *any_element(struct function *f, const char *name, int rows, int length)
{
    const char *row = rows ? text("[%s]", any_below(f, rows)) : "";

    return text("%s%s[%s]", name, row, any_below(f, length));
}

static void emit_reading(struct function *f, const char *name, int rows, int length)
{
    if (chance(35)) {
        const char *target = any_element(f, name, rows, length);

        emit_assignment(f, target, f->type, true);
    }
    emit_variable(f, f->type, any_element(f, name, rows, length));
}

void emit_local_array(struct function *f)
{
    const char *type = f->type->name, *name = text("own%d", f->names++);
    int length = 2 + below(4), rows = chance(25) ? 2 : 0;
    int roll = below(100);

    use(USES_LOCAL_ARRAY);
    emit("%s %s%s[%d]", type, name, rows ? "[2]" : "", length);
    if (roll < 20)
        emit(" = {%s}", random_value(f, f->type, 1));
    emit(";\n");
    bind(f, rows ? (struct binding){text("%s (*", type), name, text(")[%d]", length), true}
                 : (struct binding){text("%s *", type), name, "", true});
    if (roll >= 20 && roll < 35) {
        use(USES_MEMSET);
        emit("memset(%s, 0, %d * sizeof(%s));\n", name, rows ? rows * length : length, type);
    } else if (roll >= 35) {
        emit_filling(f, name, rows, text("%d", length));
    }
    emit_reading(f, name, rows, length);
}

/* The array is on the heap or has a variable length, which differs among iterations if the nest is
   unruly.  */
void emit_allocated_array(struct function *f)
{
    const char *type = f->type->name, *name = text("own%d", f->names++);
    const char *length = text("(%s + 4)", f->nest.unruly ? f->loops[0].value : PICK(f->nest.sizes));
    const char *result = emit_variable(f, f->type, "0");
    struct scope outside = f->scope;
    int roll = below(3);

    use(USES_ALLOCATED_ARRAY);
    if (roll == 0)
        emit("{\n%s %s[%s];\n", type, name, length);
    else
        emit("{\n%s *%s = %s%s sizeof(%s));\n", type, name, roll == 1 ? "malloc(" : "calloc(",
             text("%s%s", length, roll == 1 ? " *" : ","), type);
    bind(f, (struct binding){text("%s *", type), name, "", true});
    emit_filling(f, name, 0, roll == 2 ? "2" : length);
    emit_reading(f, name, 0, 4);
    emit("%s = %s + (%s)%s[%s - 1];\n", result, f->scope.temporary.name, f->type->arithmetic, name,
         length);
    emit("%s}\n", roll == 0 ? "" : text("free(%s);\n", name));
    f->scope = outside;
}

/* The array outlives the region.  An unruly nest may read more of it than it has filled.  */
void emit_stack_scratch(struct function *f)
{
    int rows = chance(45) ? 2 + below(2) : 0, length = chance(60) ? 6 : 4;
    const char *name = rows ? "work2" : "work";

    use(rows ? USES_SCRATCH_MATRIX : USES_SCRATCH_VECTOR);
    if (f->branches > 0)
        use(USES_CONDITIONAL_SCRATCH);
    f->uses_scratch = true;
    emit_filling(f, name, rows,
                 f->nest.unruly && chance(60) ? text("%s %% %d", random_counter(f), length)
                                              : text("%d", length));
    emit_reading(f, name, rows, length);
}
