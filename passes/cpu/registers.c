/* registers.c: register tiles.

   Independent iterations go through their inner loops side by side, in the lanes of a few vectors
   and for a few rows at once.  Each keeps its own order of operations, and so its bits. */
#include "passes/analysis/model.h"
#include "passes/cpu/cpu.h"

/* A loop of lanes, and the tile that is being made of it. */
struct tiler {
    struct region *r;
    struct var *row, *lane; /* The counters; ROW may be null. */
    const struct stmt *original;
    struct stmt *body;     /* The original, with its accumulator in a variable. */
    struct expr *has_work; /* False where BODY would touch what the original does not. */
    int lanes, vectors;
};

/* One vector of a tile. */
struct copy {
    const struct tiler *tiler;
    struct expr *row, *lane; /* The counters' values; for the first lane. */
    int lanes;
    struct list originals, renamed; /* Its private variables. */
};

static struct expr *offset_by(struct region *r, struct expr *e, int64_t amount)
{
    return expr_binary(r, amount < 0 ? OP_SUBTRACT : OP_ADD, e,
                       expr_index(r, amount < 0 ? -amount : amount));
}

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

static struct var *private_copy(struct copy *copy, struct var *var)
{
    struct region *r = copy->tiler->r;
    for (int i = 0; i < copy->renamed.count; i++)
        if (copy->originals.items[i] == var)
            return copy->renamed.items[i];
    struct var *renamed = var_new(r, VAR_LOCAL, var->type, var->name);
    renamed->lanes = copy->lanes > 1 ? copy->lanes : 0;
    list_add(r->arena, &copy->originals, var);
    list_add(r->arena, &copy->renamed, renamed);
    return renamed;
}

static bool is_private(const struct expr *e)
{
    return e->var && e->var->kind == VAR_LOCAL &&
           (!e->var->array || !array_is_shared(e->var->array));
}

static struct expr *whole_var(struct region *r, struct var *var)
{
    struct expr *e = expr_var(r, var);
    e->lanes = var->lanes;
    return e;
}

static struct expr *lane_step(struct region *r, const struct expr *load, struct var *lane)
{
    const struct poly index = poly_modular(r, load->args[0], NULL, NULL);
    return poly_to_expr(r, poly_coefficient(r, index, expr_var(r, lane)));
}

static struct expr *vector_of(struct copy *copy, struct expr *e)
{
    struct region *r = copy->tiler->r;
    struct expr *vector = NEW(r->arena, struct expr);
    *vector = *e;
    if (is_private(e)) {
        vector = whole_var(r, private_copy(copy, e->var));
    } else if (e->op == OP_LOAD) {
        vector->args[0] = scalar_of(copy, e->args[0]);
        if (copy->lanes > 1 && expr_uses(e->args[0], copy->tiler->lane)) {
            vector->args[vector->arity++] = lane_step(r, e, copy->tiler->lane);
            vector->lanes = copy->lanes;
        }
    } else if (e->var) {
        return scalar_of(copy, e);
    } else {
        for (int i = 0; i < e->arity; i++) {
            vector->args[i] = vector_of(copy, e->args[i]);
            vector->lanes |= vector->args[i]->lanes;
        }
    }
    return vector;
}

static struct stmt *loop_over(struct region *r, const struct var *like, struct expr *first,
                              struct expr *last, int64_t step)
{
    struct stmt *s = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, like->name), first, last, NULL);
    s->step = step;
    return s;
}

/* A statement for one lane at a time.  It works on spare vectors, since one that is subscripted
   cannot stay in a register. */
struct single_lane {
    struct copy spares;
    struct expr *index;
};

static struct expr *in_single_lane(struct region *r, struct expr *e, void *data)
{
    struct single_lane *lane = data;
    if (!is_private(e))
        return bind_counters(r, e, &lane->spares);
    struct expr *element = expr_var(r, private_copy(&lane->spares, e->var));
    if (element->var->lanes)
        element->args[element->arity++] = lane->index;
    return element;
}

static struct stmt *lane_by_lane(struct region *r, struct copy *copy, const struct stmt *s)
{
    struct stmt *loop =
        loop_over(r, copy->tiler->lane, expr_index(r, 0), expr_index(r, copy->lanes - 1), 1);
    struct single_lane lane = {{.tiler = copy->tiler, .row = copy->row, .lanes = copy->lanes},
                               expr_var(r, loop->var)};
    lane.spares.lane = expr_binary(r, OP_ADD, copy->lane, lane.index);
    loop->role = ROLE_LANES;
    loop->body = stmt_copy(r, s);
    stmts_map_exprs(r, loop->body, in_single_lane, &lane);

