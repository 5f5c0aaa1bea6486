/* counted.c: find how often each loop runs, from the inside out.

   One iteration is evaluated symbolically.  A variable that gains the same amount each time is an
   induction variable, and a test that is linear in those bounds the loop:

       v0 = v; for (c = first; c <= last; c++) { v = v0 + (c - first) * gain; ... } v = final;

   So is one whose value follows from those: it lags an iteration behind, alternates, or gains the
   length of a triangle's row.  The old increments stay until they are found dead.  What could wrap
   around becomes the loop's requirement, which the analysis proves or has checked on entry. */
#include "passes/analysis/analysis.h"
#include "passes/ir/poly.h"
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"

enum {
    LARGEST_VALUE = 200,
    LARGEST_REPEATED = 40 /* Of a value that the next iteration computes again. */
};

/* How a variable depends on the number of the iteration. */
enum form {
    FORM_UNKNOWN,
    FORM_LINEAR,      /* k += 2 */
    FORM_QUADRATIC,   /* k += i */
    FORM_ALTERNATING, /* sign = -sign */
    FORM_DELAYED      /* previous = a[i] */
};

/* A value that is linear in the number of the iteration. */
struct line {
    struct poly start, slope;
};

/* A variable that the loop assigns. */
struct variable {
    struct var *var;
    struct expr *value; /* So far, in terms of the values when the iteration began; or null. */
    struct expr *next;  /* Likewise, at the end of the iteration. */
    enum form form;
    bool is_exact; /* Its increments cannot wrap around. */
    struct poly gain;
    struct line growth; /* The gain of a quadratic form. */
    struct var *initial;
};

struct counting {
    struct region *r;
    const struct bases *bases;
    struct stmt *loop;
    struct list variables;
    struct stmt *test;    /* "if (...) leave", directly in the body. */
    bool is_test_certain; /* No jump comes before it. */

    struct variable *counter; /* The induction variable that the test is about. */
    struct expr *last_index;  /* Of the last iteration that passes the test, counting from 0. */
    struct expr *residue;     /* The rest of the test, as written. */
    struct list obligations;
    struct expr *requirement;
};

static struct variable *variable_of(const struct counting *c, const struct var *var)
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

static struct expr *evaluate(struct counting *c, struct expr *e)
{
    if (expr_any(e, is_unknown, c))
        return NULL;
    e = expr_map(c->r, e, current_value, c);
    return expr_size(e, LARGEST_VALUE) > LARGEST_VALUE ? NULL : e;
}

