/* interior.c: loops whose middle needs no border tests.

   A test, clamp or remainder that is linear in the counter goes the same way for most iterations.
   That way is guessed from typical sizes, and each guess narrows the stretch in which the simpler
   body runs.  A wrong guess only leaves that stretch short. */
#include <math.h>

#include "passes/analysis/model.h"
#include "passes/cpu/widen.h"

enum {
    SMALL = 2,
    LARGE = 1000
};

/* A local that is known to have a value that is made of counters and constants. */
struct binding {
    struct var *var;
    struct expr *value;
};

struct splitter {
    struct region *r;
    const struct stmt *loop;
    double middle, length; /* Typical of the loop. */
    struct list inner;     /* struct stmt: the counted loops around the current place. */
    struct list bindings;
    struct list lows, highs, conditions; /* struct expr: what bounds the interior. */
    bool has_border;
};

static double typical(const struct splitter *s, const struct expr *e, const struct expr *limit);

/* A constant is taken for a size if it ends the loop or is in LIMIT, unless it is a margin. */
static double typical_var(const struct splitter *s, const struct var *var, const struct expr *limit)
{
    if (var == s->loop->var)
        return s->middle;
    FOR_EACH_ITEM (struct stmt, inner, s->inner)
        if (inner->var == var)
            return (typical(s, inner->first, NULL) + typical(s, inner->last, NULL)) / 2;
    if (var->kind == VAR_COUNTER)
        return NAN;
    const bool starts = expr_uses(s->loop->first, var) && !expr_has_op(s->loop->first, OP_DIVIDE);
    if (starts ||
        (stmts_any(s->loop->body, stmt_is_bounded_by, var) && !expr_uses(s->loop->last, var)))
        return SMALL;
    return expr_uses(s->loop->last, var) || (limit && expr_uses(limit, var)) ? LARGE : SMALL;
}

/* NaN if E depends on an outer counter. */
static double typical(const struct splitter *s, const struct expr *e, const struct expr *limit)
{
    if (e->op == OP_INTEGER)
        return (double)type_wrap(type_integer(type_size(held_type(e->type)), true), e->integer);
    if (e->var)
        return typical_var(s, e->var, limit);
    const double a = e->arity ? typical(s, e->args[0], limit) : NAN;
    const double b = e->arity == 2 ? typical(s, e->args[1], limit) : NAN;
    // clang-format off
    switch (e->op) {
    case OP_CONVERT:    return a;
    case OP_NEGATE:     return -a;
    case OP_COMPLEMENT: return -a - 1;
    case OP_ADD:        return a + b;
    case OP_SUBTRACT:   return a - b;
    case OP_MULTIPLY:   return a * b;
    case OP_DIVIDE:     return a / b;
    case OP_MIN:        return fmin(a, b);
    case OP_MAX:        return fmax(a, b);
    default:            return NAN;
    }
    // clang-format on
}

/* Is the atom E known before the loop, and too small for a sum of such to overflow? */
static bool is_unfit(const struct expr *e, const void *data)
{
    const struct splitter *s = data;
    const bool is_small =
        type_size(e->type) < 8 || (e->var && (e->var->kind == VAR_COUNTER ||
                                              list_find(&s->r->analysis->parameters, e->var) >= 0));
    return !is_small || !is_fixed_in(s->loop, e) || expr_may_fault(e) || expr_sets_errno(s->r, e);
}

/* Replace P by the least that it is in the inner loops.  Return false if that is not linear. */
static bool take_least(struct splitter *s, struct poly *p)
{
    struct region *r = s->r;
    for (int k = s->inner.count - 1; k >= 0; k--) {
        const struct stmt *inner = s->inner.items[k];
        struct expr *counter = expr_var(r, inner->var);
        const int64_t factor = poly_constant_part(poly_coefficient(r, *p, counter));
        bool is_exact = true;
        if (poly_degree(*p) > 1)
            return false;
        if (factor) {
            struct expr *end = (factor > 0) == (inner->step > 0) ? inner->first : inner->last;
            const struct poly gap =
                poly_subtract(r, poly_modular(r, end, NULL, &is_exact), poly_atom(r, counter));
            *p = poly_add(r, *p, poly_scale(r, gap, factor));
        }
        if (!is_exact)
            return false;
    }
    return poly_degree(*p) <= 1;
}

static void add_bound(struct region *r, struct list *bounds, struct expr *bound)
{
    FOR_EACH_ITEM (struct expr, known, *bounds)
        if (expr_equal(known, bound))
            return;
    list_add(r->arena, bounds, bound);
}

