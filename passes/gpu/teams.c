#include "passes/gpu/teams.h"

#include <stdlib.h>

#include "passes/analysis/model.h"
#include "passes/analysis/updates.h"
#include "passes/gpu/points.h"
#include "passes/transform/work.h"

enum {
    SPARSE_LENGTH = 8, /* Rows whose lengths the data decide are mostly short. */
    DENSE_LENGTH = 512 /* A guess for others. */
};

/* The exponent of 2 * COUNT - 1. */
struct expr *bits_for(struct region *r, struct expr *count)
{
    enum {
        FRACTION_BITS = 52,
        BIAS = 1023
    };
    if (count->op == OP_CONVERT && count->args[0]->op == OP_INTEGER)
        count = count->args[0];
    if (count->op == OP_INTEGER)
        return expr_index(r, count->integer > 1 ? 64 - __builtin_clzll(count->integer - 1) : 0);
    struct expr *real = expr_convert(r, TYPE_F64, count);
    real = expr_minus(r, expr_binary(r, OP_MULTIPLY, real, expr_real(r, TYPE_F64, 2)),
                      expr_real(r, TYPE_F64, 1));
    struct expr *exponent = expr_binary(r, OP_SHIFT_RIGHT, expr_bitcast(r, TYPE_I64, real),
                                        expr_index(r, FRACTION_BITS));
    return expr_once(r, bits_between(r, expr_minus(r, exponent, expr_index(r, BIAS)), 0, 62),
                     "bits");
}

struct expr *bits_between(struct region *r, struct expr *bits, int least, int most)
{
    return expr_binary(r, OP_MIN, expr_binary(r, OP_MAX, bits, expr_index(r, least)),
                       expr_index(r, most));
}

struct expr *count_of(struct region *r, struct expr *bits)
{
    return expr_binary(r, OP_SHIFT_LEFT, expr_index(r, 1), bits);
}

struct expr *low_bits(struct region *r, struct expr *value, struct expr *bits)
{
    return expr_binary(r, OP_BIT_AND, value, expr_minus(r, count_of(r, bits), expr_index(r, 1)));
}

struct traffic {
    struct region *r;
    const struct stmt *loop;
    struct var *counter;
    int sectors;
};

static bool is_own_counter(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FOR && s->var == var;
}

static bool moves_in_loop(const struct expr *e, const void *data)
{
    const struct traffic *t = data;
    return e->var &&
           (stmt_any(t->loop, is_own_counter, e->var) || stmt_any(t->loop, stmt_assigns, e->var));
}

/* Is S a loop around the access at hand that starts at a place which the counter decides? */
static bool starts_elsewhere(const struct stmt *s, const struct traffic *t,
                             const struct expr *index)
{
    if (s->kind == STMT_FOR && s->var != t->counter && expr_uses(index, s->var) &&
        expr_any(s->first, expr_is_data, NULL))
        return true;
    FOR_EACH_STMT (inner, s->body)
        if (starts_elsewhere(inner, t, index))
            return true;
    return false;
}

static void count_sectors(struct expr *e, void *data)
{
    struct traffic *t = data;
    struct region *r = t->r;
    if (e->op != OP_LOAD || e->access->array->kind != ARRAY_MEMORY ||
        !expr_any(e->args[0], moves_in_loop, t))
        return;
    const int64_t bytes =
        t->counter ? llabs(element_step(r, e, t->counter)) * e->access->array->unit : 0;
    if (bytes > SECTOR_BYTES || (t->counter && starts_elsewhere(t->loop, t, e->args[0])))
        t->sectors += WARP;
    else
        t->sectors += bytes ? (int)bytes * WARP / SECTOR_BYTES : 1;
}

int sectors_along(struct region *r, struct stmt *loop, struct var *counter)
{
    struct traffic t = {r, loop, counter, 0};
    stmts_visit_exprs(loop->body, count_sectors, &t);
    return t.sectors;
}

static void add_level(struct region *r, struct nest *nest, struct stmt *loop)
{
    struct expr *length = typical_length(r, loop);
    if (!length) {
        const bool is_dense = expr_is_stable(r, loop_length(r, loop));
        length = expr_convert(r, TYPE_F64, expr_index(r, is_dense ? DENSE_LENGTH : SPARSE_LENGTH));
    }
    nest->points = nest->depth ? expr_binary(r, OP_MULTIPLY, nest->points, length) : length;
    nest->loops[nest->depth] = loop;
    nest->lengths[nest->depth++] = bits_for(r, length);
}

struct nest nest_of_loop(struct region *r, struct stmt *loop)
{
    struct nest nest = {0};
    add_level(r, &nest, loop);
    return nest;
}

struct finder {
    struct region *r;
    const struct stmt *root;
    struct list reductions;
};

