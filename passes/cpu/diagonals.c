/* diagonals.c: several rows of a recurrence at once, each one column behind the row above. */
#include "passes/cpu/cpu.h"
#include "passes/cpu/recurrence.h"
#include "passes/cpu/widen.h"
#include "passes/tuning/tuning.h"

enum {
    HEIGHT = 8, /* More rows may not fit in one set of the first-level cache. */
    LARGEST_BODY = 150
};

struct sweep {
    struct region *r;
    const struct stmt *rows, *columns;
    struct recurrence recurrence;
    int lanes; /* 0 if the rows take turns. */
    int height;
    struct expr *top; /* The first row. */
    /* For each vector, from the variables of the accesses to those that hold them. */
    struct list held[SWEEP_ROWS];
};

/* E at the point of DIAGONAL that is DEPTH rows below the top, whose column is that diagonal. */
static struct expr *at_point(const struct sweep *w, struct expr *e, struct expr *diagonal,
                             int depth)
{
    struct region *r = w->r;
    e = expr_replace(r, e, w->rows->var, offset_by(r, w->top, depth));
    return expr_replace(r, e, w->columns->var, offset_by(r, diagonal, -depth));
}

static void append(const struct sweep *w, struct stmt **list, struct expr *target,
                   struct expr *value)
{
    if (value->type != target->type)
        value = expr_vector(w->r, OP_CONVERT, target->type, value->lanes, value, NULL, NULL);
    *list = stmts_join(*list, stmt_assign(w->r, w->recurrence.code->location, target, value));
}

static struct expr *in_memory(const struct sweep *w, const struct cell_access *access,
                              struct expr *diagonal, int vector)
{
    return spaced_lanes(w->r, at_point(w, access->element, diagonal, vector * w->lanes),
                        access->step, w->lanes);
}

static struct expr *held(const struct sweep *w, const struct cell_access *access, int vector)
{
    return binding_of(w->held[vector], access->var)->value;
}

/* The values of LOAD on DIAGONAL, while those of the diagonal before are held. */
static struct expr *next_values(const struct sweep *w, const struct cell_access *load,
                                struct expr *diagonal, int vector)
{
    struct region *r = w->r;
    if (!load->source)
        return in_memory(w, load, diagonal, vector);
    struct expr *source = held(w, load->source, vector);
    if (!load->comes_from_above)
        return source;
    struct expr *above =
        vector ? held(w, load->source, vector - 1)
               : expr_convert(r, source->type, at_point(w, load->element, diagonal, 0));
    return expr_vector(r, OP_SLIDE, source->type, w->lanes, above, source, NULL);
}

/* Add to BLOCK one vector of DIAGONAL, and to ENDING what must wait until all have their loads. */
static void add_vector(const struct sweep *w, struct stmt *block, struct stmt **ending,
                       struct expr *diagonal, int vector)
{
    struct region *r = w->r;
    struct list values = {0};
    FOR_EACH_ITEM (struct cell_access, access, w->recurrence.accesses) {
        if (access->is_store)
            continue;
        struct expr *value = declare_vector(r, block, access->var->type, w->lanes, NULL);
        append(w, &block->body, value, next_values(w, access, diagonal, vector));
        set_binding(r, &values, access->var, value);
    }
    FOR_EACH_STMT (s, w->recurrence.code) {
        struct var *var = s->target->var;
        struct expr *value = declare_vector(r, block, var->type, w->lanes, var->name);
        append(w, &block->body, value, with_bindings(r, s->value, values));
        set_binding(r, &values, var, value);
    }
    FOR_EACH_ITEM (struct cell_access, access, w->recurrence.accesses) {
        struct expr *value = binding_of(values, access->var)->value;
        append(w, ending, held(w, access, vector), value);
        if (access->is_store)
            append(w, ending, in_memory(w, access, diagonal, vector), value);
    }
}

/* Return LOOP over the diagonals with its body, after what holds the values of the one before. */
static struct stmt *in_vectors(struct sweep *w, struct stmt *loop)
{
    struct region *r = w->r;
    struct stmt *block = stmt_block(r, NULL), *ending = NULL;
    for (int vector = 0; vector < w->height / w->lanes; vector++) {
        FOR_EACH_ITEM (struct cell_access, access, w->recurrence.accesses) {
            const struct var *var = access->var;
            struct expr *value = declare_vector(r, block, var->type, w->lanes, var->name);
            set_binding(r, &w->held[vector], access->var, value);
            append(w, &block->body, value,
                   in_memory(w, access, offset_by(r, loop->first, -1), vector));
        }
    }
    loop->body = stmt_block(r, NULL);
    for (int vector = 0; vector < w->height / w->lanes; vector++)
        add_vector(w, loop->body, &ending, expr_var(r, loop->var), vector);
    loop->body->body = stmts_join(loop->body->body, ending);
    block->body = stmts_join(block->body, loop);
    return stmt_if(r, block->location, expr_binary(r, OP_LESS_EQUAL, loop->first, loop->last),
                   block, NULL);
}

