#include "passes/transform/extremes.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/reductions.h"
#include "passes/ir/print.h"
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"

/* Return S as a branch with no "else" around assignments to variables, or null. */
static struct stmt *as_choice(struct region *r, const struct stmt *s)
{
    struct var *var = stmt_assigned(s);
    const struct expr *value = var ? as_selection(r, s->value) : NULL;
    if (value && value->op == OP_SELECT && value->args[2]->var == var)
        return stmt_if(r, s->location, value->args[0],
                       stmt_set(r, s->location, var, value->args[1]), NULL);
    if (s->kind != STMT_IF || s->otherwise)
        return NULL;
    FOR_EACH_STMT (inner, s->body)
        if (!stmt_assigned(inner))
            return NULL;
    return stmt_copy(r, s);
}

static bool is_ordering(const struct expr *e)
{
    return e->op >= OP_LESS && e->op <= OP_GREATER_EQUAL;
}

static bool is_changed_by(const struct expr *e, const void *stmt)
{
    const struct stmt *s = stmt;
    return e->var && (e->var == s->var || stmt_any(s, stmt_assigns, e->var));
}

/* Does only the statement CHOICE of LOOP change the value of E? */
static bool changes_only_in(struct region *r, const struct stmt *loop, const struct stmt *choice,
                            const struct expr *e)
{
    FOR_EACH_STMT (s, loop->body)
        if (s != choice && expr_any(e, is_changed_by, s))
            return false;
    return !expr_uses(e, loop->var) && !expr_has_op(e, OP_INVOKE) && !expr_has_effect(r, e) &&
           !may_store_to(bases_find(r), loop->body, e);
}

/* E after the assignments from FIRST, in terms of the values before them. */
static struct expr *after(struct region *r, const struct stmt *first, struct expr *e)
{
    return first ? expr_replace(r, after(r, first->next, e), stmt_assigned(first), first->value)
                 : e;
}

/* If S compares a candidate with what the last one chosen gives, keep that in a variable and return
   the statement that starts it.  S must run in the first iteration of LOOP. */
static struct stmt *keep_key(struct region *r, const struct stmt *loop, struct stmt *s)
{
    struct stmt *choice = as_choice(r, s);
    for (int side = 0; choice && side < 2 && is_ordering(choice->value); side++) {
        struct expr *best = choice->value->args[side], *candidate = choice->value->args[!side];
        if (!expr_has_op(best, OP_LOAD) || !changes_only_in(r, loop, s, best) ||
            expr_any(candidate, is_changed_by, s) ||
            !expr_equal(after(r, choice->body, best), candidate))
            continue;
        struct var *key = var_new(r, VAR_LOCAL, best->type, "best value");
        struct expr *operands[] = {side ? candidate : expr_var(r, key),
                                   side ? expr_var(r, key) : candidate};
        choice->value = expr_rebuild(r, choice->value, operands);
        choice->body = stmts_join(stmt_set(r, s->location, key, candidate), choice->body);
        choice->next = s->next;
        *s = *choice;
        struct expr *runs = expr_binary(r, OP_GREATER, loop_length(r, loop), expr_index(r, 0));
        struct expr *zero =
            type_is_float(key->type) ? expr_real(r, key->type, 0) : expr_integer(r, key->type, 0);
        return stmt_set(r, loop->location, key, expr_select(r, runs, best, zero));
    }
    return NULL;
}

/* "if (CANDIDATE < KEY) KEY = CANDIDATE", or with ">", and perhaps more assignments. */
struct bound {
    struct var *key;
    struct expr *candidate;
    enum op test;
};

static bool as_bound(const struct stmt *choice, struct bound *bound)
{
    const struct expr *test = choice->value;
    for (int side = 0; side < 2 && (test->op == OP_LESS || test->op == OP_GREATER); side++) {
        *bound = (struct bound){test->args[side]->var, test->args[!side],
                                side ? test->op : op_mirrored(test->op)};
        FOR_EACH_STMT (s, choice->body)
            if (bound->key && stmt_assigned(s) == bound->key &&
                expr_equal(s->value, bound->candidate))
                return !expr_any(bound->candidate, is_changed_by, choice);
    }
    return false;
}

static void count_assignment(struct stmt *s, void *counts)
{
    if (stmt_assigned(s))
        ((int *)counts)[stmt_assigned(s)->id]++;
}

/* The invariant that VAR starts LOOP with, if the region assigns it in just one other place. */
static struct expr *starting_value(struct region *r, const struct stmt *loop, const struct var *var)
{
    int *counts = NEW_ARRAY(r->arena, int, r->vars.count);
    stmts_visit(r->body, count_assignment, counts);
    for (const struct stmt *s = r->body; s != loop && counts[var->id] == 2; s = s->next)
        if (stmt_assigned(s) == var && expr_is_invariant(r, s->value))
            return s->value;
    return NULL;
}

/* No value is both below the least and above the greatest, if those start in order. */
static void separate_bounds(struct region *r, const struct stmt *loop, struct stmt *s)
{
    if (s->kind != STMT_IF || !s->otherwise || s->otherwise->next)
        return;
    struct stmt *first = as_choice(r, stmt_if(r, s->location, s->value, s->body, NULL));
    struct stmt *second = as_choice(r, s->otherwise);
    struct bound a, b;
    if (!first || !second || !as_bound(first, &a) || !as_bound(second, &b) || a.test == b.test ||
        !expr_equal(a.candidate, b.candidate) || expr_any(second->value, is_changed_by, first))
        return;
    struct expr *from = starting_value(r, loop, a.key), *to = starting_value(r, loop, b.key);
    if (!from || !to || (!from->var && !to->var && !expr_equal(from, to)))
        return;
    assume(r, expr_unary(r, OP_NOT, expr_binary(r, a.test, to, from)),
           arena_printf(r->arena, "'%s' and '%s' start out of order",
                        expr_describe(r, expr_var(r, a.key)),
                        expr_describe(r, expr_var(r, b.key))));
    s->next = stmts_join(s->otherwise, s->next);
    s->otherwise = NULL;
}

static bool keep_keys(struct region *r, struct stmt **list)
{
    bool has_changed = false;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *loop = *at;
        has_changed |= keep_keys(r, &loop->body);
        has_changed |= keep_keys(r, &loop->otherwise);
        for (struct stmt *s = loop->body; loop->kind == STMT_FOR && s && !stmt_jumps_out(s);
             s = s->next) {
            struct stmt *start = keep_key(r, loop, s);
            if (start) {
                *at = stmts_join(start, loop);
                at = &start->next;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

bool expose_extremes(struct region *r)
{
    const struct stmt *only_loop = NULL;
    int nests = 0;
    FOR_EACH_STMT (s, r->body) {
        nests += stmt_has_loop(s);
        only_loop = s->kind == STMT_FOR ? s : only_loop;
    }
    /* A failed assumption must not take other loops with it. */
    if (only_loop && nests == 1)
        FOR_EACH_STMT (s, only_loop->body)
            separate_bounds(r, only_loop, s);
    if (keep_keys(r, &r->body))
        propagate_values(r, false);
    return true;
}