/* Confine the interior to where P is not negative.  Return false if that cannot be done. */
static bool require(struct splitter *s, struct poly p)
{
    struct region *r = s->r;
    if (!take_least(s, &p))
        return false;
    for (int i = 0; i < p.count; i++)
        if (fabs((double)p.terms[i].coefficient) > (p.terms[i].degree ? 0x1p16 : 0x1p48))
            return false;
    struct expr *counter = expr_var(r, s->loop->var);
    const int64_t factor = poly_constant_part(poly_coefficient(r, p, counter));
    p = poly_subtract(r, p, poly_scale(r, poly_atom(r, counter), factor));
    if (poly_any_atom(p, is_unfit, s))
        return false;
    struct expr *rest = poly_to_expr(r, p);
    if (!factor) {
        add_bound(r, &s->conditions, expr_binary(r, OP_GREATER_EQUAL, rest, expr_index(r, 0)));
        return true;
    }
    rest = expr_binary(r, OP_FLOOR_DIVIDE, rest, expr_index(r, factor > 0 ? factor : -factor));
    if (factor > 0)
        add_bound(r, &s->lows,
                  poly_to_expr(r, poly_scale(r, poly_modular(r, rest, NULL, NULL), -1)));
    else
        add_bound(r, &s->highs, rest);
    return true;
}

static bool require_fit(struct splitter *s, struct poly value, enum type type)
{
    struct region *r = s->r;
    if (type_size(type) == 8)
        return type_is_signed(type) || require(s, value);
    return require(s, poly_subtract(r, value, poly_constant(r, type_min(type)))) &&
           require(s, poly_subtract(r, poly_constant(r, type_max(type)), value));
}

/* Store the polynomial of E in VALUE, and confine the interior to where nothing in it wraps. */
static bool require_exact(struct splitter *s, struct expr *e, struct poly *value)
{
    struct list obligations = {0};
    *value = poly_exact(s->r, e, &obligations);
    FOR_EACH_ITEM (struct obligation, obligation, obligations)
        if (!require_fit(s, obligation->value, obligation->type))
            return false;
    return true;
}

/* Confine the interior to where A - TIMES * B is at least LEAST, or if SIGN is -1 at most that. */
static bool require_gap(struct splitter *s, struct expr *a, int64_t times, struct expr *b,
                        int64_t sign, int64_t least)
{
    struct region *r = s->r;
    struct splitter trial = *s;
    struct poly left, right;
    if (!require_exact(&trial, a, &left) || !require_exact(&trial, b, &right))
        return false;
    const struct poly gap = poly_subtract(r, left, poly_scale(r, right, times));
    if (!require(&trial, poly_scale(r, poly_subtract(r, gap, poly_constant(r, least)), sign)))
        return false;
    *s = trial;
    s->has_border = true;
    return true;
}

/* A conversion that is known to keep its value lets a subscript be linear. */
static struct expr *settle_conversion(struct splitter *s, struct expr *e)
{
    struct region *r = s->r;
    struct splitter trial = *s;
    struct poly value;
    const enum type from = e->args[0]->type;
    if (type_is_float(from) || from == TYPE_BOOL || from == TYPE_POINTER || !expr_is_stable(r, e) ||
        expr_is_invariant(r, e) || !require_exact(&trial, e->args[0], &value) ||
        (!e->fits && !require_fit(&trial, value, e->type)))
        return e;
    *s = trial;
    return expr_convert_fitting(r, e->type, poly_to_expr(r, value));
}

/* Return 1 or -1 if A is made to be above or below B in the interior, or may equal it unless that
   side is STRICT; and otherwise 0.  STRICT is 1, -1, 0 for neither or 2 for both. */
static int settle_order(struct splitter *s, struct expr *a, struct expr *b, int strict)
{
    const struct var *counter = s->loop->var;
    if (type_is_float(a->type) || a->type == TYPE_BOOL || a->type == TYPE_POINTER ||
        expr_uses(a, counter) == expr_uses(b, counter))
        return 0;
    const struct expr *limit = expr_uses(a, counter) ? b : a;
    const double gap = typical(s, a, limit) - typical(s, b, limit);
    if (!(fabs(gap) > s->length / 4))
        return 0;
    const int sign = gap > 0 ? 1 : -1;
    return require_gap(s, a, 1, b, sign, strict == sign || strict == 2 ? sign : 0) ? sign : 0;
}

