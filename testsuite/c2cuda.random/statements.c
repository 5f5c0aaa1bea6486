/* statements.c: what a loop's body holds: stores, branches and jumps, and the table of all kinds.
 */
#include "testsuite/c2cuda.random/generate.h"

#include <string.h>

void emit_assignment(struct function *f, const char *target, const struct type *type, bool update)
{
    const char *value = random_value(f, type, 1 + below(2));
    const char *sign = "";

    if (update)
        sign = type->bits == 1 ? "^" : chance(70) ? "+" : type->suffix ? "-" : "^";
    emit("%s %s= %s%s;\n", target, sign, value, type->bits == 1 ? " & 1" : "");
}

/* Store all of a cell that has several elements.  */
static void emit_whole_store(struct function *f, const struct array *array, const char *target)
{
    static const char *const operators[] = {"", "+", "*", "/"};
    const struct array *source;
    const char *whole = loaded_cell(f, &source);

    if (strcmp(source->cell_type, array->cell_type) != 0) {
        const char *x = convert(member(source, whole), source->type, array->type);
        const char *y = random_value(f, array->type, 1);

        whole = array->cell == CELL_COMPLEX ? text("__builtin_complex(%s, %s)", x, y)
                : array->cell == CELL_UNION ? text("(%s){%s + %s}", array->cell_type, x, y)
                                            : text("(%s){%s, .y = %s}", array->cell_type, x, y);
    }
    emit("%s %s= %s;\n", target, array->cell == CELL_COMPLEX ? PICK(operators) : "", whole);
}

/* Most stores in deep loops accumulate, or only the last iteration would show.  */
void emit_store(struct function *f)
{
    const struct array *array;
    const char *target = stored_cell(f, &array);

    if (array->cell != CELL_NUMBER && chance(array->cell == CELL_COMPLEX ? 60 : 25)) {
        emit_whole_store(f, array, target);
        return;
    }
    target = member(array, target);
    emit_assignment(f, target, array->type, chance(f->depth > 2 && !f->nest.writes_cube ? 90 : 40));
}

const char *emit_variable(struct function *f, const struct type *type, const char *value)
{
    const char *name = new_variable(f, type->name, "t");

    use_type(type);
    emit("%s %s = %s;\n", type->name, name, value);
    f->scope.temporary = (struct variable){.name = name, .type = type};
    return name;
}

/* Emit what a pair of braces holds.  */
static void emit_branch(struct function *f)
{
    struct scope outside = f->scope;
    bool has_statement = f->branches < 2 && chance(35);

    f->branches++;
    if (has_statement)
        emit_statement(f);
    if (!has_statement || f->scope.temporary.name != outside.temporary.name)
        emit_store(f);
    f->branches--;
    f->scope = outside;
}

static void emit_if(struct function *f)
{
    emit("if (%s) {\n", random_condition(f));
    emit_branch(f);
    if (chance(40)) {
        emit("} else {\n");
        emit_branch(f);
    }
    emit("}\n");
}

static void emit_switch(struct function *f)
{
    use(USES_SWITCH);
    emit("switch (%s) {\n", chance(50) ? text("%s %% 4", random_counter(f)) : small_value(f, 4));
    for (int label = 0; label < 3; label++) {
        emit("%s: {\n", label < 2 || chance(40) ? text("case %d", label) : "default");
        emit_branch(f);
        emit("%s}\n", chance(75) ? "break;\n" : "");
    }
    emit("}\n");
}

static void emit_skip(struct function *f)
{
    int label = f->names++;

    use(USES_GOTO);
    emit("if (%s) goto skip%d;\n{\n", random_condition(f), label);
    emit_branch(f);
    emit("}\nskip%d:;\n", label);
}

/* Return a jump to the end of the body of a loop in this function.  */
static const char *jump_to_step(struct function *f)
{
    struct loop *loop = &f->loops[f->helper_depth + below(f->depth - f->helper_depth)];

    use(USES_GOTO);
    if (!loop->label)
        loop->label = text("next%d", f->names++);
    return text("goto %s", loop->label);
}

/* Only in a "for" does "continue" reach the step.  */
static const char *random_jump(struct function *f)
{
    if (f->depth == f->helper_depth)
        return "return";
    if ((f->depth > 1 || f->nest.unruly) && chance(45)) {
        use(USES_BREAK);
        return "break";
    }
    if (f->loops[f->depth - 1].syntax != LOOP_FOR || chance(25))
        return jump_to_step(f);
    use(USES_CONTINUE);
    return "continue";
}

static void emit_jump(struct function *f)
{
    const char *condition = random_condition(f);

    emit("if (%s) %s;\n", condition, random_jump(f));
}

static void emit_inner_sum(struct function *f)
{
    const char *name = new_variable(f, f->type->name, "sum");

    emit("%s %s = 0;\n", f->type->name, name);
    struct helper helper = open_helper(f, 20);
    open_loop(f, false);
    if (chance(25))
        emit_jump(f);
    emit_assignment(f, name, f->type, true);
    close_loop(f);
    close_helper(f, &helper);
    f->scope.temporary = (struct variable){.name = name, .type = f->type};
}

static void emit_call(struct function *f)
{
    struct helper helper = open_helper(f, 100);

    f->branches++;
    emit_statement(f);
    emit_store(f);
    f->branches--;
    close_helper(f, &helper);
}

struct statement_kind {
    void (*emit)(struct function *);
    int weight;
    int max_depth;
    bool shares; /* Whether iterations may write one place, which "independent" denies.  */
};

static const struct statement_kind kinds[] = {
    {emit_store, 8, MAX_DEPTH, false},
    {emit_temporary, 12, MAX_DEPTH, false},
    {emit_if, 12, MAX_DEPTH, false},
    {emit_switch, 4, MAX_DEPTH, false},
    {emit_skip, 3, MAX_DEPTH, false},
    {emit_jump, 10, MAX_DEPTH, false},
    {emit_call, 6, MAX_DEPTH, false},
    {emit_inner_sum, 7, MAX_DEPTH - 1, false},
    {emit_local_array, 5, MAX_DEPTH - 1, false},
    {emit_allocated_array, 3, 2, false},
    {emit_sparse_row, 5, 2, false},
    {emit_binary_search, 4, 2, false},
    {emit_uncounted_loop, 4, MAX_DEPTH - 1, false},
    {emit_assert, 7, MAX_DEPTH, false},
    {emit_block_move, 11, 2, true},
    {emit_private_struct, 5, MAX_DEPTH, true},
    {emit_last_value, 8, MAX_DEPTH, true},
    {emit_induction, 3, MAX_DEPTH, true},
    {emit_stack_scratch, 6, 2, true},
    {emit_reduction, 5, MAX_DEPTH, true},
    {emit_histogram, 3, 2, true},
    {emit_print, 7, 2, true},
};

void emit_statement(struct function *f)
{
    int weights[COUNT(kinds)];

    for (int i = 0; i < COUNT(kinds); i++) {
        bool fits = f->depth <= kinds[i].max_depth && !(f->vouched && kinds[i].shares);

        weights[i] = fits ? kinds[i].weight : 0;
    }
    kinds[weighted(weights, COUNT(weights))].emit(f);
}
