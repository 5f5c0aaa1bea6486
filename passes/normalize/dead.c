/* dead.c: remove assignments whose values are never read, by liveness over the tree. */
#include <string.h>

#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

typedef uint64_t word;
enum {
    WORD_BITS = 64
};

/* The variables that are live where the jumps to LABEL go. */
struct target {
    const struct stmt *label;
    const word *at_end, *at_start;
    const struct target *outer;
};

struct liveness {
    struct region *r;
    size_t words;
    const struct target *targets;
    bool removes; /* False while a loop's sets are still growing. */
};

static void set_live(word *live, const struct var *var)
{
    live[var->id / WORD_BITS] |= (word)1 << var->id % WORD_BITS;
}

static void add_read(struct expr *e, void *live)
{
    if (e->var)
        set_live(live, e->var);
}

/* Add FROM to TO, and return whether that changed it. */
static bool unite(const struct liveness *l, word *to, const word *from)
{
    bool has_grown = false;
    for (size_t i = 0; i < l->words; i++) {
        has_grown |= (from[i] & ~to[i]) != 0;
        to[i] |= from[i];
    }
    return has_grown;
}

static bool sweep_list(struct liveness *l, struct stmt **list, word *live);

static bool sweep_assignment(const struct liveness *l, const struct stmt *s, word *live)
{
    const struct var *var = stmt_assigned(s);
    if (!var)
        return true;
    const word bit = (word)1 << var->id % WORD_BITS;
    const bool is_read = (live[var->id / WORD_BITS] & bit) != 0;
    if (s->value->var == var)
        return false;
    live[var->id / WORD_BITS] &= ~bit;
    return is_read || expr_has_effect(l->r, s->value);
}

static bool sweep_branch(struct liveness *l, struct stmt *s, word *live)
{
    word otherwise[l->words];
    memcpy(otherwise, live, sizeof otherwise);
    const bool body_matters = sweep_list(l, &s->body, live);
    const bool otherwise_matters = sweep_list(l, &s->otherwise, otherwise);
    unite(l, live, otherwise);
    return body_matters || otherwise_matters;
}

static bool sweep_loop(struct liveness *l, struct stmt *s, word *live)
{
    word after[l->words], start[l->words];
    memcpy(after, live, sizeof after);
    memset(start, 0, sizeof start);
    if (s->kind == STMT_FOR)
        unite(l, start, after);

    struct liveness inner = {l->r, l->words, &(struct target){s, after, start, l->targets}, false};
    bool matters;
    do {
        memcpy(live, start, sizeof start);
        matters = sweep_list(&inner, &s->body, live);
    } while (unite(l, start, live));

    inner.removes = l->removes;
    memcpy(live, start, sizeof start);
    if (l->removes)
        sweep_list(&inner, &s->body, live);
    unite(l, live, start);
    /* Without its requirement a loop might not end, or end with other values. */
    if (s->requirement)
        expr_visit(s->requirement, add_read, live);
    return matters || s->kind == STMT_LOOP || s->requirement;
}

static bool sweep_block(struct liveness *l, struct stmt *s, word *live)
{
    word after[l->words];
    memcpy(after, live, sizeof after);
    struct liveness inner = *l;
    inner.targets = &(struct target){s, after, NULL, l->targets};
    return sweep_list(&inner, &s->body, live);
}

static void follow_jump(const struct liveness *l, const struct stmt *s, word *live)
{
    for (const struct target *target = l->targets; target; target = target->outer) {
        const word *there = s->kind == STMT_LEAVE ? target->at_end : target->at_start;
        if (target->label == s->label && there)
            memcpy(live, there, l->words * sizeof *live);
    }
}

/* Turn LIVE from the set after S into the set before it, and return whether S has an effect. */
static bool sweep(struct liveness *l, struct stmt *s, word *live)
{
    bool matters = true;
    if (s->kind == STMT_ASSIGN)
        matters = sweep_assignment(l, s, live);
    else if (s->kind == STMT_IF)
        matters = sweep_branch(l, s, live);
    else if (stmt_is_loop(s))
        matters = sweep_loop(l, s, live);
    else if (s->kind == STMT_BLOCK)
        matters = sweep_block(l, s, live);
    else if (stmt_is_jump(s))
        follow_jump(l, s, live);
    if (matters)
        stmt_visit_reads(s, add_read, live);
    return matters;
}

/* A branch whose condition is known gives way to one of its arms. */
static void fold_branch(struct stmt **at)
{
    while (*at && (*at)->kind == STMT_IF && (*at)->value->op == OP_INTEGER)
        *at = stmts_join((*at)->value->integer ? (*at)->body : (*at)->otherwise, (*at)->next);
}

static bool sweep_list(struct liveness *l, struct stmt **list, word *live)
{
    fold_branch(list);
    if (!*list)
        return false;
    const bool rest_matters = sweep_list(l, &(*list)->next, live);
    const bool matters = sweep(l, *list, live);
    if (!matters && l->removes)
        *list = (*list)->next;
    return matters || rest_matters;
}

void remove_dead_code(struct region *r)
{
    struct liveness l = {r, (size_t)r->vars.count / WORD_BITS + 1, NULL, true};
    word live[l.words];
    memset(live, 0, sizeof live);
    FOR_EACH_VAR (var, r)
        if (var_is_result(var))
            set_live(live, var);
    sweep_list(&l, &r->body, live);
}