static struct poly poly_of(struct region *r, struct expr *e)
{
    return poly_modular(r, e, NULL, NULL);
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

static void execute(struct counting *c, struct stmt *s);

/* A variable stays known if both arms do the same to it. */
static void execute_branch(struct counting *c, struct stmt *s, struct list assigned)
{
    struct expr **other = NEW_ARRAY(c->r->arena, struct expr *, assigned.count);
    for (int i = 0; i < assigned.count; i++)
        other[i] = variable_of(c, assigned.items[i])->value;
    FOR_EACH_STMT (inner, s->body)
        execute(c, inner);
    for (int i = 0; i < assigned.count; i++) {
        struct variable *variable = variable_of(c, assigned.items[i]);
        struct expr *before = other[i];
        other[i] = variable->value;
        variable->value = before;
    }
    FOR_EACH_STMT (inner, s->otherwise)
        execute(c, inner);
    for (int i = 0; i < assigned.count; i++) {
        struct variable *variable = variable_of(c, assigned.items[i]);
        if (!are_alike(c->r, variable->value, other[i]) || expr_may_fault(variable->value))
            variable->value = NULL;
    }
}

static void execute(struct counting *c, struct stmt *s)
{
    struct list assigned = {0};
    stmt_collect_assigned(c->r, s, &assigned);
    if (s->kind == STMT_IF && s->otherwise) {
        execute_branch(c, s, assigned);
        return;
    }
    struct expr *value = stmt_assigned(s) ? evaluate(c, s->value) : NULL;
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

static bool is_exit_test(const struct stmt *s, const struct stmt *loop)
{
    return s->kind == STMT_IF && !s->otherwise && s->body && s->body->kind == STMT_LEAVE &&
           s->body->label == loop;
}

static bool is_repeat_of(const struct stmt *s, const void *loop)
{
    return s->kind == STMT_REPEAT && s->label == loop;
}

/* The test must come first, but for assignments to scalars, or last. */
static struct stmt *find_test(const struct stmt *loop)
{
    struct stmt *s = loop->body;
    while (s && stmt_assigned(s))
        s = s->next;
    if (s && !is_exit_test(s, loop))
        while (s->next)
            s = s->next;
    return s && is_exit_test(s, loop) && !stmts_any(loop->body, is_repeat_of, loop) ? s : NULL;
}

static bool line_of(struct counting *c, struct poly p, struct line *line)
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

static void require(struct counting *c, enum op op, struct expr *left, int64_t right)
{
    struct expr *test = expr_binary(c->r, op, left, expr_index(c->r, right));
    c->requirement = expr_binary(c->r, OP_AND, c->requirement, test);
}

/* Store in MARGIN what is not negative while the comparison TEST holds; for != and ==, what
   separates its sides. */
static bool margin_of(struct counting *c, struct expr *test, struct list *obligations,
                      struct line *margin)
{
    struct region *r = c->r;
    if (!op_compares(test->op) || type_is_float(test->args[0]->type))
        return false;
    const struct poly left = poly_exact(r, test->args[0], obligations);
    const struct poly right = poly_exact(r, test->args[1], obligations);
    const bool is_upper = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    struct poly gap = is_upper ? poly_subtract(r, right, left) : poly_subtract(r, left, right);
    if (test->op == OP_LESS || test->op == OP_GREATER)
        gap = poly_add(r, gap, poly_constant(r, -1));

    FOR_EACH_ITEM (struct variable, variable, c->variables) {
        if (variable->form != FORM_LINEAR || !expr_uses(test, variable->var))
            continue;
        c->counter = c->counter ? c->counter : variable;
        if (!variable->is_exact) {
            struct expr *atom = expr_var(r, variable->var);
            struct obligation *obligation = NEW(r->arena, struct obligation);
            *obligation = (struct obligation){poly_atom(r, atom), atom->type, atom};
            list_add(r->arena, obligations, obligation);
        }
    }
    FOR_EACH_ITEM (struct obligation, obligation, *obligations)
        if (!line_of(c, obligation->value, margin))
            return false;
    return test->op != OP_EQUAL && line_of(c, gap, margin) && margin->slope.count;
}

/* Make the MARGIN of a != test one that falls to zero, and require that it hits zero exactly. */
static void orient_inequality(struct counting *c, struct line *margin)
{
    struct region *r = c->r;
    const int64_t slope = poly_constant_part(margin->slope), sign = slope < 0 ? 1 : -1;
    margin->start = poly_scale(r, margin->start, sign);
    margin->slope = poly_scale(r, margin->slope, sign);

    struct expr *distance = poly_to_expr(r, margin->start);
    require(c, OP_GREATER_EQUAL, distance, 0);
    if (slope * sign != -1)
        require(c, OP_EQUAL, expr_binary(r, OP_REMAINDER, distance, expr_index(r, -slope * sign)),
                0);
    margin->start = poly_add(r, margin->start, poly_constant(r, -1));
}

/* Bound the loop by TEST if that can be done. */
static bool add_bound(struct counting *c, struct expr *test)
{
    struct region *r = c->r;
    struct list obligations = {0};
    struct line margin;
    struct variable *counter = c->counter;
    const bool is_linear = margin_of(c, test, &obligations, &margin);
    const bool is_steady = is_linear && poly_degree(margin.slope) == 0;
    if (!is_linear ||
        (test->op == OP_NOT_EQUAL ? !is_steady
                                  : is_steady && margin.slope.terms->coefficient > 0)) {
        c->counter = counter;
        return false;
    }

    if (test->op == OP_NOT_EQUAL)
        orient_inequality(c, &margin);
    struct expr *fall = poly_to_expr(r, poly_scale(r, margin.slope, -1));
    require(c, OP_GREATER, fall, 0);
    struct expr *last = expr_binary(r, OP_FLOOR_DIVIDE, poly_to_expr(r, margin.start), fall);
    c->last_index = c->last_index ? expr_binary(r, OP_MIN, c->last_index, last) : last;
    FOR_EACH_ITEM (struct obligation, obligation, obligations)
        list_add(r->arena, &c->obligations, obligation);
    return true;
}

/* Sort the conjuncts of TEST into bounds and the residue. */
static void split_test(struct counting *c, struct expr *test)
{
    if (test->op == OP_AND) {
        split_test(c, test->args[0]);
        split_test(c, test->args[1]);
        return;
    }
    struct expr *evaluated = evaluate(c, test);
    const bool is_safe = evaluated && (c->is_test_certain || !expr_may_fault(evaluated));
    if (!is_safe || !add_bound(c, evaluated))
        c->residue = expr_binary(c->r, OP_AND, c->residue, test);
    c->is_test_certain = false;
}

static void reset_values(struct counting *c)
{
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        variable->value = expr_var(c->r, variable->var);
}

static bool does_more_than_count(const struct stmt *s, const void *c)
{
    return s->kind == STMT_ASSIGN &&
           (!stmt_assigned(s) || variable_of(c, stmt_assigned(s))->form != FORM_LINEAR);
}

static bool analyse(struct counting *c)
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
        execute(c, s);
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        find_gain(c, variable);

    reset_values(c);
    c->is_test_certain = true;
    for (struct stmt *s = c->loop->body; s != c->test; s = s->next) {
        execute(c, s);
        c->is_test_certain &= !stmt_jumps_out(s);
    }
    c->residue = c->requirement = expr_integer(r, TYPE_BOOL, 1);
    split_test(c, expr_unary(r, OP_NOT, c->test->value));
    /* "while (k >= n) k -= n" is faster than a division, and says more about k. */
    return c->last_index &&
           (!poly_degree(c->counter->gain) || stmt_any(c->loop, does_more_than_count, c));
}

static struct poly point_on(struct region *r, struct line line, struct expr *index)
{
    const struct poly factor = poly_of(r, index);
    const bool is_simple = poly_degree(factor) + poly_degree(line.slope) <= MAX_DEGREE;
    const struct poly gain = poly_multiply(r, line.slope, is_simple ? factor : poly_atom(r, index));
    return poly_add(r, line.start, gain);
}

static struct expr *value_on(struct region *r, struct line line, struct expr *index)
{
    return poly_to_expr(r, point_on(r, line, index));
}

/* A line is in range throughout if it is at both ends. */
static void require_no_wrap(struct counting *c, struct expr *passes)
{
    struct region *r = c->r;
    FOR_EACH_ITEM (struct obligation, obligation, c->obligations) {
        struct line line;
        line_of(c, obligation->value, &line);
        const bool is_steady = poly_degree(line.slope) == 0;
        const bool rises = !is_steady || poly_constant_part(line.slope) > 0;
        const bool falls = !is_steady || poly_constant_part(line.slope) < 0;
        struct expr *start = poly_to_expr(r, line.start), *end = value_on(r, line, passes);
        const enum type type = obligation->type;
        if (type != TYPE_I64)
            require(c, OP_GREATER_EQUAL, start, type_min(type));
        if (type != TYPE_I64 && falls)
            require(c, OP_GREATER_EQUAL, end, type_min(type));
        if (type_size(type) < 8)
            require(c, OP_LESS_EQUAL, start, type_max(type));
        if (type_size(type) < 8 && rises)
            require(c, OP_LESS_EQUAL, end, type_max(type));
    }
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

/* Give forms to the variables that follow from the linear ones, and carry a value. */
static void find_other_forms(struct counting *c)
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

/* Return the assignments that give the induction variables their values after INDEX iterations. */
static struct stmt *set_inductions(struct counting *c, struct expr *index, bool is_in_range)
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

/* Return FIRST + STEP * INDEX, inside any min or max of INDEX so that common terms cancel. */
static struct expr *counter_at(struct region *r, struct expr *first, int64_t step,
                               struct expr *index)
{
    if (index->op != OP_MIN && index->op != OP_MAX)
        return value_on(r, (struct line){poly_of(r, first), poly_constant(r, step)}, index);
    return expr_binary(r, (index->op == OP_MIN) == (step > 0) ? OP_MIN : OP_MAX,
                       counter_at(r, first, step, index->args[0]),
                       counter_at(r, first, step, index->args[1]));
}

/* The counter is the user's own variable if that steps by one, and otherwise counts from 0. */
static struct stmt *new_for(struct counting *c, struct expr *last_index)
{
    struct region *r = c->r;
    const struct var *var = c->counter->var;
    const int64_t gain = poly_degree(c->counter->gain) ? 0 : poly_constant_part(c->counter->gain);
    const bool is_own = var->type != TYPE_POINTER && (gain == 1 || gain == -1);
    const char *name =
        is_own || !var->name ? var->name : arena_printf(r->arena, "%s_count", var->name);

    struct expr *first =
        is_own ? expr_convert(r, TYPE_I64, expr_var(r, c->counter->initial)) : expr_index(r, 0);
    const int64_t step = is_own ? gain : 1;
    struct stmt *s = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, name), first,
                              counter_at(r, first, step, last_index), NULL);
    s->step = step;
    s->location = c->loop->location;
    s->loop = c->loop->loop;
    s->loop->name = var->name;
    s->requirement = expr_is_integer(c->requirement, 1) ? NULL : c->requirement;