static struct expr *settle_comparison(struct splitter *s, struct expr *e)
{
    const bool is_equality = e->op == OP_EQUAL || e->op == OP_NOT_EQUAL;
    const int strict = is_equality ? 2 : e->op == OP_LESS || e->op == OP_GREATER_EQUAL ? -1 : 1;
    const int order = settle_order(s, e->args[0], e->args[1], strict);
    if (!order)
        return e;
    return expr_binary(s->r, e->op, expr_index(s->r, order), expr_index(s->r, 0));
}

static struct expr *settle_remainder(struct splitter *s, struct expr *e)
{
    struct region *r = s->r;
    struct expr *a = e->args[0], *b = e->args[1];
    const double period = typical(s, b, b), times = floor(typical(s, a, b) / period);
    if (!expr_uses(a, s->loop->var) || expr_uses(b, s->loop->var) || !(period > s->length / 2) ||
        !(times >= 0 && times <= 4))
        return e;
    struct splitter trial = *s;
    if (!require_gap(&trial, a, (int64_t)times, b, 1, 0) ||
        !require_gap(&trial, a, (int64_t)times + 1, b, -1, -1))
        return e;
    *s = trial;
    return expr_binary(r, OP_SUBTRACT, a,
                       expr_binary(r, OP_MULTIPLY, b, expr_integer(r, e->type, (int64_t)times)));
}

/* "i & (n - 1)" leaves a number alone that is no greater than a mask of low bits. */
static struct expr *settle_mask(struct splitter *s, struct expr *e)
{
    struct region *r = s->r;
    const int side = expr_uses(e->args[1], s->loop->var);
    struct expr *a = e->args[side], *bits = e->args[!side];
    const double value = typical(s, a, bits), most = typical(s, bits, bits);
    struct splitter trial = *s;
    if (!expr_uses(a, s->loop->var) || !(most > s->length / 2 && value >= 0 && value <= most) ||
        !is_fixed_in(s->loop, bits) || expr_may_fault(bits) ||
        !require_gap(&trial, a, 0, bits, 1, 0) || !require_gap(&trial, a, 1, bits, -1, 0))
        return e;
    *s = trial;
    bits = expr_convert(r, TYPE_U64, bits);
    struct expr *next = expr_binary(r, OP_ADD, bits, expr_integer(r, TYPE_U64, 1));
    add_bound(r, &s->conditions, expr_unary(r, OP_NOT, expr_binary(r, OP_BIT_AND, bits, next)));
    return a;
}

static struct expr *settle(struct region *r, struct expr *e, void *data)
{
    struct splitter *s = data;
    FOR_EACH_ITEM (struct binding, binding, s->bindings)
        if (e->var && binding->var == e->var)
            return binding->value;
    if (op_compares(e->op))
        return settle_comparison(s, e);
    if (type_is_float(e->type) || e->type == TYPE_BOOL || e->type == TYPE_POINTER)
        return e;
    if (e->op == OP_CONVERT)
        return settle_conversion(s, e);
    if (e->op == OP_MIN || e->op == OP_MAX) {
        const int order = settle_order(s, e->args[0], e->args[1], 0);
        return order ? e->args[(order > 0) == (e->op == OP_MIN)] : e;
    }
    if (e->op == OP_ABS) {
        const int order = settle_order(s, e->args[0], expr_integer(r, e->type, 0), 0);
        return order > 0 ? e->args[0] : order ? expr_unary(r, OP_NEGATE, e->args[0]) : e;
    }
    return e->op == OP_REMAINDER ? settle_remainder(s, e)
           : e->op == OP_BIT_AND ? settle_mask(s, e)
                                 : e;
}

static void forget_bindings(struct splitter *s, struct stmt *stmt)
{
    struct list assigned = {0};
    stmt_collect_assigned(s->r, stmt, &assigned);
    FOR_EACH_ITEM (struct binding, binding, s->bindings)
        if (list_find(&assigned, binding->var) >= 0)
            binding->var = NULL;
}

/* If INNER is a window that slides with the loop, count from the window's place. */
static void settle_window(struct splitter *s, struct stmt *inner)
{
    struct region *r = s->r;
    struct expr *counter = expr_var(r, s->loop->var);
    bool first_is_exact, last_is_exact;
    const struct poly first = poly_modular(r, inner->first, NULL, &first_is_exact);
    const struct poly last = poly_modular(r, inner->last, NULL, &last_is_exact);
    const struct poly speed = poly_coefficient(r, first, counter);
    if (!first_is_exact || !last_is_exact || !speed.count || poly_degree(speed) ||
        !poly_equal(speed, poly_coefficient(r, last, counter)))
        return;
    const struct poly place = poly_multiply(r, speed, poly_atom(r, counter));
    struct var *offset = var_new(r, VAR_COUNTER, TYPE_I64, inner->var->name);
    stmts_replace(r, inner->body, inner->var,
                  expr_binary(r, OP_ADD, poly_to_expr(r, place), expr_var(r, offset)));
    inner->trips = expected_trips(inner);
    inner->var = offset;
    inner->first = poly_to_expr(r, poly_subtract(r, first, place));
    inner->last = poly_to_expr(r, poly_subtract(r, last, place));
    s->has_border = true;
}

