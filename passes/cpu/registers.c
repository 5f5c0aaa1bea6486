/* registers.c: register tiles.

   Independent iterations go through their inner loops side by side, in the lanes of a few vectors
   and for a few rows at once.  Each keeps its own order of operations, and so its bits. */
#include "passes/analysis/model.h"
#include "passes/transform/accumulate.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/widen.h"
#include "passes/tuning/tuning.h"

/* A loop of lanes, and the tile that is being made of it. */
struct tiler {
    struct region *r;
    struct var *row, *lane; /* The counters; ROW may be null. */
    const struct stmt *original;
    struct lane_body body; /* The original, with its accumulator in a variable. */
    struct expr *has_work; /* False where BODY would touch what the original does not. */
    int widest, lanes, vectors;
};

/* One iteration. */
struct copy {
    const struct tiler *tiler;
    struct expr *row, *lane;
};

static struct expr *bind_counters(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct copy *copy = data;
    if (!e->var)
        return e;
    return e->var == copy->tiler->lane ? copy->lane : e->var == copy->tiler->row ? copy->row : e;
}

static struct expr *scalar_of(struct copy *copy, struct expr *e)
{
    return expr_map(copy->tiler->r, e, bind_counters, copy);
}

/* Add to CONDITION that each inner bound is the same at the CORNERS of a tile. */
static struct expr *same_bounds(struct region *r, struct copy *corners, const struct stmt *first,
                                struct expr *condition)
{
    for (const struct stmt *s = first; s; s = s->next) {
        struct expr *const bounds[] = {s->first, s->last};
        for (int b = 0; b < 2 && s->kind == STMT_FOR; b++) {
            struct expr *here = scalar_of(&corners[0], bounds[b]);
            for (int c = 1; c < 4; c++)
                if (!expr_equal(here, scalar_of(&corners[c], bounds[b])))
                    condition = expr_binary(
                        r, OP_AND, condition,
                        expr_binary(r, OP_EQUAL, here, scalar_of(&corners[c], bounds[b])));
        }
        condition = same_bounds(r, corners, s->body, condition);
    }
    return condition;
}

/* The original statement for the lanes FIRST to LAST of one row. */
static struct stmt *one_by_one(const struct tiler *t, struct expr *row, struct expr *first,
                               struct expr *last)
{
    struct stmt *loop = loop_over(t->r, t->lane, first, last, 1);
    loop->body = stmt_copy(t->r, t->original);
    stmts_map_exprs(t->r, loop->body, bind_counters,
                    &(struct copy){.tiler = t, .row = row, .lane = expr_var(t->r, loop->var)});
    return loop;
}

static struct stmt *one_tile(const struct tiler *t, struct expr *row, int rows, struct expr *lane,
                             int vectors, int lanes)
{
    struct region *r = t->r;
    struct widener w = widener_new(&t->body, lanes, t->widest, rows * vectors);
    for (int i = 0; i < w.count; i++) {
        w.copies[i].row = offset_by(r, row, i / vectors);
        w.copies[i].lane = offset_by(r, lane, i % vectors * lanes);
    }
    struct stmt *tile = widen_body(&w, NULL);

    struct copy corners[4];
    struct expr *last_row = offset_by(r, row, rows - 1);
    struct expr *last_lane = offset_by(r, lane, vectors * lanes - 1);
    for (int c = 0; c < 4; c++)
        corners[c] = (struct copy){
            .tiler = t, .row = c & 1 ? last_row : row, .lane = c & 2 ? last_lane : lane};
    struct expr *is_regular = same_bounds(r, corners, t->body.code, expr_integer(r, TYPE_BOOL, 1));
    if (t->has_work)
        tile = stmt_if(r, tile->location, scalar_of(corners, t->has_work), tile, NULL);
    if (expr_is_integer(is_regular, 1))
        return tile;
    struct stmt *each_row = loop_over(r, t->row ? t->row : t->lane, row, last_row, 1);
    each_row->body = one_by_one(t, expr_var(r, each_row->var), lane, last_lane);
    return stmt_if(r, tile->location, is_regular, tile, each_row);
}

