/* build_value.c: the expressions of a rule, by the rules of C. */
#include <stdarg.h>
#include <string.h>

#include "passes/ir/print.h"
#include "passes/rules/builder.h"

enum {
    LONGEST_OBSTACLE = 800
};

struct expr *give_up(struct builder *b, const char *format, ...)
{
    char text[LONGEST_OBSTACLE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (!b->obstacle)
        b->obstacle = arena_printf(b->r->arena, "%s", text);
    return expr_integer(b->r, TYPE_I32, 1);
}

struct local *local_named(const struct builder *b, const char *name)
{
    struct local *local = b->locals;
    while (local && strcmp(local->name, name) != 0)
        local = local->outer;
    return local;
}

struct expr *local_value(struct builder *b, const struct local *local)
{
    if (local->is_stale)
        give_up(b, "its result uses '%s' where an inner block may have changed it", local->name);
    return local->value ? local->value : give_up(b, "'%s' has no value yet", local->name);
}

static bool is_counter_around(const struct binding *binding, const char *name)
{
    for (const struct binding *loop = binding->loop; loop; loop = loop->loop)
        if (strcmp(loop->key->name, name) == 0)
            return true;
    return false;
}

static int depth_of(const struct binding *binding)
{
    return binding->loop ? 1 + depth_of(binding->loop) : 0;
}

/* Where two loops are fused, the counter of one serves for the other. */
static const struct local *counter_beside(const struct builder *b, const struct binding *binding,
                                          const struct binding *loop)
{
    for (const struct local *local = b->locals; local; local = local->outer) {
        const struct binding *other = local->is_counter ? matched_loop(b->m, local->name) : NULL;
        if (other && depth_of(other) == depth_of(loop) && !is_counter_around(binding, local->name))
            return local;
    }
    return NULL;
}

struct expr *counter_value(struct builder *b, const struct binding *binding,
                           const struct binding *loop)
{
    struct stmt *s = loop->run.first;
    if (b->is_in_conditions)
        return expr_var(b->r, s->var);
    const struct local *local = local_named(b, loop->key->name);
    if (!local || !local->is_counter)
        local = counter_beside(b, binding, loop);
    if (local)
        return local_value(b, local);
    const char *name = s->loop->name ? s->loop->name : loop->key->name;
    return expr_convert(
        b->r, TYPE_I64,
        give_up(b, "%s on '%s', but would be outside the loop over '%s'",
                binding->run.first ? "statements depend" : "a bound or a value depends", name,
                name));
}

struct substitution {
    struct builder *b;
    const struct binding *binding;
};

static struct expr *substitute(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct substitution *s = data;
    for (const struct binding *loop = s->binding->loop; loop && e->var; loop = loop->loop)
        if (e->var == loop->run.first->var)
            return counter_value(s->b, s->binding, loop);
    return e;
}

/* A placeholder in a subscript that is multiplied by 0 has matched nothing. */
static struct expr *bound_value(struct builder *b, const struct binding *binding)
{
    if (!binding)
        return give_up(b, "a placeholder has matched nothing");
    return expr_map(b->r, binding->value, substitute, &(struct substitution){b, binding});
}

static struct expr *build_name(struct builder *b, const struct node *node)
{
    const struct local *local = local_named(b, node->name);
    const struct binding *binding = matched_by(b->m, node), *loop = matched_loop(b->m, node->name);
    struct declaration found;
    if (local)
        return local_value(b, local);
    if (loop)
        return counter_value(b, loop, loop);
    if (binding)
        return bound_value(b, binding);
    if (b->r->options.rules->find(node->name, &found) && !found.is_function)
        return expr_integer(b->r, found.value == (int32_t)found.value ? TYPE_I32 : TYPE_I64,
                            found.value);
    return give_up(b, "'%s' is neither in its pattern nor an enumeration constant of the program",
                   node->name);
}

struct expr *converted(struct builder *b, enum type type, struct expr *value)
{
    const bool is_constant =
        value->op == OP_REAL || (value->op == OP_INTEGER && value->type != TYPE_U64);
    const long double real = value->op == OP_REAL ? value->real : (long double)value->integer;
    if (type == TYPE_POINTER && value->type != TYPE_POINTER)
        return expr_convert(b->r, type, give_up(b, "it uses a number as a pointer"));
    if (type == TYPE_BOOL && value->type != TYPE_BOOL)
        return is_constant ? expr_integer(b->r, type, real != 0)
                           : expr_binary(b->r, OP_NOT_EQUAL, value, expr_zero(b->r, value->type));
    if (!is_constant || !type_is_float(type))
        return expr_convert(b->r, type, value);
    return expr_real(b->r, type,
                     type == TYPE_F32   ? (long double)(float)real
                     : type == TYPE_F64 ? (long double)(double)real
                                        : real);
}

struct expr *build_number(struct builder *b, const struct node *node)
{
    struct expr *value = build_value(b, node);
    return value->type == TYPE_POINTER
               ? give_up(b, "line %d uses a pointer as a number", node->line)
               : value;
}

static struct expr *build_integer(struct builder *b, const struct node *node)
{
    struct expr *value = build_number(b, node);
    return type_is_float(value->type) ? give_up(b, "line %d needs an integer", node->line) : value;
}

static struct expr *build_index(struct builder *b, const struct node *node)
{
    return expr_convert(b->r, TYPE_I64, build_integer(b, node));
}

const struct binding *array_of_node(const struct builder *b, const struct node *node)
{
    if (node->kind == NODE_BINARY && (node->op == OP_ADD || node->op == OP_SUBTRACT))
        return array_of_node(b, kid(node, 0));
    const char *name = (node->kind == NODE_ADDRESS ? kid(node, 0) : node)->name;
    const bool is_named = node->kind == NODE_ADDRESS || node->kind == NODE_NAME;
    const struct binding *binding =
        is_named && !local_named(b, name) ? binding_named(b->m, name) : NULL;
    return binding && binding->rank ? binding : NULL;
}

static struct expr *build_stride(struct builder *b, const char *name, int dimension)
{
    const struct binding *array = binding_named(b->m, name);
    const struct binding *stride =
        matched_by(b->m, &(struct node){.kind = NODE_STRIDE, .name = name, .number = dimension});
    if (stride)
        return bound_value(b, stride);
    if (array && array->is_table)
        give_up(b, "'%s' is a table of pointers, whose rows have no stride",
                expr_describe(b->r, root_of(array->value)));
    else if (!array || array->rank != dimension)
        give_up(b, "'%s' has no stride %d", name, dimension);
    return expr_index(b->r, 1);
}

static struct expr *displaced(struct region *r, struct expr *base, struct expr *index,
                              enum type element)
{
    return expr_plus(r, base, expr_times(r, index, type_size(element)));
}

/* One subscript counts elements from the start, whatever the array's rank. */
static struct expr *build_element(struct builder *b, const struct node *node)
{
    struct region *r = b->r;
    const struct binding *array = binding_named(b->m, node->name);
    const int rank = node->kids.count;
    if (!array || !array->rank || (rank != array->rank && (rank > 1 || array->is_table)))
        return give_up(b, "'%s' is not an array with %d subscripts", node->name, rank);
    struct expr *base = bound_value(b, array), *index = build_index(b, kid(node, rank - 1));
    if (rank == array->rank && !array->is_table)
        index = expr_binary(r, OP_MULTIPLY, index, build_stride(b, node->name, rank));
    if (array->is_table)
        base = expr_load(r, TYPE_POINTER,
                         displaced(r, base, build_index(b, kid(node, 0)), TYPE_POINTER));
    for (int d = rank - 1; d > 0 && !array->is_table; d--)
        index = expr_plus(r,
                          expr_binary(r, OP_MULTIPLY, build_index(b, kid(node, d - 1)),
                                      build_stride(b, node->name, d)),
                          index);
    return expr_load(r, array->element, displaced(r, base, index, array->element));
}

enum type type_of_node(struct builder *b, const struct node *node)
{
    if (node->kind == NODE_TYPE)
        return node->kids.count ? type_of_node(b, kid(node, 0)) : node->type;
    const struct binding *array = node->kind == NODE_NAME ? array_of_node(b, node) : NULL;
    if (array)
        return array->element;
    /* A type does not depend on the counters' values. */
    const bool was_in_conditions = b->is_in_conditions;
    b->is_in_conditions = true;
    struct expr *value = build_value(b, node);
    b->is_in_conditions = was_in_conditions;
    return (node->kind == NODE_NAME || node->kind == NODE_EXPR ? without_promotions(value) : value)
        ->type;
}

static struct expr *build_truth(struct builder *b, const struct node *node)
{
    return converted(b, TYPE_BOOL, build_number(b, node));
}

static struct expr *build_unary(struct builder *b, const struct node *node)
{
    if (node->op == OP_NOT)
        return expr_unary(b->r, OP_NOT, build_truth(b, kid(node, 0)));
    struct expr *value =
        (node->op == OP_COMPLEMENT ? build_integer : build_number)(b, kid(node, 0));
    value = converted(
        b, type_is_float(node->type) ? node->type : common_type(value->type, TYPE_I32), value);
    if (value->op == OP_REAL && node->op == OP_NEGATE)
        return expr_real(b->r, value->type, -value->real);
    const bool is_unsigned = !type_is_float(value->type) && !type_is_signed(value->type);
    return node->op == OP_ABS && is_unsigned ? value : expr_unary(b->r, node->op, value);
}

/* The second operand is not looked at if the first decides. */
static struct expr *build_logic(struct builder *b, const struct node *node)
{
    const bool deciding = node->op == OP_OR;
    struct expr *left = build_truth(b, kid(node, 0));
    if (expr_is_integer(left, deciding))
        return left;
    struct expr *right = build_truth(b, kid(node, 1));
    return b->is_in_conditions && expr_is_integer(right, deciding)
               ? right
               : expr_binary(b->r, node->op, left, right);
}

/* It is folded where it can be, so that a condition is decided while compiling. */
static struct expr *comparison(struct region *r, enum op op, struct expr *left, struct expr *right)
{
    struct expr *zero = expr_index(r, 0);
    if (left->op == OP_REAL && right->op == OP_REAL && left->real == left->real &&
        right->real == right->real)
        return expr_binary(
            r, op, expr_index(r, (left->real > right->real) - (left->real < right->real)), zero);
    if (type_is_signed(left->type) && same_value(r, left, right) && !expr_has_op(left, OP_INVOKE))
        return expr_binary(r, op, zero, zero);
    return expr_binary(r, op, left, right);
}

static struct expr *build_binary(struct builder *b, const struct node *node)
{
    const enum op op = node->op;
    const struct binding *array = array_of_node(b, node);
    if (op == OP_AND || op == OP_OR)
        return build_logic(b, node);
    if (array) {
        struct expr *base = converted(b, TYPE_POINTER, build_value(b, kid(node, 0)));
        return displaced(b->r, base,
                         expr_times(b->r, build_index(b, kid(node, 1)), op == OP_ADD ? 1 : -1),
                         array->element);
    }
    const bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    const bool is_integral = op == OP_REMAINDER || (op >= OP_BIT_AND && op <= OP_SHIFT_RIGHT);
    struct expr *left = (is_integral ? build_integer : build_number)(b, kid(node, 0));
    struct expr *right = (is_integral ? build_integer : build_number)(b, kid(node, 1));
    const enum type type = common_type(left->type, shifts ? left->type : right->type);
    left = converted(b, type, left);
    right = converted(b, type, right);
    return (op_compares(op) ? comparison : expr_binary)(b->r, op, left, right);
}

static struct expr *build_select(struct builder *b, const struct node *node)
{
    struct expr *condition = build_truth(b, kid(node, 0));
    struct expr *yes = build_number(b, kid(node, 1)), *no = build_number(b, kid(node, 2));
    const enum type type = common_type(yes->type, no->type);
    return expr_select(b->r, condition, converted(b, type, yes), converted(b, type, no));
}

static struct expr *build_bound(struct builder *b, const struct node *node)
{
    const struct binding *bound = binding_for(b->m, node);
    struct expr *value = build_index(b, kid(node, 0));
    return expr_binary(b->r, bound->step > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL, value,
                       bound_value(b, bound));
}

struct expr *build_value(struct builder *b, const struct node *node)
{
    switch (node->kind) {
    case NODE_INTEGER:
        return expr_integer(b->r, node->type, node->integer);
    case NODE_REAL:
        return expr_real(b->r, node->type, node->real);
    case NODE_NAME:
        return build_name(b, node);
    case NODE_ELEMENT:
        return build_element(b, node);
    case NODE_ADDRESS: {
        struct expr *element = build_element(b, kid(node, 0));
        return element->op == OP_LOAD ? element->args[0] : element;
    }
    case NODE_UNARY:
        return build_unary(b, node);
    case NODE_BINARY:
        return build_binary(b, node);
    case NODE_SELECT:
        return build_select(b, node);
    case NODE_SIZE:
        return expr_integer(b->r, TYPE_U64, type_size(type_of_node(b, kid(node, 0))));
    case NODE_CAST:
        return converted(b, type_of_node(b, kid(node, 0)), build_number(b, kid(node, 1)));
    case NODE_CALL:
        return build_call(b, node, true);
    case NODE_BOUND:
        return build_bound(b, node);
    case NODE_STRIDE:
        return build_stride(b, node->name, node->number);
    case NODE_TEST:
    case NODE_DEPENDENCE:
        return expr_integer(b->r, TYPE_BOOL, test_holds(b, node));
    default:
        return bound_value(b, binding_for(b->m, node));
    }
}
