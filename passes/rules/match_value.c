/* match_value.c: matching expressions by their structure. */
#include <math.h>
#include <string.h>

#include "passes/rules/goal.h"

struct goal value_goal(const struct goal *g, const struct node *node, struct expr *value,
                       const struct goal *next)
{
    return (struct goal){meet_value, node, g->loop, next, g->stmt, .value = value};
}

enum type common_type(enum type a, enum type b)
{
    const enum type wider = a > b ? a : b;
    return wider < TYPE_I32 ? TYPE_I32 : wider;
}

static bool is_promotion(const struct expr *e)
{
    if (e->op != OP_CONVERT || e->type == TYPE_BOOL)
        return false;
    const enum type from = e->args[0]->type;
    if (type_is_float(from) || type_is_float(e->type))
        return e->type > from;
    return e->fits || type_size(e->type) >= type_size(from);
}

static bool keeps_value(const struct expr *e)
{
    return is_promotion(e) &&
           (e->fits || type_is_float(e->args[0]->type) || type_holds(e->type, e->args[0]->type));
}

static struct expr *without_widening(struct expr *e)
{
    while (keeps_value(e))
        e = e->args[0];
    return e;
}

/* C converts an operand once, so a conversion under that one is a cast. */
struct expr *without_promotions(struct expr *e)
{
    return without_widening(is_promotion(e) ? e->args[0] : e);
}

static bool same_number(struct region *r, struct expr *a, struct expr *b)
{
    a = without_widening(a);
    b = without_widening(b);
    if (!type_is_float(a->type) && !type_is_float(b->type)) {
        bool a_is_exact, b_is_exact;
        if (poly_equal(poly_modular(r, a, NULL, &a_is_exact),
                       poly_modular(r, b, NULL, &b_is_exact)) &&
            (a->type == b->type || (a_is_exact && b_is_exact)))
            return true;
    }
    if (!a->arity || a->callee)
        return expr_equal(a, b);
    bool is_same = a->op == b->op && a->type == b->type && a->function == b->function;
    for (int i = 0; is_same && i < a->arity; i++)
        is_same = same_number(r, a->args[i], b->args[i]);
    return is_same;
}

bool same_value(struct region *r, struct expr *a, struct expr *b)
{
    return same_number(r, a, b) || same_number(r, without_promotions(a), without_promotions(b));
}

static const struct binding *loop_around(const struct binding *loop, const char *name)
{
    while (loop && strcmp(loop->key->name, name) != 0)
        loop = loop->loop;
    return loop;
}

bool uses_counters(const struct expr *e, const struct binding *loop)
{
    for (; loop; loop = loop->loop)
        if (loop->run.first->var && expr_uses(e, loop->run.first->var))
            return true;
    return false;
}

/* Loops that stand side by side and have one name for their counters mean the same by it. */
struct expr *known_value(const struct match *m, const struct goal *g, const struct node *node)
{
    const struct binding *counted =
        node->kind == NODE_NAME ? loop_around(g->loop, node->name) : NULL;
    if (counted && counted->run.first->var)
        return expr_var(m->r, counted->run.first->var);
    const struct binding *binding = matched_by(m, node);
    struct expr *value = binding ? binding->value : NULL;
    for (const struct binding *then = value ? binding->loop : NULL; then; then = then->loop) {
        const struct binding *now = loop_around(g->loop, then->key->name);
        if (now && now != then && now->run.first->var && then->run.first->var)
            value = expr_replace(m->r, value, then->run.first->var,
                                 expr_var(m->r, now->run.first->var));
    }
    return value;
}

static bool meet_variable(struct match *m, const struct goal *g)
{
    struct expr *known = known_value(m, g, g->node);
    if (known)
        return same_value(m->r, known, g->value) && pursue(m, g->next);
    return (g->node->kind == NODE_EXPR || !uses_counters(g->value, g->loop)) &&
           pursue_with(m, (struct binding){g->node, g->loop, .value = g->value}, g->next);
}

static bool is_number(const struct node *node, long double *value)
{
    if (node->kind == NODE_UNARY && node->op == OP_NEGATE && is_number(kid(node, 0), value)) {
        *value = -*value;
        return true;
    }
    *value = node->kind == NODE_REAL ? node->real : (long double)node->integer;
    return node->kind == NODE_REAL || node->kind == NODE_INTEGER;
}

static bool has_value(const struct expr *e, long double value)
{
    if (e->op == OP_REAL)
        return e->real == (e->type == TYPE_F32 ? (float)value : value) &&
               !signbit(e->real) == !signbit(value);
    return e->op == OP_INTEGER && (long double)e->integer == value;
}

/* The type that the operand NODE has by itself, if it is E.  GCC may narrow a floating constant
   that loses nothing by it. */
static enum type own_type(const struct node *node, struct expr *e)
{
    long double number;
    if (is_number(node, &number)) {
        while (node->kind == NODE_UNARY)
            node = kid(node, 0);
        return node->kind == NODE_REAL && e->op == OP_REAL && e->real == number ? e->type
                                                                                : node->type;
    }
    if (node->kind == NODE_UNARY && type_is_float(node->type))
        return node->type;
    const bool takes_conversions =
        node->kind == NODE_NAME || node->kind == NODE_EXPR || node->kind == NODE_CAST;
    return (takes_conversions ? e : without_promotions(e))->type;
}

/* Would OP give the same bits if LEFT and RIGHT had not been converted? */
static bool survives_narrowing(enum op op, struct expr *left, struct expr *right)
{
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY ||
           (op >= OP_BIT_AND && op <= OP_SHIFT_LEFT) ||
           (without_promotions(left) == without_widening(left) &&
            without_promotions(right) == without_widening(right));
}

