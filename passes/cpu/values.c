/* values.c: expressions in lanes.

   Integers that are narrower than int are held in lanes of int, extended as their type says, and
   truth values as masks.  What vectors cannot do is done one lane at a time. */
#include <string.h>

#include "passes/analysis/model.h"
#include "passes/cpu/widen.h"

void add_stmt(struct widener *w, struct stmt *s)
{
    for (*w->end = s; *w->end;)
        w->end = &(*w->end)->next;
}

void add_rare_branch(struct widener *w, struct expr *test, struct stmt *body,
                     struct stmt *otherwise)
{
    struct stmt *branch = stmt_if(w->r, w->at->location, test, body, otherwise);
    branch->is_rare = true;
    add_stmt(w, branch);
}

struct expr *whole_var(struct region *r, struct var *var)
{
    struct expr *e = expr_var(r, var);
    e->lanes = var->lanes;
    return e;
}

enum type held_type(enum type type)
{
    if (type == TYPE_POINTER)
        return TYPE_U64;
    return type != TYPE_BOOL && type_size(type) < 4 ? TYPE_I32 : type;
}

static void note_width(struct widener *w, enum type type)
{
    w->widest = type_size(type) > w->widest ? type_size(type) : w->widest;
}

struct var *new_vector(struct widener *w, enum type type, const char *name)
{
    struct var *var = var_new(w->r, VAR_LOCAL, type, name);
    var->lanes = w->lanes > 1 ? w->lanes : 0;
    list_add(w->r->arena, &w->locals, var);
    return var;
}

struct expr *in_lanes(struct widener *w, enum op op, enum type type, struct expr *a, struct expr *b)
{
    if (!a->lanes && !(b && b->lanes) && op != OP_LANES && op != OP_BITCAST && op != OP_LOAD)
        return op == OP_CONVERT ? expr_convert(w->r, type, a)
               : b              ? expr_binary(w->r, op, a, b)
                                : expr_unary(w->r, op, a);
    if (op == OP_CONVERT && a->type == type)
        return a;
    if (a->type != TYPE_BOOL || op != OP_BITCAST)
        note_width(w, type);
    return expr_vector(w->r, op, type, w->lanes, a, b, NULL);
}

static struct expr *converted(struct widener *w, enum type type, struct expr *e)
{
    return in_lanes(w, OP_CONVERT, type, e, NULL);
}

static struct expr *selection(struct widener *w, struct expr *test, struct expr *a, struct expr *b)
{
    if (!test->lanes && !a->lanes && !b->lanes)
        return expr_select(w->r, test, a, b);
    note_width(w, a->type);
    return expr_vector(w->r, OP_SELECT, a->type, w->lanes, test, a, b);
}

struct expr *both(struct widener *w, struct expr *mask, struct expr *test)
{
    if (mask)
        return in_lanes(w, OP_AND, TYPE_BOOL, mask, test);
    return test->lanes ? test : in_lanes(w, OP_LANES, TYPE_BOOL, test, NULL);
}

struct expr *any_lane(struct widener *w, struct expr *mask)
{
    return expr_vector(w->r, OP_ANY, TYPE_BOOL, 0, mask, NULL, NULL);
}

struct expr *lane_numbers(struct widener *w, enum type type)
{
    struct expr *rest = NULL;
    for (int lane = w->lanes - 1; lane >= 0; lane--)
        rest = expr_vector(w->r, OP_ARGUMENTS, type, 0,
                           type_is_float(type) ? expr_real(w->r, type, lane)
                                               : expr_integer(w->r, type, lane),
                           rest, NULL);
    return expr_vector(w->r, OP_LANES, type, w->lanes, rest, NULL, NULL);
}

/* The value that the vector VAR holds, if its original has TYPE. */
static struct expr *value_in(struct widener *w, struct var *var, enum type type)
{
    struct expr *e = whole_var(w->r, var);
    return type == TYPE_BOOL && e->lanes ? in_lanes(w, OP_BITCAST, type, e, NULL) : e;
}

/* PLACE is what value_in gave. */
static void assign(struct widener *w, struct location location, struct expr *place,
                   struct expr *value)
{
    if (place->op == OP_BITCAST) {
        place = place->args[0];
        value = in_lanes(w, OP_BITCAST, place->type, value, NULL);
    }
    add_stmt(w, stmt_assign(w->r, location, place, value));
}

