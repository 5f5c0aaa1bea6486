#include "passes/ir/expr.h"

#include <math.h>
#include <string.h>

#include "passes/ir/region.h"

enum {
    DOMAIN = C2CUDA_ERROR_DOMAIN,
    RANGE = C2CUDA_ERROR_RANGE
};

static const struct math_function math_functions[] = {
#define FUNCTION(name, arity, errors, exact, underflows) {#name, arity, errors, exact, underflows},
#include "passes/ir/libm.def"
#undef FUNCTION
};

bool math_function_is_extreme(const struct math_function *function)
{
    return strcmp(function->name, "fmin") == 0 || strcmp(function->name, "fmax") == 0;
}

const struct math_function *math_function_find(const char *name)
{
    for (size_t i = 0; i < COUNT(math_functions); i++)
        if (strcmp(math_functions[i].name, name) == 0)
            return &math_functions[i];
    return NULL;
}

struct var *var_new(struct region *r, enum var_kind kind, enum type type, const char *name)
{
    struct var *var = NEW(r->arena, struct var);
    var->id = r->vars.count;
    var->kind = kind;
    var->type = type;
    var->name = name ? arena_printf(r->arena, "%s", name) : NULL;
    var->slot = -1;
    list_add(r->arena, &r->vars, var);
    return var;
}

bool var_is_constant(const struct var *var)
{
    return var->kind == VAR_INPUT || var->kind == VAR_DERIVED || var->kind == VAR_STORAGE;
}

bool var_is_result(const struct var *var)
{
    return var->kind == VAR_LOCAL && (var->slot >= 0 || var->is_stored_back);
}

static struct expr *node(struct region *r, enum op op, enum type type, struct expr *first,
                         struct expr *second)
{
    struct expr *e = NEW(r->arena, struct expr);
    e->op = op;
    e->type = type;
    e->args[0] = first;
    e->args[1] = second;
    e->arity = (first != NULL) + (second != NULL);
    return e;
}

struct expr *expr_integer(struct region *r, enum type type, int64_t value)
{
    struct expr *e = node(r, OP_INTEGER, type, NULL, NULL);
    e->integer = type_wrap(type, value);
    return e;
}

struct expr *expr_index(struct region *r, int64_t value)
{
    return expr_integer(r, TYPE_I64, value);
}

struct expr *expr_real(struct region *r, enum type type, long double value)
{
    struct expr *e = node(r, OP_REAL, type, NULL, NULL);
    e->real = value;
    return e;
}

struct expr *expr_var(struct region *r, struct var *var)
{
    struct expr *e = node(r, OP_VAR, var->type, NULL, NULL);
    e->var = var;
    return e;
}

struct expr *expr_load(struct region *r, enum type type, struct expr *address)
{
    return node(r, OP_LOAD, type, address, NULL);
}

struct expr *expr_member(struct region *r, struct expr *address, const char *name)
{
    struct expr *e = node(r, OP_MEMBER, TYPE_POINTER, address, NULL);
    e->name = arena_printf(r->arena, "%s", name);
    return e;
}

static struct expr *convert(struct region *r, enum type type, struct expr *value, bool fits)
{
    if (value->type == type)
        return value;
    if (value->op == OP_INTEGER && !type_is_float(type))
        return expr_integer(r, type, value->integer);
    if (value->op == OP_CONVERT && value->fits && !type_is_float(type))
        return convert(r, type, value->args[0], fits || type_holds(type, value->type));
    struct expr *e = node(r, OP_CONVERT, type, value, NULL);
    e->fits = fits || type_holds(type, value->type);
    return e;
}

struct expr *expr_convert(struct region *r, enum type type, struct expr *value)
{
    return convert(r, type, value, false);
}

struct expr *expr_convert_fitting(struct region *r, enum type type, struct expr *value)
{
    return convert(r, type, value, true);
}

struct expr *expr_bitcast(struct region *r, enum type type, struct expr *value)
{
    if (type_is_float(type) == type_is_float(value->type))
        return expr_convert(r, type, value);
    return node(r, OP_BITCAST, type, value, NULL);
}

