/* columns.c: light points, several to a thread.

   A thread makes the loads of all its points before it computes any, which keeps enough of them
   under way to fill the memory's bandwidth.  With two or three axes its points are neighbours along
   the last one, and an element that several of them load, as in a stencil, is loaded once.

   Points are independent, so a load may move before the stores of other points. */
#include "passes/gpu/blocks.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/tuning/tuning.h"

enum {
    SHORT_COLUMN = 4,
    LONG_COLUMN = 8,
    /* The registers that may hold loaded values, for each of those. */
    SHORT_REGISTERS = 112,
    LONG_REGISTERS = 32,
    LARGEST_POINT = 400 /* In nodes.  A larger one has enough to do while it waits. */
};

/* The loads that give what LOAD gives for the points from FIRST to LAST further on. */
struct chain {
    struct expr *load;
    int first, last;
    struct array *values;
};

struct column {
    struct region *r;
    struct point point;
    struct var *along; /* The coordinate in which a thread's points differ. */
    int spacing, length;
    struct list chains;
    struct expr *index; /* Of the present point. */
};

struct order {
    const struct array *array;
    bool is_stored, is_loaded_later;
};

static void note_load(struct expr *e, void *data)
{
    struct order *order = data;
    order->is_loaded_later |= order->is_stored && is_element_of(e, order->array);
}

static void note_order(struct stmt *s, void *data)
{
    struct order *order = data;
    stmt_visit_reads(s, note_load, order);
    order->is_stored |= s->target && is_element_of(s->target, order->array);
}

static bool can_go_first(const struct column *c, const struct expr *load)
{
    struct order order = {.array = load->access->array};
    stmts_visit(c->point.body, note_order, &order);
    return order.array->kind == ARRAY_MEMORY && !order.is_loaded_later && load->type != TYPE_BOOL &&
           expr_is_stable(c->r, load->args[0]) && expr_uses(load, c->along);
}

/* Return whether LOAD gives what that of CHAIN does for a point near those that it has, and if so
   store in AHEAD how far on that point is. */
static bool is_link(const struct column *c, const struct chain *chain, const struct expr *load,
                    int *ahead)
{
    struct region *r = c->r;
    *ahead = 0;
    if (expr_same_value(load, chain->load))
        return true;
    const struct poly base = poly_of(r, chain->load->args[0]);
    if (c->spacing > 1 || !is_element_of(load, chain->load->access->array) ||
        load->type != chain->load->type || poly_is_nonlinear_in(base, c->along))
        return false;
    const struct poly step = poly_coefficient(r, base, expr_var(r, c->along));
    const struct poly distance = elements_between(r, chain->load, load);
    for (*ahead = chain->first - SHORT_COLUMN; *ahead <= chain->last + SHORT_COLUMN; ++*ahead)
        if (poly_equal(distance, poly_scale(r, step, *ahead)))
            return true;
    return false;
}

static struct chain *chain_of(const struct column *c, const struct expr *load, int *ahead)
{
    FOR_EACH_ITEM (struct chain, chain, c->chains)
        if (is_link(c, chain, load, ahead))
            return chain;
    return NULL;
}

/* No gap between the links of a chain exceeds a column, so some point loads each of its values. */
static void find_chains(struct column *c)
{
    struct list loads = {0};
    collect_sure_loads(c->r, c->point.body, &loads);
    FOR_EACH_ITEM (struct expr, load, loads) {
        int ahead = 0;
        if (!can_go_first(c, load))
            continue;
        struct chain *chain = chain_of(c, load, &ahead);
        if (chain) {
            chain->first = ahead < chain->first ? ahead : chain->first;
            chain->last = ahead > chain->last ? ahead : chain->last;
        } else {
            chain = NEW(c->r->arena, struct chain);
            chain->load = load;
            list_add(c->r->arena, &c->chains, chain);
        }
    }
}

/* Return 0 if the loads of even a short column are too many. */
static int choose_length(const struct column *c)
{
    int for_each_point = 0, for_the_ends = 0;
    FOR_EACH_ITEM (struct chain, chain, c->chains) {
        for_each_point += registers_for(chain->load->type);
        for_the_ends += registers_for(chain->load->type) * (chain->last - chain->first);
    }
    if (for_the_ends && for_each_point * LONG_COLUMN + for_the_ends <= LONG_REGISTERS)
        return LONG_COLUMN;
    return for_each_point * SHORT_COLUMN + for_the_ends <= SHORT_REGISTERS ? SHORT_COLUMN : 0;
}

