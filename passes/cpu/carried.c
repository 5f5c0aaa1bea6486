/* carried.c: what the iterations of a loop hand to each other in variables.

   Sums and the like get a partial result in each lane.  A choice, such as a minimum with its
   position, seldom changes anything: vectors test whether it would, and if so the original
   statements run for each lane in order, which settles ties as the original does. */
#include "passes/analysis/model.h"
#include "passes/cpu/widen.h"
#include "passes/transform/unroll.h"

static bool is_shared(const struct var *var)
{
    return var->array && array_is_shared(var->array);
}

static bool has_no_place_in_lanes(const struct expr *e, const void *data)
{
    (void)data;
    return (e->callee && e->callee->kind != CALLEE_PURE) || e->lanes ||
           (e->var && e->var->kind == VAR_STORAGE);
}

static bool is_unknown_stmt(const struct stmt *s, const void *data)
{
    (void)data;
    const bool is_known = s->kind == STMT_ASSIGN || s->kind == STMT_FORGET || s->kind == STMT_IF ||
                          stmt_is_loop(s) || stmt_is_jump(s) ||
                          (s->kind == STMT_BLOCK && !s->value);
    return !is_known || (stmt_assigned(s) && s->target->type == TYPE_LONG_DOUBLE);
}

static bool can_widen(const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_any(s, is_unknown_stmt, NULL) || stmt_any_expr(s, has_no_place_in_lanes, NULL))
            return false;
    return true;
}

struct collection {
    struct region *r;
    struct list vars;
};

static void note_own_vars(struct stmt *s, void *data)
{
    struct collection *c = data;
    if (stmt_assigned(s))
        list_add_once(c->r->arena, &c->vars, stmt_assigned(s));
    FOR_EACH_ITEM (struct var, var, s->locals)
        if (var->kind == VAR_LOCAL)
            list_add_once(c->r->arena, &c->vars, var);
}

/* The variables that the statements from FIRST assign or declare. */
static struct list assigned_in(struct region *r, struct stmt *first)
{
    struct collection c = {.r = r};
    stmts_visit(first, note_own_vars, &c);
    return c.vars;
}

bool prepare_private_lanes(struct lane_body *body)
{
    if (!can_widen(body->code))
        return false;
    const struct list assigned = assigned_in(body->r, body->code);
    FOR_EACH_ITEM (struct var, var, assigned)
        if (!is_shared(var))
            list_add(body->r->arena, &body->privates, var);
    find_divergence(body);
    return true;
}

static bool is_no_accumulation(const struct stmt *s, const void *data)
{
    struct reduction *reduction = (struct reduction *)data;
    const struct var *var = reduction->vars.items[0];
    if (stmt_assigned(s) == var)
        return !is_accumulated(reduction, s->value);
    return stmt_reads(s, var);
}

static void use_partial(struct stmt *s, void *data)
{
    const struct lane_body *body = data;
    const struct lane_sum *sum = body->sums.items[body->sums.count - 1];
    if (stmt_assigned(s) != sum->whole)
        return;
    s->target = expr_var(body->r, sum->partial);
    s->value = accumulation_into(body->r, s->value, sum->whole, s->target);
}

static bool add_sum(struct lane_body *body, struct var *var)
{
    struct region *r = body->r;
    struct lane_sum *sum = NEW(r->arena, struct lane_sum);
    struct reduction *reduction = &sum->reduction;
    *reduction = (struct reduction){.op = OP_VAR, .may_regroup = may_regroup(r, var)};
    list_add(r->arena, &reduction->vars, var);
    if (var->type == TYPE_BOOL || var->type == TYPE_POINTER ||
        stmts_any(body->code, is_no_accumulation, reduction) || reduction->op == OP_VAR)
        return false;
    sum->whole = var;
    sum->partial = var_new(r, VAR_LOCAL, accumulator_type(reduction, var->type), var->name);
    list_add(r->arena, &body->sums, sum);
    list_add(r->arena, &body->varying, sum->partial);
    stmts_visit(body->code, use_partial, body);
    return true;
}

static bool is_listed(const struct expr *e, const void *vars)
{
    return e->var && list_find(vars, e->var) >= 0;
}

static bool is_lazy_hazard(const struct expr *e, const void *carried)
{
    const bool is_lazy = e->op == OP_SELECT || e->op == OP_AND || e->op == OP_OR;
    return (is_lazy || op_may_fault(e)) && expr_any(e, is_listed, carried) && expr_may_fault(e);
}

/* Return what TEST implies, and that is safe with stale values of the CARRIED variables; or null.
 */
