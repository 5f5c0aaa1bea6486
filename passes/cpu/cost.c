/* cost.c: a rough measure of time, by which scalar and vector code are compared.

   The unit is a simple operation, of which a core does about four in a cycle. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "passes/cpu/widen.h"

enum {
    STORE = 2,
    DIVISION = 16,
    ROOT = 28,
    INTEGER_DIVISION = 26,
    CALL = 60,
    GATHERED_LANE = 4,
    MISPREDICTION = 16, /* On average, for a branch that data decide. */
    REAL_LATENCY = 16,
    STARTING_VECTORS = 40 /* What a loop that the compiler has vectorised spends on its ends. */
};

struct coster {
    struct region *r;
    const struct stmt *loop; /* The innermost one around the code, or null. */
};

static bool is_counter_of(const struct expr *e, const void *other)
{
    return e->var && e->var->kind == VAR_COUNTER && expr_uses(other, e->var);
}

static bool is_negation(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_NEGATE;
}

static bool is_division(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_DIVIDE;
}

static bool is_row_of_data(const struct stmt *loop)
{
    return loop->kind == STMT_FOR &&
           (expr_any(loop->first, expr_is_data, NULL) || expr_any(loop->last, expr_is_data, NULL));
}

double expected_trips(const struct stmt *loop)
{
    enum {
        WINDOW = 6,
        ROW_OF_DATA = 10,
        MANY = 200
    };
    if (loop->trips > 0)
        return loop->trips;
    if (loop->kind != STMT_FOR)
        return 2 * ROW_OF_DATA;
    int64_t least, most;
    if (has_constant_limits(loop, &least, &most))
        return fmax((double)(most - least) / (double)llabs(loop->step) + 1, 0);
    if (is_row_of_data(loop))
        return ROW_OF_DATA;
    const bool is_window = expr_any(loop->first, is_negation, NULL) ||
                           expr_any(loop->first, is_counter_of, loop->last);
    return loop->loop && is_window && !expr_any(loop->first, is_division, NULL) ? WINDOW : MANY;
}

static double cost_of_load(const struct expr *e)
{
    if (!e->lanes)
        return 1;
    const struct expr *step = e->args[1];
    const int64_t bytes =
        step->op == OP_INTEGER ? llabs(step->integer) * e->access->array->unit : 0;
    if (step->lanes)
        return GATHERED_LANE * e->lanes;
    if (bytes == type_size(e->type))
        return e->arity == 2 ? 1 : type_size(e->type) < 4 ? 6 : 2;
    const bool is_shuffled = bytes >= 3 && bytes <= 5 && e->lanes == 8 && type_size(e->type) < 4;
    return is_shuffled ? 4 : 2 * e->lanes + 4;
}

static double cost_of_division(const struct expr *e)
{
    if (type_is_float(e->type))
        return e->lanes * type_size(e->type) > 32 ? 2 * DIVISION : DIVISION;
    if (e->args[1]->op != OP_INTEGER)
        return INTEGER_DIVISION;
    if (__builtin_popcountll((uint64_t)e->args[1]->integer) == 1)
        return type_is_signed(e->type) ? 3 : 1;
    return e->lanes && type_size(e->type) == 8 ? 6 * e->lanes : 4;
}

static double cost_of_operation(const struct expr *e)
{
    const bool is_wide = e->lanes && !type_is_float(e->type) && type_size(e->type) == 8;
    switch (e->op) {
    case OP_INTEGER:
    case OP_REAL:
    case OP_VAR:
        return e->arity;
    case OP_BITCAST:
    case OP_ARGUMENTS:
    case OP_MEMBER:
    case OP_LANES:
    case OP_NOT:
        return 0;
    case OP_LOAD:
        return cost_of_load(e);
    case OP_CONVERT:
        if (type_is_float(e->type) == type_is_float(e->args[0]->type))
            return e->lanes ? 1 : type_is_float(e->type);
        return is_wide ? 4 * e->lanes : 2;
    case OP_MULTIPLY:
        return is_wide ? (e->args[1]->op == OP_INTEGER ? 2 : 6) : 1;
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_FLOOR_DIVIDE:
        return cost_of_division(e);
    case OP_CALL:
        if (strcmp(e->function->name, "sqrt") == 0)
            return ROOT;
        return e->function->is_exact && !e->function->errors ? 4 : CALL;
    case OP_INVOKE:
        return CALL;
    case OP_SELECT:
    case OP_ANY:
        return 2;
    default:
        return 1;
    }
}

/* Sums and products in an index are mostly made by the addressing, or ahead of the loop. */
static double cost_of_expr(const struct coster *c, const struct expr *e, bool is_index)
{
    if (c->loop && is_fixed_in(c->loop, e))
        return 0;
    is_index &= !e->lanes && e->type == TYPE_I64 &&
                (e->op == OP_ADD || e->op == OP_SUBTRACT || e->op == OP_MULTIPLY);
    double cost = is_index ? 0 : cost_of_operation(e);
    for (int i = 0; i < e->arity; i++)
        cost += cost_of_expr(c, e->args[i], is_index || e->op == OP_LOAD);
    return cost;
}

static double cost_of_list(const struct coster *c, const struct stmt *first);

static double cost_of_branch(const struct coster *c, const struct stmt *s)
{
    const double test = cost_of_expr(c, s->value, false) + 1;
    const double yes = cost_of_list(c, s->body), no = cost_of_list(c, s->otherwise);
    if (s->is_rare)
        return test + yes / 64 + no;
    if (expr_has_op(s->value, OP_ANY))
        return test + fmax(yes, no);
    const bool is_exit = s->body && stmt_is_jump(s->body);
    const bool is_erratic = !is_exit && expr_any(s->value, expr_is_data, NULL);
    if (!is_erratic)
        return test + fmax(yes, no);
    return test + MISPREDICTION + 0.75 * fmax(yes, no) + 0.25 * fmin(yes, no);
}

