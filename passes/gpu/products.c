/* products.c: contractions in tiles.

   A block of 8 by 16 threads takes up to 64 lanes by 128 rows, and each thread keeps the states of
   up to 8 by 8 points in registers.  Those come in groups of neighbours, so that one wide load from
   a panel serves a group.  Every point takes its steps in order, so sums keep their bits. */
#include "passes/gpu/gpu.h"
#include "passes/gpu/panels.h"
#include "passes/gpu/points.h"
#include "passes/transform/folds.h"
#include "passes/tuning/tuning.h"

enum side {
    LANES,
    ROWS,
    SIDES
};

enum {
    CHUNK_BYTES = 64, /* Of one row of the widest operand. */
    /* Of a thread's 255, those that may hold states and operands.  The rest are for addresses. */
    VALUE_REGISTERS = 188,
    /* With more than this for states, ptxas spills as it overlaps steps that are unrolled.  Such a
       step has enough arithmetic to hide its loads without that. */
    UNROLLED_REGISTERS = 64
};

static const int threads_along[SIDES] = {8, 16};

struct tiler {
    struct region *r;
    struct kernel *kernel;
    struct fold fold;
    struct expr *exists;
    struct expr *takes_step; /* A point exists, and its loop has the present step. */
    struct var *at[SIDES];
    struct axis *axes[SIDES];
    struct list operands[SIDES], panels[SIDES];
    int points[SIDES], group; /* Of a thread. */
    struct chunks chunks;
    struct list states;    /* struct array: for each state, a thread's rows of lanes. */
    struct list exchanges; /* struct array: for each state, one row of each thread. */
};

static int width_of(const struct tiler *t, enum side side)
{
    return t->points[side] * threads_along[side];
}

static int widest_value(struct list bindings, int least)
{
    FOR_EACH_ITEM (struct binding, binding, bindings)
        least = type_size(binding->var->type) > least ? type_size(binding->var->type) : least;
    return least;
}

static int exchange_length(const struct tiler *t)
{
    return threads_along[ROWS] * width_of(t, LANES);
}

static int state_registers(const struct tiler *t)
{
    int registers = 0;
    FOR_EACH_ITEM (struct binding, state, t->fold.states)
        registers += registers_for(state->var->type) * t->points[LANES] * t->points[ROWS];
    return registers;
}

/* Each operand has its share of the next chunk in registers, and its values for one step. */
static bool fits(const struct tiler *t, int length)
{
    const int threads = threads_along[LANES] * threads_along[ROWS];
    int64_t bytes = 0, registers = state_registers(t);
    for (enum side side = LANES; side < SIDES; side++) {
        FOR_EACH_ITEM (struct binding, operand, t->operands[side]) {
            bytes += panel_bytes(operand->var->type, width_of(t, side), length) + WIDEST_MOVE;
            registers += registers_for(operand->var->type) *
                         (t->points[side] + width_of(t, side) * length / threads);
        }
    }
    const struct binding *sharer = t->operands[ROWS].items[0];
    for (int i = 0; i < t->fold.states.count; i++) {
        const enum type type = ((const struct binding *)t->fold.states.items[i])->var->type;
        bytes += i == 0 && type == sharer->var->type ? 0 : exchange_length(t) * type_size(type);
    }
    return bytes <= BLOCK_BYTES && registers <= VALUE_REGISTERS;
}

/* Return the length of a chunk, or 0 if not even the smallest tile fits. */
static int choose_shape(struct tiler *t)
{
    static const int shapes[][SIDES] = {{8, 8}, {8, 4}, {4, 4}, {4, 2}, {2, 2}, {2, 1}};
    const int unit = widest_value(t->operands[ROWS], widest_value(t->operands[LANES], 4));
    const int length = CHUNK_BYTES / unit;
    const int64_t most = choose(t->r, CHOICE_THREAD_TILE, (int64_t)shapes[0][0] * shapes[0][1]);
    for (size_t i = 0; i < COUNT(shapes); i++) {
        t->points[LANES] = shapes[i][LANES];
        t->points[ROWS] = shapes[i][ROWS];
        t->group = WIDEST_MOVE / widest_value(t->fold.states, unit);
        t->group = t->group < t->points[ROWS] ? t->group : t->points[ROWS];
        if (t->points[LANES] * t->points[ROWS] <= most && fits(t, length))
            return length;
    }
    return 0;
}

