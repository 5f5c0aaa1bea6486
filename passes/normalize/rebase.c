/* rebase.c: positions in arrays, as offsets from where they start.

   A counter that starts at i * n, or a pointer that starts at a + i * n and moves as the data say,
   hides the row that it is in.  As "start + offset" it shows the row, and the offset is an integer
   whose range can be found. */
#include "passes/analysis/analysis.h"
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"

enum {
    MAX_COPIES = 3, /* That are followed from a variable to a subscript. */
    FAR_START = 1 << 16
};

/* VAR is START + UNIT * OFFSET. */
struct cursor {
    struct var *var, *offset;
    struct poly start;
    const struct stmt *loop; /* The innermost whose counter is in START, or null. */
    int64_t unit;            /* 0 for a pointer that never moves. */
    bool is_unfit;
};

struct rebasing {
    struct region *r;
    const struct bases *bases;
    struct list cursors;
    bool has_changed;
};

/* A row's start is evaluated in places where the original may not have evaluated it. */
static bool is_unstable(const struct expr *e, const void *r)
{
    return !expr_is_stable(r, e) || (expr_may_fault(e) && !expr_is_invariant(r, e));
}

/* The terms of P that are a counter times a stride, and, for WITH_POINTERS, the pointers. */
static struct poly row_terms(struct region *r, struct poly p, bool with_pointers)
{
    struct poly row = {0};
    for (int i = 0; i < p.count; i++) {
        const struct poly term = poly_term(r, &p.terms[i]);
        const bool is_strided = p.terms[i].degree > 1 && poly_any_atom(term, expr_is_counter, NULL);
        if ((is_strided || (with_pointers && poly_any_atom(term, expr_is_pointer, NULL))) &&
            !poly_any_atom(term, is_unstable, r))
            row = poly_add(r, row, term);
    }
    return row;
}

/* Return E - AMOUNT, inside any min or max so that common terms cancel. */
static struct expr *lowered(struct region *r, struct expr *e, struct poly amount)
{
    if (e->op != OP_MIN && e->op != OP_MAX)
        return poly_to_expr(r, poly_subtract(r, poly_of(r, e), amount));
    return expr_binary(r, e->op, lowered(r, e->args[0], amount), lowered(r, e->args[1], amount));
}

static struct expr *replace_counter(struct region *r, struct expr *e, void *data)
{
    (void)r;
    struct expr *const *change = data;
    return e->var == change[0]->var ? change[1] : e;
}

/* Would a band that LOOP shares with other statements be mostly empty? */
static bool is_far_from_zero(struct region *r, const struct stmt *loop)
{
    const int64_t first = poly_constant_part(poly_of(r, loop->first));
    const int64_t last = poly_constant_part(poly_of(r, loop->last));
    return (first > FAR_START && last > FAR_START) || (first < -FAR_START && last < -FAR_START);
}

static void rebase_loop(struct stmt *s, void *data)
{
    struct region *r = data;
    if (s->kind != STMT_FOR || !expr_is_stable(r, s->first) ||
        !(row_terms(r, poly_of(r, s->first), false).count || is_far_from_zero(r, s)))
        return;
    const char *name = s->var->name;
    struct var *offset =
        var_new(r, VAR_COUNTER, TYPE_I64, name ? arena_printf(r->arena, "%s_count", name) : NULL);
    offset->unroll = s->var->unroll;
    offset->source = var_new(r, VAR_COUNTER, TYPE_I64, name);
    offset->source->definition = expr_binary(r, OP_ADD, s->first, expr_var(r, offset));
    stmts_map_exprs(r, s->body, replace_counter,
                    (struct expr *[]){expr_var(r, s->var), offset->source->definition});
    s->last = lowered(r, s->last, poly_of(r, s->first));
    s->first = expr_index(r, 0);
    s->var = offset;
}

static struct cursor *cursor_of(const struct rebasing *b, const struct var *var)
{
    FOR_EACH_ITEM (struct cursor, cursor, b->cursors)
        if (cursor->var == var)
            return cursor;
    return NULL;
}

/* Return E as a polynomial with each cursor at its start.  Take their units into UNIT. */
static struct poly at_starts(const struct rebasing *b, struct expr *e, int64_t *unit)
{
    struct region *r = b->r;
    struct poly p = poly_of(r, e);
    FOR_EACH_ITEM (struct cursor, cursor, b->cursors) {
        struct expr *atom = expr_var(r, cursor->var);
        const struct poly factor = poly_coefficient(r, p, atom);
        if (cursor->is_unfit || !factor.count || poly_degree(factor) > 0)
            continue;
        p = poly_add(r, p,
                     poly_multiply(r, factor, poly_subtract(r, cursor->start, poly_atom(r, atom))));
        *unit = gcd(*unit, poly_content(poly_scale(r, factor, cursor->unit)));
    }
    return p;
}

