/* columns.c: values that are the same in every row of a tile are computed once, into tables.

   That pays for calls, divisions and loads that are far apart, such as the twiddle factors of a
   Fourier transform. */
#include "passes/cpu/cpu.h"

enum {
    COLUMNS = 1024, /* Of a table. */
    ROWS = 512,     /* Of a tile, to share each table. */
    MOST_TABLE_BYTES = 32 * COLUMNS,
    NEAR_STEP = 8 /* In elements. */
};

struct tabulation {
    struct region *r;
    struct stmt *rows, *columns, *block; /* Each is the whole body of the one before. */
    struct list known;                   /* The locals that are the same in every row. */
    struct stmt *filling;                /* Assigns those. */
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

static bool is_local(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind == VAR_LOCAL;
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
           poly_content(step) > NEAR_STEP || poly_any_atom(index, is_local, NULL);
}

static bool is_costly(const struct expr *e, const void *data)
{
    const struct tabulation *t = data;
    const bool is_slow = e->op == OP_CALL || ((e->op == OP_DIVIDE || e->op == OP_REMAINDER) &&
                                              e->args[1]->op != OP_INTEGER);
    return is_far(e, t) || (is_slow && !expr_is_invariant(t->r, e));
}

/* Of the rows in which S would set errno, the last must be the one that counts. */
static bool has_rising_times(const struct tabulation *t, const struct stmt *s)
{
    FOR_EACH_ITEM (struct expr, time, s->times)
        if (time->var != t->rows->var && expr_uses(time, t->rows->var))
            return false;
    return true;
}

static struct expr *in_last_row(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct stmt *rows = data;
    return e->var == rows->var ? rows->last : e;
}

static void add_known(struct tabulation *t, struct stmt *s)
{
    stmt_map_reads(t->r, s, in_last_row, t->rows);
    list_add(t->r->arena, &t->known, stmt_assigned(s));
    t->filling = stmts_join(t->filling, s);
    t->pays |= expr_any(s->value, is_costly, t);
}

static struct expr *known_as_local(struct tabulation *t, struct expr *e)
{
    struct region *r = t->r;
    FOR_EACH_STMT (s, t->filling)
        if (expr_same_value(s->value, e))
            return s->target;
    struct var *var = var_new(r, VAR_LOCAL, e->type, NULL);
    list_add(r->arena, &t->block->locals, var);
    add_known(t, stmt_set(r, t->block->location, var, e));
    return expr_var(r, var);
}

/* Return E with locals for the costly parts that it always evaluates and all rows share. */
static struct expr *with_parts_known(struct tabulation *t, struct expr *e)
{
    if (!expr_any(e, differs_by_row, t) && !expr_has_effect(t->r, e) && is_costly(e, t))
        return known_as_local(t, e);
    const bool is_lazy = e->op == OP_AND || e->op == OP_OR || e->op == OP_SELECT;
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = is_lazy && i > 0 ? e->args[i] : with_parts_known(t, e->args[i]);
    return expr_rebuild(t->r, e, args);
}

static bool reassigns(const struct stmt *s, const void *data)
{
    return s != data && stmt_assigned(s) == stmt_assigned(data);
}

static bool is_same_in_all_rows(const struct tabulation *t, const struct stmt *s)
{
    return stmt_assigned(s) && list_find(&t->block->locals, stmt_assigned(s)) >= 0 &&
           !expr_any(s->value, differs_by_row, t) && !stmts_any(t->block->body, reassigns, s) &&
           has_rising_times(t, s);
}

/* A statement that sets errno overtakes none that does. */
static void move_known(struct tabulation *t)
{
    bool has_effect = false;
    for (struct stmt **at = &t->block->body; *at && (*at)->kind == STMT_ASSIGN;) {
        struct stmt *s = *at;
        if (is_same_in_all_rows(t, s) && !(has_effect && expr_has_effect(t->r, s->value))) {
            *at = s->next;
            s->next = NULL;
            add_known(t, s);
        } else {
            has_effect |= expr_has_effect(t->r, s->value);
            s->value = with_parts_known(t, s->value);
            at = &s->next;
        }
    }
}

/* Have VAR go through the entry PLACE of a table that WHOLE declares.  Return its size. */
static int64_t add_table(struct tabulation *t, struct var *var, struct expr *place,
                         struct stmt *whole)
{
    struct region *r = t->r;
    const struct location location = t->block->location;
    struct var *table = var_new(r, VAR_STORAGE, TYPE_POINTER, NULL);
    const char *name = arena_printf(r->arena, "%s table", var->name ? var->name : "column");
    table->object_size = (int64_t)COLUMNS * type_size(var->type);
    table->array = array_of_length(r, ARRAY_TABLE, name, var->type, expr_index(r, COLUMNS));
    table->array->private_from = table->array->private_to = whole;
    list_add(r->arena, &whole->locals, table);
    t->filling =
        stmts_join(t->filling, stmt_assign(r, location, array_element(r, table->array, place, true),
                                           expr_var(r, var)));
    t->block->body = stmts_join(
        stmt_set(r, location, var, array_element(r, table->array, place, false)), t->block->body);
    return table->object_size;
}

/* Return the nest of T, a table's length of columns at a time; null if that needs too much room. */
static struct stmt *by_tables(struct tabulation *t)
{
    struct region *r = t->r;
    struct stmt *columns = t->columns, *whole = stmt_block(r, NULL);
    struct stmt *strips = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "strip"), columns->first,
                                   columns->last, NULL);
    strips->step = COLUMNS;
    columns->first = expr_var(r, strips->var);
    columns->last = expr_binary(r, OP_MIN, columns->last,
                                expr_binary(r, OP_ADD, columns->first, expr_index(r, COLUMNS - 1)));
    struct expr *place = expr_binary(r, OP_SUBTRACT, expr_var(r, columns->var), columns->first);
    int64_t bytes = 0;
    FOR_EACH_ITEM (struct var, var, t->known)
        if (stmts_use(t->block->body, var))
            bytes += add_table(t, var, place, whole);

    strips->body =
        stmt_for(r, columns->var, columns->first, columns->last, stmt_block(r, t->filling));
    strips->body->role = ROLE_VECTOR;
    strips->body->body->locals = t->known;
    strips->body->next = t->rows;
    whole->body =
        stmt_if(r, t->rows->location, expr_binary(r, OP_LESS_EQUAL, t->rows->first, t->rows->last),
                strips, NULL);
    return bytes <= MOST_TABLE_BYTES ? whole : NULL;
}

