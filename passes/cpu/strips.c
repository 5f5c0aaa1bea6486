/* strips.c: a loop as groups of several vectors, then single vectors, then the original.

   Vectors have 32 bytes for every instruction set, so that a regrouped sum is the same on all. With
   AVX-512 the groups may join them in pairs, which leaves each lane the same terms. */
#include <math.h>
#include <stdlib.h>

#include "passes/cpu/widen.h"
#include "passes/tuning/tuning.h"

enum {
    VECTOR_BYTES = 32,
    MOST_VECTORS = 4,
    LARGEST_GROUP = 900, /* Nodes of expressions, for the sake of the time to compile. */
    STARTING_COST = 12,
    PRICE_OF_STEP = 8, /* For each lane, in the account of a strip. */
    FIRST_CREDIT = 128 * PRICE_OF_STEP
};

static const double WAITING = 1.25; /* For the slowest lane, at a guess. */
struct expr *offset_by(struct region *r, struct expr *e, int64_t amount)
{
    return expr_binary(r, amount < 0 ? OP_SUBTRACT : OP_ADD, e,
                       expr_index(r, amount < 0 ? -amount : amount));
}

struct stmt *loop_over(struct region *r, const struct var *like, struct expr *first,
                       struct expr *last, int64_t step)
{
    struct stmt *s = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, like->name), first, last, NULL);
    s->step = step;
    return s;
}

struct expr *after_groups(struct region *r, struct expr *first, struct expr *last, int size)
{
    struct expr *count = offset_by(r, expr_binary(r, OP_SUBTRACT, last, first), 1);
    count = expr_binary(r, OP_MAX, count, expr_index(r, 0));
    struct expr *spare = expr_binary(r, OP_REMAINDER, count, expr_index(r, size));
    return expr_binary(r, OP_ADD, first, expr_binary(r, OP_SUBTRACT, count, spare));
}

struct expr *name_value(struct region *r, struct stmt *block, const char *name, struct expr *value)
{
    struct var *var = var_new(r, VAR_LOCAL, TYPE_I64, name);
    list_add(r->arena, &block->locals, var);
    block->body = stmts_join(block->body, stmt_set(r, block->location, var, value));
    return expr_var(r, var);
}

struct stripper {
    struct region *r;
    struct lane_body body;
    int widest, lanes, vectors;
    bool is_paired; /* In the groups. */
    struct stmt *block;
    struct stmt *strips;       /* The block, inside that one, of the loops over vectors. */
    struct expr *first, *last; /* The iterations that are left, as variables. */
    struct list partials;      /* struct var: for each vector, one for each sum. */
};

/* A loop over groups of VECTORS, and what one group costs. */
struct strip {
    struct stmt *loop;
    double cost;
    int widest;
    struct var *steps, *busy; /* As in struct widener, if it has loops for them to count. */
};

static struct var *partial_of(const struct stripper *s, int vector, int sum)
{
    return s->partials.items[vector * s->body.sums.count + sum];
}

/* A group runs if at least LEAST of its iterations are left. */
static struct strip make_strip(const struct stripper *s, int vectors, int least, bool is_main)
{
    struct region *r = s->r;
    const int width = vectors * s->lanes;
    struct stmt *loop =
        loop_over(r, s->body.lane, s->first, offset_by(r, s->last, 1 - least), width);
    struct widener w = widener_new(&s->body, s->lanes, s->widest, vectors);
    for (int i = 0; i < vectors; i++) {
        w.copies[i].lane = offset_by(r, expr_var(r, loop->var), i * s->lanes);
        for (int k = 0; k < s->body.sums.count && s->partials.count; k++) {
            const struct lane_sum *sum = s->body.sums.items[k];
            list_add(r->arena, &w.copies[i].originals, sum->partial);
            list_add(r->arena, &w.copies[i].renamed, partial_of(s, i, k));
        }
    }
    if (is_main) {
        w.steps = var_new(r, VAR_LOCAL, TYPE_I64, "steps");
        w.busy = new_vector(&w, w.mask_type, "busy");
    }
    loop->body = widen_body(&w, least < width ? s->last : NULL);
    const bool counts = w.steps && stmts_use(loop->body, w.steps);
    return (struct strip){loop, cost_of(r, loop->body) + 2, w.widest, counts ? w.steps : NULL,
                          w.busy};
}