bool op_compares(enum op op)
{
    return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

enum op op_mirrored(enum op op)
{
    static const enum op mirrored[] = {[OP_LESS] = OP_GREATER, [OP_LESS_EQUAL] = OP_GREATER_EQUAL,
                                       [OP_GREATER] = OP_LESS, [OP_GREATER_EQUAL] = OP_LESS_EQUAL,
                                       [OP_EQUAL] = OP_EQUAL,  [OP_NOT_EQUAL] = OP_NOT_EQUAL};
    return mirrored[op];
}

static struct expr *negation(struct region *r, struct expr *e)
{
    static const enum op opposite[] = {
        [OP_LESS] = OP_GREATER_EQUAL, [OP_LESS_EQUAL] = OP_GREATER, [OP_GREATER] = OP_LESS_EQUAL,
        [OP_GREATER_EQUAL] = OP_LESS, [OP_EQUAL] = OP_NOT_EQUAL,    [OP_NOT_EQUAL] = OP_EQUAL};

    if (e->op == OP_INTEGER)
        return expr_integer(r, TYPE_BOOL, !e->integer);
    if (e->op == OP_NOT)
        return e->args[0];
    if (e->op == OP_AND || e->op == OP_OR)
        return expr_binary(r, e->op == OP_AND ? OP_OR : OP_AND, negation(r, e->args[0]),
                           negation(r, e->args[1]));
    if (op_compares(e->op) && (e->op >= OP_EQUAL || !type_is_float(e->args[0]->type)))
        return expr_binary(r, opposite[e->op], e->args[0], e->args[1]);
    return node(r, OP_NOT, TYPE_BOOL, e, NULL);
}

struct expr *expr_unary(struct region *r, enum op op, struct expr *value)
{
    if (op == OP_NOT || (op == OP_COMPLEMENT && value->type == TYPE_BOOL))
        return negation(r, expr_convert(r, TYPE_BOOL, value));
    if (value->op == OP_INTEGER && op == OP_NEGATE)
        return expr_integer(r, value->type, (int64_t)(0 - (uint64_t)value->integer));
    if (value->op == OP_INTEGER && op == OP_COMPLEMENT)
        return expr_integer(r, value->type, ~value->integer);
    return node(r, op, value->type, value, NULL);
}

/* Store A OP B in RESULT, unless that is undefined or rare enough to leave. */
static bool fold(enum op op, enum type type, int64_t a, int64_t b, int64_t *result)
{
    const bool is_small = type_is_signed(type) || (a >= 0 && b >= 0);
    const bool divides = is_small && b > 0;
    const bool shifts = b >= 0 && b < type_bits(type);
    const bool less = type_is_signed(type) ? a < b : (uint64_t)a < (uint64_t)b;

    // clang-format off
    switch (op) {
    case OP_ADD:           *result = (int64_t)((uint64_t)a + (uint64_t)b); return true;
    case OP_SUBTRACT:      *result = (int64_t)((uint64_t)a - (uint64_t)b); return true;
    case OP_MULTIPLY:      *result = (int64_t)((uint64_t)a * (uint64_t)b); return true;
    case OP_DIVIDE:        *result = divides ? a / b : 0; return divides;
    case OP_REMAINDER:     *result = divides ? a % b : 0; return divides;
    case OP_FLOOR_DIVIDE:  *result = divides ? a / b - (a % b < 0) : 0; return divides;
    case OP_MIN:           *result = less ? a : b; return true;
    case OP_MAX:           *result = less ? b : a; return true;
    case OP_AND:
    case OP_BIT_AND:       *result = a & b; return true;
    case OP_OR:
    case OP_BIT_OR:        *result = a | b; return true;
    case OP_BIT_XOR:       *result = a ^ b; return true;
    case OP_SHIFT_LEFT:    *result = shifts ? (int64_t)((uint64_t)a << b) : 0; return shifts;
    case OP_SHIFT_RIGHT:   *result = shifts ? a >> b : 0; return shifts && is_small;
    case OP_LESS:          *result = less; return true;
    case OP_LESS_EQUAL:    *result = less || a == b; return true;
    case OP_GREATER:       *result = !less && a != b; return true;
    case OP_GREATER_EQUAL: *result = !less; return true;
    case OP_EQUAL:         *result = a == b; return true;
    case OP_NOT_EQUAL:     *result = a != b; return true;
    default:               return false;
    }
    // clang-format on
}

/* Return a simpler form of E OP CONSTANT, or null. */
static struct expr *identity(struct region *r, enum op op, struct expr *e, struct expr *constant)
{
    const int64_t k = constant->integer;
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return k == 0 ? e : NULL;
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
        return k == 1 ? e : NULL;
    case OP_BIT_AND:
        return k == 1 && e->op == OP_CONVERT && e->args[0]->type == TYPE_BOOL ? e : NULL;
    case OP_AND:
        return k ? e : NULL;
    case OP_OR:
        return k ? NULL : e;
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        if (e->op == OP_CONVERT && e->args[0]->type == TYPE_BOOL && (k == 0 || k == 1))
            e = e->args[0];
        if (e->type != TYPE_BOOL)
            return NULL;
        return (op == OP_EQUAL) == (k != 0) ? e : negation(r, e);
    default:
        return NULL;
    }
}

struct expr *expr_binary(struct region *r, enum op op, struct expr *left, struct expr *right)
{
    const enum type type = op_compares(op) ? TYPE_BOOL : left->type;
    int64_t value;
    if (left->op == OP_INTEGER && right->op == OP_INTEGER &&
        fold(op, left->type, left->integer, right->integer, &value))
        return expr_integer(r, type, value);
    if (left->op == OP_INTEGER && (op == OP_AND || op == OP_OR))
        return (op == OP_AND) == (left->integer != 0) ? right : left;

    struct expr *simpler = NULL;
    if (right->op == OP_INTEGER)
        simpler = identity(r, op, left, right);
    else if (left->op == OP_INTEGER && right->type == type && (op == OP_ADD || op == OP_MULTIPLY))
        simpler = identity(r, op, right, left);
    if (simpler)
        return simpler;

