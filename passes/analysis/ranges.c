/* ranges.c: an abstract interpretation of the tree, for one subscript at a time.

   Only the variables that the subscript depends on, and the tests of those, are followed.  What
   holds at the start of each iteration of a loop is found in two steps.  Guesses about how far the
   variables have moved since the loop began are dropped until an iteration preserves the rest.
   Then each variable either has its first value or one that such an iteration assigns. */
#include "passes/analysis/ranges.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/facts.h"

enum {
    BUDGET = 400 * 1000, /* For one subscript. */
    MAX_ABANDONED = 4,   /* After spending that so often in one region, it stops trying. */
    MAX_RELATED = 4,     /* With more variables than this, each is only compared with its past. */
    MAX_CASES = 4,       /* Of a result, or of the values that a loop assigns. */
    /* Bounds must be within PLAUSIBLE while the parameters are between the other two. */
    LEAST_TYPICAL = 16,
    GREATEST_TYPICAL = 4096,
    PLAUSIBLE = 1 << 30
};

/* A relevant variable that a loop changes. */
struct variable {
    struct symbol *now;
    struct symbol initial;
    bool is_carried;   /* An iteration may read what an earlier one left. */
    isl_set *assigned; /* The values that it has been given. */
};

/* A loop or block that is being interpreted. */
struct frame {
    struct stmt *stmt;
    struct frame *outer;
    isl_set *at_end, *at_start; /* Where its jumps lead. */
    struct list variables;
    struct symbol last; /* The bound of a STMT_FOR. */
    bool is_trial;      /* Its facts rest on guesses, and must not be seen outside. */
};

struct ranger {
    struct region *r;
    struct symbols symbols;
    const struct access *access;
    struct expr *subscript;
    struct symbol result;
    isl_set *found; /* Null until the access is reached. */
    struct frame *frames;
};

static void add_leaf(struct expr *leaf, void *data)
{
    struct symbols *symbols = data;
    if (!is_relevant(symbols, leaf))
        list_add(symbols->r->arena, &symbols->relevant, leaf);
}

static void add_moving_leaf(struct expr *leaf, void *data)
{
    struct symbols *moving = data;
    if (!expr_is_stable(moving->r, leaf))
        add_leaf(leaf, moving);
}

static bool follows(const struct ranger *g, struct var *var)
{
    return var && is_relevant(&g->symbols, &(struct expr){OP_VAR, var->type, .var = var});
}

/* Does E depend on something relevant that the scopes know nothing about? */
static bool has_moving_leaf(const struct ranger *g, struct expr *e)
{
    struct symbols moving = {.r = g->r};
    visit_leaves(e, add_moving_leaf, &moving);
    FOR_EACH_ITEM (struct expr, leaf, moving.relevant)
        if (is_relevant(&g->symbols, leaf))
            return true;
    return false;
}

static void widen_by_test(struct expr *e, void *data)
{
    struct ranger *g = data;
    if (op_compares(e->op) && has_moving_leaf(g, e))
        visit_leaves(e, add_leaf, &g->symbols);
}

static bool is_truth(const struct expr *e)
{
    return e->type == TYPE_BOOL || (e->op == OP_CONVERT && e->args[0]->type == TYPE_BOOL);
}

static bool carries_followed(const struct ranger *g, struct stmt *loop)
{
    struct list assigned = {0};
    stmt_collect_assigned(g->r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned)
        if (follows(g, var) && is_exposed(loop->body, NULL, var))
            return true;
    return false;
}

/* Make relevant what S relates to something that is. */
static void widen(struct stmt *s, void *data)
{
    struct ranger *g = data;
    stmt_visit_reads(s, widen_by_test, g);
    if (stmt_assigned(s) && is_truth(s->value) && has_moving_leaf(g, s->value))
        add_leaf(s->target, &g->symbols);
    if (follows(g, stmt_assigned(s)))
        visit_leaves(s->value, add_leaf, &g->symbols);
    if (s->kind == STMT_FOR && (follows(g, s->var) || carries_followed(g, s))) {
        add_leaf(expr_var(g->r, s->var), &g->symbols);
        visit_leaves(s->first, add_leaf, &g->symbols);
        visit_leaves(s->last, add_leaf, &g->symbols);
    }
}

