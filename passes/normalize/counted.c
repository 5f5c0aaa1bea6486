/* counted.c: find how often each loop runs, from the inside out.

   A test that is linear in the induction variables bounds the loop:

       v0 = v; for (c = first; c <= last; c++) { v = v0 + (c - first) * gain; ... } v = final;

   The old increments stay until they are found dead.  What could wrap around becomes the loop's
   requirement, which the analysis proves or has checked on entry. */
#include "passes/ir/loop.h"
#include "passes/normalize/inductions.h"
#include "passes/normalize/normalize.h"

static bool is_exit_test(const struct stmt *s, const struct stmt *loop)
{
    return s->kind == STMT_IF && !s->otherwise && s->body && s->body->kind == STMT_LEAVE &&
           s->body->label == loop;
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
    return s && is_exit_test(s, loop) && !stmts_any(loop->body, stmt_repeats, loop) ? s : NULL;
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
    struct expr *evaluated = iteration_evaluate(c, test);
    const bool is_safe = evaluated && (c->is_test_certain || !expr_may_fault(evaluated));
    if (!is_safe || !add_bound(c, evaluated))
        c->residue = expr_binary(c->r, OP_AND, c->residue, test);
    c->is_test_certain = false;
}

static bool does_more_than_count(const struct stmt *s, const void *c)
{
    return s->kind == STMT_ASSIGN &&
           (!stmt_assigned(s) || variable_of(c, stmt_assigned(s))->form != FORM_LINEAR);
}

static bool analyse(struct counting *c)
{
    struct region *r = c->r;
    find_inductions(c);
    c->is_test_certain = true;
    for (struct stmt *s = c->loop->body; s != c->test; s = s->next) {
        iteration_execute(c, s);
        c->is_test_certain &= !stmt_jumps_out(s);
    }
    c->residue = c->requirement = expr_integer(r, TYPE_BOOL, 1);
    split_test(c, expr_unary(r, OP_NOT, c->test->value));
    /* "while (k >= n) k -= n" is faster than a division, and says more about k. */
    return c->last_index &&
           (!poly_degree(c->counter->gain) || stmt_any(c->loop, does_more_than_count, c));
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

/* Return FIRST + STEP * INDEX, inside any min or max of INDEX so that common terms cancel. */
static struct expr *counter_at(struct region *r, struct expr *first, int64_t step,
                               struct expr *index)
{
    if (index->op != OP_MIN && index->op != OP_MAX)
        return value_on(
            r, (struct line){poly_modular(r, first, NULL, NULL), poly_constant(r, step)}, index);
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