static struct poly start_in(const struct rebasing *b, struct expr *value)
{
    int64_t unit = 0;
    struct poly start = row_terms(b->r, at_starts(b, value, &unit), value->type == TYPE_POINTER);
    const bool chooses = value->op == OP_SELECT || value->op == OP_MIN || value->op == OP_MAX;
    for (int i = value->op == OP_SELECT; chooses && i < value->arity && !start.count; i++)
        start = start_in(b, value->args[i]);
    return start;
}

struct use {
    struct region *r;
    struct var *var;
    int copies; /* That led to VAR. */
};

static bool is_term_of(const struct use *use, struct expr *sum)
{
    return expr_uses(sum, use->var) &&
           poly_coefficient(use->r, poly_of(use->r, sum), expr_var(use->r, use->var)).count;
}

static bool is_indexed_by(const struct expr *e, const void *use)
{
    return e->op == OP_LOAD && is_term_of(use, e->args[0]);
}

static bool is_position(const struct use *use);

/* As in a[k++], which copies k first. */
static bool makes_position(const struct stmt *s, const void *data)
{
    const struct use *use = data;
    struct var *copy = stmt_assigned(s);
    return copy && copy != use->var && is_term_of(use, s->value) &&
           is_position(&(struct use){use->r, copy, use->copies + 1});
}

static bool is_position(const struct use *use)
{
    FOR_EACH_STMT (s, use->r->body)
        if (stmt_any_expr(s, is_indexed_by, use))
            return true;
    return use->var->type == TYPE_POINTER ||
           (use->copies < MAX_COPIES && stmts_any(use->r->body, makes_position, use));
}

static bool is_inside(const struct cursor *cursor, const struct stmt *s)
{
    return !cursor->loop || (s != cursor->loop && stmt_encloses(cursor->loop, s));
}

