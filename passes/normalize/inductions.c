#include "passes/normalize/inductions.h"

#include "passes/analysis/analysis.h"

enum {
    LARGEST_VALUE = 200,
    LARGEST_REPEATED = 40 /* Of a value that the next iteration computes again. */
};

struct variable *variable_of(const struct counting *c, const struct var *var)
{
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        if (variable->var == var)
            return variable;
    return NULL;
}

static bool is_unknown(const struct expr *e, const void *data)
{
    const struct variable *variable = e->var ? variable_of(data, e->var) : NULL;
    return variable && !variable->value;
}

static struct expr *current_value(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct variable *variable = e->var ? variable_of(data, e->var) : NULL;
    return variable ? variable->value : e;
}

struct expr *iteration_evaluate(struct counting *c, struct expr *e)
{
    if (expr_any(e, is_unknown, c))
        return NULL;
    e = expr_map(c->r, e, current_value, c);
    return expr_size(e, LARGEST_VALUE) > LARGEST_VALUE ? NULL : e;
}

static bool are_alike(struct region *r, struct expr *a, struct expr *b)
{
    if (!a || !b || type_is_float(a->type))
        return a && b && expr_equal(a, b);
    bool a_is_exact, b_is_exact;
    const bool is_same =
        poly_equal(poly_modular(r, a, NULL, &a_is_exact), poly_modular(r, b, NULL, &b_is_exact));
    return is_same && a_is_exact == b_is_exact;
}

/* A variable stays known if both arms do the same to it. */
static void execute_branch(struct counting *c, struct stmt *s, struct list assigned)
{
    struct expr **other = NEW_ARRAY(c->r->arena, struct expr *, assigned.count);
    for (int i = 0; i < assigned.count; i++)
        other[i] = variable_of(c, assigned.items[i])->value;
    FOR_EACH_STMT (inner, s->body)
        iteration_execute(c, inner);
    for (int i = 0; i < assigned.count; i++) {
        struct variable *variable = variable_of(c, assigned.items[i]);
        struct expr *before = other[i];
        other[i] = variable->value;
        variable->value = before;
    }
    FOR_EACH_STMT (inner, s->otherwise)
        iteration_execute(c, inner);
    for (int i = 0; i < assigned.count; i++) {
        struct variable *variable = variable_of(c, assigned.items[i]);
        if (!are_alike(c->r, variable->value, other[i]) || expr_may_fault(variable->value))
            variable->value = NULL;
    }
}

void iteration_execute(struct counting *c, struct stmt *s)
{
    struct list assigned = {0};
    stmt_collect_assigned(c->r, s, &assigned);
    if (s->kind == STMT_IF && s->otherwise) {
        execute_branch(c, s, assigned);
        return;
    }
    struct expr *value = stmt_assigned(s) ? iteration_evaluate(c, s->value) : NULL;
    FOR_EACH_ITEM (struct var, var, assigned)
        variable_of(c, var)->value = value;
}

static bool is_assigned_var(const struct expr *e, const void *data)
{
    return e->var && variable_of(data, e->var);
}

static bool changes_in_loop(const struct expr *e, const void *data)
{
    const struct counting *c = data;
    return expr_any(e, is_assigned_var, c) || may_store_to(c->bases, c->loop->body, e) ||
           expr_sets_errno(c->r, e) || expr_has_op(e, OP_INVOKE);
}

static void set_form(struct counting *c, struct variable *variable, enum form form)
{
    variable->form = form;
    variable->initial = var_new(c->r, VAR_LOCAL, variable->var->type, NULL);
}