    struct expr *distance = expr_binary(r, OP_SUBTRACT, expr_var(r, s->var), first);
    if (!is_own && var->name && var->type != TYPE_POINTER) {
        s->var->source = var_new(r, VAR_COUNTER, TYPE_I64, var->name);
        s->var->source->definition = value_on(
            r, (struct line){poly_atom(r, expr_var(r, c->counter->initial)), c->counter->gain},
            distance);
    }
    s->body = set_inductions(c, step > 0 ? distance : expr_unary(r, OP_NEGATE, distance), true);
    return s;
}

/* Unlink the test unless it has a residue, and return a copy of what comes before it. */
static struct stmt *take_test(struct counting *c)
{
    struct stmt *before = NULL, **at = &c->loop->body;
    for (; *at != c->test; at = &(*at)->next)
        if (c->test->next)
            before = stmts_join(before, stmt_copy(c->r, *at));
    c->test->value = expr_unary(c->r, OP_NOT, c->residue);
    if (expr_is_integer(c->residue, 1))
        *at = c->test->next;
    return before;
}

static struct stmt *rewrite(struct counting *c)
{
    struct region *r = c->r;
    struct expr *zero = expr_index(r, 0), *one = expr_index(r, 1);
    struct expr *passes = expr_binary(r, OP_MAX, zero, counter_at(r, one, 1, c->last_index));
    require_no_wrap(c, passes);
    find_other_forms(c);

