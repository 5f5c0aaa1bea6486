/* folds.c: contractions, found by what their operands depend on. */
#include "passes/transform/folds.h"

#include "passes/transform/accumulate.h"

enum {
    LARGEST_STEP = 200, /* In nodes, with its temporaries written out. */
    MOST_STATES = 4,
    MOST_OPERANDS = 4 /* Of each kind. */
};

static bool is_own(const struct expr *e, const void *fold)
{
    return e->var && list_find(&((const struct fold *)fold)->locals, e->var) >= 0;
}

static bool is_long_loop(const struct stmt *s)
{
    return s->kind == STMT_FOR && !loop_is_short(s);
}

/* Cut BODY at its one long loop. */
static bool split_body(struct region *r, struct fold *fold, struct stmt *body)
{
    fold->before = without_blocks(r, body, &fold->locals);
    struct stmt **at = &fold->before;
    while (*at && !is_long_loop(*at))
        at = &(*at)->next;
    if (!*at || !(*at)->body)
        return false;
    fold->loop = *at;
    fold->after = fold->loop->next;
    fold->loop->next = *at = NULL;
    fold->loop->body = without_blocks(r, fold->loop->body, &fold->locals);
    FOR_EACH_STMT (s, fold->after)
        if (is_long_loop(s))
            return false;
    FOR_EACH_STMT (s, fold->loop->body)
        if (s->kind != STMT_ASSIGN)
            return false;
    return true;
}

/* Do the corners of a rectangle of points show the extremes of BOUND? */
static bool is_orderly(const struct region *r, const struct fold *fold, const struct expr *bound)
{
    return expr_is_stable(r, bound) && expr_trend(bound, fold->row) != TREND_UNKNOWN &&
           expr_trend(bound, fold->lane) != TREND_UNKNOWN;
}

/* Keep the element that the statement S of the loop stores to in a local, if it stays the same. */
static bool hoist_element(struct region *r, struct fold *fold, const struct stmt *s)
{
    struct held_element held;
    if (!hold_element(r, fold->loop, s, &held))
        return false;
    list_add(r->arena, &fold->locals, held.sum->var);
    struct expr *has_steps = expr_binary(
        r, OP_OR, expr_convert(r, TYPE_BOOL, expr_var(r, fold->has_steps)), held.has_work);
    struct expr *start =
        expr_select(r, has_steps, held.element, expr_convert(r, held.sum->type, expr_index(r, 0)));
    struct stmt *store = stmt_assign(r, s->location, held.element, held.sum);
    fold->before = stmts_join(fold->before, stmt_assign(r, s->location, held.sum, start));
    fold->after = stmts_join(stmt_if(r, s->location, has_steps, store, NULL), fold->after);
    return true;
}

/* Run one step symbolically. */
static bool find_states(struct region *r, struct fold *fold)
{
    struct list values = {0};
    FOR_EACH_STMT (s, fold->loop->body) {
        struct expr *value = with_bindings(r, s->value, values);
        if (expr_size(value, LARGEST_STEP) > LARGEST_STEP || expr_sets_errno(r, value))
            return false;
        set_binding(r, &values, s->target->var, value);
    }
    FOR_EACH_ITEM (struct var, var, fold->locals) {
        const struct binding *binding = binding_of(values, var);
        if (is_exposed(fold->loop, NULL, var) || is_exposed(fold->after, NULL, var))
            set_binding(r, &fold->states, var, binding ? binding->value : expr_var(r, var));
    }
    return fold->states.count <= MOST_STATES;
}

/* The operands that E would be among, or null if it differs from point to point. */
static struct list *operands_like(struct fold *fold, const struct expr *e)
{
    if (expr_any(e, is_own, fold))
        return NULL;
    if (!expr_uses(e, fold->lane))
        return &fold->row_operands;
    return expr_uses(e, fold->row) ? NULL : &fold->lane_operands;
}

/* Return E with a variable for each operand.  Where E is LAZY, one that may fault stays as it is,
   unless the step has needed it already. */
static struct expr *take_operands(struct region *r, struct fold *fold, struct expr *e, bool is_lazy)
{
    if (expr_is_invariant(r, e) && !expr_may_fault(e))
        return e;
    struct list *operands = e->type == TYPE_BOOL ? NULL : operands_like(fold, e);
    if (operands) {
        FOR_EACH_ITEM (struct binding, operand, *operands)
            if (expr_same_value(operand->value, e))
                return expr_var(r, operand->var);
        if (is_lazy && expr_may_fault(e))
            return e;
        return expr_var(r, set_binding(r, operands, var_new(r, VAR_LOCAL, e->type, NULL), e)->var);
    }
    if (e->op == OP_LOAD)
        return e;
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = take_operands(r, fold, e->args[i], is_lazy || may_skip_operand(e, i));
    return expr_rebuild(r, e, args);
}

/* Is E something that the register tile cannot have? */
static bool is_foreign(const struct expr *e, const void *data)
{
    const struct fold *fold = data;
    return op_may_fault(e) ||
           (e->var && !var_is_constant(e->var) && !is_own(e, fold) &&
            !binding_of(fold->row_operands, e->var) && !binding_of(fold->lane_operands, e->var));
}

static bool find_operands(struct region *r, struct fold *fold)
{
    FOR_EACH_ITEM (struct binding, state, fold->states) {
        state->value = take_operands(r, fold, state->value, false);
        if (expr_any(state->value, is_foreign, fold))
            return false;
    }
    return fold->row_operands.count && fold->row_operands.count <= MOST_OPERANDS &&
           fold->lane_operands.count && fold->lane_operands.count <= MOST_OPERANDS;
}

static bool is_in_short_loop(const struct expr *e, const void *data)
{
    (void)data;
    const struct scope *scope = e->op == OP_LOAD ? e->access->scope : NULL;
    for (int k = 1; scope && k <= 3 && k <= scope->depth; k++)
        if (loop_is_short(scope->loops[scope->depth - k]))
            return true;
    return false;
}

static bool cannot_be_outlined(const struct expr *e, const void *data)
{
    (void)data;
    return e->callee || (e->var && e->var->kind == VAR_STORAGE) ||
           (e->access && e->access->array->kind == ARRAY_STORAGE);
}

static bool is_jump_or_failure(const struct stmt *s)
{
    return stmt_jumps_out(s) || (s->kind == STMT_BLOCK && s->value);
}

static bool has_plain_steps(struct region *r, struct fold *fold)
{
    struct stmt *loop = fold->loop;
    if (loop->step == -1)
        loop_count_upwards(r, loop);
    if (loop->step != 1 || !is_orderly(r, fold, loop->first) || !is_orderly(r, fold, loop->last) ||
        stmt_any_expr(loop, is_in_short_loop, NULL))
        return false;
    FOR_EACH_STMT (s, loop->body)
        if (!is_own(s->target, fold) && !hoist_element(r, fold, s))
            return false;
    return true;
}

bool find_fold(struct region *r, struct var *row, struct var *lane, const struct stmt *body,
               struct fold *fold)
{
    for (const struct stmt *s = body; s; s = s->next)
        if (is_jump_or_failure(s) || stmt_any_expr(s, cannot_be_outlined, NULL))
            return false;
    *fold = (struct fold){
        .row = row, .lane = lane, .has_steps = var_new(r, VAR_COUNTER, TYPE_I64, "has_steps")};
    return split_body(r, fold, stmts_copy(r, body)) && has_plain_steps(r, fold) &&
           find_states(r, fold) && find_operands(r, fold);
}