static void find_gain(struct counting *c, struct variable *variable)
{
    struct region *r = c->r;
    struct var *var = variable->var;
    variable->next = variable->value;
    if (!variable->value || type_is_float(var->type) || var->type == TYPE_BOOL)
        return;
    variable->gain = poly_subtract(r, poly_modular(r, variable->value, NULL, &variable->is_exact),
                                   poly_atom(r, expr_var(r, var)));
    if (poly_degree(variable->gain) == 0)
        variable->gain = poly_constant(r, type_wrap(type_integer(type_size(var->type), true),
                                                    poly_constant_part(variable->gain)));
    variable->is_exact &= type_size(var->type) >= 4;
    if (poly_degree(variable->gain) < MAX_DEGREE - 1 &&
        !poly_any_atom(variable->gain, changes_in_loop, c) &&
        !expr_may_fault(poly_to_expr(r, variable->gain)))
        set_form(c, variable, FORM_LINEAR);
}

bool line_of(struct counting *c, struct poly p, struct line *line)
{
    struct region *r = c->r;
    *line = (struct line){p, {0}};
    struct poly fixed = p;
    FOR_EACH_ITEM (struct variable, variable, c->variables) {
        struct expr *atom = expr_var(r, variable->var);
        const struct poly factor = poly_coefficient(r, p, atom);
        if (!factor.count)
            continue;
        if (variable->form != FORM_LINEAR || poly_degree(factor) > 0)
            return false;
        const struct poly now = poly_multiply(r, factor, poly_atom(r, atom));
        const struct poly initial = poly_atom(r, expr_var(r, variable->initial));
        fixed = poly_subtract(r, fixed, now);
        line->start =
            poly_add(r, poly_subtract(r, line->start, now), poly_multiply(r, factor, initial));
        line->slope = poly_add(r, line->slope, poly_multiply(r, factor, variable->gain));
    }
    return !poly_any_atom(fixed, changes_in_loop, c);
}

static void reset_values(struct counting *c)
{
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        variable->value = expr_var(c->r, variable->var);
}

void find_inductions(struct counting *c)
{
    struct region *r = c->r;
    struct list assigned = {0};
    stmt_collect_assigned(r, c->loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        struct variable *variable = NEW(r->arena, struct variable);
        variable->var = var;
        list_add(r->arena, &c->variables, variable);
    }

    reset_values(c);
    FOR_EACH_STMT (s, c->loop->body)
        iteration_execute(c, s);
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        find_gain(c, variable);

    reset_values(c);
}

static struct poly point_on(struct region *r, struct line line, struct expr *index)
{
    const struct poly factor = poly_of(r, index);
    const bool is_simple = poly_degree(factor) + poly_degree(line.slope) <= MAX_DEGREE;
    const struct poly gain = poly_multiply(r, line.slope, is_simple ? factor : poly_atom(r, index));
    return poly_add(r, line.start, gain);
}

struct expr *value_on(struct region *r, struct line line, struct expr *index)
{
    return poly_to_expr(r, point_on(r, line, index));
}

/* Is the next value of VARIABLE such that the one after is its own again? */
static bool alternates(struct counting *c, const struct variable *variable)
{
    struct region *r = c->r;
    struct expr *next = variable->next;
    const bool is_own = next->arity && next->args[0]->var == variable->var;
    if (is_own && (next->op == OP_NEGATE || next->op == OP_NOT))
        return true;
    if (is_own && (next->op == OP_MULTIPLY || next->op == OP_BIT_XOR) && !next->args[1]->arity &&
        !next->args[1]->var && (next->op == OP_BIT_XOR || next->args[1]->real == -1))
        return true;
    if (type_is_float(next->type) || next->type == TYPE_BOOL || next->type == TYPE_POINTER)
        return false;
    const struct poly sum = poly_add(r, poly_of(r, next), poly_atom(r, expr_var(r, variable->var)));
    return !poly_any_atom(sum, changes_in_loop, c);
}

static bool cannot_be_repeated(const struct expr *e, const void *data)
{
    const struct counting *c = data;
    const struct variable *variable = e->var ? variable_of(c, e->var) : NULL;
    return (variable && variable->form == FORM_UNKNOWN) || e->op == OP_CALL || e->op == OP_INVOKE;
}