    /* With the test at the end, the iteration that fails it is a whole one. */
    const bool tests_last = !c->test->next;
    struct stmt *counted = new_for(c, tests_last ? passes : c->last_index);
    struct stmt *last_part = take_test(c);
    counted->body = stmts_join(counted->body, c->loop->body);
    struct expr *iterations = tests_last ? expr_binary(r, OP_ADD, passes, one) : passes;
    counted->next = stmts_join(set_inductions(c, iterations, !tests_last), last_part);

    struct stmt *whole = counted;
    if (stmts_jump_to(counted->body, c->loop)) {
        whole = stmt_block(r, counted);
        stmts_retarget(counted->body, c->loop, whole);
    }
    FOR_EACH_ITEM (struct variable, variable, c->variables)
        if (variable->form != FORM_UNKNOWN)
            whole = stmts_join(
                stmt_set(r, counted->location, variable->initial, expr_var(r, variable->var)),
                whole);
    return whole;
}

static void count_list(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at;) {
        struct stmt *s = *at, *next = s->next;
        count_list(r, &s->body);
        count_list(r, &s->otherwise);
        if (s->kind == STMT_LOOP && !s->loop->stays_uncounted) {
            struct counting c = {.r = r, .bases = bases_find(r), .loop = s, .test = find_test(s)};
            if (c.test && analyse(&c))
                *at = stmts_join(rewrite(&c), next);
        }
        while (*at != next)
            at = &(*at)->next;
    }
}

bool count_loops(struct region *r)
{
    count_list(r, &r->body);
    return true;
}