/* Where in its block the point INDEX of the THREAD along SIDE lies. */
static struct expr *place_of(const struct tiler *t, enum side side, struct expr *thread,
                             struct expr *index)
{
    struct region *r = t->r;
    struct expr *group = expr_index(r, t->group);
    struct expr *round =
        expr_times(r, expr_binary(r, OP_DIVIDE, index, group), threads_along[side]);
    return expr_plus(r, expr_times(r, expr_plus(r, round, thread), t->group),
                     expr_binary(r, OP_REMAINDER, index, group));
}

static struct expr *own_place(const struct tiler *t, enum side side, struct expr *index)
{
    return place_of(t, side, thread_place(t->r, t->kernel, side), index);
}

static struct expr *coordinate(const struct tiler *t, enum side side, struct expr *place)
{
    return expr_plus(t->r, expr_var(t->r, t->axes[side]->low), place);
}

/* E at the end of SIDE where points take the most steps, or else the fewest. */
static struct expr *at_end(const struct tiler *t, struct expr *e, enum side side, bool is_best)
{
    const enum trend trend = expr_trend(t->takes_step, t->at[side]);
    return expr_replace(t->r, e, t->at[side], corner_of(t->r, t->axes[side], trend, is_best));
}

static struct expr *at_corner(const struct tiler *t, struct expr *e, bool is_best)
{
    return at_end(t, at_end(t, e, LANES, is_best), ROWS, is_best);
}

/* The loops over a thread's points. */
struct square {
    struct stmt *loops[SIDES];
    struct expr *indices[SIDES];
};

static struct square square_of(const struct tiler *t)
{
    struct square square;
    for (enum side side = LANES; side < SIDES; side++) {
        square.loops[side] = unrolled_loop(t->r, side == ROWS ? "row" : "lane", t->points[side]);
        square.indices[side] = expr_var(t->r, square.loops[side]->var);
    }
    square.loops[ROWS]->body = square.loops[LANES];
    return square;
}

static struct expr *state_at(const struct tiler *t, int which, struct expr *row, struct expr *lane,
                             bool is_store)
{
    struct expr *index = expr_plus(t->r, expr_times(t->r, row, t->points[LANES]), lane);
    return array_element(t->r, t->states.items[which], index, is_store);
}

static struct var *state_var(const struct tiler *t, int which)
{
    return ((const struct binding *)t->fold.states.items[which])->var;
}

static struct stmt *assign(const struct tiler *t, struct expr *target, struct expr *value)
{
    return stmt_assign(t->r, t->fold.loop->body->location, target, value);
}

/* Have BLOCK load a thread's values of PANEL for STEP, and return the array that has them. */
static struct array *load_operand(const struct tiler *t, struct stmt *block, enum side side,
                                  const struct panel *panel, struct expr *step)
{
    struct region *r = t->r;
    int width = panel->buffers->unit < 4 ? 1 : t->group;
    while (panel->pitch % width)
        width /= 2;
    struct array *values = thread_array(r, block, side == ROWS ? "of_row" : "of_lane",
                                        panel->buffers->type, t->points[side]);
    struct stmt *loop = unrolled_loop(r, "index", t->points[side]);
    struct expr *index = expr_var(r, loop->var);
    loop->step = width;
    loop->body =
        move_elements(r, array_element(r, values, index, true),
                      panel_value(r, &t->chunks, panel, step, own_place(t, side, index)), width);
    append(block, loop);
    return values;
}

/* Have LOOP take STEP of the chunk for each of a thread's points for which that is WANTED. */
static void take_step(const struct tiler *t, struct stmt *loop, struct expr *step,
                      struct expr *wanted)
{
    struct region *r = t->r;
    const struct square square = square_of(t);
    struct expr *const *at = square.indices;
    struct list values = {0};
    for (enum side side = LANES; side < SIDES; side++) {
        for (int i = 0; i < t->panels[side].count; i++) {
            struct array *array = load_operand(t, loop, side, t->panels[side].items[i], step);
            set_binding(r, &values, ((const struct binding *)t->operands[side].items[i])->var,
                        array_element(r, array, at[side], false));
        }
        wanted =
            expr_replace(r, wanted, t->at[side], coordinate(t, side, own_place(t, side, at[side])));
    }
    for (int i = 0; i < t->states.count; i++)
        set_binding(r, &values, state_var(t, i), state_at(t, i, at[ROWS], at[LANES], false));