static void find_relevant(struct ranger *g)
{
    visit_leaves(g->subscript, add_leaf, &g->symbols);
    for (int known = 0; known < g->symbols.relevant.count;) {
        known = g->symbols.relevant.count;
        stmts_visit(g->r->body, widen, g);
    }
}

static bool changes_directly(const struct stmt *s, const void *data)
{
    const struct expr *e = data;
    if (s->kind != STMT_ASSIGN)
        return e->var && e->var == s->var;
    return e->var ? e->var == s->target->var
                  : s->target->op == OP_LOAD && s->target->access->array == e->access->array;
}

static bool is_changed_by(const struct expr *e, const void *s)
{
    return (e->var || e->op == OP_LOAD) && stmt_any(s, changes_directly, e);
}

static bool is_stale_after(const struct symbol *symbol, const void *s)
{
    return symbol->e && expr_any(symbol->e, is_changed_by, s);
}

static bool is_same(const struct symbol *symbol, const void *other)
{
    return symbol == other;
}

/* Is SYMBOL a copy that none of the FRAMES has made? */
static bool is_dead_copy(const struct symbol *symbol, const void *frames)
{
    for (const struct frame *frame = frames; frame; frame = frame->outer) {
        FOR_EACH_ITEM (struct variable, variable, frame->variables)
            if (symbol == &variable->initial)
                return false;
        if (symbol == &frame->last)
            return false;
    }
    return !symbol->e;
}

static isl_set *unreachable(const struct ranger *g)
{
    return isl_set_complement(facts_none(g->r));
}

static isl_set *either(isl_set *a, isl_set *b)
{
    return facts_simplify(isl_set_union(a, b));
}

static isl_set *in_few_cases(isl_set *facts)
{
    return isl_set_n_basic_set(facts) > MAX_CASES
               ? isl_set_from_basic_set(isl_set_simple_hull(facts))
               : facts;
}

static isl_pw_aff *distance_moved(const struct ranger *g, struct variable *variable)
{
    return isl_pw_aff_sub(symbol_value(g->r, variable->now),
                          symbol_value(g->r, &variable->initial));
}

struct projection {
    const struct frame *frame;
    const struct variable *variable;
};

static bool is_other_moving(const struct symbol *symbol, const void *data)
{
    const struct projection *p = data;
    return symbol != p->variable->now &&
           (is_stale_after(symbol, p->frame->stmt) || is_dead_copy(symbol, p->frame));
}

/* What FACTS say about VARIABLE, in terms that hold throughout the loop of FRAME. */
static isl_set *values_of(isl_set *facts, const struct frame *frame,
                          const struct variable *variable)
{
    return facts_forget(isl_set_copy(facts), is_other_moving,
                        &(struct projection){frame, variable});
}

static void note_assignment(const struct ranger *g, const struct symbol *target, isl_set *facts)
{
    for (const struct frame *frame = g->frames; frame; frame = frame->outer) {
        FOR_EACH_ITEM (struct variable, variable, frame->variables)
            if (variable->now == target && frame->is_trial)
                variable->assigned = either(variable->assigned, values_of(facts, frame, variable));
        if (frame->is_trial)
            return;
    }
}

/* Give TARGET the value VALUE, and forget what S may change. */
static isl_set *assign(struct ranger *g, isl_set *facts, const struct stmt *s, struct expr *target,
                       struct expr *value)
{
    if (value->var == target->var)
        return facts;
    if (value->op == OP_SELECT) {
        isl_set *yes = facts_given(&g->symbols, isl_set_copy(facts), value->args[0], true);
        isl_set *no = facts_given(&g->symbols, facts, value->args[0], false);
        yes = assign(g, yes, s, target, value->args[1]);
        return either(yes, assign(g, no, s, target, value->args[2]));
    }
    struct symbol next = {0}, *symbol = symbol_of(&g->symbols, target);
    facts = facts_forget(facts_equate(&g->symbols, facts, &next, value), is_stale_after, s);
    facts = isl_set_intersect(
        facts, isl_pw_aff_eq_set(symbol_value(g->r, symbol), symbol_value(g->r, &next)));
    facts = facts_forget(facts, is_same, &next);
    note_assignment(g, symbol, facts);
    return facts;
}

static bool is_the_access(const struct expr *e, const void *access)
{
    return e->access == access;
}