static bool reads_outside(const struct stmt *s, const void *data)
{
    const struct cursor *cursor = data;
    const struct expr *const exprs[] = {stmt_assigned(s) ? NULL : s->target, s->value, s->first,
                                        s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (exprs[i] && expr_uses(exprs[i], cursor->var))
            return !is_inside(cursor, s);
    return false;
}

/* Give CURSOR the start that the assignment S suggests.  Return false if there is none, or if its
   counters may change while the variable holds a value that is needed. */
static bool choose_start(const struct rebasing *b, struct cursor *cursor, const struct stmt *s)
{
    struct region *r = b->r;
    cursor->start = start_in(b, s->value);
    const struct expr *start = poly_to_wrapping_expr(r, cursor->start);
    for (cursor->loop = s->parent; cursor->loop; cursor->loop = cursor->loop->parent)
        if (cursor->loop->kind == STMT_FOR && expr_uses(start, cursor->loop->var))
            return !is_exposed(cursor->loop->body, NULL, cursor->var) &&
                   !stmts_any(r->body, reads_outside, cursor);
    return cursor->start.count && !expr_any(start, expr_is_counter, NULL);
}

static bool can_be_cursor(const struct rebasing *b, const struct expr *target)
{
    if (target->type != TYPE_POINTER)
        return target->type == TYPE_I32 || target->type == TYPE_I64 || target->type == TYPE_U64;
    const struct var *base = base_of(b->bases, target);
    return base && !base->table;
}

/* The first assignment that names a row decides the start, or else the first of all. */
static void find_cursor(struct stmt *s, void *data)
{
    struct rebasing *b = data;
    struct var *var = stmt_assigned(s);
    struct cursor *known = cursor_of(b, var);
    if (!var || (known && known->loop) || !can_be_cursor(b, s->target))
        return;
    struct cursor cursor = {.var = var, .unit = var->type != TYPE_POINTER};
    if (!choose_start(b, &cursor, s) || (known && !cursor.loop) ||
        !is_position(&(struct use){b->r, var, 0}))
        return;
    if (!known) {
        known = NEW(b->r->arena, struct cursor);
        list_add(b->r->arena, &b->cursors, known);
    }
    *known = cursor;
}

/* Make the unit of the pointer CURSOR divide its distance to VALUE. */
static void fit_value(struct rebasing *b, struct cursor *cursor, struct expr *value)
{
    if (value->op == OP_SELECT) {
        fit_value(b, cursor, value->args[1]);
        fit_value(b, cursor, value->args[2]);
        return;
    }
    int64_t unit = cursor->unit;
    const struct poly distance = poly_subtract(b->r, at_starts(b, value, &unit), cursor->start);
    unit = gcd(unit, poly_content(distance));
    cursor->is_unfit |= poly_any_atom(distance, expr_is_pointer, NULL);
    b->has_changed |= unit != cursor->unit || cursor->is_unfit;
    cursor->unit = unit;
}

static void fit_unit(struct stmt *s, void *data)
{
    struct cursor *cursor = cursor_of(data, stmt_assigned(s));
    if (cursor && !cursor->is_unfit && cursor->var->type == TYPE_POINTER && is_inside(cursor, s))
        fit_value(data, cursor, s->value);
}

static struct expr *value_of(const struct rebasing *b, const struct cursor *cursor)
{
    struct region *r = b->r;
    const enum type type = cursor->var->type;
    const struct poly p = poly_add(
        r, cursor->start, poly_scale(r, poly_atom(r, expr_var(r, cursor->offset)), cursor->unit));
    if (type != TYPE_POINTER)
        return type == TYPE_U64 ? poly_to_wrapping_expr(r, p)
                                : expr_convert_fitting(r, type, poly_to_expr(r, p));
    struct expr *base = expr_var(r, base_of(b->bases, expr_var(r, cursor->var)));
    return expr_binary(r, OP_ADD, base, poly_to_expr(r, poly_subtract(r, p, poly_atom(r, base))));
}

/* Read cursors through their offsets, and compare pointers into one array by their distance. */
static struct expr *use_offset(struct region *r, struct expr *e, void *data)
{
    const struct cursor *cursor = e->var ? cursor_of(data, e->var) : NULL;
    if (cursor && cursor->offset)
        return value_of(data, cursor);
    if (!op_compares(e->op) || e->args[0]->type != TYPE_POINTER)
        return e;
    const struct poly gap = poly_subtract(r, poly_of(r, e->args[0]), poly_of(r, e->args[1]));
    return poly_any_atom(gap, expr_is_pointer, NULL)
               ? e
               : expr_binary(r, e->op, poly_to_expr(r, gap), expr_index(r, 0));
}

static struct expr *offset_of(struct region *r, const struct cursor *cursor, struct expr *value)
{
    if (value->op == OP_SELECT)
        return expr_select(r, value->args[0], offset_of(r, cursor, value->args[1]),
                           offset_of(r, cursor, value->args[2]));
    const struct poly distance =
        poly_subtract(r, poly_of(r, expr_convert(r, TYPE_I64, value)), cursor->start);
    if (value->type == TYPE_U64)
        return expr_convert(r, TYPE_I64, poly_to_wrapping_expr(r, distance));
    return poly_to_expr(r, cursor->unit ? poly_divide(r, distance, cursor->unit) : distance);
}

/* The variable is still assigned, in case it is needed after the region. */
static void rewrite_list(struct rebasing *b, struct stmt **list)
{
    struct region *r = b->r;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        stmt_map_reads(r, s, use_offset, b);
        rewrite_list(b, &s->body);
        rewrite_list(b, &s->otherwise);
        const struct cursor *cursor = cursor_of(b, stmt_assigned(s));
        if (!cursor || !cursor->offset || !is_inside(cursor, s))
            continue;
        *at = stmt_set(r, s->location, cursor->offset, offset_of(r, cursor, s->value));
        at = &(*at)->next;
        *at = s;
        s->value = value_of(b, cursor);
    }
}

bool rebase_positions(struct region *r)
{
    stmts_visit(r->body, rebase_loop, r);
    number_statements(r);
    struct rebasing b = {.r = r, .bases = bases_find(r)};
    stmts_visit(r->body, find_cursor, &b);
    do {
        b.has_changed = false;
        stmts_visit(r->body, fit_unit, &b);
    } while (b.has_changed);

    FOR_EACH_ITEM (struct cursor, cursor, b.cursors) {
        if (cursor->is_unfit)
            continue;
        cursor->offset = var_new(r, VAR_LOCAL, TYPE_I64, cursor->var->name);
        b.has_changed = true;
    }
    if (b.has_changed) {
        rewrite_list(&b, &r->body);
        remove_dead_code(r);
    }
    return true;
}