    /* Skipping an operand that has no side effects changes nothing. */
    if (type == TYPE_BOOL && (op == OP_BIT_AND || op == OP_BIT_OR))
        return expr_binary(r, op == OP_BIT_AND ? OP_AND : OP_OR, left, right);
    return node(r, op, type, left, right);
}

struct expr *expr_plus(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_ADD, a, b);
}

struct expr *expr_minus(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_SUBTRACT, a, b);
}

struct expr *expr_shifted(struct region *r, struct expr *e, int64_t constant)
{
    return constant < 0 ? expr_minus(r, e, expr_index(r, -constant))
                        : expr_plus(r, e, expr_index(r, constant));
}

struct expr *expr_times(struct region *r, struct expr *e, int64_t factor)
{
    return expr_binary(r, OP_MULTIPLY, e, expr_index(r, factor));
}

struct expr *expr_and(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_AND, a, b);
}

struct expr *expr_at_most(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_LESS_EQUAL, a, b);
}

struct expr *expr_zero(struct region *r, enum type type)
{
    return type_is_float(type) ? expr_real(r, type, 0) : expr_integer(r, type, 0);
}

struct expr *expr_misalignment(struct region *r, struct expr *load)
{
    return node(r, OP_MISALIGNMENT, TYPE_I64, load, NULL);
}

struct expr *expr_select(struct region *r, struct expr *condition, struct expr *if_true,
                         struct expr *if_false)
{
    if (condition->op == OP_INTEGER)
        return condition->integer ? if_true : if_false;
    if (expr_is_integer(if_true, 1) && expr_is_integer(if_false, 0))
        return expr_convert(r, if_true->type, condition);
    struct expr *e = node(r, OP_SELECT, if_true->type, condition, if_true);
    e->args[e->arity++] = if_false;
    return e;
}

struct expr *expr_vector(struct region *r, enum op op, enum type type, int lanes,
                         struct expr *first, struct expr *second, struct expr *third)
{
    struct expr *e = node(r, op, type, first, second);
    e->args[2] = third;
    e->arity += third != NULL;
    e->lanes = lanes;
    return e;
}

struct expr *expr_call(struct region *r, const struct math_function *function,
                       struct expr *const *args)
{
    struct expr *e = node(r, OP_CALL, args[0]->type, NULL, NULL);
    e->function = function;
    for (; e->arity < function->arity; e->arity++)
        e->args[e->arity] = args[e->arity];
    return e;
}

struct expr *expr_invoke(struct region *r, enum type type, const struct callee *callee,
                         struct expr *address, struct expr *const *args, int count)
{
    struct expr *rest = NULL;
    for (int i = count - 1; i >= 0; i--)
        rest = node(r, OP_ARGUMENTS, args[i]->type, args[i], rest);
    struct callee *copy = NEW(r->arena, struct callee);
    *copy = *callee;
    copy->name = arena_printf(r->arena, "%s", callee->name);
    struct expr *e = node(r, OP_INVOKE, type, address, rest);
    e->callee = copy;
    return e;
}

struct list invoke_arguments(struct region *r, const struct expr *e)
{
    struct list arguments = {0};
    for (e = e->args[1]; e; e = e->args[1])
        list_add(r->arena, &arguments, e->args[0]);
    return arguments;
}

struct expr *expr_rebuild(struct region *r, struct expr *e, struct expr *const *args)
{
    bool is_same = true;
    for (int i = 0; i < e->arity; i++)
        is_same &= args[i] == e->args[i];
    if (is_same)
        return e;

    const enum op folded = e->lanes ? OP_LANES : e->op;
    if (folded == OP_CONVERT)
        return convert(r, e->type, args[0], e->fits);
    if (folded == OP_SELECT)
        return expr_select(r, args[0], args[1], args[2]);
    if (folded >= OP_NEGATE && folded <= OP_ABS)
        return expr_unary(r, e->op, args[0]);
    if (folded >= OP_ADD && folded <= OP_OR)
        return expr_binary(r, e->op, args[0], args[1]);

    struct expr *copy = NEW(r->arena, struct expr);
    *copy = *e;
    for (int i = 0; i < e->arity; i++)
        copy->args[i] = args[i];
    return copy;
}

bool expr_is_integer(const struct expr *e, int64_t value)
{
    return e->op == OP_INTEGER && e->integer == value;
}

bool expr_equal(const struct expr *a, const struct expr *b)
{
    if (a == b)
        return true;
    if (a->op != b->op || a->type != b->type || a->integer != b->integer || a->var != b->var ||
        a->function != b->function || a->callee != b->callee || a->access != b->access ||
        a->arity != b->arity)
        return false;
    if (a->op == OP_REAL)
        return a->real == b->real && !signbit(a->real) == !signbit(b->real);
    for (int i = 0; i < a->arity; i++)
        if (!expr_equal(a->args[i], b->args[i]))
            return false;
    return true;
}