static bool is_reduced(const struct finder *f, const struct expr *e)
{
    if (e->var)
        return reductions_have(f->reductions, e->var);
    if (e->access && f->root->loop)
        FOR_EACH_ITEM (struct tally, tally, f->root->loop->tallies)
            if (tally->cover.array == e->access->array)
                return true;
    return false;
}

/* Is E something that another thread may change, or a partial result? */
static bool is_unsettled(const struct expr *e, const void *data)
{
    const struct finder *f = data;
    const struct array *array = e->access ? e->access->array : NULL;
    return is_reduced(f, e) || (array && array->kind == ARRAY_STORAGE) ||
           (array && array_is_shared(array) && stmts_store_to(f->root->body, array));
}

static bool is_control(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) || stmt_is_jump(s);
}

/* May each thread run S for itself? */
static bool is_repeatable(const struct finder *f, const struct stmt *s)
{
    return !stmt_any(s, is_control, NULL) && !stmt_any_expr(s, is_unsettled, f);
}

bool is_private_to(const struct array *array, const struct stmt *loop)
{
    const struct stmt *from = array->private_from;
    return stmts_declare(loop->body, array->var) ||
           (from && loop->loop && from->number != loop->number && stmt_encloses(loop, from));
}

struct trial {
    const struct finder *f;
    const struct stmt *loop;
};

/* Might what S assigns reach another iteration?  Only a loop of the source can be asked. */
static bool may_conflict(const struct stmt *s, const void *data)
{
    const struct trial *t = data;
    if (!s->target || is_reduced(t->f, s->target) ||
        (stmt_assigned(s) && stmts_declare(t->loop->body, stmt_assigned(s))))
        return false;
    if (!s->target->access || !t->loop->loop)
        return true;
    const struct array *array = s->target->access->array;
    return array_is_shared(array) ? conflicts_in(t->f->r, t->loop, array)
                                  : !is_private_to(array, t->loop);
}

static bool is_independent(const struct finder *f, const struct stmt *loop)
{
    return llabs(loop->step) == 1 && !stmts_jump_to(loop->body, loop) && !stmt_jumps_out(loop) &&
           !expr_any(loop->first, is_unsettled, f) && !expr_any(loop->last, is_unsettled, f) &&
           !stmts_any(loop->body, may_conflict, &(struct trial){f, loop});
}

bool may_be_dealt(struct region *r, const struct stmt *loop, struct list reductions)
{
    return !(loop->loop && loop->loop->tallies.count) &&
           is_independent(&(struct finder){r, loop, reductions}, loop);
}

/* Return the independent loop that ends LIST, if all that leads to it can be repeated. */
static struct stmt *inner_loop(const struct finder *f, struct stmt *list)
{
    while (list && is_repeatable(f, list))
        list = list->next;
    for (const struct stmt *s = list ? list->next : NULL; s; s = s->next)
        if (s->kind != STMT_FORGET)
            return NULL;
    if (list && list->kind == STMT_FOR)
        return is_independent(f, list) ? list : NULL;
    if (list && list->kind == STMT_IF && !(list->body && list->otherwise) &&
        !expr_any(list->value, is_unsettled, f))
        return inner_loop(f, list->body ? list->body : list->otherwise);
    return list && list->kind == STMT_BLOCK ? inner_loop(f, list->body) : NULL;
}

/* Of two loops that are as contiguous, the inner comes first. */
static void sort_levels(struct region *r, struct nest *nest)
{
    int sectors[MOST_LEVELS];
    for (int level = 0; level < nest->depth; level++) {
        sectors[level] = sectors_along(r, nest->loops[0], nest->loops[level]->var);
        int at = level;
        for (; at > 0 && sectors[nest->order[at - 1]] >= sectors[level]; at--)
            nest->order[at] = nest->order[at - 1];
        nest->order[at] = level;
    }
}

struct nest nest_find(struct region *r, struct stmt *loop, struct list reductions)
{
    const struct finder f = {r, loop, reductions};
    struct stmt *loops[MOST_LEVELS] = {loop};
    const int most = stmts_have_deferred(loop->body) ? 1 : MOST_LEVELS;
    int depth = 1;
    while (depth < most && (loops[depth] = inner_loop(&f, loops[depth - 1]->body)))
        depth++;
    while (depth > 1 && loop_is_short(loops[depth - 1]))
        depth--;
    struct nest nest = {0};
    for (int level = 0; level < depth; level++)
        add_level(r, &nest, loops[level]);
    sort_levels(r, &nest);
    return nest;
}

struct expr *nest_most_bits(struct region *r, const struct nest *nest)
{
    return expr_shifted(r, bits_for(r, nest->points), nest_is_heavy(nest) ? 0 : -LIGHT_POINT_BITS);
}