static void settle_list(struct splitter *s, struct stmt **list);

/* What the statements in LIST find does not hold after them. */
static void settle_inside(struct splitter *s, struct stmt **list)
{
    const int known = s->bindings.count;
    settle_list(s, list);
    s->bindings.count = known;
}

static void settle_stmt(struct splitter *s, struct stmt *stmt)
{
    struct region *r = s->r;
    struct var *var = stmt_assigned(stmt);
    if (stmt_is_loop(stmt) || var)
        forget_bindings(s, stmt);
    if (var && !type_is_float(var->type) && expr_is_stable(r, stmt->value) &&
        !expr_may_fault(stmt->value) && expr_size(stmt->value, 32) <= 32) {
        struct binding *binding = NEW(r->arena, struct binding);
        *binding = (struct binding){var, stmt->value};
        list_add(r->arena, &s->bindings, binding);
    }
    if (stmt->kind == STMT_FOR) {
        settle_window(s, stmt);
        list_add(r->arena, &s->inner, stmt);
    }
    settle_inside(s, &stmt->body);
    settle_inside(s, &stmt->otherwise);
    s->inner.count -= stmt->kind == STMT_FOR;
}

static void settle_list(struct splitter *s, struct stmt **list)
{
    for (struct stmt **at = list; *at;) {
        struct stmt *stmt = *at;
        stmt_map_reads(s->r, stmt, settle, s);
        if (stmt->kind == STMT_IF && stmt->value->op == OP_INTEGER) {
            *at = stmts_join(stmt->value->integer ? stmt->body : stmt->otherwise, stmt->next);
        } else {
            settle_stmt(s, stmt);
            at = &stmt->next;
        }
    }
}

static struct expr *extreme_of(struct region *r, enum op op, struct expr *start, struct list bounds)
{
    FOR_EACH_ITEM (struct expr, bound, bounds)
        start = expr_binary(r, op, start, bound);
    return start;
}

/* The original runs before and after the interior, from one copy of its code. */
static struct stmt *join_stretches(const struct splitter *s, struct stmt *interior)
{
    struct region *r = s->r;
    struct stmt *block = stmt_block(r, NULL), *border = stmt_copy(r, s->loop);
    struct expr *first = name_value(r, block, "from", s->loop->first);
    struct expr *last =
        name_value(r, block, "to", expr_binary(r, OP_MAX, s->loop->last, offset_by(r, first, -1)));
    struct expr *end = offset_by(r, last, 1);
    struct expr *holds = extreme_of(r, OP_AND, expr_integer(r, TYPE_BOOL, 1), s->conditions);
    struct expr *low = expr_binary(r, OP_MIN, extreme_of(r, OP_MAX, first, s->lows), end);
    low = name_value(r, block, "inside from", expr_select(r, holds, low, end));
    struct expr *high = name_value(
        r, block, "inside to",
        expr_binary(r, OP_MAX, extreme_of(r, OP_MIN, last, s->highs), offset_by(r, low, -1)));

    struct stmt *sides = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "side"), expr_index(r, 0),
                                  expr_index(r, 1), border);
    struct expr *is_first = expr_binary(r, OP_EQUAL, expr_var(r, sides->var), expr_index(r, 0));
    sides->var->unroll = 1;
    border->first = expr_select(r, is_first, first, offset_by(r, high, 1));
    border->last = expr_select(r, is_first, offset_by(r, low, -1), last);
    border->next = stmt_if(r, border->location, is_first, interior, NULL);
    interior->first = low;
    interior->last = high;
    interior->trips = expected_trips(s->loop);
    block->body = stmts_join(block->body, sides);
    return block;
}

struct stmt *split_interior(struct region *r, const struct stmt *loop, struct stmt **interior)
{
    struct splitter s = {.r = r, .loop = loop};
    const double first = typical(&s, loop->first, NULL), last = typical(&s, loop->last, NULL);
    const bool is_known = last > first;
    s.middle = is_known ? (first + last) / 2 : LARGE / 2.0;
    s.length = is_known ? last - first : LARGE;
    *interior = stmt_copy(r, loop);
    settle_list(&s, &(*interior)->body);
    return s.has_border ? join_stretches(&s, *interior) : NULL;
}