/* Add to BLOCK the lanes FIRST to LAST of ROWS rows: wide tiles, then narrow, then single lanes. */
static void add_strips(const struct tiler *t, struct stmt *block, struct expr *row, int rows,
                       struct expr *first, struct expr *last)
{
    struct region *r = t->r;
    const int shapes[][2] = {{t->vectors, t->lanes}, {1, t->lanes}, {1, 1}};
    int previous = 0;
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const int width = shapes[i][0] * shapes[i][1];
        if (width == previous)
            continue;
        previous = width;
        struct stmt *loop = loop_over(r, t->lane, first, offset_by(r, last, 1 - width), width);
        loop->body = one_tile(t, row, rows, expr_var(r, loop->var), shapes[i][0], shapes[i][1]);
        block->body = stmts_join(block->body, loop);
        if (width > 1)
            first = name_value(r, block, "rest", after_groups(r, first, last, width));
    }
}

/* ROWS rows of the loop LANES from ROW: the lanes that they all have, then the others. */
static struct stmt *group_of_rows(const struct tiler *t, const struct stmt *lanes, struct expr *row,
                                  int rows)
{
    struct region *r = t->r;
    struct stmt *block = stmt_block(r, NULL);
    const bool is_ragged =
        rows > 1 && (expr_uses(lanes->first, t->row) || expr_uses(lanes->last, t->row));
    struct expr *first = NULL, *last = NULL;
    for (int i = 0; i < (is_ragged ? rows : 1); i++) {
        struct copy copy = {.tiler = t, .row = offset_by(r, row, i)};
        struct expr *from = scalar_of(&copy, lanes->first), *to = scalar_of(&copy, lanes->last);
        first = first ? expr_binary(r, OP_MAX, first, from) : from;
        last = last ? expr_binary(r, OP_MIN, last, to) : to;
    }
    first = name_value(r, block, "from", first);
    last = name_value(r, block, "to", expr_binary(r, OP_MAX, last, offset_by(r, first, -1)));
    add_strips(t, block, row, rows, first, last);
    if (!is_ragged)
        return block;

    struct stmt *edges = loop_over(r, t->row, row, offset_by(r, row, rows - 1), 1);
    struct copy copy = {.tiler = t, .row = expr_var(r, edges->var)};
    struct expr *from = scalar_of(&copy, lanes->first), *to = scalar_of(&copy, lanes->last);
    edges->body = stmts_join(
        one_by_one(t, copy.row, from, expr_binary(r, OP_MIN, to, offset_by(r, first, -1))),
        one_by_one(t, copy.row, expr_binary(r, OP_MAX, from, offset_by(r, last, 1)), to));
    block->body = stmts_join(block->body, edges);
    return block;
}

struct bound_test {
    const struct tiler *tiler;
    const struct var *var;
};

static bool is_counter_of(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FOR && s->var == var;
}

static bool is_inner_value(const struct expr *e, const void *original)
{
    return e->var && (e->var->kind == VAR_LOCAL || stmt_any(original, is_counter_of, e->var));
}

/* Has S a bound whose values at the corners of a tile do not show whether it is the same in all? */
static bool has_unruly_bound(const struct stmt *s, const void *data)
{
    const struct bound_test *test = data;
    const struct expr *const bounds[] = {s->first, s->last};
    for (int b = 0; b < 2 && s->kind == STMT_FOR; b++) {
        const enum trend way = expr_trend(bounds[b], test->var);
        if (way == TREND_UNKNOWN ||
            (way && expr_any(bounds[b], is_inner_value, test->tiler->original)))
            return true;
    }
    return false;
}

/* Is S a loop of the source whose length is different for each value of VAR? */
static bool is_triangular(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FOR && s->loop &&
           ((s->first->op != OP_MAX && expr_uses(s->first, var)) ||
            (s->last->op != OP_MIN && expr_uses(s->last, var)));
}

static bool can_spread(const struct tiler *t, const struct var *var)
{
    return !stmt_any(t->original, has_unruly_bound, &(struct bound_test){t, var}) &&
           !stmt_any(t->original, is_triangular, var);
}

/* The original is generated loops around an accumulation: load before them, and store after. */
static bool hoist_accumulator(struct tiler *t)
{
    struct region *r = t->r;
    struct stmt *loop = stmt_copy(r, t->original), *s = loop;
    while (s && s->kind == STMT_FOR && !s->next)
        s = s->body;
    struct held_element held;
    if (!s || s->next || !hold_element(r, loop, s, &held))
        return false;
    loop->next = stmt_assign(r, s->location, held.element, held.sum);
    t->body.code = stmts_join(stmt_assign(r, s->location, held.sum, held.element), loop);
    t->has_work = held.has_work;
    return true;
}

static bool is_irregular_load(const struct expr *e, const void *data)
{
    const struct tiler *t = data;
    return e->op == OP_LOAD && !step_along(t->r, e, t->lane);
}