/* An element that one iteration of a loop loads, as the iteration before it sees it. */
struct handover {
    struct region *r;
    const struct array *array;
    struct poly index;
};

static bool stores_to(const struct stmt *s, const void *data)
{
    const struct handover *handover = data;
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD &&
           s->target->access->array == handover->array &&
           poly_equal(poly_modular(handover->r, s->target->args[0], NULL, NULL), handover->index);
}

/* Is E a variable or an element that the iteration before has set? */
static bool is_handed_on(const struct coster *c, const struct expr *e)
{
    struct region *r = c->r;
    const struct stmt *loop = c->loop;
    if (e->var)
        return stmts_any(loop->body, stmt_assigns, e->var) && is_exposed(loop->body, NULL, e->var);
    struct poly index = poly_modular(r, e->args[0], NULL, NULL);
    if (loop->kind != STMT_FOR || poly_is_nonlinear_in(index, loop->var) ||
        expr_any(e->args[0], expr_is_data, NULL))
        return false;
    const struct poly step = poly_coefficient(r, index, expr_var(r, loop->var));
    index = poly_add(r, index, poly_scale(r, step, loop->step));
    return stmts_any(loop->body, stores_to, &(struct handover){r, e->access->array, index});
}

/* The longest chain of real operations in E that starts from such a value; negative if none does.
 */
static double latency_of(const struct coster *c, const struct expr *e)
{
    if (!type_is_float(e->type))
        return -1;
    if (e->var || e->op == OP_LOAD)
        return is_handed_on(c, e) ? 0 : -1;
    double longest = -1;
    for (int i = 0; i < e->arity; i++)
        longest = fmax(longest, latency_of(c, e->args[i]));
    return longest < 0 ? -1 : longest + REAL_LATENCY * (e->op == OP_DIVIDE || e->function ? 4 : 1);
}

static double longest_chain(const struct coster *c, const struct stmt *first)
{
    double longest = 0;
    for (const struct stmt *s = first; s; s = s->next)
        longest = fmax(fmax(longest, s->kind == STMT_ASSIGN ? latency_of(c, s->value) : 0),
                       fmax(longest_chain(c, s->body), longest_chain(c, s->otherwise)));
    return longest;
}

static double cost_of_loop(const struct coster *c, const struct stmt *s)
{
    const struct coster inside = {c->r, s};
    double each = cost_of_list(&inside, s->body) + 1;
    if (s->kind == STMT_FOR && s->role != ROLE_LANES && suits_compiler(c->r, s))
        return STARTING_VECTORS + each * expected_trips(s) / 6;
    /* The processor overlaps the short chains of neighbouring rows. */
    if (!stmts_have_loop(s->body) && !(s->loop && is_row_of_data(s)))
        each = fmax(each, longest_chain(&inside, s->body));
    return each * expected_trips(s);
}

static double cost_of_stmt(const struct coster *c, const struct stmt *s)
{
    if (s->kind == STMT_IF)
        return cost_of_branch(c, s);
    if (stmt_is_loop(s))
        return cost_of_loop(c, s);
    if (s->kind != STMT_ASSIGN)
        return cost_of_list(c, s->body);
    const double value = cost_of_expr(c, s->value, false);
    return value + (s->target->op == OP_LOAD ? STORE + cost_of_expr(c, s->target, false) : 0);
}

static double cost_of_list(const struct coster *c, const struct stmt *first)
{
    double cost = 0;
    for (const struct stmt *s = first; s; s = s->next)
        cost += cost_of_stmt(c, s);
    return cost;
}

double cost_of(struct region *r, const struct stmt *first)
{
    return cost_of_list(&(struct coster){r, NULL}, first);
}

double cost_of_one(struct region *r, const struct stmt *s)
{
    return cost_of_stmt(&(struct coster){r, NULL}, s);
}

static bool defeats_compiler(const struct expr *e, const void *data)
{
    const struct coster *c = data;
    if (e->lanes || e->callee || (e->function && !e->function->is_exact))
        return true;
    if (e->op == OP_LOAD)
        return !step_along(c->r, e, c->loop->var) || expr_any(e->args[0], expr_is_data, NULL);
    return op_may_fault(e);
}

static bool is_beyond_compiler(const struct stmt *s, const void *data)
{
    const struct coster *c = data;
    struct var *var = stmt_assigned(s);
    if (stmt_is_jump(s) || (stmt_is_loop(s) && (s->kind != STMT_FOR || !loop_is_short(s))))
        return true;
    if (s->kind != STMT_ASSIGN || c->loop->role != ROLE_PLAIN ||
        (c->loop->loop && c->loop->loop->why == WHY_NONE && !loop_reduces(c->loop->loop)))
        return false;
    if (!var)
        return type_is_float(s->target->type);
    /* It is kept from floating sums, and makes little of choices. */
    struct reduction reduction = {.op = OP_VAR, .vars = {(void *[]){var}, 1, 1}};
    return is_exposed(c->loop->body, NULL, var) &&
           (type_is_float(var->type) || !is_accumulated(&reduction, s->value));
}

bool suits_compiler(struct region *r, const struct stmt *loop)
{
    const struct coster c = {r, loop};
    if (expected_trips(loop) < 8 || stmts_any(loop->body, is_beyond_compiler, &c))
        return false;
    for (const struct stmt *s = loop->body; s; s = s->next)
        if (stmt_any_expr(s, defeats_compiler, &c))
            return false;
    return is_free_in_memory(r, loop);
}
