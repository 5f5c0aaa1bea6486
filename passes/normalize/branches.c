/* branches.c: "if (c) x = a; else x = b;" as "x = c ? a : b;".

   The assignment is then certain, so it hides earlier values and needs no mask. */
#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

enum {
    LARGEST_SELECTION = 400
};

struct conversion {
    struct region *r;
    int *uses; /* By variable. */
};

static bool is_plain_assignment(const struct region *r, const struct stmt *s)
{
    return s && s->kind == STMT_ASSIGN && !expr_has_effect(r, s->value) &&
           expr_size(s->value, LARGEST_SELECTION) <= LARGEST_SELECTION;
}

static bool is_lone_assignment(const struct region *r, const struct stmt *s)
{
    return is_plain_assignment(r, s) && !s->next;
}

/* Return the assignment that does what the branch S does, or null. */
static struct stmt *as_selection(struct region *r, const struct stmt *s)
{
    const struct stmt *yes = s->body, *no = s->otherwise, *either = yes ? yes : no;
    const bool has_both = yes && no;
    if (!is_lone_assignment(r, either))
        return NULL;
    if (has_both ? !is_lone_assignment(r, no) || !expr_equal(yes->target, no->target)
                 : !stmt_assigned(either))
        return NULL;
    /* A test of the counters is better left for the loops to be split on. */
    if (expr_is_stable(r, s->value) && (!has_both || !stmt_assigned(either)))
        return NULL;
    /* A variable that only some iterations assign must not seem to be read by the others. */
    if (!has_both && !expr_uses(s->value, stmt_assigned(either)))
        return NULL;
    struct expr *target = either->target;
    struct expr *const values[] = {yes ? yes->value : target, no ? no->value : target};
    /* A comparison of reals has no opposite, and a minimum is known by the comparison itself. */
    const bool is_negated = s->value->op == OP_NOT;
    return stmt_assign(r, either->location, target,
                       expr_select(r, is_negated ? s->value->args[0] : s->value, values[is_negated],
                                   values[!is_negated]));
}

/* Return the branch for S, if it stores a selection that has become a test of the counters. */
static struct stmt *as_branch(struct region *r, const struct stmt *s)
{
    const struct expr *value = s->value;
    if (s->kind != STMT_ASSIGN || s->target->op != OP_LOAD || value->op != OP_SELECT ||
        !expr_is_stable(r, value->args[0]) || expr_is_invariant(r, value->args[0]) ||
        !expr_has_op(value, OP_LOAD))
        return NULL;
    return stmt_if(r, s->location, value->args[0],
                   stmt_assign(r, s->location, s->target, value->args[1]),
                   stmt_assign(r, s->location, s->target, value->args[2]));
}

/* Fold S into the next statement, if it sets a temporary that only that one reads. */
static bool fold_temporary(const struct conversion *c, const struct stmt *s)
{
    struct var *var = stmt_assigned(s);
    struct stmt *user = s->next;
    if (!var || var->name || var->slot >= 0 || c->uses[var->id] != 1 ||
        !is_plain_assignment(c->r, s) || !user ||
        (user->kind != STMT_ASSIGN && user->kind != STMT_IF) || !expr_uses(user->value, var))
        return false;
    user->value = expr_replace(c->r, user->value, var, s->value);
    return true;
}

static void replace(struct stmt **at, struct stmt *other)
{
    if (other) {
        other->next = (*at)->next;
        *at = other;
    }
}

static void convert_list(const struct conversion *c, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        convert_list(c, &s->body);
        convert_list(c, &s->otherwise);
        replace(at, s->kind == STMT_IF ? as_selection(c->r, s) : as_branch(c->r, s));
    }
    for (struct stmt **at = list; *at;) {
        if (fold_temporary(c, *at))
            *at = (*at)->next;
        else
            at = &(*at)->next;
    }
}

void convert_branches(struct region *r)
{
    const struct conversion c = {r, NEW_ARRAY(r->arena, int, r->vars.count)};
    stmts_count_reads(r->body, c.uses);
    convert_list(&c, &r->body);
}

static bool assigns_itself(const struct stmt *s)
{
    return s && stmt_assigned(s) && expr_equal(s->target, s->value);
}

void restore_selections(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        restore_selections(r, &s->body);
        restore_selections(r, &s->otherwise);
        if (s->kind == STMT_IF && (assigns_itself(s->body) || assigns_itself(s->otherwise)))
            replace(at, as_selection(r, s));
    }
}
