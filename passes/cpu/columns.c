/* columns.c: values that are the same in every row of a tile are computed once, into tables.

   That pays for calls, divisions, loads that are far apart and recurrences, such as give the
   twiddle factors of a Fourier transform. */
#include "passes/cpu/cpu.h"

enum {
    COLUMNS = 1024, /* Of a table. */
    ROWS = 512,     /* Of a tile, to share each table. */
    MOST_TABLE_BYTES = 32 * COLUMNS,
    NEAR_STEP = 8 /* In elements. */
};

struct tabulation {
    struct region *r;
    struct stmt *rows, *columns;
    struct stmt *start;   /* What each row does before its columns. */
    struct stmt *block;   /* The body of the columns. */
    struct stmt *whole;   /* The new code, which declares the tables. */
    struct list known;    /* The locals that are the same in every row. */
    struct stmt *filling; /* Computes a column of the tables. */
    struct list stored;   /* struct stmt: the stores to tables whose values are still current. */
    struct expr *place;   /* Of the column in a table. */
    int64_t bytes;
    bool pays;
};

static bool differs_by_row(const struct expr *e, const void *data)
{
    const struct tabulation *t = data;
    if (e->op == OP_LOAD)
        return e->access->array->kind != ARRAY_MEMORY || e->access->array->is_stored;
    if (e->var && (e->var->kind == VAR_LOCAL || e->var->kind == VAR_STORAGE))
        return list_find(&t->known, e->var) < 0;
    return e->var == t->rows->var || e->op == OP_INVOKE;
}

/* Is E a load that is far from that of the next column? */
static bool is_far(const struct expr *e, const void *data)
{
    const struct tabulation *t = data;
    if (e->op != OP_LOAD)
        return false;
    const struct poly index = poly_modular(t->r, e->args[0], NULL, NULL);
    const struct poly step = poly_coefficient(t->r, index, expr_var(t->r, t->columns->var));
    return poly_is_nonlinear_in(index, t->columns->var) || poly_degree(step) > 0 ||
           poly_content(step) > NEAR_STEP || poly_any_atom(index, expr_is_local, NULL);
}

static bool is_costly(const struct expr *e, const void *data)
{
    const struct tabulation *t = data;
    const bool is_slow = e->op == OP_CALL || ((e->op == OP_DIVIDE || e->op == OP_REMAINDER) &&
                                              e->args[1]->op != OP_INTEGER);
    return is_far(e, t) || (is_slow && !expr_is_invariant(t->r, e));
}

static bool is_known_assignment(const struct tabulation *t, const struct stmt *s)
{
    return stmt_assigned(s) && list_find(&t->known, stmt_assigned(s)) >= 0;
}

/* Could S set errno once for all rows, as the last row does? */
static bool has_rising_times(const struct tabulation *t, const struct stmt *s)
{
    FOR_EACH_ITEM (struct expr, time, s->times)
        if (time->var != t->rows->var && expr_uses(time, t->rows->var))
            return false;
    return true;
}

static bool has_effect(const struct expr *e, const void *r)
{
    return expr_has_effect(r, e);
}

/* Calls that set errno move only if all do, so that they keep their order. */
static bool rows_have_effects(const struct tabulation *t)
{
    FOR_EACH_STMT (s, t->block->body)
        if (!is_known_assignment(t, s) && stmt_any_expr(s, has_effect, t->r))
            return true;
    return false;
}

/* Might the statements from FIRST on give VAR a value that depends on the row? */
static bool assigns_by_row(const struct tabulation *t, struct stmt *first, const struct var *var)
{
    FOR_EACH_STMT (s, first) {
        if (!stmt_any(s, stmt_assigns, var))
            continue;
        if (!stmt_assigns(s, var) || expr_any(s->value, differs_by_row, t) ||
            !has_rising_times(t, s) ||
            (expr_has_effect(t->r, s->value) && (first == t->start || rows_have_effects(t))))
            return true;
    }
    return false;
}

/* Start from all of LOCALS, and drop those that depend on the row until none does. */
static void find_known(struct tabulation *t, struct list locals)
{
    for (t->known = (struct list){0}; t->known.count != locals.count;) {
        t->known = locals;
        locals = (struct list){0};
        FOR_EACH_ITEM (struct var, var, t->known)
            if (var->kind == VAR_LOCAL && !assigns_by_row(t, t->start, var) &&
                !assigns_by_row(t, t->block->body, var))
                list_add(t->r->arena, &locals, var);
    }
}