struct expr *named(struct widener *w, struct expr *e)
{
    if (!e->lanes || e->op == OP_VAR)
        return e;
    const enum type type = e->type == TYPE_BOOL ? w->mask_type : e->type;
    struct expr *place = value_in(w, new_vector(w, type, NULL), e->type);
    assign(w, w->at->location, place, e);
    return place;
}

struct expr *private_copy(struct widener *w, struct lane_copy *copy, struct var *var)
{
    struct arena *arena = w->r->arena;
    if (list_find(&copy->originals, var) < 0) {
        const enum type type = w->lanes == 1            ? var->type
                               : var->type == TYPE_BOOL ? w->mask_type
                                                        : held_type(var->type);
        struct var *own = new_vector(w, type, var->name);
        list_add(arena, &copy->originals, var);
        list_add(arena, &copy->renamed, own);
        list_add(arena, &w->cleared, own);
    }
    note_width(w, var->type);
    return value_in(w, copy->renamed.items[list_find(&copy->originals, var)], var->type);
}

/* The way to one lane of a copy. */
struct single_lane {
    struct widener *w;
    struct lane_copy *copy;
    struct expr *index;
    struct list originals, spares; /* A vector that is subscripted cannot stay in a register. */
};

static struct expr *element_of(struct region *r, const struct expr *vector, struct expr *index)
{
    const bool is_mask = vector->op == OP_BITCAST;
    struct expr *element = expr_var(r, is_mask ? vector->args[0]->var : vector->var);
    element->args[element->arity++] = index;
    return is_mask ? expr_convert(r, TYPE_BOOL, element) : element;
}

static struct expr *spare_copy(struct single_lane *lane, struct var *var)
{
    struct widener *w = lane->w;
    if (list_find(&lane->originals, var) < 0) {
        struct expr *own = private_copy(w, lane->copy, var);
        const enum type type = own->op == OP_VAR ? own->type : w->mask_type;
        struct expr *spare = value_in(w, new_vector(w, type, var->name), var->type);
        assign(w, nowhere, spare, own);
        list_add(w->r->arena, &lane->originals, var);
        list_add(w->r->arena, &lane->spares, spare);
    }
    return lane->spares.items[list_find(&lane->originals, var)];
}

static struct expr *in_single_lane(struct region *r, struct expr *e, void *data)
{
    struct single_lane *lane = data;
    const struct lane_body *body = lane->w->body;
    if (!e->var || e->lanes)
        return e;
    if (e->var == body->lane)
        return expr_binary(r, OP_ADD, lane->copy->lane, lane->index);
    if (e->var == body->row)
        return lane->copy->row;
    if (e->var->lanes)
        return element_of(r, e, lane->index);
    if (list_find(&body->varying, e->var) < 0)
        return e;
    return expr_convert(r, e->type, element_of(r, spare_copy(lane, e->var), lane->index));
}

struct expr *in_first_lane(struct widener *w, struct lane_copy *copy, struct expr *e)
{
    return expr_map(w->r, e, in_single_lane,
                    &(struct single_lane){.w = w, .copy = copy, .index = expr_index(w->r, 0)});
}

struct stmt *lane_by_lane(struct widener *w, struct lane_copy *copy, const struct stmt *s,
                          struct expr *mask)
{
    struct region *r = w->r;
    struct stmt *code = NULL, **const end = w->end;
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "lane"), expr_index(r, 0),
                                 expr_index(r, w->lanes - 1), stmt_copy(r, s));
    struct single_lane lane = {.w = w, .copy = copy, .index = expr_var(r, loop->var)};
    loop->role = ROLE_LANES;
    loop->var->unroll = s->kind == STMT_BLOCK;
    w->end = &code;
    stmts_map_exprs(r, loop->body, in_single_lane, &lane);
    if (mask)
        loop->body =
            stmt_if(r, s->location, element_of(r, named(w, mask), lane.index), loop->body, NULL);
    add_stmt(w, loop);
    w->end = end;
    return code;
}