    struct stmt *point = square.loops[LANES], *commits = NULL;
    for (int i = 0; i < t->states.count; i++) {
        const struct binding *state = t->fold.states.items[i];
        struct expr *next = with_bindings(r, state->value, values);
        if (t->states.count > 1)
            next = block_value(r, point, "next", next);
        commits = stmts_join(commits, assign(t, state_at(t, i, at[ROWS], at[LANES], true), next));
    }
    append(point, only_if(r, wanted, commits));
    append(loop, square.loops[ROWS]);
}

/* Whether a point takes the present step, given that some point of its block does. */
static struct expr *is_own_step(const struct tiler *t)
{
    struct region *r = t->r;
    const struct stmt *loop = t->fold.loop;
    struct expr *const tests[] = {expr_at_most(r, loop->first, expr_var(r, loop->var)),
                                  expr_at_most(r, expr_var(r, loop->var), loop->last)};
    struct expr *all = expr_integer(r, TYPE_BOOL, 1);
    for (size_t i = 0; i < COUNT(tests); i++)
        if (expr_uses(tests[i], t->at[LANES]) || expr_uses(tests[i], t->at[ROWS]))
            all = expr_and(r, all, tests[i]);
    return all;
}

static struct stmt *take_chunk(const struct tiler *t)
{
    struct region *r = t->r;
    const struct stmt *loop = t->fold.loop;
    struct expr *first = chunk_first(r, &t->chunks);
    struct expr *is_wanted = is_own_step(t);
    struct var *counter = var_new(r, VAR_COUNTER, TYPE_I64, loop->var->name);
    struct stmt *part = stmt_for(r, counter, first, chunk_last(r, &t->chunks), NULL);
    counter->unroll = 1;
    take_step(t, part, expr_minus(r, expr_var(r, counter), first),
              expr_replace(r, is_wanted, loop->var, expr_var(r, counter)));
    const bool is_unrolled = state_registers(t) <= UNROLLED_REGISTERS;
    if (!is_unrolled && expr_is_integer(is_wanted, 1))
        return part;

    struct stmt *whole = unrolled_loop(r, "step", t->chunks.length);
    whole->var->unroll = is_unrolled ? UNROLL_FULLY : 1;
    take_step(t, whole, expr_var(r, whole->var), expr_integer(r, TYPE_BOOL, 1));
    struct expr *is_common =
        expr_and(r, expr_at_most(r, loop->first, first),
                 expr_at_most(r, expr_shifted(r, first, t->chunks.length - 1), loop->last));
    return stmt_if(r, nowhere, at_corner(t, is_common, false), whole, part);
}

/* Return a block that runs a copy of CODE, which IS_LAST or comes before the steps, for a point
   whose states are at HOMES. */
static struct stmt *for_point(const struct tiler *t, struct stmt *code, bool is_last,
                              struct list homes)
{
    struct region *r = t->r;
    struct stmt *block = stmt_block(r, NULL), *stores = NULL;
    for (int i = 0; i < homes.count; i++) {
        struct expr *own = expr_var(r, state_var(t, i));
        if (is_last || is_exposed(code, NULL, own->var) || !stmts_any(code, stmt_assigns, own->var))
            append(block, assign(t, own, is_last ? homes.items[i] : expr_zero(r, own->type)));
        if (!is_last)
            stores = stmts_join(stores, assign(t, homes.items[i], own));
    }
    append(block, stmts_join(stmts_copy(r, code), stores));
    FOR_EACH_ITEM (struct var, var, t->fold.locals)
        if (stmts_use(block->body, var))
            list_add(r->arena, &block->locals, var);
    stmts_replace(r, block->body, t->fold.has_steps, expr_index(r, 0));
    return block;
}

