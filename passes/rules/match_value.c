/* match_value.c: matching expressions by their structure. */
#include <math.h>
#include <string.h>

#include "passes/rules/goal.h"

struct goal value_goal(const struct goal *g, const struct node *node, struct expr *value,
                       const struct goal *next)
{
    return (struct goal){meet_value, node, g->loop, next, g->stmt, .value = value};
}

int bytes_kept_by(enum type type)
{
    return type == TYPE_BOOL || type_is_float(type) ? 0 : type_size(type);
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
    /* A result gets what was matched first, so that must not have lost anything by a conversion. */
    if (known)
        return (same_number(m->r, known, g->value) ||
                same_number(m->r, known, without_promotions(g->value))) &&
               pursue(m, g->next);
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

/* A name or a placeholder stands for its value with the conversions, and a cast has its own. */
static bool takes_conversions(const struct node *node)
{
    return node->kind == NODE_NAME || node->kind == NODE_EXPR || node->kind == NODE_CAST;
}

bool meet_unconverted(struct match *m, const struct goal *g)
{
    return (takes_conversions(g->node) ||
            without_promotions(g->value) == without_widening(g->value)) &&
           meet_value(m, g);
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
    return (takes_conversions(node) ? e : without_promotions(e))->type;
}

/* Does the arithmetic of NODE take in a counter, and so become that of a long? */
static bool takes_counter(const struct goal *g, const struct node *node)
{
    if (node->kind == NODE_NAME)
        return loop_around(g->loop, node->name) != NULL;
    if (node->kind == NODE_SELECT)
        return takes_counter(g, kid(node, 1)) || takes_counter(g, kid(node, 2));
    if (node->kind == NODE_UNARY)
        return node->op != OP_NOT && takes_counter(g, kid(node, 0));
    if (node->kind != NODE_BINARY || op_compares(node->op) || node->op == OP_AND ||
        node->op == OP_OR)
        return false;
    const bool shifts = node->op == OP_SHIFT_LEFT || node->op == OP_SHIFT_RIGHT;
    return takes_counter(g, kid(node, 0)) || (!shifts && takes_counter(g, kid(node, 1)));
}

/* The type that a result would give the operand at G, once it is promoted. */
static enum type operand_type(const struct match *m, const struct goal *g)
{
    const bool is_variable = g->node->kind == NODE_NAME || g->node->kind == NODE_EXPR;
    const struct expr *known = is_variable ? known_value(m, g, g->node) : NULL;
    return common_type(known ? known->type : own_type(g->node, g->value),
                       takes_counter(g, g->node) ? TYPE_I64 : TYPE_I32);
}

static bool can_wrap(enum op op)
{
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_SHIFT_LEFT ||
           op == OP_NEGATE || op == OP_COMPLEMENT;
}

/* Do the low bytes of what OP gives depend only on those of its operands? */
static bool is_modular(enum op op)
{
    return can_wrap(op) || op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
}

/* Does TYPE have all the bytes that are used of the value at G? */
static bool is_wide_enough(const struct goal *g, enum type type)
{
    return g->kept && g->kept <= type_size(type);
}

/* The program does the operation at G on LEFT and RIGHT, in a narrower type than the rule.  Does
   that make no difference?  "(unsigned char)(p + q)" is not "p + q", unless a char is assigned. */
static bool survives_narrowing(const struct goal *g, struct expr *left, struct expr *right)
{
    const enum op op = g->node->op;
    if (is_modular(op) && is_wide_enough(g, left->type))
        return true;
    return (!can_wrap(op) || left->type == TYPE_I32) &&
           without_promotions(left) == without_widening(left) &&
           without_promotions(right) == without_widening(right);
}

static bool meet_operands(struct match *m, const struct goal *g, struct expr *left,
                          struct expr *right)
{
    const enum op op = g->node->op;
    struct goal second = value_goal(g, kid(g->node, 1), right, g->next);
    struct goal first = value_goal(g, kid(g->node, 0), left, &second);
    first.kept = is_modular(op) && !type_is_float(left->type) ? g->kept : 0;
    second.kept = op == OP_SHIFT_LEFT ? 0 : first.kept;
    /* "a[i] * b[i]" is not "(double)a[i] * b[i]".  GCC may narrow an operation on integers. */
    const bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    const enum type type =
        common_type(operand_type(m, &first), operand_type(m, shifts ? &first : &second));
    const bool is_narrowed =
        !type_is_float(type) && type > left->type && survives_narrowing(g, left, right);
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

/* The type of NODE, a sum without counters that is known at G. */
static enum type type_of_sum(const struct match *m, const struct goal *g, const struct node *node)
{
    const struct expr *known = known_value(m, g, node);
    if (known || node->kind == NODE_INTEGER)
        return known ? known->type : node->type;
    enum type type = TYPE_I32;
    FOR_EACH_KID (operand, node)
        type = common_type(type, type_of_sum(m, g, operand));
    return type;
}

/* Is the known sum at G the integer E, however that is spelt, and would it wrap around as E does?
 */
static bool is_known_sum(const struct match *m, const struct goal *g, struct expr *e)
{
    struct poly sum;
    bool is_exact;
    if (!known_sum(m, g, g->node, &sum) || !poly_equal(sum, poly_modular(m->r, e, NULL, &is_exact)))
        return false;
    return is_wide_enough(g, e->type) ||
           (takes_counter(g, g->node) ? is_exact : type_of_sum(m, g, g->node) == e->type);
}

static bool meet_binary(struct match *m, const struct goal *g, struct expr *e)
{
    const enum op op = g->node->op;
    if (!type_is_float(e->type) && is_known_sum(m, g, e))
        return pursue(m, g->next);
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
    struct goal operand = value_goal(g, kid(g->node, 0), e->args[0], g->next);
    const enum type own = operand_type(m, &operand);
    if (!can_wrap(e->op) || type_is_float(e->type)) {
        operand.meet = type_is_float(g->node->type) ? meet_value : meet_unconverted;
        return (!can_wrap(e->op) || type_is_float(own)) && pursue(m, &operand);
    }
    operand.kept = g->kept;
    return (e->type == own || (e->type < own && survives_narrowing(g, e->args[0], e->args[0]))) &&
           pursue(m, &operand);
}

/* C converts the arms only as far as their own types ask. */
static bool meet_select(struct match *m, const struct goal *g, struct expr *e)
{
    struct goal no = value_goal(g, kid(g->node, 2), e->args[2], g->next);
    struct goal yes = value_goal(g, kid(g->node, 1), e->args[1], &no);
    const struct goal test = value_goal(g, kid(g->node, 0), e->args[0], &yes);
    if (common_type(operand_type(m, &yes), operand_type(m, &no)) != e->type)
        yes.meet = no.meet = meet_unconverted;
    return pursue(m, &test);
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
    struct goal inner =
        value_goal(g, kid(g->node, 1), e->op == OP_CONVERT ? e->args[0] : e, g->next);
    inner.meet = meet_unconverted;
    inner.kept = bytes_kept_by(e->type);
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
        return e->op == OP_SELECT && meet_select(m, g, e);
    case NODE_CAST:
        return meet_cast(m, g);
    default:
        return meet_function(m, g, e);
    }
}