static bool meet_operands(struct match *m, const struct goal *g, struct expr *left,
                          struct expr *right)
{
    const struct goal second = value_goal(g, kid(g->node, 1), right, g->next);
    const struct goal first = value_goal(g, kid(g->node, 0), left, &second);
    /* "a[i] * b[i]" is not "(double)a[i] * b[i]".  GCC may narrow an operation on integers. */
    const enum type type = common_type(own_type(first.node, left), own_type(second.node, right));
    const bool is_narrowed =
        !type_is_float(type) && type > left->type && survives_narrowing(g->node->op, left, right);
    return (type == left->type || is_narrowed) && pursue(m, &first);
}

/* Those that a NaN or a zero's sign can tell apart do not count. */
static bool commutes(enum op op, enum type type)
{
    return op == OP_ADD || op == OP_MULTIPLY || op == OP_BIT_AND || op == OP_BIT_OR ||
           op == OP_BIT_XOR || ((op == OP_MIN || op == OP_MAX) && !type_is_float(type));
}

/* GCC writes "x - 1" as "x + -1", and "x / 2.0" as "x * 0.5".  Return the operand that E would have
   with OP instead, or null. */
static struct expr *inverse_operand(struct region *r, const struct expr *e, enum op op)
{
    const struct expr *constant = e->args[1];
    int exponent;
    if (op == OP_SUBTRACT && e->op == OP_ADD && constant->op == OP_INTEGER &&
        type_wrap(type_integer(type_size(e->type), true), constant->integer) < 0)
        return expr_unary(r, OP_NEGATE, e->args[1]);
    if (op == OP_DIVIDE && e->op == OP_MULTIPLY && constant->op == OP_REAL &&
        fabsl(frexpl(constant->real, &exponent)) == 0.5L && exponent <= 0 && exponent > -64)
        return expr_real(r, e->type, 1 / constant->real);
    return NULL;
}

static bool meet_binary(struct match *m, const struct goal *g, struct expr *e)
{
    const enum op op = g->node->op;
    struct poly sum;
    if (!type_is_float(e->type) && known_sum(m, g, g->node, &sum))
        return poly_equal(sum, poly_of(m->r, e)) && pursue(m, g->next);
    if (e->arity != 2 || e->type == TYPE_POINTER)
        return false;
    struct expr *inverse = inverse_operand(m->r, e, op);
    if (inverse)
        return meet_operands(m, g, e->args[0], inverse);
    if (e->op == op && meet_operands(m, g, e->args[0], e->args[1]))
        return true;
    return (op_compares(op) ? e->op == op_mirrored(op) : e->op == op && commutes(op, e->type)) &&
           meet_operands(m, g, e->args[1], e->args[0]);
}

/* The first COUNT kids of the node at G are the OPERANDS. */
static bool meet_each(struct match *m, const struct goal *g, struct expr *const *operands,
                      int count, const struct goal *next)
{
    if (!count)
        return pursue(m, next);
    const struct goal last = value_goal(g, kid(g->node, count - 1), operands[count - 1], next);
    return meet_each(m, g, operands, count - 1, &last);
}

/* "-u[i]" is neither "-(long)u[i]" nor "-(double)u[i]". */
static bool meet_unary(struct match *m, const struct goal *g, struct expr *e)
{
    if (e->op != g->node->op ||
        (type_is_float(g->node->type) && (!type_is_float(e->type) || e->type > g->node->type)))
        return false;
    const enum type own = common_type(own_type(kid(g->node, 0), e->args[0]), TYPE_I32);
    const bool is_widened =
        (e->op == OP_NEGATE || e->op == OP_COMPLEMENT) && !type_is_float(own) && e->type > own;
    return !is_widened && meet_each(m, g, e->args, 1, g->next);
}

static bool is_call_of(const struct expr *e, const char *name)
{
    if (!e->function)
        return e->callee && strcmp(e->callee->name, name) == 0;
    const size_t length = strlen(e->function->name);
    const char *suffix = e->type == TYPE_F32 ? "f" : e->type == TYPE_F64 ? "" : "l";
    return strncmp(e->function->name, name, length) == 0 && strcmp(name + length, suffix) == 0;
}

static bool meet_function(struct match *m, const struct goal *g, struct expr *e)
{
    const struct list arguments =
        e->callee ? invoke_arguments(m->r, e) : (struct list){(void **)e->args, e->arity, 0};
    return is_call_of(e, g->node->name) && arguments.count == g->node->kids.count &&
           meet_each(m, g, (struct expr *const *)arguments.items, arguments.count, g->next);
}

static bool meet_cast(struct match *m, const struct goal *g)
{
    struct expr *e = g->value;
    while (e->type != kid(g->node, 0)->type && is_promotion(e))
        e = e->args[0];
    const struct goal inner =
        value_goal(g, kid(g->node, 1), e->op == OP_CONVERT ? e->args[0] : e, g->next);
    return e->type == kid(g->node, 0)->type && pursue(m, &inner);
}

bool meet_value(struct match *m, const struct goal *g)
{
    struct expr *e = without_promotions(g->value);
    long double number;
    if (is_number(g->node, &number))
        return has_value(e, number) && pursue(m, g->next);
    switch (g->node->kind) {
    case NODE_NAME:
    case NODE_EXPR:
    case NODE_STRIDE:
        return meet_variable(m, g);
    case NODE_ELEMENT:
        return e->op == OP_LOAD && meet_element(m, g);
    case NODE_BINARY:
        return meet_binary(m, g, e);
    case NODE_UNARY:
        return meet_unary(m, g, e);
    case NODE_SELECT:
        return e->op == OP_SELECT && meet_each(m, g, e->args, 3, g->next);
    case NODE_CAST:
        return meet_cast(m, g);
    default:
        return meet_function(m, g, e);
    }
}