/* Move a thread's states of one ROW to the exchanges, or else from them. */
static struct stmt *move_row(const struct tiler *t, struct expr *row, bool is_out)
{
    struct region *r = t->r;
    struct stmt *moves = NULL;
    for (int i = 0; i < t->states.count; i++) {
        struct array *exchange = t->exchanges.items[i];
        struct stmt *loop = unrolled_loop(r, "lane", t->points[LANES]);
        struct expr *lane = expr_var(r, loop->var);
        struct expr *line = expr_times(r, thread_place(r, t->kernel, ROWS), width_of(t, LANES));
        struct expr *own = state_at(t, i, row, lane, !is_out);
        struct expr *shared =
            array_element(r, exchange, expr_plus(r, line, own_place(t, LANES, lane)), is_out);
        loop->step = exchange->unit < 4 ? 1 : t->group;
        loop->body =
            move_elements(r, is_out ? shared : own, is_out ? own : shared, (int)loop->step);
        moves = stmts_join(moves, loop);
    }
    return moves;
}

/* Run CODE for the points that are the ROW of some thread, with neighbouring threads at
   neighbouring lanes. */
static struct stmt *across_row(const struct tiler *t, struct expr *row, struct stmt *code,
                               bool is_last)
{
    struct region *r = t->r;
    struct stmt *loop = unrolled_loop(r, "turn", t->points[LANES]);
    loop->var->unroll = 1;
    struct expr *width = expr_index(r, width_of(t, LANES));
    struct expr *slot =
        block_value(r, loop, "slot",
                    expr_plus(r, expr_times(r, expr_var(r, loop->var), block_threads(t->kernel)),
                              thread_number(r, t->kernel)));
    struct expr *const places[SIDES] = {
        expr_binary(r, OP_REMAINDER, slot, width),
        place_of(t, ROWS, expr_binary(r, OP_DIVIDE, slot, width), row)};

    struct list homes = {0};
    struct stmt *zeroes = NULL;
    FOR_EACH_ITEM (struct array, exchange, t->exchanges) {
        struct expr *home = array_element(r, exchange, slot, !is_last);
        list_add(r->arena, &homes, home);
        zeroes = stmts_join(zeroes, assign(t, home, expr_zero(r, home->type)));
    }
    struct stmt *work = only_if(r, t->exists, for_point(t, code, is_last, homes));
    for (enum side side = LANES; side < SIDES; side++)
        work = at_place(r, loop, t->axes[side], t->at[side], places[side], work);
    append(loop, stmts_join(is_last ? NULL : zeroes, work));
    return loop;
}

/* A thread's own points lie apart, so CODE reaches memory through an exchange of states. */
static struct stmt *through_exchange(const struct tiler *t, struct stmt *code, bool is_last)
{
    struct region *r = t->r;
    struct stmt *loop = unrolled_loop(r, "row", t->points[ROWS]);
    struct expr *row = expr_var(r, loop->var);
    struct stmt *moves = move_row(t, row, is_last), *work = across_row(t, row, code, is_last);
    append(loop, stmts_join(is_last ? moves : work, barrier(r)));
    append(loop, stmts_join(is_last ? work : moves, barrier(r)));
    return loop;
}

static bool is_particular(const struct expr *e, const void *data)
{
    const struct tiler *t = data;
    return op_may_fault(e) || e->function || e->var == t->at[LANES] || e->var == t->at[ROWS] ||
           (e->var && e->var->kind == VAR_LOCAL && list_find(&t->fold.locals, e->var) < 0);
}

static struct stmt *start_states(const struct tiler *t)
{
    FOR_EACH_STMT (s, t->fold.before)
        if (s->kind != STMT_ASSIGN || stmt_any_expr(s, is_particular, t))
            return through_exchange(t, t->fold.before, false);
    const struct square square = square_of(t);
    struct list homes = {0};
    for (int i = 0; i < t->states.count; i++)
        list_add(t->r->arena, &homes,
                 state_at(t, i, square.indices[ROWS], square.indices[LANES], true));
    square.loops[LANES]->body = for_point(t, t->fold.before, false, homes);
    return square.loops[ROWS];
}