static void append(struct stmt *block, struct stmt *s)
{
    block->body = stmts_join(block->body, s);
}

struct expr *lane_of(struct region *r, struct var *vector, int lane)
{
    struct expr *e = expr_var(r, vector);
    e->args[e->arity++] = expr_index(r, lane);
    return e;
}

/* Lanes that wait for a few long iterations may lose more than the others gain.  Have STRIP keep an
   account, and leave the rest to the original loop when that runs out.  GAIN is that with no
   waiting.  ENDING runs before it is left. */
static void add_account(struct stripper *s, struct strip strip, double gain, struct stmt *ending)
{
    struct region *r = s->r;
    struct stmt *group = strip.loop->body;
    struct expr *credit =
        name_value(r, s->strips, "credit", expr_index(r, FIRST_CREDIT * s->lanes));
    struct expr *used = expr_index(r, 0), *zero = expr_integer(r, strip.busy->type, 0);
    for (int lane = 0; lane < s->lanes; lane++)
        used = expr_binary(r, OP_SUBTRACT, used,
                           expr_convert(r, TYPE_I64, lane_of(r, strip.busy, lane)));
    struct expr *profit =
        expr_binary(r, OP_SUBTRACT,
                    expr_binary(r, OP_MULTIPLY, used, expr_index(r, lround(gain * PRICE_OF_STEP))),
                    expr_binary(r, OP_MULTIPLY, expr_var(r, strip.steps),
                                expr_index(r, PRICE_OF_STEP * s->lanes)));

    list_add(r->arena, &group->locals, strip.steps);
    group->body = stmts_join(stmt_assign(r, nowhere, whole_var(r, strip.busy), zero), group->body);
    group->body = stmts_join(stmt_set(r, nowhere, strip.steps, expr_index(r, 0)), group->body);
    append(group, stmt_assign(r, nowhere, credit, expr_binary(r, OP_ADD, credit, profit)));

    struct expr *next = offset_by(r, expr_var(r, strip.loop->var), strip.loop->step);
    struct stmt *end = stmt_assign(r, nowhere, s->first, next);
    end->next = stmts_join(ending, stmt_jump(r, STMT_LEAVE, s->strips));
    append(group,
           stmt_if(r, nowhere, expr_binary(r, OP_LESS, credit, expr_index(r, 0)), end, NULL));
}

static void add_strip(struct stripper *s, struct strip strip, int least)
{
    struct region *r = s->r;
    const int width = (int)strip.loop->step;
    struct expr *rest = after_groups(r, s->first, offset_by(r, s->last, width - least), width);
    append(s->strips, strip.loop);
    append(s->strips, stmt_assign(r, nowhere, s->first, rest));
}

static bool is_idempotent(const struct reduction *reduction)
{
    return reduction->op == OP_MIN || reduction->op == OP_MAX;
}

static void start_partials(struct stripper *s)
{
    struct region *r = s->r;
    for (int i = 0; i < s->vectors; i++) {
        FOR_EACH_ITEM (struct lane_sum, sum, s->body.sums) {
            struct var *var =
                var_new(r, VAR_LOCAL, held_type(sum->partial->type), sum->whole->name);
            struct expr *start = is_idempotent(&sum->reduction)
                                     ? expr_var(r, sum->whole)
                                     : identity_of(r, sum->reduction.op, sum->partial->type);
            var->lanes = s->lanes;
            list_add(r->arena, &s->partials, var);
            list_add(r->arena, &s->block->locals, var);
            append(s->block,
                   stmt_assign(r, nowhere, whole_var(r, var), expr_convert(r, var->type, start)));
        }
    }
}