static struct expr *screen_of_test(struct region *r, struct expr *test, const struct list *carried)
{
    if (test->op == OP_AND && expr_any(test->args[0], is_listed, carried))
        return screen_of_test(r, test->args[0], carried);
    if (test->op == OP_AND) {
        struct expr *rest = screen_of_test(r, test->args[1], carried);
        return rest ? expr_binary(r, OP_AND, test->args[0], rest) : NULL;
    }
    const bool is_seldom =
        expr_any(test, is_listed, carried) || (test->op == OP_EQUAL && expr_is_stable(r, test));
    return is_seldom && !expr_any(test, is_lazy_hazard, carried) && !expr_sets_errno(r, test)
               ? test
               : NULL;
}

/* Return a test that holds if S changes anything, or null. */
static struct expr *change_by(struct region *r, const struct stmt *s)
{
    if (s->kind != STMT_ASSIGN)
        return s->kind == STMT_IF && !s->otherwise ? s->value : NULL;
    const struct expr *e = as_selection(r, s->value);
    if (e->op != OP_SELECT || expr_sets_errno(r, e))
        return NULL;
    if (e->args[2]->var == s->target->var)
        return e->args[0];
    if (e->args[1]->var != s->target->var)
        return NULL;
    if (s->value != e && !type_is_float(e->type))
        return expr_binary(r, e->args[0]->op, e->args[2], e->args[1]);
    return expr_unary(r, OP_NOT, e->args[0]);
}

static bool does_more_than_choose(const struct stmt *s, const void *carried)
{
    return s->kind != STMT_IF &&
           (!stmt_assigned(s) || !is_listed(s->target, carried) || s->times.count);
}

static void count_mention(struct expr *e, void *counts)
{
    if (e->var)
        ((int *)counts)[e->var->id]++;
}

/* Does one of the CARRIED variables occur both in the statements FIRST to LAST and elsewhere? */
static bool is_torn(const struct lane_body *body, const struct list *carried, struct stmt *first,
                    const struct stmt *last)
{
    int *inside = NEW_ARRAY(body->r->arena, int, body->r->vars.count);
    int *all = NEW_ARRAY(body->r->arena, int, body->r->vars.count);
    for (struct stmt *s = first; s != last->next; s = s->next)
        stmt_visit_exprs(s, count_mention, inside);
    stmts_visit_exprs(body->code, count_mention, all);
    FOR_EACH_ITEM (struct var, var, *carried)
        if (inside[var->id] && inside[var->id] != all[var->id])
            return true;
    return false;
}

/* Make a screen of the statements from *AT that share CARRIED variables. */
static bool add_screen(struct lane_body *body, const struct list *carried, struct stmt **at)
{
    struct region *r = body->r;
    struct screen *screen = NEW(r->arena, struct screen);
    struct stmt *last = *at;
    for (;; last = last->next) {
        struct expr *change = last ? change_by(r, last) : NULL;
        struct expr *test = change ? screen_of_test(r, change, carried) : NULL;
        if (!test || stmt_any(last, does_more_than_choose, carried))
            return false;
        if (!screen->test || !expr_same_value(screen->test, test))
            screen->test = screen->test ? expr_binary(r, OP_OR, screen->test, test) : test;
        if (!is_torn(body, carried, *at, last))
            break;
    }
    struct stmt *block = stmt_block(r, *at);
    block->next = last->next;
    last->next = NULL;
    screen->block = *at = block;
    list_add(r->arena, &body->screens, screen);
    return true;
}

static bool find_screens(struct lane_body *body, const struct list *carried, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        if (!stmt_any_expr(s, is_listed, carried) || add_screen(body, carried, at))
            continue;
        if ((s->kind != STMT_BLOCK && s->kind != STMT_IF) ||
            (s->value && expr_any(s->value, is_listed, carried)) ||
            !find_screens(body, carried, &s->body) || !find_screens(body, carried, &s->otherwise))
            return false;
    }
    return true;
}

/* How often an iteration may call functions that set errno, and which. */
struct errors {
    const struct lane_body *body;
    int calls;
    bool is_timed, is_only_domain;
};

static void note_failing_call(struct expr *e, void *data)
{
    struct errors *errors = data;
    if (e->function && e->function->errors) {
        errors->calls++;
        errors->is_only_domain &= e->function->errors == C2CUDA_ERROR_DOMAIN;
    }
}

static void note_errors(struct stmt *s, void *data)
{
    struct errors *errors = data;
    const int before = errors->calls;
    if (stmt_is_loop(s))
        stmts_visit_exprs(s->body, note_failing_call, errors);
    stmt_visit_reads(s, note_failing_call, errors);
    bool is_timed = stmt_is_loop(s) || errors->calls == before;
    FOR_EACH_ITEM (struct expr, time, s->times)
        is_timed |= expr_uses(time, errors->body->lane);
    errors->is_timed &= is_timed;
}

/* Would errno end as it does in the original order? */
static bool keeps_errno(const struct lane_body *body, bool is_reversed)
{
    struct errors errors = {body, 0, true, true};
    if (body->r->options.sets_errno)
        stmts_visit(body->code, note_errors, &errors);
    return errors.is_timed || errors.is_only_domain || (errors.calls <= 1 && !is_reversed);
}