struct expr *as_scalar(struct widener *w, struct expr *vector, enum type type)
{
    if (vector->type == TYPE_BOOL)
        vector = converted(w, TYPE_I32, vector);
    vector = named(w, vector);
    return expr_convert(w->r, type, vector->lanes ? expr_var(w->r, vector->var) : vector);
}

struct stmt *compute_each_lane(struct widener *w, struct lane_copy *copy, struct var *result,
                               struct expr *e, struct expr *mask)
{
    struct region *r = w->r;
    struct stmt *s = stmt_set(r, w->at->location, result, expr_convert(r, result->type, e));
    s->times = expr_sets_errno(r, e) ? w->at->times : s->times;
    struct expr *zero = expr_convert(r, result->type, expr_index(r, 0));
    note_width(w, result->type);
    return stmts_join(stmt_assign(r, nowhere, whole_var(r, result), zero),
                      lane_by_lane(w, copy, s, mask));
}

static struct expr *each_lane(struct widener *w, struct lane_copy *copy, struct expr *e,
                              struct expr *mask)
{
    const bool is_truth = e->type == TYPE_BOOL;
    struct var *result = new_vector(w, is_truth ? TYPE_I32 : held_type(e->type), NULL);
    add_stmt(w, compute_each_lane(w, copy, result, e, mask));
    return converted(w, is_truth ? TYPE_BOOL : result->type, whole_var(w->r, result));
}

/* E with operands that vectors have computed, for each_lane. */
static struct expr *with_operands(struct widener *w, struct lane_copy *copy, struct expr *e,
                                  struct expr *mask)
{
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = as_scalar(w, widen_value(w, copy, e->args[i], mask), e->args[i]->type);
    return expr_rebuild(w->r, e, args);
}

/* E, whose low bits are a value of TYPE, as that is held. */
static struct expr *wrapped(struct widener *w, enum type type, struct expr *e)
{
    if (type == TYPE_BOOL || type_size(type) >= 4)
        return e;
    if (!type_is_signed(type))
        return in_lanes(w, OP_BIT_AND, TYPE_I32, e, expr_integer(w->r, TYPE_I32, type_max(type)));
    struct expr *spare = expr_integer(w->r, TYPE_I32, 32 - type_bits(type));
    return in_lanes(w, OP_SHIFT_RIGHT, TYPE_I32, in_lanes(w, OP_SHIFT_LEFT, TYPE_I32, e, spare),
                    spare);
}

static struct expr *lane_counters(struct widener *w, struct lane_copy *copy, enum type type)
{
    return in_lanes(w, OP_ADD, type, lane_numbers(w, type), expr_convert(w->r, type, copy->lane));
}

/* The low 32 bits of the integer E, with as few wide lanes as possible. */
static struct expr *low_bits(struct widener *w, struct lane_copy *copy, struct expr *e,
                             enum type type, struct expr *mask)
{
    if (e->var == w->body->lane)
        return lane_counters(w, copy, type);
    if ((e->op == OP_ADD || e->op == OP_SUBTRACT || e->op == OP_MULTIPLY) &&
        type_size(e->type) == 8) {
        struct expr *left = low_bits(w, copy, e->args[0], TYPE_U32, mask);
        struct expr *right = low_bits(w, copy, e->args[1], TYPE_U32, mask);
        return converted(w, type, in_lanes(w, e->op, TYPE_U32, left, right));
    }
    if (e->op == OP_CONVERT && type_size(e->type) == 8 && !type_is_float(e->args[0]->type))
        e = e->args[0];
    return converted(w, type, widen_value(w, copy, e, mask));
}

/* The lane counter as a double.  No instruction converts longs, but small ones add up exactly. */
static struct expr *real_counters(struct widener *w, struct lane_copy *copy)
{
    struct region *r = w->r;
    struct expr *result = whole_var(r, new_vector(w, TYPE_F64, w->body->lane->name));
    struct expr *sums = in_lanes(w, OP_ADD, TYPE_F64, lane_numbers(w, TYPE_F64),
                                 converted(w, TYPE_F64, copy->lane));
    struct expr *is_far = expr_binary(r, OP_GREATER, expr_convert(r, TYPE_U64, copy->lane),
                                      expr_integer(r, TYPE_U64, (int64_t)1 << 52));
    struct expr *far = converted(w, TYPE_F64, lane_counters(w, copy, TYPE_I64));
    add_rare_branch(w, is_far, stmt_assign(r, nowhere, result, far),
                    stmt_assign(r, nowhere, result, sums));
    return result;
}