/* The lanes FIRST to FIRST + COUNT - 1 of VAR, combined in pairs. */
static struct expr *lanes_combined(struct region *r, const struct lane_sum *sum, struct var *var,
                                   int first, int count)
{
    if (count > 1)
        return combined(r, &sum->reduction, lanes_combined(r, sum, var, first, count / 2),
                        lanes_combined(r, sum, var, first + count / 2, count / 2));
    return expr_convert(r, sum->partial->type, lane_of(r, var, first));
}

static void finish_sum(struct stripper *s, int k)
{
    struct region *r = s->r;
    const struct lane_sum *sum = s->body.sums.items[k];
    struct var *total = partial_of(s, 0, k);
    struct expr *all = whole_var(r, total);
    for (int i = 1; i < s->vectors; i++) {
        all = expr_vector(r, sum->reduction.op, total->type, s->lanes, all,
                          whole_var(r, partial_of(s, i, k)), NULL);
        all->function = sum->reduction.function;
    }
    struct expr *whole =
        combined(r, &sum->reduction, expr_convert(r, sum->partial->type, expr_var(r, sum->whole)),
                 lanes_combined(r, sum, total, 0, s->lanes));
    struct stmt *code = stmt_assign(r, nowhere, whole_var(r, total), all);
    code->next = stmt_set(r, nowhere, sum->whole, expr_convert(r, sum->whole->type, whole));
    append(s->block, code);
}

static bool is_slow_call(const struct expr *e, const void *data)
{
    (void)data;
    return e->callee || (e->function && !e->function->is_exact);
}

static bool calls_slowly(const struct stmt *s, const void *data)
{
    return stmt_any_expr(s, is_slow_call, data);
}

static bool is_far_apart(const struct expr *e, const void *data)
{
    const struct lane_body *body = data;
    const struct expr *step = e->op == OP_LOAD ? step_along(body->r, e, body->lane) : NULL;
    return step && (step->op != OP_INTEGER || llabs(step->integer) * e->access->array->unit > 256);
}

/* Each lane is then a stream of its own, of which a core follows only so many. */
static bool crosses_rows(const struct stmt *s, const void *body)
{
    return stmt_is_loop(s) && stmt_any_expr(s, is_far_apart, body);
}

static bool has_real_sum(const struct lane_body *body)
{
    FOR_EACH_ITEM (struct lane_sum, sum, body->sums)
        if (type_is_float(sum->whole->type))
            return true;
    return false;
}

static bool varies_in_reals(const struct lane_body *body)
{
    FOR_EACH_ITEM (struct var, var, body->varying)
        if (type_is_float(var->type))
            return true;
    return false;
}

static bool has_chains(const struct lane_body *body)
{
    return has_real_sum(body) ||
           (stmts_have_loop(body->code) && (body->divergent.count || varies_in_reals(body)));
}

/* Enough to hide the latency of what is carried along, but few enough to stay in registers. */
static int choose_vectors(const struct lane_body *body)
{
    const int size = stmts_size(body->code);
    if (stmts_any(body->code, calls_slowly, NULL) || stmts_any(body->code, crosses_rows, body))
        return 1;
    int vectors = has_chains(body) && body->varying.count <= 6 ? MOST_VECTORS : 2;
    while (vectors > 1 && vectors * size > LARGEST_GROUP)
        vectors /= 2;
    return vectors;
}

/* Add single vectors, with a mask if enough of the last one is on to repay it.  Return how many
   iterations they need, and add what the rest costs on average to COST. */