/* Where an iteration of LOOP reaches ARRAY: from BASE + LOW to BASE + HIGH. */
struct reach {
    struct region *r;
    const struct stmt *loop;
    const struct array *array;
    struct poly base;
    int64_t low, high;
    bool is_found, is_unknown;
};

struct offsets {
    struct region *r;
    const struct stmt *loop;
    struct poly index;
    int64_t low, high;
};

/* Copies of one statement share their counters, and may have other limits. */
static bool shares_counter(const struct stmt *s, const void *data)
{
    const struct stmt *loop = data;
    return s != loop && s->kind == STMT_FOR && s->var == loop->var;
}

/* Move the counter of S, if it has constant limits, out of the index and into its range. */
static void take_counter(struct stmt *s, void *data)
{
    struct offsets *offsets = data;
    struct region *r = offsets->r;
    int64_t least, most;
    if (s->kind != STMT_FOR || !has_constant_limits(s, &least, &most) ||
        stmt_any(offsets->loop, shares_counter, s))
        return;
    struct expr *counter = expr_var(r, s->var);
    const int64_t factor = poly_constant_part(poly_coefficient(r, offsets->index, counter));
    if (type_wrap(TYPE_I16, factor) != factor)
        return;
    offsets->index = poly_subtract(r, offsets->index, poly_scale(r, poly_atom(r, counter), factor));
    offsets->low += factor * (factor > 0 ? least : most);
    offsets->high += factor * (factor > 0 ? most : least);
}

static void extend_reach(struct expr *e, void *data)
{
    struct reach *reach = data;
    struct region *r = reach->r;
    if (e->op != OP_LOAD || e->access->array != reach->array)
        return;
    const struct poly index = poly_modular(r, e->args[0], NULL, NULL);
    const int64_t constant = poly_constant_part(index);
    struct offsets offsets = {r, reach->loop, poly_subtract(r, index, poly_constant(r, constant)),
                              constant, constant};
    stmts_visit(reach->loop->body, take_counter, &offsets);
    reach->is_unknown |= e->lanes || type_wrap(TYPE_I32, constant) != constant ||
                         (reach->is_found && !poly_equal(reach->base, offsets.index));
    reach->low = reach->is_found && reach->low < offsets.low ? reach->low : offsets.low;
    reach->high = reach->is_found && reach->high > offsets.high ? reach->high : offsets.high;
    reach->base = offsets.index;
    reach->is_found = true;
}

static bool changes_within(const struct expr *e, const void *data)
{
    const struct stmt *loop = data;
    return e->var != loop->var && !is_fixed_in(loop, e);
}

/* Is S a store to an array where the stretches that the iterations reach might overlap? */
static bool may_conflict(const struct stmt *s, const void *data)
{
    struct reach reach = *(const struct reach *)data;
    if (s->kind != STMT_ASSIGN || s->target->op != OP_LOAD)
        return false;
    reach.array = s->target->access->array;
    stmts_visit_exprs(reach.loop->body, extend_reach, &reach);
    const struct poly step =
        poly_coefficient(reach.r, reach.base, expr_var(reach.r, reach.loop->var));
    return reach.is_unknown || !reach.array->is_uniform || poly_degree(step) > 0 ||
           reach.high < reach.low || poly_content(step) <= reach.high - reach.low ||
           poly_any_atom(reach.base, changes_within, reach.loop);
}

static bool stores_apart(struct region *r, const struct stmt *loop)
{
    return !stmts_any(loop->body, may_conflict, &(struct reach){.r = r, .loop = loop});
}

bool is_free_in_memory(struct region *r, const struct stmt *loop)
{
    return loop->role != ROLE_PLAIN ||
           (loop->loop && loop->loop->why == WHY_NONE && !loop->loop->tallies.count) ||
           stores_apart(r, loop);
}

bool prepare_lanes(struct lane_body *body, const struct stmt *root, const struct stmt *loop)
{
    struct region *r = body->r;
    *body = (struct lane_body){.r = r, .lane = loop->var, .code = stmts_copy(r, loop->body)};
    if (!can_widen(body->code) ||
        !dissolve_storage(r, &body->code, root, loop, stores_apart(r, loop)) ||
        !keeps_errno(body, loop->step < 0))
        return false;
    struct list carried = {0};
    const struct list assigned = assigned_in(r, body->code);
    FOR_EACH_ITEM (struct var, var, assigned) {
        const bool is_private =
            !is_shared(var) &&
            (stmts_declare(body->code, var) ||
             (!is_exposed(body->code, NULL, var) && !is_live_after(root, loop, var)));
        if (is_private)
            list_add(r->arena, &body->privates, var);
        else if (is_shared(var) || !add_sum(body, var))
            list_add(r->arena, &carried, var);
    }
    /* Lanes always count up. */
    if ((carried.count && loop->step < 0) || !find_screens(body, &carried, &body->code))
        return false;
    find_divergence(body);
    return true;
}