static struct expr *widen_conversion(struct widener *w, struct lane_copy *copy, struct expr *e,
                                     struct expr *mask)
{
    struct expr *from = e->args[0];
    const enum type type = held_type(e->type);
    if (from->var == w->body->lane && type == TYPE_F64)
        return real_counters(w, copy);
    const bool cuts = !type_is_float(from->type) && type_size(from->type) == 8 &&
                      !type_is_float(type) && type_size(type) == 4;
    struct expr *value = cuts ? low_bits(w, copy, from, type, mask)
                              : converted(w, type, widen_value(w, copy, from, mask));
    return type_holds(e->type, from->type) ? value : wrapped(w, e->type, value);
}

static bool is_hazard(struct widener *w, const struct expr *e)
{
    return expr_may_fault(e) || expr_sets_errno(w->r, e);
}

/* The operand E of a choice, which C evaluates only where TEST has the given TRUTH. */
static struct expr *widen_lazily(struct widener *w, struct lane_copy *copy, struct expr *e,
                                 struct expr *mask, struct expr *test, bool truth)
{
    if (!is_hazard(w, e))
        return widen_value(w, copy, e, mask);
    const int known = copy->loads.count;
    const bool is_alive = w->is_alive;
    const enum presence presence = w->presence;
    w->is_alive = false;
    w->presence = FEW_ON;
    mask = both(w, mask, truth ? test : in_lanes(w, OP_NOT, TYPE_BOOL, test, NULL));
    struct expr *value = widen_value(w, copy, e, mask);
    w->is_alive = is_alive;
    w->presence = presence;
    copy->loads.count = known;
    return value;
}

static struct expr *widen_choice(struct widener *w, struct lane_copy *copy, struct expr *e,
                                 struct expr *mask)
{
    struct expr *test = widen_value(w, copy, e->args[0], mask);
    if (is_hazard(w, e->args[1]) || is_hazard(w, e->args[e->arity - 1]))
        test = named(w, test);
    struct expr *second = widen_lazily(w, copy, e->args[1], mask, test, e->op != OP_OR);
    if (e->op != OP_SELECT)
        return in_lanes(w, e->op, TYPE_BOOL, test, second);
    return selection(w, test, second, widen_lazily(w, copy, e->args[2], mask, test, false));
}

/* Half a unit with the sign of the integer A, as a double. */
static struct expr *half_towards(struct widener *w, struct expr *a)
{
    struct region *r = w->r;
    struct expr *half = expr_real(r, TYPE_F64, 0.5);
    if (!type_is_signed(a->type))
        return half;
    struct expr *sign = in_lanes(w, OP_SHIFT_RIGHT, a->type, a, expr_integer(r, a->type, 31));
    sign = in_lanes(w, OP_BIT_OR, a->type, sign, expr_integer(r, a->type, 1));
    return in_lanes(w, OP_MULTIPLY, TYPE_F64, converted(w, TYPE_F64, sign), half);
}

/* A quotient of 32 bits is exact in double.  A dividend that is moved half a unit from zero gives
   the same quotient, and is far enough from any multiple of the divisor for a reciprocal to do. */
static struct expr *quotient(struct widener *w, struct expr *a, struct expr *b)
{
    const int widest = w->widest;
    struct expr *q = converted(w, TYPE_F64, a), *divisor = converted(w, TYPE_F64, b);
    if (b->lanes)
        q = in_lanes(w, OP_DIVIDE, TYPE_F64, q, divisor);
    else
        q = in_lanes(w, OP_MULTIPLY, TYPE_F64, in_lanes(w, OP_ADD, TYPE_F64, q, half_towards(w, a)),
                     expr_binary(w->r, OP_DIVIDE, expr_real(w->r, TYPE_F64, 1), divisor));
    /* GCC converts ints well in two halves, so they can keep all their lanes. */
    w->widest = a->type == TYPE_I32 ? widest : w->widest;
    return converted(w, a->type, q);
}