    struct stmt *block = stmt_block(r, loop);
    block->locals = lane.spares.renamed;
    for (int i = 0; i < block->locals.count; i++) {
        struct expr *own = whole_var(r, private_copy(copy, lane.spares.originals.items[i]));
        struct expr *spare = whole_var(r, block->locals.items[i]);
        block->body = stmts_join(stmt_assign(r, s->location, spare, own), block->body);
        block->body = stmts_join(block->body, stmt_assign(r, s->location, own, spare));
    }
    return block;
}

static struct stmt *for_copy(struct region *r, struct copy *copy, const struct stmt *s)
{
    if (!is_vector_assignment(r, s))
        return lane_by_lane(r, copy, s);
    return stmt_assign(r, s->location, vector_of(copy, s->target), vector_of(copy, s->value));
}

static struct stmt *side_by_side(struct region *r, struct copy *copies, int count,
                                 const struct stmt *first)
{
    struct stmt *result = NULL;
    for (const struct stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_BLOCK && stmt_has_loop(s)) {
            result = stmts_join(result, side_by_side(r, copies, count, s->body));
        } else if (s->kind == STMT_FOR) {
            struct stmt *loop =
                stmt_for(r, s->var, scalar_of(copies, s->first), scalar_of(copies, s->last),
                         side_by_side(r, copies, count, s->body));
            loop->step = s->step;
            result = stmts_join(result, loop);
        } else {
            for (struct copy *copy = copies; copy < copies + count; copy++)
                result = stmts_join(result, for_copy(r, copy, s));
        }
    }
    return result;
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
    struct copy *copies = NEW_ARRAY(r->arena, struct copy, rows * vectors), corners[4];
    for (int i = 0; i < rows * vectors; i++)
        copies[i] = (struct copy){.tiler = t,
                                  .row = offset_by(r, row, i / vectors),
                                  .lane = offset_by(r, lane, i % vectors * lanes),
                                  .lanes = lanes};
    struct stmt *tile = stmt_block(r, side_by_side(r, copies, rows * vectors, t->body));
    for (int i = 0; i < rows * vectors; i++)
        FOR_EACH_ITEM (struct var, var, copies[i].renamed)
            list_add(r->arena, &tile->locals, var);

    struct expr *last_row = offset_by(r, row, rows - 1);
    struct expr *last_lane = offset_by(r, lane, vectors * lanes - 1);
    for (int c = 0; c < 4; c++)
        corners[c] = (struct copy){
            .tiler = t, .row = c & 1 ? last_row : row, .lane = c & 2 ? last_lane : lane};
    struct expr *is_regular = same_bounds(r, corners, t->body, expr_integer(r, TYPE_BOOL, 1));
    if (t->has_work)
        tile = stmt_if(r, tile->location, scalar_of(corners, t->has_work), tile, NULL);
    if (expr_is_integer(is_regular, 1))
        return tile;
    struct stmt *each_row = loop_over(r, t->row ? t->row : t->lane, row, last_row, 1);
    each_row->body = one_by_one(t, expr_var(r, each_row->var), lane, last_lane);
    return stmt_if(r, tile->location, is_regular, tile, each_row);
}

/* The first value after the whole groups of SIZE that fit between FIRST and LAST. */
static struct expr *after_groups(struct region *r, struct expr *first, struct expr *last, int size)
{
    struct expr *count = offset_by(r, expr_binary(r, OP_SUBTRACT, last, first), 1);
    count = expr_binary(r, OP_MAX, count, expr_index(r, 0));
    struct expr *spare = expr_binary(r, OP_REMAINDER, count, expr_index(r, size));
    return expr_binary(r, OP_ADD, first, expr_binary(r, OP_SUBTRACT, count, spare));
}