/* Note the values of the subscript wherever E, evaluated under FACTS, makes the access. */
static void reach(struct ranger *g, isl_set *facts, struct expr *e)
{
    if (e->access == g->access) {
        isl_set *values = facts_equate(&g->symbols, isl_set_copy(facts), &g->result, g->subscript);
        g->found = g->found ? either(g->found, values) : values;
    }
    for (int i = 0; i < e->arity; i++) {
        if (!expr_any(e->args[i], is_the_access, g->access))
            continue;
        isl_set *own = isl_set_copy(facts);
        if (may_skip_operand(e, i))
            own = facts_given(&g->symbols, own, e->args[0], e->op != OP_OR && i == 1);
        reach(g, own, e->args[i]);
        isl_set_free(own);
    }
}

/* Is no loop on trial from the innermost frame out to END, which is left out? */
static bool is_settled(const struct ranger *g, const struct frame *end)
{
    for (const struct frame *frame = g->frames; frame != end; frame = frame->outer)
        if (frame->is_trial)
            return false;
    return true;
}

static isl_set *jump(struct ranger *g, isl_set *facts, const struct stmt *s)
{
    struct frame *frame = g->frames;
    while (frame->stmt != s->label)
        frame = frame->outer;
    isl_set **there = s->kind == STMT_LEAVE ? &frame->at_end : &frame->at_start;
    if (is_settled(g, frame))
        *there = either(*there, facts_forget(facts, is_dead_copy, frame));
    else
        isl_set_free(facts);
    return unreachable(g);
}

static isl_set *run_list(struct ranger *g, isl_set *facts, struct stmt *first);

/* Return where the counter of FRAME is beyond its bound. */
static isl_set *past_last(struct ranger *g, struct frame *frame)
{
    struct symbol *counter = symbol_of(&g->symbols, expr_var(g->r, frame->stmt->var));
    return affine_comparison(frame->stmt->step > 0 ? OP_GREATER : OP_LESS,
                             symbol_value(g->r, counter), symbol_value(g->r, &frame->last));
}

/* Run one iteration from FACTS, and return those at the start of the next. */
static isl_set *iterate(struct ranger *g, isl_set *facts, struct frame *frame)
{
    struct region *r = g->r;
    struct stmt *loop = frame->stmt;
    isl_set_free(frame->at_end);
    frame->at_start = unreachable(g);
    frame->at_end = loop->kind == STMT_FOR ? isl_set_copy(facts) : unreachable(g);
    if (follows(g, loop->var)) {
        frame->at_end = isl_set_intersect(frame->at_end, past_last(g, frame));
        facts = isl_set_subtract(facts, past_last(g, frame));
    }
    facts = run_list(g, facts, loop->body);
    facts = either(facts, frame->at_start);
    if (!follows(g, loop->var) || !frame->is_trial)
        return facts;
    struct expr *counter = expr_var(r, loop->var);
    struct expr *next = expr_binary(r, OP_ADD, counter, expr_index(r, loop->step));
    return assign(g, facts, stmt_assign(r, loop->location, counter, next), counter, next);
}

static isl_set_list *guess(isl_set_list *guesses, isl_pw_aff *natural)
{
    return isl_set_list_add(guesses, isl_pw_aff_nonneg_set(natural));
}

/* Guess that A has moved no farther than B, in either direction, or than B and another together. */
static isl_set_list *guess_related(const struct ranger *g, isl_set_list *guesses,
                                   struct list carried, struct variable *a, struct variable *b)
{
    isl_pw_aff *lead = isl_pw_aff_sub(distance_moved(g, b), distance_moved(g, a));
    isl_pw_aff *sum = isl_pw_aff_add(distance_moved(g, b), distance_moved(g, a));
    for (int i = list_find(&carried, b) + 1; i < carried.count; i++)
        if (carried.items[i] != a)
            guesses = guess(guesses, isl_pw_aff_add(isl_pw_aff_copy(lead),
                                                    distance_moved(g, carried.items[i])));
    const bool is_first = list_find(&carried, a) < list_find(&carried, b);
    return guess(guess(guesses, lead), is_first ? sum : isl_pw_aff_neg(sum));
}

