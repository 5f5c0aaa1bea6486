/* apply.c: each rule in turn is tried at every statement, outermost first, and the whole round is
   repeated until it changes nothing. */
#include "passes/rules/apply.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/normalize/normalize.h"
#include "passes/rules/legality.h"
#include "passes/rules/stand_in.h"
#include "passes/rules/tidy.h"
#include "passes/rules/trust.h"

enum {
    MOST_STEPS = 100, /* Applications in one piece. */
    /* The work of matching one rule at one statement, and what each whole match costs of that. */
    FUEL = 20000,
    FUEL_FOR_MATCH = 200
};

struct rewriter {
    struct region *r;
    struct trial trial;
    struct stmt **at; /* The link to the statement that is being tried. */
    int steps, largest_size;
    bool is_finished;
    struct var *turn; /* See stand_in.h. */
};

static struct location location_of(const struct match *m)
{
    const struct stmt *s = m->run.first;
    while (s->kind == STMT_BLOCK && s->body)
        s = s->body;
    return s->location.file ? s->location : m->r->location;
}

static bool is_about(const struct remark *remark, const struct match *m)
{
    return remark->rule == m->rule->source && remark->location.handle == location_of(m).handle;
}

/* An application takes the place of what was declined there before. */
static void add_remark(const struct match *m, enum why why, const char *text)
{
    struct region *r = m->r;
    const struct rule_source *source = m->rule->source;
    struct remark *remark = NEW(r->arena, struct remark);
    *remark = (struct remark){why, location_of(m),
                              arena_printf(r->arena, "%s %s", source->title, text), NULL, source};
    FOR_EACH_ITEM (struct remark, earlier, r->rule_remarks) {
        if (earlier->why != WHY_NONE && is_about(earlier, m)) {
            *earlier = *remark;
            return;
        }
    }
    list_add(r->arena, &r->rule_remarks, remark);
}

/* Only the first cause at each place is given.  Return false. */
static bool decline(const struct match *m, const char *cause)
{
    FOR_EACH_ITEM (struct remark, remark, m->r->rule_remarks)
        if (is_about(remark, m))
            return false;
    add_remark(m, WHY_RULE, arena_printf(m->r->arena, "is not applied: %s", cause));
    return false;
}

static bool is_written_out(const struct binding *binding)
{
    const enum node_kind kind = binding->key->kind;
    return kind == NODE_FOR || kind == NODE_IF || kind == NODE_ASSIGN;
}

static void inherit(struct region *r, struct list *rules, const struct stmt *s)
{
    for (int i = 0; s->rules && i < s->rules->count; i++)
        list_add_once(r->arena, rules, s->rules->items[i]);
}

/* The rules that made the statements which M starts with or spells out. */
static struct list *ancestry_of(const struct match *m)
{
    struct list *rules = NEW(m->r->arena, struct list);
    FOR_EACH_IN_RUN (s, m->run)
        inherit(m->r, rules, s);
    FOR_EACH_BINDING (binding, m)
        if (is_written_out(binding))
            inherit(m->r, rules, binding->run.first);
    return rules;
}

static bool is_stand_in(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_stand_in(s);
}

/* Why the matched code cannot even be looked at, or null. */
static const char *early_obstacle(const struct match *m)
{
    FOR_EACH_BINDING (binding, m)
        if (binding->key->kind == NODE_FOR && binding->run.first->kind != STMT_FOR)
            return arena_printf(m->r->arena, "the loop at line %d is not counted",
                                binding->run.first->location.line);
    return run_any(m->run, is_stand_in, NULL) ? "the code holds another rule's unchecked result"
                                              : NULL;
}

static void check_premises(struct builder *b)
{
    FOR_EACH_BINDING (binding, b->m) {
        FOR_EACH_IN_RUN (s, binding->run)
            if (node_is_code(binding->key) && stmt_jumps_out(s))
                give_up(b, "a jump leaves the statement at line %d", s->location.line);
        if (binding->obligations.count &&
            !discharge(b->r, twin_of(b->trial, binding->run.first)->scope, binding->obligations))
            give_up(b, "a subscript at line %d may wrap around", binding->run.first->location.line);
    }
}

static int nesting_of(const struct stmt *first)
{
    int deepest = 0;
    for (const struct stmt *s = first; s; s = s->next) {
        const int body = nesting_of(s->body) + stmt_is_loop(s), other = nesting_of(s->otherwise);
        deepest = body > deepest ? body : deepest;
        deepest = other > deepest ? other : deepest;
    }
    return deepest;
}