/* The integer E as a vector, with OTHERWISE in the lanes that are off. */
static struct expr *where_on(struct widener *w, struct expr *mask, struct expr *e, int otherwise)
{
    if (mask)
        return named(w, selection(w, mask, e, expr_integer(w->r, e->type, otherwise)));
    return e->lanes ? e : named(w, in_lanes(w, OP_LANES, e->type, e, NULL));
}

/* A region of integers may run with floating traps enabled, so idle lanes must not divide by 0. */
static struct expr *divisor_where_on(struct widener *w, struct expr *mask, struct expr *e)
{
    struct region *r = w->r;
    if (e->lanes)
        return where_on(w, mask, e, 1);
    struct expr *is_zero = expr_binary(r, OP_EQUAL, e, expr_integer(r, e->type, 0));
    return mask ? expr_select(r, is_zero, expr_integer(r, e->type, 1), e) : e;
}

static struct expr *widen_division(struct widener *w, struct lane_copy *copy, struct expr *e,
                                   struct expr *mask)
{
    const enum type type = held_type(e->type);
    const bool is_constant = e->args[1]->op == OP_INTEGER && e->args[1]->integer > 0;
    if (type_size(type) > 4 && !is_constant)
        return each_lane(w, copy, with_operands(w, copy, e, mask), mask);
    struct expr *a = named(w, widen_value(w, copy, e->args[0], mask));
    struct expr *b = named(w, widen_value(w, copy, e->args[1], mask));
    if (is_constant)
        return in_lanes(w, e->op, type, a, b);
    struct expr *q = quotient(w, where_on(w, mask, a, 0), divisor_where_on(w, mask, b));
    if (e->op == OP_DIVIDE)
        return wrapped(w, e->type, q);
    return in_lanes(w, OP_SUBTRACT, type, a, in_lanes(w, OP_MULTIPLY, type, q, b));
}

static bool is_call_of(const struct expr *e, const char *name)
{
    return strcmp(e->function->name, name) == 0;
}

static struct expr *call_in_lanes(struct widener *w, const struct expr *call, struct expr **args)
{
    struct expr *e = expr_vector(w->r, OP_CALL, call->type, w->lanes, args[0], args[1], args[2]);
    e->function = call->function;
    note_width(w, e->type);
    return e;
}

/* Only a negative operand needs the library, to set errno. */
static struct expr *widen_root(struct widener *w, struct lane_copy *copy, struct expr *e,
                               struct expr *mask)
{
    struct region *r = w->r;
    struct expr *x = widen_value(w, copy, e->args[0], mask);
    x = named(w, x->lanes ? x : in_lanes(w, OP_LANES, e->type, x, NULL));
    if (r->options.sets_errno) {
        struct expr *fails =
            both(w, mask, in_lanes(w, OP_LESS, TYPE_BOOL, x, expr_real(r, e->type, 0)));
        struct expr *call = expr_call(r, e->function, (struct expr *[]){as_scalar(w, x, e->type)});
        struct stmt *calls = compute_each_lane(w, copy, new_vector(w, e->type, NULL), call, fails);
        add_rare_branch(w, any_lane(w, fails), calls, NULL);
    }
    return call_in_lanes(w, e, (struct expr *[]){x, NULL, NULL});
}

/* fmin or fmax.  OP gives its second operand if either is a NaN. */
static struct expr *widen_extreme(struct widener *w, struct lane_copy *copy, struct expr *e,
                                  enum op op, struct expr *mask)
{
    struct expr *a = named(w, widen_value(w, copy, e->args[0], mask));
    struct expr *b = named(w, widen_value(w, copy, e->args[1], mask));
    return selection(w, in_lanes(w, OP_EQUAL, TYPE_BOOL, b, b), in_lanes(w, op, e->type, a, b), a);
}

static struct expr *widen_call(struct widener *w, struct lane_copy *copy, struct expr *e,
                               struct expr *mask)
{
    if (is_call_of(e, "sqrt"))
        return widen_root(w, copy, e, mask);
    if (is_call_of(e, "fmin") || is_call_of(e, "fmax"))
        return widen_extreme(w, copy, e, is_call_of(e, "fmin") ? OP_MIN : OP_MAX, mask);
    if (e->function->errors || !e->function->is_exact)
        return each_lane(w, copy, with_operands(w, copy, e, mask), mask);
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = widen_value(w, copy, e->args[i], mask);
    return call_in_lanes(w, e, args);
}