static int count_delayed(const struct counting *c)
{
    int count = 0;
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        count += variable->form == FORM_DELAYED;
    return count;
}

/* Can an iteration compute for itself what the one before left in VARIABLE? */
static bool is_delayed(const struct counting *c, const struct variable *variable)
{
    enum {
        MAX_DELAYED = 4 /* Each may double the size of the next. */
    };
    return expr_size(variable->next, LARGEST_REPEATED) <= LARGEST_REPEATED &&
           count_delayed(c) < MAX_DELAYED && !expr_any(variable->next, cannot_be_repeated, c) &&
           !may_store_to(c->bases, c->loop->body, variable->next);
}

static bool may_wrap(const struct expr *e, const void *data)
{
    const struct counting *c = data;
    const struct variable *variable = e->var ? variable_of(c, e->var) : NULL;
    return variable && variable->form == FORM_LINEAR && !variable->is_exact &&
           variable != c->counter;
}

/* Does E rise or fall by a constant in each iteration, without wrapping around? */
static bool is_sloped(struct counting *c, struct poly p, struct line *line)
{
    return !poly_any_atom(p, may_wrap, c) && line_of(c, p, line) && line->slope.count &&
           poly_degree(line->slope) == 0 && poly_degree(line->start) < MAX_DEGREE - 1 &&
           !expr_may_fault(poly_to_expr(c->r, p));
}

/* Take the length of an inner loop, "max(0, i + 1)", for what it is if it is never negative. */
static struct expr *without_floor(struct region *r, struct expr *e, void *data)
{
    struct counting *c = data;
    struct line length;
    if (e->op != OP_MAX || e->type != TYPE_I64 || !expr_is_integer(e->args[0], 0) ||
        !is_sloped(c, poly_of(r, e->args[1]), &length))
        return e;
    struct expr *zero = expr_index(r, 0);
    struct expr *shortest =
        value_on(r, length, poly_constant_part(length.slope) > 0 ? zero : c->last_index);
    c->requirement = expr_binary(r, OP_AND, c->requirement,
                                 expr_binary(r, OP_OR, expr_binary(r, OP_LESS, c->last_index, zero),
                                             expr_binary(r, OP_GREATER_EQUAL, shortest, zero)));
    return e->args[1];
}

static bool reads_but_to_add(const struct stmt *s, const void *var)
{
    return s->kind == STMT_ASSIGN && stmt_assigned(s) != var &&
           (expr_uses(s->value, var) || expr_uses(s->target, var));
}

/* A sum that nothing else reads is better left as a reduction. */
static bool find_growth(struct counting *c, struct variable *variable)
{
    struct region *r = c->r;
    struct var *var = variable->var;
    if (type_is_float(var->type) || type_size(var->type) < 4 || !c->test->next ||
        !stmt_any(c->loop, reads_but_to_add, var))
        return false;
    struct expr *requirement = c->requirement;
    const struct poly next = poly_of(r, expr_map(r, variable->next, without_floor, c));
    if (is_sloped(c, poly_subtract(r, next, poly_atom(r, expr_var(r, var))), &variable->growth))
        return true;
    c->requirement = requirement;
    return false;
}

void find_other_forms(struct counting *c)
{
    for (bool has_found = true; has_found;) {
        has_found = false;
        FOR_EACH_ITEM (struct variable, variable, c->variables) {
            if (variable->form != FORM_UNKNOWN || !variable->next ||
                !is_exposed(c->loop->body, NULL, variable->var))
                continue;
            if (alternates(c, variable))
                set_form(c, variable, FORM_ALTERNATING);
            else if (is_delayed(c, variable))
                set_form(c, variable, FORM_DELAYED);
            else if (find_growth(c, variable))
                set_form(c, variable, FORM_QUADRATIC);
            has_found |= variable->form != FORM_UNKNOWN;
        }
    }
}