static isl_set_list *guess_invariants(const struct ranger *g, const struct frame *frame)
{
    isl_set_list *guesses = isl_set_list_alloc(g->r->analysis->ctx, 0);
    struct list carried = {0};
    FOR_EACH_ITEM (struct variable, variable, frame->variables)
        if (variable->is_carried)
            list_add(g->r->arena, &carried, variable);
    FOR_EACH_ITEM (struct variable, a, carried) {
        guesses = guess(guesses, distance_moved(g, a));
        guesses = guess(guesses, isl_pw_aff_neg(distance_moved(g, a)));
        guesses = guess(guesses, symbol_value(g->r, a->now));
        FOR_EACH_ITEM (struct variable, b, carried)
            if (a != b && carried.count <= MAX_RELATED)
                guesses = guess_related(g, guesses, carried, a, b);
    }
    return guesses;
}

/* Drop the GUESSES that FACTS do not imply, and return whether there were any. */
static bool refute(isl_set_list **guesses, isl_set *facts)
{
    const int count = isl_set_list_size(*guesses);
    for (int i = count - 1; i >= 0; i--)
        if (!set_was_empty(isl_set_subtract(isl_set_copy(facts), isl_set_list_get_at(*guesses, i))))
            *guesses = isl_set_list_drop(*guesses, (unsigned)i, 1);
    return isl_set_list_size(*guesses) < count;
}

static isl_set *with_all(isl_set *facts, isl_set_list *guesses)
{
    for (int i = 0; i < isl_set_list_size(guesses); i++)
        facts = isl_set_intersect(facts, isl_set_list_get_at(guesses, i));
    return facts_simplify(facts);
}

/* Return what holds whenever an iteration of FRAME starts, given the FACTS before the first. */
static isl_set *find_invariant(struct ranger *g, isl_set *facts, struct frame *frame)
{
    isl_set_list *guesses = guess_invariants(g, frame);
    refute(&guesses, facts);
    facts = facts_forget(facts, is_stale_after, frame->stmt);
    isl_set *next = NULL;
    frame->is_trial = true;
    do {
        FOR_EACH_ITEM (struct variable, variable, frame->variables) {
            isl_set_free(variable->assigned);
            variable->assigned = unreachable(g);
        }
        isl_set_free(next);
        next = iterate(g, with_all(isl_set_copy(facts), guesses), frame);
    } while (refute(&guesses, next));
    frame->is_trial = false;

    facts = with_all(facts, guesses);
    FOR_EACH_ITEM (struct variable, variable, frame->variables) {
        isl_set *later = isl_set_intersect(in_few_cases(variable->assigned),
                                           in_few_cases(values_of(next, frame, variable)));
        facts = facts_simplify(isl_set_intersect(
            facts, either(isl_pw_aff_zero_set(distance_moved(g, variable)), later)));
    }
    isl_set_list_free(guesses);
    isl_set_free(next);
    return facts;
}

static bool is_read_outside(const struct stmt *loop, const struct var *var)
{
    FOR_EACH_ITEM (struct access, access, var->array->accesses)
        if (!access->is_store && !stmt_encloses(loop, access->stmt))
            return true;
    return false;
}

/* Have FRAME keep the value that VAR has now. */
static isl_set *add_variable(struct ranger *g, isl_set *facts, struct frame *frame, struct var *var,
                             bool is_carried)
{
    struct variable *variable = NEW(g->r->arena, struct variable);
    variable->now = symbol_of(&g->symbols, expr_var(g->r, var));
    variable->is_carried = is_carried;
    list_add(g->r->arena, &frame->variables, variable);
    return facts_equate(&g->symbols, facts, &variable->initial, variable->now->e);
}

/* Return the facts at the start of any iteration of FRAME. */
static isl_set *enter_loop(struct ranger *g, isl_set *facts, struct frame *frame)
{
    struct stmt *loop = frame->stmt;
    struct list assigned = {0};
    stmt_collect_assigned(g->r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        const bool is_carried = is_exposed(loop->body, NULL, var);
        if (follows(g, var) && (is_carried || is_read_outside(loop, var)))
            facts = add_variable(g, facts, frame, var, is_carried);
    }
    if (!follows(g, loop->var))
        return frame->variables.count ? find_invariant(g, facts, frame)
                                      : facts_forget(facts, is_stale_after, loop);

    struct symbol *counter = symbol_of(&g->symbols, expr_var(g->r, loop->var));
    facts = facts_equate(&g->symbols, facts, &frame->last, loop->last);
    facts = facts_equate(&g->symbols, facts, counter, loop->first);
    facts = add_variable(g, facts, frame, loop->var, true);
    if (frame->variables.count > 1)
        return find_invariant(g, facts, frame);
    isl_pw_aff *moved = distance_moved(g, frame->variables.items[0]);
    return isl_set_intersect(facts_forget(facts, is_stale_after, loop),
                             isl_pw_aff_nonneg_set(loop->step > 0 ? moved : isl_pw_aff_neg(moved)));
}