static struct stmt *in_turns(const struct sweep *w, struct stmt *loop)
{
    struct region *r = w->r;
    for (int depth = w->height - 1; depth >= 0; depth--) {
        struct stmt *point = stmts_copy(r, w->columns->body);
        stmts_replace(r, point, w->rows->var, offset_by(r, w->top, depth));
        stmts_replace(r, point, w->columns->var, offset_by(r, expr_var(r, loop->var), -depth));
        loop->body = stmts_join(loop->body, point);
    }
    return loop;
}

/* The points of the rows as far as DIAGONAL if LIMIT is OP_MIN, or else from it on. */
static struct stmt *edge(const struct sweep *w, enum op limit, struct expr *diagonal)
{
    struct region *r = w->r;
    struct stmt *rows = stmt_for(r, w->rows->var, w->top, offset_by(r, w->top, w->height - 1),
                                 stmt_copy(r, w->columns));
    struct expr *depth = expr_binary(r, OP_SUBTRACT, expr_var(r, rows->var), w->top);
    struct expr **bound = limit == OP_MIN ? &rows->body->last : &rows->body->first;
    *bound = expr_binary(r, limit, *bound, expr_binary(r, OP_SUBTRACT, diagonal, depth));
    return rows;
}

/* The LIMIT of the diagonals that BOUND of the columns lies on, over all the rows. */
static struct expr *shared_bound(const struct sweep *w, struct stmt *block, enum op limit,
                                 struct expr *bound)
{
    struct region *r = w->r;
    struct expr *shared = name_value(r, block, limit == OP_MAX ? "from" : "to",
                                     expr_replace(r, bound, w->rows->var, w->top));
    struct expr *own = expr_binary(r, OP_ADD, bound,
                                   expr_binary(r, OP_SUBTRACT, expr_var(r, w->rows->var), w->top));
    block->body = stmts_join(
        block->body,
        stmt_for(r, w->rows->var, w->top, offset_by(r, w->top, w->height - 1),
                 stmt_assign(r, block->location, shared, expr_binary(r, limit, shared, own))));
    return shared;
}

/* The first whole diagonal goes with the points before it, so that its values can be fetched. */
static struct stmt *group_of_rows(struct sweep *w)
{
    struct region *r = w->r;
    struct stmt *block = stmt_block(r, NULL);
    struct expr *from = shared_bound(w, block, OP_MAX, w->columns->first);
    struct expr *to =
        expr_binary(r, OP_MAX, shared_bound(w, block, OP_MIN, w->columns->last), from);
    struct stmt *loop = loop_over(r, w->columns->var, offset_by(r, from, 1), to, 1);
    block->body = stmts_join(block->body, edge(w, OP_MIN, from));
    block->body = stmts_join(block->body, w->lanes ? in_vectors(w, loop) : in_turns(w, loop));
    block->body = stmts_join(block->body, edge(w, OP_MAX, offset_by(r, to, 1)));
    return block;
}

/* Return false if nothing would gain.  A division takes so long that it needs more rows. */
static bool choose_form(struct sweep *w, enum c2cuda_isa isa)
{
    w->height = HEIGHT;
    if (!find_recurrence(w->r, w->rows, &w->recurrence))
        return stmt_any_expr(w->columns, expr_is_real, NULL) &&
               stmts_size(w->columns->body) <= LARGEST_BODY;
    int widest = 1;
    stmts_visit_exprs(w->recurrence.code, note_widest, &widest);
    FOR_EACH_STMT (s, w->recurrence.code)
        if (expr_has_op(s->value, OP_DIVIDE))
            w->height = SWEEP_ROWS;
    w->height = (int)choose(w->r, CHOICE_DIAGONAL_ROWS, w->height);
    w->height = w->height < SWEEP_ROWS ? w->height : SWEEP_ROWS;
    w->lanes = (16 << isa) / widest < w->height ? (16 << isa) / widest : w->height;
    return true;
}

struct stmt *sweep_diagonals(struct region *r, const struct stmt *rows, enum c2cuda_isa isa)
{
    struct sweep w = {.r = r, .rows = rows, .columns = rows->body};
    if (!choose_form(&w, isa))
        return NULL;
    struct stmt *groups =
        loop_over(r, rows->var, rows->first, offset_by(r, rows->last, 1 - w.height), w.height);
    w.top = expr_var(r, groups->var);
    groups->body = group_of_rows(&w);
    groups->next = stmt_for(r, rows->var, after_groups(r, rows->first, rows->last, w.height),
                            rows->last, stmt_copy(r, w.columns));
    return stmt_block(r, groups);
}

bool mark_sweeps(struct region *r, struct stmt *body)
{
    bool has_any = false;
    FOR_EACH_STMT (s, body) {
        const struct stmt *columns = s->body;
        if (s->role == ROLE_SWEEP) {
            s->role = ROLE_PLAIN;
            s->is_swept = s->step == 1 && columns && columns->kind == STMT_FOR && !columns->next &&
                          columns->step == 1 && is_recurrence(r, columns);
        }
        has_any |= mark_sweeps(r, s->body) | mark_sweeps(r, s->otherwise) | s->is_swept;
    }
    return has_any;
}