static void add_panels(struct tiler *t, enum side side)
{
    struct expr *is_needed = at_end(t, t->takes_step, side == ROWS ? LANES : ROWS, true);
    FOR_EACH_ITEM (struct binding, operand, t->operands[side]) {
        const struct panel wanted = {.value = operand->value,
                                     .point = t->at[side],
                                     .axis = t->axes[side],
                                     .is_needed = is_needed};
        list_add(t->r->arena, &t->panels[side], add_panel(t->r, t->kernel, &t->chunks, wanted));
    }
}

/* The first panel of the rows is idle while states are exchanged, and has room for one. */
static void add_states(struct tiler *t, struct stmt *block)
{
    struct region *r = t->r;
    struct array *idle = ((const struct panel *)t->panels[ROWS].items[0])->buffers;
    for (int i = 0; i < t->fold.states.count; i++) {
        const struct var *var = state_var(t, i);
        list_add(r->arena, &t->states,
                 thread_array(r, block, var->name ? var->name : "state", var->type,
                              (int64_t)t->points[LANES] * t->points[ROWS]));
        list_add(r->arena, &t->exchanges,
                 i == 0 && var->type == idle->type
                     ? idle
                     : shared_array(r, t->kernel, "exchange", var->type, exchange_length(t)));
    }
}

static void build(struct tiler *t, int length)
{
    struct region *r = t->r;
    struct kernel *kernel = t->kernel;
    for (struct axis *axis = kernel->axes; axis < kernel->axes + kernel->rank; axis++)
        widen_axis(r, axis,
                   axis == t->axes[LANES]  ? width_of(t, LANES)
                   : axis == t->axes[ROWS] ? width_of(t, ROWS)
                                           : 1);
    make_blockwise(r, kernel, threads_along[LANES], threads_along[ROWS]);
    t->chunks = chunks_of(r, kernel, t->fold.loop, length);
    t->chunks.first = at_corner(t, t->chunks.first, true);
    t->chunks.last = at_corner(t, t->chunks.last, true);
    add_panels(t, LANES);
    add_panels(t, ROWS);

    struct stmt *block = stmt_block(r, NULL);
    add_states(t, block);
    append(block, start_states(t));
    append(block, for_chunks(r, &t->chunks, take_chunk(t)));
    append(block, through_exchange(t, t->fold.after, true));
    kernel->body = only_if(r, at_corner(t, t->exists, true), block);
}

/* Tiles gain only if each side brings new data at each step. */
static bool is_worth_sharing(const struct tiler *t, enum side side)
{
    FOR_EACH_ITEM (struct binding, operand, t->operands[side])
        if (expr_may_fault(operand->value) && expr_uses(operand->value, t->at[side]) &&
            expr_uses(operand->value, t->fold.loop->var))
            return true;
    return false;
}

static bool has_truth_state(const struct fold *fold)
{
    FOR_EACH_ITEM (struct binding, state, fold->states)
        if (state->var->type == TYPE_BOOL)
            return true;
    return false;
}

static bool tile_plane(struct region *r, struct kernel *kernel, int row_axis)
{
    const struct point point = point_of(r, kernel);
    struct tiler t = {.r = r,
                      .kernel = kernel,
                      .exists = point.exists,
                      .at = {point.at[0], point.at[row_axis]},
                      .axes = {&kernel->axes[0], &kernel->axes[row_axis]}};
    if (!find_fold(r, t.at[ROWS], t.at[LANES], point.body, &t.fold) || has_truth_state(&t.fold))
        return false;
    t.operands[LANES] = t.fold.lane_operands;
    t.operands[ROWS] = t.fold.row_operands;
    t.takes_step = expr_and(r, t.exists, loop_has_step(r, t.fold.loop));
    for (enum side side = LANES; side < SIDES; side++)
        if (!is_worth_sharing(&t, side) || expr_trend(t.takes_step, t.at[side]) == TREND_UNKNOWN)
            return false;
    const int length = choose_shape(&t);
    if (length)
        build(&t, length);
    return length > 0;
}

bool tile_product(struct region *r, struct kernel *kernel)
{
    for (int d = 1; d < kernel->rank; d++)
        if (tile_plane(r, kernel, d))
            return true;
    return false;
}