static struct expr *take_loaded(struct region *r, struct expr *e, void *data)
{
    const struct column *c = data;
    int ahead = 0;
    const struct chain *chain = e->op == OP_LOAD ? chain_of(c, e, &ahead) : NULL;
    if (!chain || ahead < chain->first || ahead > chain->last)
        return e;
    return array_element(r, chain->values, expr_shifted(r, c->index, ahead - chain->first), false);
}

static void take_in_stmt(struct stmt *s, void *data)
{
    stmt_map_reads(((struct column *)data)->r, s, take_loaded, data);
}

static struct expr *point_number(const struct column *c, struct expr *start, struct expr *index)
{
    return expr_plus(c->r, start, expr_times(c->r, index, c->spacing));
}

static struct stmt *whole_column(struct column *c, struct expr *start)
{
    struct region *r = c->r;
    struct stmt *block = stmt_block(r, NULL);
    FOR_EACH_ITEM (struct chain, chain, c->chains) {
        const int count = c->length + chain->last - chain->first;
        struct stmt *loop = unrolled_loop(r, "index", count);
        struct expr *index = expr_var(r, loop->var);
        struct expr *at = point_number(c, start, expr_shifted(r, index, chain->first));
        chain->values =
            thread_array(r, block, chain->load->access->array->name, chain->load->type, count);
        loop->body = move_elements(r, array_element(r, chain->values, index, true),
                                   expr_replace(r, chain->load, c->along, at), 1);
        append(block, loop);
    }

    struct stmt *loop = unrolled_loop(r, "index", c->length), *body = stmts_copy(r, c->point.body);
    c->index = expr_var(r, loop->var);
    stmts_visit(body, take_in_stmt, c);
    stmts_replace(r, body, c->along,
                  block_value(r, loop, c->along->name, point_number(c, start, c->index)));
    append(loop, body);
    append(block, loop);
    return block;
}

static struct stmt *column_code(struct column *c, const struct axis *axis, struct expr *start)
{
    struct region *r = c->r;
    struct expr *end = expr_shifted(r, start, (int64_t)(c->length - 1) * c->spacing);
    struct expr *high = expr_var(r, axis->high);
    struct expr *worst = expr_trend(c->point.exists, c->along) == TREND_RISES ? start : end;
    struct expr *is_whole =
        expr_and(r, expr_at_most(r, end, high), expr_replace(r, c->point.exists, c->along, worst));
    struct stmt *whole = whole_column(c, start);

    struct stmt *part = stmt_for(r, c->along, start, expr_binary(r, OP_MIN, end, high),
                                 only_if(r, c->point.exists, c->point.body));
    part->step = c->spacing;
    part->var->unroll = 1;
    return stmt_if(r, nowhere, is_whole, whole, part);
}

static bool calls_library(const struct expr *e, const void *data)
{
    (void)data;
    return e->callee || (e->function && !e->function->is_exact);
}

static bool is_heavy(const struct stmt *s, const void *data)
{
    return stmt_is_loop(s) || stmt_any_expr(s, calls_library, data);
}

bool run_in_columns(struct region *r, struct kernel *kernel)
{
    static const int shapes[GRID_RANK][2] = {{256, 1}, {64, 4}, {32, 8}};
    const int last = kernel->rank - 1;
    const int shape[] = {(int)choose(r, CHOICE_BLOCK_X, shapes[last][0]),
                         last ? (int)choose(r, CHOICE_BLOCK_Y, shapes[last][1]) : 1};
    struct column c = {.r = r, .point = point_of(r, kernel), .spacing = last ? 1 : shape[0]};
    c.along = c.point.at[last];
    if (stmts_any(c.point.body, is_heavy, NULL) || stmts_size(c.point.body) > LARGEST_POINT ||
        expr_trend(c.point.exists, c.along) == TREND_UNKNOWN)
        return false;
    find_chains(&c);
    c.length = choose_length(&c);
    if (!c.chains.count || !c.length)
        return false;

    c.length = (int)choose(r, CHOICE_COLUMN_LENGTH, c.length);
    make_blockwise(r, kernel, shape[0], shape[1]);
    for (int d = 0; d <= last; d++)
        widen_axis(r, &kernel->axes[d], (int64_t)kernel->block[d] * (d == last ? c.length : 1));
    struct stmt *block = stmt_block(r, NULL);
    struct expr *place = expr_times(r, thread_place(r, kernel, last), last ? c.length : 1);
    struct expr *start =
        block_value(r, block, "start", expr_plus(r, expr_var(r, kernel->axes[last].low), place));
    struct stmt *code = column_code(&c, &kernel->axes[last], start);
    for (int d = 0; d < last; d++)
        code =
            at_place(r, block, &kernel->axes[d], c.point.at[d], thread_place(r, kernel, d), code);
    append(block, code);
    kernel->body = block;
    return true;
}