/* The limit that putting RESULT in place of M would pass, or null. */
static const char *limit_reached(const struct rewriter *w, const struct match *m,
                                 struct stmt *result)
{
    int nesting = nesting_of(result), size = stmts_size(w->r->body) + stmts_size(result);
    for (const struct stmt *s = m->run.first->parent; s; s = s->parent)
        nesting += stmt_is_loop(s);
    FOR_EACH_IN_RUN (s, m->run)
        size -= stmt_size(s);
    if (nesting > MAX_NESTING)
        return arena_printf(w->r->arena, "loops would be nested more than %d deep", MAX_NESTING);
    if (size > w->largest_size || w->r->loops.count > MAX_LOOPS)
        return "the code would grow too large";
    return w->steps < MOST_STEPS
               ? NULL
               : arena_printf(w->r->arena, "the limit of %d steps is reached", MOST_STEPS);
}

/* Has the result other loops than the pattern, or another order? */
static bool moves_loops(const struct builder *b, enum standing standing)
{
    struct list matched = {0};
    FOR_EACH_BINDING (binding, b->m)
        if (binding->key->kind == NODE_FOR)
            list_add(b->r->arena, &matched, binding->run.first);
    int left = matched.count;
    FOR_EACH_ITEM (struct stmt, s, b->made)
        if (s->kind == STMT_FOR && (!left || !same_control(b->r, s, matched.items[--left])))
            return true;
    return standing == STANDING_REORDERED || left;
}

struct adoption {
    struct region *r;
    struct list matched, seen; /* struct loop */
    bool keeps_order, stays_whole;
};

static void note_loop(struct stmt *s, void *data)
{
    struct adoption *a = data;
    if (s->loop) {
        list_add(a->r->arena, &a->matched, s->loop);
        s->loop->is_replaced = true;
    }
}

/* A loop that the result has twice, or that is new, gets a verdict of its own. */
static void adopt_loop(struct stmt *s, void *data)
{
    struct adoption *a = data;
    if (!s->loop)
        return;
    if (list_find(&a->seen, s->loop) >= 0) {
        struct stmt alone = {.loop = s->loop};
        stmts_give_own_loops(a->r, &alone);
        s->loop = alone.loop;
    }
    if (list_find(&a->matched, s->loop) < 0)
        list_add(a->r->arena, &a->r->loops, s->loop);
    list_add(a->r->arena, &a->seen, s->loop);
    s->loop->is_replaced = false;
    s->loop->keeps_order |= a->keeps_order;
    s->loop->stays_whole |= a->stays_whole;
}

/* Is a loop outermost in RESULT that is not so in M? */
static bool exposes_loop(const struct match *m, const struct stmt *result)
{
    for (const struct stmt *s = result; s; s = s->next) {
        bool was_outermost = !s->loop;
        FOR_EACH_IN_RUN (original, m->run)
            was_outermost |= original->loop == s->loop;
        if (!was_outermost)
            return true;
    }
    return false;
}

static void adopt_loops(const struct builder *b, struct stmt *result, bool keeps_order)
{
    struct adoption a = {.r = b->r, .keeps_order = keeps_order, .stays_whole = b->has_own_control};
    FOR_EACH_IN_RUN (s, b->m->run)
        stmt_visit(s, note_loop, &a);
    stmts_visit(result, adopt_loop, &a);
    /* The clause speaks of the outermost loops as the user wrote them. */
    const bool is_outermost = !twin_of(b->trial, b->m->run.first)->scope->depth;
    if (is_outermost && (keeps_order || exposes_loop(b->m, result)) && a.seen.count)
        b->r->options.independent = false;
}

static void commit(struct rewriter *w, const struct builder *b, struct stmt *result,
                   enum standing standing)
{
    struct region *r = w->r;
    const struct match *m = b->m;
    const bool needs_stand_in =
        standing == STANDING_TRUSTED && (b->acts || !repeats_stores(b, result));
    adopt_loops(b, result, moves_loops(b, standing));
    if (b->acts && !w->turn)
        w->turn = var_new(r, VAR_LOCAL, TYPE_I32, "turn");
    if (needs_stand_in)
        result = with_stand_in(r, result, m->run, b->acts ? w->turn : NULL);

    struct list *rules = ancestry_of(m);
    list_add_once(r->arena, rules, (void *)m->rule->source);
    FOR_EACH_ITEM (struct stmt, s, b->made)
        s->rules = rules;
    FOR_EACH_STMT (s, result)
        s->rules = rules;
    *w->at = stmts_join(result, m->run.last->next);
    separate_counters(r);
    number_statements(r);
    r->options.is_loose |= standing == STANDING_TRUSTED && (b->acts || m->rule->regroups);
    r->is_rewritten = true;
    w->steps++;
}

static const char *account_of(const struct rule *rule, enum standing standing)
{
    if (standing != STANDING_TRUSTED)
        return "is applied, and keeps every dependence";
    return rule->regroups ? "is applied on your word, and regroups sums; C2CUDA_VERIFY=1 tests it"
                          : "is applied on your word; C2CUDA_VERIFY=1 tests it";
}