static bool uses_counter(const struct symbol *symbol, const void *counter)
{
    return counter && symbol->e && expr_uses(symbol->e, counter);
}

static isl_set *run_frame(struct ranger *g, isl_set *facts, struct stmt *s)
{
    struct frame *frame = NEW(g->r->arena, struct frame);
    *frame = (struct frame){.stmt = s, .outer = g->frames, .at_end = unreachable(g)};
    g->frames = frame;
    if (s->kind == STMT_BLOCK) {
        facts = run_list(g, facts, s->body);
        frame->at_end = either(frame->at_end, facts);
    } else {
        facts = enter_loop(g, facts_forget(facts, uses_counter, s->var), frame);
        isl_set_free(iterate(g, facts, frame));
    }
    g->frames = frame->outer;
    return facts_forget(facts_forget(frame->at_end, is_dead_copy, g->frames), uses_counter, s->var);
}

static bool assigns_followed(const struct stmt *s, const void *g)
{
    return follows(g, stmt_assigned(s));
}

static isl_set *run(struct ranger *g, isl_set *facts, struct stmt *s)
{
    struct expr *const exprs[] = {s->value, s->target, s->first, s->last};
    if (s == g->access->stmt && is_settled(g, NULL))
        for (size_t i = 0; i < COUNT(exprs); i++)
            if (exprs[i])
                reach(g, facts, exprs[i]);

    const bool leads_there = s != g->access->stmt && stmt_encloses(s, g->access->stmt);
    if (!leads_there && !stmt_jumps_out(s) && !stmt_any(s, assigns_followed, g))
        return facts_forget(facts, is_stale_after, s);
    if (s->kind == STMT_ASSIGN)
        return assign(g, facts, s, s->target, s->value);
    if (stmt_is_jump(s))
        return jump(g, facts, s);
    if (s->kind != STMT_IF)
        return run_frame(g, facts, s);
    isl_set *yes =
        run_list(g, facts_given(&g->symbols, isl_set_copy(facts), s->value, true), s->body);
    return either(yes, run_list(g, facts_given(&g->symbols, facts, s->value, false), s->otherwise));
}

/* Once the access has been reached under settled facts, nothing later matters. */
static isl_set *run_list(struct ranger *g, isl_set *facts, struct stmt *first)
{
    for (struct stmt *s = first; s && !g->found && budget_held(g->r); s = s->next)
        facts = run(g, facts, s);
    return facts;
}

static int counter_depth(const struct scope *scope, const struct symbol *symbol)
{
    for (int depth = 0; depth < scope->depth && symbol->e; depth++)
        if (scope->loops[depth]->var == symbol->e->var)
            return depth;
    return -1;
}

static bool is_transient(const struct symbol *symbol, const void *data)
{
    const struct ranger *g = data;
    return symbol != &g->result && counter_depth(g->access->scope, symbol) < 0 &&
           !(symbol->e && expr_is_invariant(g->r, symbol->e));
}

/* Return FACTS, which have no transient symbols, as a map from the counters to the result. */
static isl_map *as_relation(struct ranger *g, isl_set *facts)
{
    const struct scope *scope = g->access->scope;
    isl_map *map = isl_map_add_dims(isl_map_from_range(facts), isl_dim_in, (unsigned)scope->depth);
    map = isl_map_add_dims(map, isl_dim_out, 1);
    for (int i = isl_map_dim(map, isl_dim_param) - 1; i >= 0 && map; i--) {
        isl_id *id = isl_map_get_dim_id(map, isl_dim_param, (unsigned)i);
        const struct symbol *symbol = isl_id_get_user(id);
        isl_id_free(id);
        const int depth = counter_depth(scope, symbol);
        if (depth < 0 && symbol != &g->result) {
            map = isl_map_set_dim_id(map, isl_dim_param, (unsigned)i,
                                     var_id(g->r, var_derived(g->r, symbol->e, NULL)));
            continue;
        }
        map = isl_map_equate(map, isl_dim_param, i, depth < 0 ? isl_dim_out : isl_dim_in,
                             depth < 0 ? 0 : depth);
        map = isl_map_project_out(map, isl_dim_param, (unsigned)i, 1);
    }
    return isl_map_intersect_domain(map, isl_set_copy(scope->domain));
}