/* Return the entry of a table that holds VALUE, as it is at this point of the filling. */
static struct expr *tabulated(struct tabulation *t, struct expr *value)
{
    struct region *r = t->r;
    FOR_EACH_ITEM (struct stmt, store, t->stored)
        if (expr_same_value(store->value, value))
            return array_element(r, store->target->access->array, t->place, false);
    struct var *table = var_new(r, VAR_STORAGE, TYPE_POINTER, NULL);
    const char *name = value->var && value->var->name ? value->var->name : "column";
    table->object_size = (int64_t)COLUMNS * type_size(value->type);
    table->array = array_of_length(r, ARRAY_TABLE, arena_printf(r->arena, "%s table", name),
                                   value->type, expr_index(r, COLUMNS));
    table->array->private_from = table->array->private_to = t->whole;
    list_add(r->arena, &t->whole->locals, table);
    t->bytes += table->object_size;
    struct stmt *store =
        stmt_assign(r, t->block->location, array_element(r, table->array, t->place, true), value);
    list_add(r->arena, &t->stored, store);
    t->filling = stmts_join(t->filling, store);
    return array_element(r, table->array, t->place, false);
}

/* Return E with tables for the costly parts that it always evaluates and all rows share. */
static struct expr *with_parts_tabulated(struct tabulation *t, struct expr *e)
{
    if (!expr_any(e, differs_by_row, t) && !expr_has_effect(t->r, e) && is_costly(e, t)) {
        t->pays = true;
        return tabulated(t, e);
    }
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = may_skip_operand(e, i) ? e->args[i] : with_parts_tabulated(t, e->args[i]);
    return expr_rebuild(t->r, e, args);
}

static struct expr *from_table(struct region *r, struct expr *e, void *data)
{
    (void)r;
    struct tabulation *t = data;
    return e->var && list_find(&t->known, e->var) >= 0 ? tabulated(t, e) : e;
}

static void move_to_filling(struct tabulation *t, struct stmt *s)
{
    const struct list stored = t->stored;
    t->stored = (struct list){0};
    FOR_EACH_ITEM (struct stmt, store, stored)
        if (!expr_uses(store->value, stmt_assigned(s)))
            list_add(t->r->arena, &t->stored, store);
    stmts_replace(t->r, s, t->rows->var, t->rows->last);
    t->filling = stmts_join(t->filling, s);
    t->pays |= expr_any(s->value, is_costly, t);
}

/* Share the statements of a column between the filling and the rows. */
static void separate(struct tabulation *t)
{
    struct stmt *s = t->block->body;
    t->block->body = NULL;
    for (struct stmt *next; s; s = next) {
        next = s->next;
        s->next = NULL;
        if (is_known_assignment(t, s)) {
            move_to_filling(t, s);
            continue;
        }
        if (s->kind == STMT_ASSIGN)
            s->value = with_parts_tabulated(t, s->value);
        stmts_map_exprs(t->r, s, from_table, t);
        t->block->body = stmts_join(t->block->body, s);
    }
}

/* Build the whole: for a table's length of columns at a time, the filling and then the rows. */
static void build(struct tabulation *t, bool has_recurrence)
{
    struct region *r = t->r;
    struct stmt *columns = t->columns;
    struct stmt *strips = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "strip"), columns->first,
                                   columns->last, NULL);
    strips->step = COLUMNS;
    columns->first = expr_var(r, strips->var);
    columns->last = expr_binary(r, OP_MIN, columns->last,
                                expr_binary(r, OP_ADD, columns->first, expr_index(r, COLUMNS - 1)));
    t->place = expr_binary(r, OP_SUBTRACT, expr_var(r, columns->var), columns->first);
    t->whole = stmt_block(r, NULL);
    FOR_EACH_ITEM (struct var, var, t->known)
        list_add(r->arena, &t->whole->locals, var);
    separate(t);

    strips->body = stmt_for(r, columns->var, columns->first, columns->last, t->filling);
    strips->body->role = has_recurrence ? ROLE_PLAIN : ROLE_VECTOR;
    strips->body->next = t->rows;
    t->rows->role = ROLE_PLAIN;
    t->rows->body = columns;
    t->pays |= has_recurrence && t->bytes > 0;
    t->whole->body =
        stmt_if(r, t->rows->location, expr_binary(r, OP_LESS_EQUAL, t->rows->first, t->rows->last),
                stmts_join(t->start, strips), NULL);
}