static bool runs_along(const struct stmt *s, const struct axis *axis)
{
    return s && !s->next && s->kind == STMT_FOR && s->step == 1 && s->role <= ROLE_VECTOR &&
           expr_uses(s->first, axis->low) && expr_uses(s->last, axis->high);
}

/* The axis of the inner loop, if KERNEL is a rectangle of independent points; or null. */
static struct axis *column_axis(struct kernel *kernel)
{
    const struct stmt *rows = kernel->body;
    for (int d = 0; d < 2 && kernel->rank == 2 && kernel->independent == 2; d++)
        if (runs_along(rows, &kernel->axes[!d]) && runs_along(rows->body, &kernel->axes[d]) &&
            !expr_uses(rows->body->first, rows->var) && !expr_uses(rows->body->last, rows->var))
            return &kernel->axes[d];
    return NULL;
}

static bool may_end_program(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_BLOCK && s->value;
}

void tabulate_columns(struct region *r, struct kernel *kernel)
{
    struct axis *axis = column_axis(kernel);
    if (!axis || stmt_any(kernel->body, may_end_program, NULL))
        return;
    struct tabulation t = {.r = r, .rows = stmt_copy(r, kernel->body)};
    t.columns = t.rows->body;
    if (t.columns->body->kind != STMT_BLOCK || t.columns->body->next)
        t.columns->body = stmt_block(r, t.columns->body);
    t.block = t.columns->body;
    move_known(&t);
    struct stmt *whole = t.pays ? by_tables(&t) : NULL;
    if (!whole)
        return;
    kernel->body = whole;
    if (!stmt_any_expr(t.block, is_far, &t)) {
        axis->size = COLUMNS;
        kernel->axes[axis == kernel->axes].size = ROWS;
    }
}