/* Do VALUES, which are taken, stay plausible for parameters of a typical size?  A bound that only
   a type gives would make the array seem to overlap all others. */
static bool is_plausible(isl_set *values)
{
    for (int i = 0; i < isl_set_dim(values, isl_dim_param); i++) {
        values = isl_set_lower_bound_si(values, isl_dim_param, (unsigned)i, LEAST_TYPICAL);
        values = isl_set_upper_bound_si(values, isl_dim_param, (unsigned)i, GREATEST_TYPICAL);
    }
    isl_set *low = isl_set_upper_bound_si(isl_set_copy(values), isl_dim_set, 0, -PLAUSIBLE);
    isl_set *high = isl_set_lower_bound_si(values, isl_dim_set, 0, PLAUSIBLE);
    return set_was_empty(isl_set_union(low, high));
}

static isl_stat add_if_unbounded(isl_basic_set *piece, void *data)
{
    isl_set **parameters = data;
    if (isl_basic_set_is_bounded(piece) == isl_bool_true)
        isl_basic_set_free(piece);
    else
        *parameters = isl_set_union(*parameters, isl_set_params(isl_set_from_basic_set(piece)));
    return isl_stat_ok;
}

/* The parameters for which RELATION is unbounded, such as those that make a mask negative. */
static isl_set *where_unbounded(isl_map *relation)
{
    isl_set *values = isl_map_range(isl_map_copy(relation));
    isl_set *parameters = isl_set_empty(isl_space_params(isl_set_get_space(values)));
    isl_set_foreach_basic_set(values, add_if_unbounded, &parameters);
    isl_set_free(values);
    return parameters;
}

/* Have the entry test what the limits of the symbols took for granted. */
static void assume_limits(struct ranger *g, const char *reason)
{
    struct region *r = g->r;
    FOR_EACH_ITEM (struct symbol, symbol, g->symbols.all) {
        if (!expr_is_invariant(r, symbol->e))
            continue;
        struct var *var = var_derived(r, symbol->e, NULL);
        assume_moderate(r, var);
        if (var->type == TYPE_U64)
            assume(r,
                   expr_binary(r, OP_GREATER_EQUAL, expr_convert(r, TYPE_I64, expr_var(r, var)),
                               expr_index(r, 0)),
                   reason);
    }
}

static isl_map *find_relation(struct ranger *g)
{
    find_relevant(g);
    isl_set_free(run_list(g, facts_none(g->r), g->r->body));
    isl_set *limits = facts_forget(g->symbols.limits, is_transient, g);
    isl_set *found = isl_set_gist(facts_forget(g->found, is_transient, g), limits);
    found = isl_set_drop_unused_params(in_few_cases(facts_simplify(found)));
    return found ? as_relation(g, found) : NULL;
}

isl_map *subscript_range(struct region *r, const struct access *access, int d)
{
    if (!access->stmt || !budget_held(r) || r->analysis->ranges_abandoned == MAX_ABANDONED)
        return NULL;
    budget_renew(r);
    isl_ctx_set_max_operations(r->analysis->ctx, BUDGET);
    struct ranger g = {.r = r,
                       .symbols = {.r = r, .limits = facts_none(r)},
                       .access = access,
                       .subscript = poly_to_expr(r, access->subscripts[d])};
    isl_map *relation = find_relation(&g);
    const bool is_useful =
        relation && is_plausible(isl_map_range(isl_map_copy(relation))) && budget_held(r);
    r->analysis->ranges_abandoned += !budget_held(r);
    budget_renew(r);
    if (!is_useful)
        return isl_map_free(relation);

    const char *reason =
        arena_printf(r->arena, "a subscript of '%s' has no bounds", access->array->name);
    isl_set *unbounded = where_unbounded(relation);
    assume_limits(&g, reason);
    assume_outside(r, isl_set_copy(unbounded), reason);
    return isl_map_intersect_params(relation, isl_set_complement(unbounded));
}