static struct expr *name_value(struct region *r, struct stmt *block, const char *name,
                               struct expr *value)
{
    struct var *var = var_new(r, VAR_LOCAL, TYPE_I64, name);
    list_add(r->arena, &block->locals, var);
    block->body = stmts_join(block->body, stmt_set(r, block->location, var, value));
    return expr_var(r, var);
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

enum {
    RISES = 1,
    FALLS = 2
};

/* How E changes as VAR grows; both ways if that is not known. */
static int trend(const struct expr *e, const struct var *var)
{
    static const int opposite[] = {0, FALLS, RISES, RISES | FALLS};
    if (!expr_uses(e, var))
        return 0;
    switch (e->op) {
    case OP_VAR:
        return RISES;
    case OP_ADD:
    case OP_MIN:
    case OP_MAX:
        return trend(e->args[0], var) | trend(e->args[1], var);
    case OP_SUBTRACT:
        return trend(e->args[0], var) | opposite[trend(e->args[1], var)];
    case OP_NEGATE:
        return opposite[trend(e->args[0], var)];
    default:
        return e->op == OP_CONVERT && e->fits ? trend(e->args[0], var) : RISES | FALLS;
    }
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
        const int way = trend(bounds[b], test->var);
        if (way == (RISES | FALLS) ||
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

struct accumulator {
    const struct access *store;
    struct expr *value;
};

static struct expr *use_accumulator(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct accumulator *accumulator = data;
    const bool is_same = e->op == OP_LOAD && e->access->array == accumulator->store->array &&
                         poly_equal(e->access->offset, accumulator->store->offset);
    return is_same ? accumulator->value : e;
}

/* The original is a generated loop around an accumulation: load before it, and store after. */
static bool hoist_accumulator(struct tiler *t)
{
    struct region *r = t->r;
    struct stmt *loop = stmt_copy(r, t->original), *s = loop->body;
    if (!s || s->kind != STMT_ASSIGN || s->next || s->target->op != OP_LOAD)
        return false;
    struct expr *element = s->target;
    element = expr_rebuild(
        r, element,
        (struct expr *[]){poly_to_expr(r, poly_modular(r, element->args[0], NULL, NULL))});
    if (expr_uses(element, loop->var))
        return false;

    struct expr *value = expr_var(r, var_new(r, VAR_LOCAL, element->type, "sum"));
    stmts_map_exprs(r, s, use_accumulator, &(struct accumulator){element->access, value});
    loop->next = stmt_assign(r, s->location, element, value);
    t->body = stmts_join(stmt_assign(r, s->location, value, element), loop);
    t->has_work = expr_binary(r, OP_LESS_EQUAL, loop->first, loop->last);
    return true;
}

static bool is_irregular_load(const struct expr *e, const void *data)
{
    const struct tiler *t = data;
    return e->op == OP_LOAD &&
           poly_is_nonlinear_in(poly_modular(t->r, e->args[0], NULL, NULL), t->lane);
}

static bool is_strided_load(const struct expr *e, const void *data)
{
    const struct tiler *t = data;
    if (e->op != OP_LOAD)
        return false;
    const struct expr *step = lane_step(t->r, e, t->lane);
    return !expr_is_integer(step, 0) && !expr_is_integer(step, 1);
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
    if ((e->op == OP_LOAD || is_private(e) || type_is_float(e->type)) &&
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
    t->original = t->body = lanes->body;
    if (!t->body || t->body->next || lanes->step != 1 || (rows && rows->step != 1) ||
        !stmt_has_loop(t->body) || stmt_any(t->body, is_not_plain, t) || !can_spread(t, t->lane) ||
        (rows && !can_spread(t, t->row)))
        return false;
    return t->body->kind != STMT_FOR || t->body->loop || hoist_accumulator(t);
}

/* Fill the registers: AVX-512 has 32 and the others 16.  Return the number of rows. */
static int choose_shape(struct tiler *t, enum c2cuda_isa isa)
{
    const bool gathers = stmt_any(t->body, gathers_in_loop, t);
    const int vector_bytes = 16 << isa;
    int widest = type_size(TYPE_I32);
    stmts_visit(t->body, find_widest, &widest);
    t->lanes = vector_bytes / widest;
    if (t->row) {
        t->vectors = gathers ? 1 : isa == C2CUDA_ISA_AVX512 ? 4 : 2;
        return gathers ? 12 : 4;
    }
    /* With nothing to share a gathered vector among, scalars do as well. */
    t->lanes = gathers ? 1 : t->lanes;
    t->vectors = gathers ? 8 : 4;
    return 1;
}

/* Return what replaces the loop S, or null. */
static struct stmt *tile_loop(struct region *r, const struct stmt *s, enum c2cuda_isa isa)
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

static bool tile_list(struct region *r, struct stmt **list, enum c2cuda_isa isa)
{
    bool has_tiles = false;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *tiles = tile_loop(r, *at, isa);
        if (tiles) {
            tiles->next = (*at)->next;
            *at = tiles;
            has_tiles = true;
        } else {
            has_tiles |= tile_list(r, &(*at)->body, isa);
            has_tiles |= tile_list(r, &(*at)->otherwise, isa);
        }
    }
    return has_tiles;
}

struct stmt *tile_registers(struct region *r, const struct stmt *body, enum c2cuda_isa isa)
{
    struct stmt *copy = stmts_copy(r, body);
    return tile_list(r, &copy, isa) ? copy : NULL;
}