/* INDEX * (INDEX - 1) / 2, also where the product would overflow unless it IS_SMALL. */
static struct poly pairs_below(struct region *r, struct expr *index, bool is_small)
{
    struct expr *one = expr_index(r, 1), *before = expr_binary(r, OP_SUBTRACT, index, one);
    if (is_small)
        return poly_atom(r, expr_binary(r, OP_DIVIDE, expr_binary(r, OP_MULTIPLY, index, before),
                                        expr_index(r, 2)));
    return poly_multiply(r, poly_atom(r, expr_binary(r, OP_SHIFT_RIGHT, index, one)),
                         poly_atom(r, expr_binary(r, OP_BIT_OR, before, one)));
}

/* What VARIABLE, which is linear or quadratic, gains in INDEX iterations. */
static struct poly total_gain(struct region *r, const struct variable *variable, struct expr *index)
{
    if (variable->form == FORM_LINEAR)
        return point_on(r, (struct line){{0}, variable->gain}, index);
    const bool is_small = variable->is_exact && variable->var->type != TYPE_I64;
    return poly_add(r, point_on(r, (struct line){{0}, variable->growth.start}, index),
                    poly_multiply(r, variable->growth.slope, pairs_below(r, index, is_small)));
}

/* The start of iteration INDEX.  IS_IN_RANGE says that the counter has not wrapped around. */
struct moment {
    const struct counting *c;
    struct expr *index;
    bool is_in_range;
};

static struct expr *value_at(struct region *r, struct expr *e, void *data);

static struct expr *accumulated(struct region *r, const struct variable *variable,
                                const struct moment *moment)
{
    const enum type type = variable->var->type;
    struct expr *initial = expr_var(r, variable->initial);
    const struct poly gain = total_gain(r, variable, moment->index);
    if (type == TYPE_POINTER)
        return expr_binary(r, OP_ADD, initial, poly_to_expr(r, gain));
    const struct poly p = poly_add(r, poly_atom(r, initial), gain);
    return variable->is_exact || (moment->is_in_range && variable == moment->c->counter)
               ? expr_convert_fitting(r, type, poly_to_expr(r, p))
               : expr_convert(r, type, poly_to_wrapping_expr(r, p));
}

/* If E is a variable with a form, return its value at the struct moment DATA. */
static struct expr *value_at(struct region *r, struct expr *e, void *data)
{
    const struct moment *moment = data;
    const struct variable *variable = e->var ? variable_of(moment->c, e->var) : NULL;
    if (!variable)
        return e;
    if (variable->form == FORM_LINEAR || variable->form == FORM_QUADRATIC)
        return accumulated(r, variable, moment);

    struct expr *initial = expr_var(r, variable->initial), *one = expr_index(r, 1);
    if (variable->form == FORM_ALTERNATING)
        return expr_select(
            r, expr_binary(r, OP_EQUAL, expr_binary(r, OP_BIT_AND, moment->index, one), one),
            expr_replace(r, variable->next, variable->var, initial), initial);
    struct moment before = {moment->c, expr_binary(r, OP_SUBTRACT, moment->index, one), true};
    return expr_select(r, expr_binary(r, OP_GREATER_EQUAL, moment->index, one),
                       expr_map(r, variable->next, value_at, &before), initial);
}

struct stmt *set_inductions(struct counting *c, struct expr *index, bool is_in_range)
{
    struct region *r = c->r;
    struct stmt *assignments = NULL;
    FOR_EACH_ITEM (struct variable, variable, c->variables) {
        if (variable->form == FORM_UNKNOWN)
            continue;
        struct expr *value =
            value_at(r, expr_var(r, variable->var), &(struct moment){c, index, is_in_range});
        assignments = stmts_join(assignments, stmt_set(r, c->loop->location, variable->var, value));
    }
    return assignments;
}