static bool is_nest(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) && stmts_have_loop(s->body);
}

bool nest_is_heavy(const struct nest *nest)
{
    const struct stmt *body = nest->loops[nest->depth - 1]->body;
    return stmts_any(body, stmt_is_long_loop, NULL) || stmts_any(body, is_nest, NULL);
}

struct expr *last_turn(struct region *r, const struct stmt *loop, struct expr *bits)
{
    return expr_binary(r, OP_SHIFT_RIGHT, expr_shifted(r, loop_length(r, loop), -1), bits);
}

struct expr *number_at_turn(struct region *r, const struct stmt *turns, struct expr *lane,
                            struct expr *bits)
{
    return expr_plus(r, expr_binary(r, OP_MULTIPLY, expr_var(r, turns->var), count_of(r, bits)),
                     lane);
}

struct expr *counter_at(struct region *r, const struct stmt *loop, struct expr *number)
{
    return expr_binary(r, loop->step > 0 ? OP_ADD : OP_SUBTRACT, loop->first, number);
}

/* Turn LOOP into a block that runs every 2 to the BITS of its iterations, from number LANE. */
static void deal_loop(struct region *r, struct stmt *loop, struct expr *lane, struct expr *bits)
{
    const enum op onwards = loop->step > 0 ? OP_ADD : OP_SUBTRACT;
    struct stmt *block = stmt_block(r, NULL), *turn = stmt_block(r, NULL);
    struct var *start = var_new(r, VAR_LOCAL, TYPE_I64, "start");
    struct var *own = var_new(r, VAR_LOCAL, TYPE_I64, loop->var->name);
    struct var *counter = var_new(r, VAR_COUNTER, TYPE_I64, "turn");
    counter->unroll = loop->loop ? loop->loop->unroll : loop->var->unroll;
    block_declare(r, block, start, counter_at(r, loop, lane));

    struct expr *way = expr_binary(r, OP_MULTIPLY, expr_var(r, counter), count_of(r, bits));
    block_declare(r, turn, own, expr_binary(r, onwards, expr_var(r, start), way));
    stmts_replace(r, loop->body, loop->var, expr_var(r, own));
    append(turn, loop->body);

    struct expr *span = loop->step > 0 ? expr_minus(r, loop->last, expr_var(r, start))
                                       : expr_minus(r, expr_var(r, start), loop->last);
    append(block, stmt_for(r, counter, expr_index(r, 0), expr_binary(r, OP_SHIFT_RIGHT, span, bits),
                           turn));
    block->next = loop->next;
    *loop = *block;
}

/* The most contiguous loop gets a warp if it is that long.  Beyond that the others come first,
   so that each thread keeps a long run of it. */
void nest_deal(struct region *r, const struct nest *nest, struct expr *lane, struct expr *bits)
{
    struct expr *others = expr_index(r, 0);
    for (int level = 0; level < nest->depth; level++)
        others = expr_plus(r, others, nest->lengths[level]);
    for (int i = 0; i < nest->depth - 1; i++) {
        struct expr *length = nest->lengths[nest->order[i]];
        struct expr *least = bits_between(r, length, 0, i ? 0 : WARP_BITS);
        others = expr_minus(r, others, length);
        struct expr *own = expr_binary(r, OP_MAX, expr_minus(r, bits, others), least);
        own = expr_once(r, expr_binary(r, OP_MIN, own, bits), "lane bits");
        deal_loop(r, nest->loops[nest->order[i]], low_bits(r, lane, own), own);
        lane = expr_binary(r, OP_SHIFT_RIGHT, lane, own);
        bits = expr_once(r, expr_minus(r, bits, own), "row bits");
    }
    deal_loop(r, nest->loops[nest->order[nest->depth - 1]], lane, bits);
}

struct stmt *for_leader(struct region *r, struct expr *lane, struct stmt *code)
{
    return stmt_if(r, nowhere, expr_binary(r, OP_EQUAL, lane, expr_index(r, 0)), code, NULL);
}

/* What a key that forgets is if there are no NaNs. */
static struct reduction *remembering(struct region *r, const struct reduction *reduction)
{
    static const enum op opposites[] = {[OP_LESS] = OP_GREATER_EQUAL,
                                        [OP_LESS_EQUAL] = OP_GREATER,
                                        [OP_GREATER] = OP_LESS_EQUAL,
                                        [OP_GREATER_EQUAL] = OP_LESS};
    struct reduction *choice = NEW(r->arena, struct reduction);
    *choice = *reduction;
    choice->forgets = false;
    choice->test = opposites[reduction->test];
    return choice;
}

