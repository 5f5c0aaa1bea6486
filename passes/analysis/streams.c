#include "passes/analysis/streams.h"

enum {
    PAGE = 4096
};

static struct expr *with_plain_index(struct region *r, struct expr *e, void *data)
{
    (void)data;
    if (e->op != OP_LOAD)
        return e;
    return expr_rebuild(r, e,
                        (struct expr * [COUNT(e->args)]){poly_to_expr(r, poly_of(r, e->args[0]))});
}

/* The integer E, with the terms of it and of its loads' indices in their one order. */
static struct expr *plain(struct region *r, struct expr *e)
{
    return poly_to_expr(r, poly_of(r, expr_map(r, e, with_plain_index, NULL)));
}

struct start {
    struct region *r;
    struct var *row, *column;
    struct poly offset; /* Of a row, in a load that walks along it. */
};

static void find_start(struct expr *e, void *data)
{
    struct start *start = data;
    struct region *r = start->r;
    if (e->op != OP_LOAD)
        return;
    const struct poly index = poly_of(r, e->args[0]);
    struct expr *row = expr_var(r, start->row);
    const struct poly stride = poly_coefficient(r, index, row);
    if (poly_equal(poly_coefficient(r, index, expr_var(r, start->column)), poly_constant(r, 1)) &&
        expr_is_invariant(r, poly_to_expr(r, stride)))
        start->offset = poly_multiply(r, stride, poly_atom(r, row));
}

static struct expr *less_start(struct region *r, struct expr *e, void *data)
{
    const struct start *start = data;
    if (e->var == start->column)
        return expr_binary(r, OP_SUBTRACT, e, poly_to_expr(r, start->offset));
    return with_plain_index(r, e, NULL);
}

/* A copy of INNER whose counter goes from the start of the array, and not of its row. */
static struct stmt *from_array_start(struct region *r, const struct stmt *inner, struct var *row)
{
    struct start start = {r, row, inner->var, {0}};
    struct stmt *copy = stmt_copy(r, inner);
    stmts_visit_exprs(copy->body, find_start, &start);
    stmts_map_exprs(r, copy->body, less_start, &start);
    copy->first = plain(r, expr_binary(r, OP_ADD, copy->first, poly_to_expr(r, start.offset)));
    copy->last = plain(r, expr_binary(r, OP_ADD, copy->last, poly_to_expr(r, start.offset)));
    return copy;
}

static struct expr *after(struct region *r, struct expr *e)
{
    return expr_binary(r, OP_ADD, e, expr_index(r, 1));
}

/* On the way from the first row's start to the last row's end, some row passes each point. */
struct stmt *join_rows(struct region *r, const struct stmt *rows, struct stmt *inner)
{
    struct stmt *all = from_array_start(r, inner, rows->var);
    struct expr *first = all->first, *last = all->last;
    struct expr *next = expr_replace(r, first, rows->var, after(r, expr_var(r, rows->var)));
    if (rows->step != 1 || inner->step != 1 || stmts_use(all->body, rows->var) ||
        !expr_same_value(plain(r, next), plain(r, after(r, last))))
        return NULL;
    all->first = expr_replace(r, first, rows->var, rows->first);
    all->last = expr_replace(r, last, rows->var, rows->last);

    struct expr *strays = expr_binary(r, OP_OR, expr_binary(r, OP_LESS, first, all->first),
                                      expr_binary(r, OP_GREATER, last, all->last));
    struct stmt *guarded = stmt_if(r, inner->location, strays, stmt_copy(r, inner), NULL);
    guarded->next = inner->next;
    *inner = *guarded;
    return stmt_if(r, rows->location, expr_binary(r, OP_LESS_EQUAL, rows->first, rows->last), all,
                   NULL);
}

struct walk {
    struct region *r;
    struct stmt *loop;
    struct list assigned; /* The locals that it changes. */
    struct list probed;   /* struct expr: loads. */
    struct stmt *probes;
};

static bool is_assigned(const struct expr *e, const void *data)
{
    const struct walk *walk = data;
    return e->var && list_find(&walk->assigned, e->var) >= 0;
}

/* How many bytes LOAD moves on in each iteration; 0 unless that is a constant within a page. */
static int64_t pace_of(const struct walk *walk, const struct expr *load)
{
    struct region *r = walk->r;
    const struct array *array = load->access->array;
    const struct poly index = poly_of(r, load->args[0]);
    const struct poly step = poly_coefficient(r, index, expr_var(r, walk->loop->var));
    if (array->kind != ARRAY_MEMORY || array->table_depth || poly_degree(step) > 0 ||
        poly_is_nonlinear_in(index, walk->loop->var) || expr_any(load, is_assigned, walk))
        return 0;
    return poly_content(step) <= PAGE / array->unit ? poly_content(step) * array->unit : 0;
}

static void add_probes(struct walk *walk, struct expr *load, int64_t pace)
{
    struct region *r = walk->r;
    const struct stmt *loop = walk->loop;
    FOR_EACH_ITEM (struct expr, other, walk->probed)
        if (expr_same_value(other, load))
            return;
    list_add(r->arena, &walk->probed, load);
    struct var *sample = var_new(r, VAR_LOCAL, load->type, "sample");
    struct stmt *pages =
        stmt_for(r, loop->var, loop->first, loop->last, stmt_set(r, loop->location, sample, load));
    pages->step = loop->step * (PAGE / pace);
    pages->next = stmt_set(r, loop->location, sample, expr_replace(r, load, loop->var, loop->last));
    struct stmt *block = stmt_block(r, pages);
    list_add(r->arena, &block->locals, sample);
    walk->probes = stmts_join(walk->probes, block);
}

/* Return E with the loads that it always makes along the walk probed ahead. */
static struct expr *probed_ahead(struct walk *walk, struct expr *e)
{
    struct region *r = walk->r;
    const int64_t pace = e->op == OP_LOAD && may_be_unmapped(e->access) ? pace_of(walk, e) : 0;
    if (pace) {
        add_probes(walk, e, pace);
        struct expr *safe = expr_load(r, e->type, e->args[0]);
        safe->access = NEW(r->arena, struct access);
        *safe->access = *e->access;
        safe->access->is_probed = true;
        return safe;
    }
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = may_skip_operand(e, i) ? e->args[i] : probed_ahead(walk, e->args[i]);
    return expr_rebuild(r, e, args);
}

static bool is_loop_or_jump(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) || stmt_is_jump(s);
}

/* Return the probes to make before LOOP, or null. */
static struct stmt *probes_for(struct region *r, struct stmt *loop)
{
    struct walk walk = {.r = r, .loop = loop};
    stmt_collect_assigned(r, loop, &walk.assigned);
    FOR_EACH_STMT (s, loop->body)
        if (s->value)
            s->value = probed_ahead(&walk, s->value);
    struct expr *runs = loop_runs(r, loop);
    return walk.probes ? stmt_if(r, loop->location, runs, walk.probes, NULL) : NULL;
}

void probe_ahead(struct region *r, struct stmt **list)
{
    for (struct stmt *s; (s = *list); list = &s->next) {
        if (s->kind == STMT_FOR && !stmts_any(s->body, is_loop_or_jump, NULL)) {
            *list = stmts_join(probes_for(r, s), s);
        } else {
            probe_ahead(r, &s->body);
            probe_ahead(r, &s->otherwise);
        }
    }
}