static bool is_strided_load(const struct expr *e, const void *data)
{
    const struct tiler *t = data;
    const struct expr *step = e->op == OP_LOAD ? step_along(t->r, e, t->lane) : NULL;
    return step && !expr_is_integer(step, 0) && !expr_is_integer(step, 1);
}

static bool gathers_in_loop(const struct stmt *s, const void *tiler)
{
    return s->kind == STMT_FOR && stmt_any_expr(s, is_strided_load, tiler);
}

static bool is_branch(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_IF;
}

/* Generating code can put tests and divisions where the source had none. */
static bool is_not_plain(const struct stmt *s, const void *data)
{
    const struct tiler *t = data;
    const bool is_vector = s->kind == STMT_FOR || is_vector_assignment(t->r, s);
    return (s->kind == STMT_IF && stmt_has_loop(s)) ||
           (s->kind == STMT_FOR && stmts_any(s->body, is_branch, NULL)) ||
           (is_vector && stmt_any_expr(s, is_irregular_load, t));
}

static void widen_to_value(struct expr *e, void *size)
{
    if ((e->op == OP_LOAD || (e->var && e->var->kind == VAR_LOCAL) || type_is_float(e->type)) &&
        type_size(e->type) > *(int *)size)
        *(int *)size = type_size(e->type);
}

static void find_widest(struct stmt *s, void *size)
{
    if (s->kind == STMT_FOR)
        stmts_visit_exprs(s->body, widen_to_value, size);
}

/* Prepare to tile the loop LANES, inside ROWS if that is not null.  Return false if it cannot be.
 */
static bool start_tiler(struct tiler *t, const struct stmt *rows, const struct stmt *lanes)
{
    t->row = rows ? rows->var : NULL;
    t->lane = lanes->var;
    const struct stmt *s = t->original = lanes->body;
    if (!s || s->next || lanes->step != 1 || (rows && rows->step != 1) || !stmt_has_loop(s) ||
        stmt_any(s, is_not_plain, t) || !can_spread(t, t->lane) || (rows && !can_spread(t, t->row)))
        return false;
    t->body = (struct lane_body){.r = t->r,
                                 .row = t->row,
                                 .lane = t->lane,
                                 .code = stmt_copy(t->r, s),
                                 .has_same_bounds = true};
    return (s->kind != STMT_FOR || s->loop || hoist_accumulator(t)) &&
           prepare_private_lanes(&t->body);
}

/* Fill the registers: AVX-512 has 32 and the others 16.  Return the number of rows. */
static int choose_shape(struct tiler *t, enum c2cuda_isa isa)
{
    const bool gathers = stmts_any(t->body.code, gathers_in_loop, t);
    t->widest = type_size(TYPE_I32);
    stmts_visit(t->body.code, find_widest, &t->widest);
    t->lanes = (16 << isa) / t->widest;
    if (t->row) {
        const int vectors = gathers ? 1 : isa == C2CUDA_ISA_AVX512 ? 4 : 2;
        t->vectors = (int)choose(t->r, CHOICE_REGISTER_VECTORS, vectors);
        return (int)choose(t->r, CHOICE_REGISTER_ROWS, gathers ? 12 : 4);
    }
    /* With nothing to share a gathered vector among, scalars do as well. */
    t->lanes = gathers ? 1 : t->lanes;
    t->vectors = (int)choose(t->r, CHOICE_REGISTER_VECTORS, gathers ? 8 : 4);
    return 1;
}

struct stmt *register_tile(struct region *r, const struct stmt *s, enum c2cuda_isa isa)
{
    struct tiler t = {.r = r};
    if (s->role == ROLE_LANES && start_tiler(&t, NULL, s))
        return group_of_rows(&t, s, expr_index(r, 0), choose_shape(&t, isa));

    const struct stmt *lanes = s->body;
    if (s->role != ROLE_ROWS || !lanes || lanes->next || lanes->role != ROLE_LANES ||
        !start_tiler(&t, s, lanes))
        return NULL;
    const int rows = choose_shape(&t, isa);
    struct stmt *groups = loop_over(r, s->var, s->first, offset_by(r, s->last, 1 - rows), rows);
    groups->body = group_of_rows(&t, lanes, expr_var(r, groups->var), rows);
    groups->next = loop_over(r, s->var, after_groups(r, s->first, s->last, rows), s->last, 1);
    groups->next->body = group_of_rows(&t, lanes, expr_var(r, groups->next->var), 1);
    return stmt_block(r, groups);
}