static void choose_or_give_up(struct region *r, const struct reduction *choice, struct stmt *first)
{
    FOR_EACH_STMT (s, first) {
        choose_or_give_up(r, choice, s->body);
        choose_or_give_up(r, choice, s->otherwise);
        if (stmt_assigned(s) != choice->vars.items[0])
            continue;
        const struct expr *old = as_selection(r, s->value);
        struct stmt *block = stmt_block(r, NULL);
        struct expr *key = old->args[1],
                    *candidate = block_value(r, block, "candidate", old->args[2]);
        struct expr *has_nan =
            expr_binary(r, OP_OR, expr_binary(r, OP_NOT_EQUAL, candidate, candidate),
                        expr_binary(r, OP_NOT_EQUAL, key, key));
        append(block, stmt_if(r, nowhere, has_nan, stmt_new(r, STMT_GIVE_UP, nowhere), NULL));
        append(block, stmt_assign(r, s->location, s->target,
                                  expr_select(r, expr_binary(r, choice->test, candidate, key),
                                              candidate, key)));
        block->next = s->next;
        *s = *block;
    }
}

void give_up_at_nans(struct region *r, struct list reductions, struct stmt *loop)
{
    FOR_EACH_ITEM (struct reduction, reduction, reductions)
        if (reduction->forgets)
            choose_or_give_up(r, remembering(r, reduction), loop->body);
}

/* Equal integers cannot be told apart, so to choose among them alone takes no times. */
static struct reduction *simplest(struct region *r, struct reduction *reduction)
{
    const enum type type = ((struct var *)reduction->vars.items[0])->type;
    if (!reduction->has_key || reduction->vars.count > 1 || type_is_float(type) ||
        type == TYPE_BOOL || type == TYPE_POINTER)
        return reduction;
    struct reduction *extreme = NEW(r->arena, struct reduction);
    const bool is_least = reduction->test == OP_LESS || reduction->test == OP_LESS_EQUAL;
    *extreme = (struct reduction){.op = is_least ? OP_MIN : OP_MAX, .vars = reduction->vars};
    return extreme;
}

struct partials *team_partials(struct region *r, struct list reductions, const struct nest *nest)
{
    struct list own = {0};
    FOR_EACH_ITEM (struct reduction, reduction, reductions)
        list_add(r->arena, &own,
                 reduction->forgets ? remembering(r, reduction) : simplest(r, reduction));
    return partials_new(r, own, nest->depth);
}

struct list shared_shelves(struct region *r, struct kernel *kernel, const struct partials *partials,
                           int length)
{
    const struct list shelves = partials_shelves(partials, ARRAY_BLOCK, length);
    FOR_EACH_ITEM (struct array, shelf, shelves)
        list_add(r->arena, &kernel->block_arrays, shelf);
    return shelves;
}

static struct stmt *merge_lanes(struct region *r, const struct partials *partials,
                                struct expr *bits)
{
    struct var *level = var_new(r, VAR_COUNTER, TYPE_I64, "level");
    struct expr *levels = expr_binary(r, OP_MIN, bits, expr_index(r, WARP_BITS));
    return stmt_for(r, level, expr_index(r, 0), expr_minus(r, levels, expr_index(r, 1)),
                    partials_merge(partials, (struct list){0}, count_of(r, expr_var(r, level))));
}

static struct stmt *merge_warps(struct region *r, struct kernel *kernel,
                                const struct partials *partials, struct expr *bits)
{
    const struct list shelves = shared_shelves(r, kernel, partials, kernel->block[0] / WARP);
    struct expr *thread = thread_place(r, kernel, 0), *warp_bits = expr_index(r, WARP_BITS);
    struct expr *warp = expr_binary(r, OP_SHIFT_RIGHT, thread, warp_bits), *one = expr_index(r, 1);
    struct stmt *loop =
        stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "warp"), one,
                 expr_minus(r, count_of(r, expr_minus(r, bits, warp_bits)), one), NULL);
    loop->body = partials_merge(partials, shelves, expr_plus(r, warp, expr_var(r, loop->var)));

    struct stmt *code =
        for_leader(r, low_bits(r, thread, warp_bits), partials_store(partials, shelves, warp));
    code = stmts_join(code, barrier(r));
    code = stmts_join(code, for_leader(r, low_bits(r, thread, bits), loop));
    return stmts_join(code, barrier(r));
}

struct stmt *team_merge(struct region *r, struct kernel *kernel, const struct partials *partials,
                        struct expr *bits)
{
    struct stmt *code = merge_lanes(r, partials, bits);
    struct expr *has_warps = expr_binary(r, OP_GREATER, bits, expr_index(r, WARP_BITS));
    if (expr_is_integer(has_warps, 0))
        return code;
    struct stmt *rest = merge_warps(r, kernel, partials, bits);
    return stmts_join(
        code, has_warps->op == OP_INTEGER ? rest : stmt_if(r, nowhere, has_warps, rest, NULL));
}