static int add_remainder(struct stripper *s, double scalar, double *cost)
{
    struct strip strip = make_strip(s, 1, 1, false);
    int least = (int)ceil(strip.cost / scalar);
    least = least > s->lanes / 2 ? s->lanes : least;
    if (least == s->lanes && s->vectors == 1) {
        *cost += scalar * s->lanes / 2;
        return least;
    }
    /* Short rows of a sum are often whole vectors, which are then spared the mask. */
    if (least < s->lanes && s->vectors > 1 && s->body.sums.count && !stmts_have_loop(s->body.code))
        add_strip(s, make_strip(s, 1, s->lanes, false), s->lanes);
    strip = least == 1 ? strip : make_strip(s, 1, least, false);
    add_strip(s, strip, least);
    *cost += strip.cost * s->vectors / 2 + scalar * (least - 1) / 2;
    return least;
}

/* Return the code that hands the partial results of the stripper PAIRS to S. */
static struct stmt *split_pairs(const struct stripper *s, const struct stripper *pairs)
{
    struct region *r = s->r;
    struct stmt *code = NULL;
    for (int i = 0; i < s->vectors && pairs->partials.count; i++) {
        for (int k = 0; k < s->body.sums.count; k++) {
            struct var *pair = partial_of(pairs, i / 2, k);
            struct expr *half = NULL;
            for (int lane = s->lanes - 1; lane >= 0; lane--)
                half = expr_vector(r, OP_ARGUMENTS, pair->type, 0,
                                   lane_of(r, pair, i % 2 * s->lanes + lane), half, NULL);
            half = expr_vector(r, OP_LANES, pair->type, s->lanes, half, NULL, NULL);
            code =
                stmts_join(code, stmt_assign(r, nowhere, whole_var(r, partial_of(s, i, k)), half));
        }
    }
    return code;
}

/* Start the strips of S with its groups.  An iteration costs SCALAR by itself. */
static struct strip add_groups(struct stripper *s, double scalar)
{
    struct stripper own = *s;
    if (s->is_paired) {
        own.lanes *= 2;
        own.vectors /= 2;
        own.partials = (struct list){0};
        start_partials(&own);
    }
    const int width = s->vectors * s->lanes;
    const struct strip groups = make_strip(&own, own.vectors, width, true);
    append(s->block, own.strips = s->strips = stmt_block(s->r, NULL));
    if (groups.steps)
        add_account(&own, groups, fmin(scalar * width / groups.cost, own.lanes),
                    s->is_paired ? split_pairs(s, &own) : NULL);
    add_strip(s, groups, width);
    if (s->is_paired)
        append(s->strips, split_pairs(s, &own));
    /* A short loop keeps the groups that it has without pairs. */
    if (s->is_paired && !has_real_sum(&s->body) && own.vectors > 1)
        add_strip(s, make_strip(s, own.vectors, width / 2, false), width / 2);
    return groups;
}

/* Add the loops over vectors for LOOP, and return what they cost.  Say in LEAVES_REST whether the
   original may be left with some iterations. */
static double add_strips(struct stripper *s, const struct stmt *loop, bool *leaves_rest)
{
    struct region *r = s->r;
    const int width = s->vectors * s->lanes;
    const double scalar = cost_of(r, loop->body) + 1;
    const struct strip groups = add_groups(s, scalar);

    double cost = groups.cost * fmax(expected_trips(loop) / width - 0.5, 0);
    /* Among N values in no order, the best so far changes about ln N times, mostly at the start. */
    const double changes = 1 + log(fmax(expected_trips(loop) / s->lanes, 1));
    cost += s->body.screens.count * changes * s->lanes * scalar;
    *leaves_rest = add_remainder(s, scalar, &cost) > 1 || groups.steps;
    return (groups.steps ? cost * WAITING : cost) + STARTING_COST * (1 + s->body.sums.count);
}