static bool runs_along(const struct stmt *s, const struct axis *axis)
{
    return s && !s->next && s->kind == STMT_FOR && s->step == 1 && expr_uses(s->first, axis->low) &&
           expr_uses(s->last, axis->high);
}

/* A jump, or an iteration that may end the program, could skip what the filling computes. */
static bool may_skip(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_jump(s) || (s->kind == STMT_BLOCK && s->value);
}

int row_axis(const struct kernel *kernel)
{
    const struct stmt *rows = kernel->body;
    const int axis = kernel->rank == 2 && runs_along(rows, &kernel->axes[1]);
    if (kernel->rank > 2 || !kernel->rank || kernel->independent != kernel->rank ||
        !runs_along(rows, &kernel->axes[axis]) || stmt_any(rows, may_skip, NULL))
        return -1;
    const struct stmt *columns = rows->body;
    const bool is_rectangle =
        runs_along(columns, &kernel->axes[!axis]) && columns->role <= ROLE_VECTOR &&
        !expr_uses(columns->first, rows->var) && !expr_uses(columns->last, rows->var);
    return kernel->rank == 1 || is_rectangle ? axis : -1;
}

/* Take the columns from the second axis of KERNEL, or from a loop that ends each of its points. */
static bool find_columns(struct tabulation *t, const struct kernel *kernel, struct list *locals)
{
    struct stmt *point = t->rows->body;
    if (kernel->rank == 2) {
        t->columns = point;
        point = point->body;
        t->columns->body =
            point->kind == STMT_BLOCK && !point->next ? point : stmt_block(t->r, point);
        *locals = t->columns->body->locals;
        return true;
    }
    if (point->kind != STMT_BLOCK || point->next || !point->body)
        return false;
    struct stmt **last = &point->body;
    while ((*last)->next)
        last = &(*last)->next;
    t->columns = *last;
    *last = NULL;
    t->start = point->body;
    *locals = point->locals;
    if (t->columns->kind != STMT_FOR || t->columns->step != 1 || loop_is_short(t->columns))
        return false;
    t->columns->body = stmt_block(t->r, t->columns->body);
    return true;
}

/* Return whether only the known LOCALS pass from one column to the next.  Give the others to the
   block. */
static bool confine_locals(struct tabulation *t, struct list locals, bool *has_recurrence)
{
    t->block->locals = (struct list){0};
    FOR_EACH_STMT (s, t->start)
        if (!is_known_assignment(t, s))
            return false;
    FOR_EACH_ITEM (struct var, var, locals) {
        const bool is_carried = var->kind != VAR_LOCAL || is_exposed(t->block->body, NULL, var);
        if (list_find(&t->known, var) >= 0)
            *has_recurrence |= is_carried && stmts_any(t->block->body, stmt_assigns, var);
        else if (is_carried)
            return false;
        else
            list_add(t->r->arena, &t->block->locals, var);
    }
    return true;
}

static bool has_same_columns(const struct tabulation *t)
{
    const struct tabulation blank = {.r = t->r, .rows = t->rows};
    return !expr_any(t->columns->first, differs_by_row, &blank) &&
           !expr_any(t->columns->last, differs_by_row, &blank);
}

void tabulate_columns(struct region *r, struct kernel *kernel)
{
    const int axis = row_axis(kernel);
    if (axis < 0)
        return;
    struct tabulation t = {.r = r, .rows = stmt_copy(r, kernel->body)};
    struct list locals = {0};
    bool has_recurrence = false;
    if (!find_columns(&t, kernel, &locals) || !has_same_columns(&t))
        return;
    t.block = t.columns->body;
    find_known(&t, locals);
    if (!confine_locals(&t, locals, &has_recurrence) || (kernel->rank == 1 && !has_recurrence))
        return;
    build(&t, has_recurrence);
    if (!t.pays || t.bytes > MOST_TABLE_BYTES)
        return;
    kernel->body = t.whole;
    kernel->technique = TECHNIQUE_TABLES;
    if (stmt_any_expr(t.block, is_far, &t))
        return;
    kernel->axes[axis].size = ROWS;
    kernel->axes[axis].multiple = 1;
    if (kernel->rank == 2)
        kernel->axes[!axis].size = COLUMNS;
}