static bool try_match(struct rewriter *w, const struct match *m)
{
    struct region *r = w->r;
    struct builder b = {.r = r, .m = m, .trial = &w->trial};
    budget_renew(r);
    const struct list conditions = build_conditions(&b);
    check_premises(&b);
    struct stmt *result = b.obstacle ? NULL : build_result(&b);
    const char *limit = b.obstacle ? NULL : limit_reached(w, m, result);
    if (limit) {
        add_remark(m, WHY_RULE, arena_printf(r->arena, "is not applied: %s", limit));
        w->is_finished = w->steps == MOST_STEPS;
        return w->is_finished;
    }
    const enum standing standing = b.obstacle ? STANDING_TRUSTED : judge_result(&b, result);
    if (standing == STANDING_TRUSTED)
        check_variables(&b, result);
    if (!budget_held(r) || b.obstacle)
        return decline(m, budget_held(r) ? b.obstacle : "its analysis needs too much work");

    add_remark(m, WHY_NONE, account_of(m->rule, standing));
    commit(w, &b, result, standing);
    trial_close(&w->trial, true);
    FOR_EACH_ITEM (struct assumption, condition, conditions)
        assume(r, condition->holds, condition->reason);
    w->is_finished = !budget_held(r);
    return true;
}

static bool accept(struct match *m)
{
    struct rewriter *w = m->data;
    if (!m->rule->repeats && list_find(ancestry_of(m), m->rule->source) >= 0)
        return false;
    m->fuel -= FUEL_FOR_MATCH;
    if (early_obstacle(m))
        return decline(m, early_obstacle(m));
    trial_open(&w->trial);
    if (w->r->must_restart)
        return w->is_finished = true;
    return w->trial.failure ? decline(m, w->trial.failure) : try_match(w, m);
}

static bool try_at(struct rewriter *w, const struct rule *rule, struct stmt **at)
{
    struct match m = {.r = w->r, .rule = rule, .fuel = FUEL, .accept = accept, .data = w};
    w->at = at;
    return !w->is_finished && match_at(&m, *at);
}

static void scan(struct rewriter *w, const struct rule *rule, struct stmt **list)
{
    for (struct stmt **at = list; *at;) {
        if (stmt_is_stand_in(*at)) {
            at = &(*at)->next;
        } else if (!try_at(w, rule, at)) {
            scan(w, rule, &(*at)->body);
            scan(w, rule, &(*at)->otherwise);
            at = &(*at)->next;
        }
    }
}

static void rewrite(struct rewriter *w)
{
    struct region *r = w->r;
    tidy_nests(r, &r->body);
    separate_counters(r);
    number_statements(r);
    for (int steps = -1; steps < w->steps;) {
        steps = w->steps;
        FOR_EACH_ITEM (struct rule, rule, r->options.rules->rules)
            scan(w, rule, &r->body);
    }
    trial_close(&w->trial, false);
}

static bool is_evaluated_on_entry(const struct region *r, const struct expr *e)
{
    return e->arity && expr_may_fault(e) && expr_is_invariant(r, e);
}

/* A bound that has moved outwards may divide where the original did not.  The entry can do that. */
static void guard_bounds(struct stmt *s, void *r)
{
    struct expr **const tested[] = {&s->first, &s->last, &s->value};
    for (size_t i = 0; s->rules && s->kind != STMT_ASSIGN && i < COUNT(tested); i++)
        if (*tested[i] && is_evaluated_on_entry(r, *tested[i]))
            *tested[i] = expr_once(r, *tested[i], NULL);
}

static void finish(const struct rewriter *w)
{
    struct region *r = w->r;
    if (w->turn)
        r->body = stmts_join(stmt_set(r, r->location, w->turn, expr_zero(r, TYPE_I32)), r->body);
    stmts_visit(r->body, guard_bounds, r);
    simplify(r);
    FOR_EACH_ITEM (struct var, var, r->rule_functions)
        if (var->slot < 0 && stmts_use(r->body, var))
            region_add_slot(r, var);
}

/* A region that no rule changes is left exactly as it was. */
bool apply_rules(struct region *r)
{
    if (!r->options.rules || r->options.is_port)
        return true;
    struct stmt *const original = r->body;
    const int atoms = r->atoms.count;
    struct rewriter w = {r, {.r = r}, .largest_size = 2 * stmts_size(original) + MAX_UNROLLED_SIZE};
    r->rule_remarks = (struct list){0};
    r->is_rewritten = false;
    FOR_EACH_ITEM (struct loop, loop, r->loops)
        loop->is_replaced = loop->keeps_order = loop->stays_whole = false;

    r->body = stmts_copy(r, original);
    rewrite(&w);
    r->atoms.count = atoms;
    if (r->is_rewritten)
        finish(&w);
    else
        r->body = original;
    return !r->must_restart && !r->refusal;
}

static bool is_ordered_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return s->loop && s->loop->keeps_order;
}

bool keeps_its_order(const struct region *r, const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    const struct stmt *nest = scope->depth ? scope->loops[0] : statement->stmt;
    return r->is_rewritten && (stmt_any(nest, is_ordered_loop, NULL) || stmt_acts(nest));
}