/* Add the strips to WHOLE, and then a copy of LOOP for what they leave. */
static void add_to_whole(const struct stripper *s, struct stmt *whole, const struct stmt *loop,
                         bool leaves_rest)
{
    struct region *r = s->r;
    /* A few light iterations would not repay the adding up of lanes. */
    const bool needs_vector = s->body.sums.count && !stmts_have_loop(loop->body);
    struct expr *is_long =
        expr_binary(r, OP_LESS_EQUAL, offset_by(r, s->first, s->lanes - 1), s->last);
    append(whole, needs_vector ? stmt_if(r, loop->location, is_long, s->block, NULL) : s->block);
    if (!leaves_rest && !needs_vector)
        return;
    struct stmt *rest = stmt_copy(r, loop);
    rest->first = s->first;
    rest->last = s->last;
    rest->step = 1;
    append(whole, rest);
}

/* Return LOOP in groups of the shape that S has. */
static struct strips make_strips(struct stripper s, const struct stmt *loop)
{
    struct region *r = s.r;
    struct stmt *whole = stmt_block(r, NULL);
    s.block = stmt_block(r, NULL);
    s.first = name_value(r, whole, "from", loop->step > 0 ? loop->first : loop->last);
    s.last = name_value(r, whole, "to", loop->step > 0 ? loop->last : loop->first);

    bool leaves_rest;
    start_partials(&s);
    const double cost = add_strips(&s, loop, &leaves_rest);
    for (int k = 0; k < s.body.sums.count; k++)
        finish_sum(&s, k);
    add_to_whole(&s, whole, loop, leaves_rest);
    return (struct strips){whole, cost, s.lanes, has_real_sum(&s.body)};
}

/* Would its lanes be reached one at a time, or by shuffles that are made for eight? */
static bool is_piecemeal(const struct expr *e, const void *data)
{
    const struct lane_body *body = data;
    if (e->op != OP_LOAD || !is_varying(body, e))
        return false;
    const struct expr *step = step_along(body->r, e, body->lane);
    return type_size(e->type) < 4 ||
           (step && !expr_is_integer(step, 0) &&
            !expr_is_integer(step, type_size(e->type) / e->access->array->unit));
}

/* Pairs gain where arithmetic takes the time. */
static bool suits_pairs(const struct stripper *s)
{
    bool suits = s->vectors > 1 && has_chains(&s->body);
    FOR_EACH_STMT (part, s->body.code)
        suits = suits && !stmt_any_expr(part, is_piecemeal, &s->body);
    return suits;
}

/* Return S with the groups that suit ISA.  Those of a floating sum keep their width, and their
   account if they have loops inside. */
static struct stripper reshaped(struct stripper s, enum c2cuda_isa isa)
{
    const bool regroups = has_real_sum(&s.body);
    const bool may_pair = !regroups || (s.vectors > 1 && !stmts_have_loop(s.body.code));
    s.is_paired =
        isa == C2CUDA_ISA_AVX512 && may_pair && choose(s.r, CHOICE_WIDE_LANES, suits_pairs(&s));
    if (!regroups)
        s.vectors = (int)choose(s.r, CHOICE_LANE_VECTORS, s.vectors) * (1 + s.is_paired);
    return s;
}

/* The cost is that of the usual shape, so that the same loops go in lanes whatever theirs is. */
struct strips loop_in_lanes(struct region *r, const struct stmt *root, const struct stmt *loop,
                            enum c2cuda_isa isa)
{
    struct stripper s = {.r = r, .body.r = r, .widest = 4, .lanes = VECTOR_BYTES / 4};
    if (!prepare_lanes(&s.body, root, loop))
        return (struct strips){0};
    s.first = loop->first;
    s.last = loop->last;
    s.widest = make_strip(&s, 1, s.lanes, false).widest > 4 ? 8 : 4;
    s.lanes = VECTOR_BYTES / s.widest;
    s.vectors = choose_vectors(&s.body);

    struct strips strips = make_strips(s, loop);
    const struct stripper other = reshaped(s, isa);
    if (other.is_paired || other.vectors != s.vectors)
        strips.code = make_strips(other, loop).code;
    return strips;
}