static struct expr *widen_operator(struct widener *w, struct lane_copy *copy, struct expr *e,
                                   struct expr *mask)
{
    const enum type type = held_type(e->type);
    struct expr *a = widen_value(w, copy, e->args[0], mask);
    struct expr *b = e->arity == 2 ? widen_value(w, copy, e->args[1], mask) : NULL;
    if (b && type != TYPE_BOOL)
        b = converted(w, type, b);
    const bool may_wrap = e->op <= OP_MULTIPLY || e->op == OP_SHIFT_LEFT;
    struct expr *value = in_lanes(w, e->op, type, a, b);
    return may_wrap ? wrapped(w, e->type, value) : value;
}

/* E is the same in all lanes of COPY, and may fault only if one of them is on. */
static struct expr *widen_uniform(struct widener *w, struct lane_copy *copy, struct expr *e,
                                  struct expr *mask)
{
    struct region *r = w->r;
    struct expr *value = expr_convert(r, held_type(e->type), in_first_lane(w, copy, e));
    if (!mask || !expr_may_fault(e) || (w->is_alive && !is_varying(w->body, e)))
        return value;
    return expr_select(r, any_lane(w, mask), value, expr_convert(r, value->type, expr_index(r, 0)));
}

static bool has_no_lanes(const struct expr *e)
{
    for (int i = 0; i < e->arity; i++)
        if (e->args[i]->type == TYPE_LONG_DOUBLE)
            return true;
    const bool is_logic = e->op == OP_NOT || e->op == OP_EQUAL || e->op == OP_NOT_EQUAL ||
                          e->op == OP_BIT_XOR || e->op == OP_CONVERT;
    return e->args[0]->type == TYPE_BOOL && !is_logic && e->op != OP_AND && e->op != OP_OR &&
           e->op != OP_SELECT;
}

struct expr *widen_value(struct widener *w, struct lane_copy *copy, struct expr *e,
                         struct expr *mask)
{
    if (!varies_in_row(w->body, e))
        return widen_uniform(w, copy, e, mask);
    if (e->var)
        return e->var == w->body->lane ? lane_counters(w, copy, TYPE_I64)
                                       : private_copy(w, copy, e->var);
    if (has_no_lanes(e))
        return each_lane(w, copy, e, mask);
    switch (e->op) {
    case OP_LOAD:
        return widen_load(w, copy, e, mask);
    case OP_MEMBER:
        return widen_value(w, copy, e->args[0], mask);
    case OP_CONVERT:
        return widen_conversion(w, copy, e, mask);
    case OP_AND:
    case OP_OR:
    case OP_SELECT:
        return widen_choice(w, copy, e, mask);
    case OP_CALL:
        return widen_call(w, copy, e, mask);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return (type_is_float(e->type) ? widen_operator : widen_division)(w, copy, e, mask);
    case OP_FLOOR_DIVIDE:
        return each_lane(w, copy, e, mask);
    default:
        if (e->op == OP_BITCAST || (e->op >= OP_NEGATE && e->op <= OP_NOT_EQUAL))
            return widen_operator(w, copy, e, mask);
        return each_lane(w, copy, e, mask);
    }
}

static bool is_partial(const struct lane_body *body, const struct var *var)
{
    FOR_EACH_ITEM (struct lane_sum, sum, body->sums)
        if (sum->partial == var)
            return true;
    return false;
}

void widen_assignment(struct widener *w, struct lane_copy *copy, const struct stmt *s,
                      struct expr *mask)
{
    struct var *var = stmt_assigned(s);
    if (s->target->type == TYPE_LONG_DOUBLE || (var && list_find(&w->body->varying, var) < 0)) {
        add_stmt(w, lane_by_lane(w, copy, s, mask));
    } else if (!var) {
        widen_store(w, copy, s->target, s->value, mask);
    } else {
        struct expr *place = private_copy(w, copy, var);
        struct expr *value = widen_value(w, copy, s->value, mask);
        if (mask && (list_find(&w->body->blended, s) >= 0 || is_partial(w->body, var)))
            value = selection(w, mask, value, place);
        assign(w, s->location, place, value);
    }
}
