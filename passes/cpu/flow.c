/* flow.c: where the lanes of a vector part ways, and which variables they share.

   A variable needs lanes only if its value depends on the iteration, or if it is assigned while
   lanes that will read its old value are waiting.  So the counter of an escape-time loop stays a
   scalar, and the point that it iterates needs no blending. */
#include "passes/cpu/widen.h"

/* Whether the variable is live where the jumps to LABEL go. */
struct target {
    const struct stmt *label;
    bool at_start, at_end;
    const struct target *outer;
};

/* A backward walk for one variable. */
struct liveness {
    const struct var *var;
    struct lane_body *body; /* Gets the assignments that must be blended, if it is not null. */
    const struct stmt *probe;
    bool is_live_after_probe;
    const struct target *targets;
};

bool diverges(const struct lane_body *body, const struct stmt *s)
{
    return body && list_find(&body->divergent, s) >= 0;
}

static bool live_in_list(struct liveness *l, const struct stmt *first, bool after, bool is_awaited);

static bool live_at_jump(const struct liveness *l, const struct stmt *jump)
{
    for (const struct target *target = l->targets; target; target = target->outer)
        if (target->label == jump->label)
            return jump->kind == STMT_LEAVE ? target->at_end : target->at_start;
    return false;
}

static bool live_in_compound(struct liveness *l, const struct stmt *s, bool after, bool is_awaited)
{
    struct target target = {s, s->kind == STMT_FOR && after, after, l->targets};
    l->targets = &target;
    is_awaited |= after && diverges(l->body, s);
    bool before = live_in_list(l, s->body, stmt_is_loop(s) ? target.at_start : after, is_awaited);
    if (stmt_is_loop(s) && before && !target.at_start) {
        target.at_start = true;
        is_awaited |= diverges(l->body, s) && stmts_any(s->body, stmt_repeats, s);
        live_in_list(l, s->body, true, is_awaited);
    }
    l->targets = target.outer;
    return (before || target.at_start) && list_find(&s->locals, l->var) < 0;
}

/* Is the variable live before S, if it is so AFTER?  IS_AWAITED if it is where some lanes wait. */
static bool live_before(struct liveness *l, const struct stmt *s, bool after, bool is_awaited)
{
    l->is_live_after_probe |= s == l->probe && after;
    bool before;
    if (stmt_is_jump(s)) {
        before = live_at_jump(l, s);
    } else if (s->kind == STMT_ASSIGN) {
        before = after && stmt_assigned(s) != l->var;
        if (stmt_assigned(s) == l->var && is_awaited)
            list_add_once(l->body->r->arena, &l->body->blended, (void *)s);
    } else if (s->kind == STMT_IF) {
        const bool splits = diverges(l->body, s);
        before = live_in_list(l, s->otherwise, after, is_awaited || (splits && after));
        before |= live_in_list(l, s->body, after, is_awaited || (splits && before));
    } else {
        before = live_in_compound(l, s, after, is_awaited);
    }
    return before || stmt_reads(s, l->var);
}

static bool live_in_list(struct liveness *l, const struct stmt *first, bool after, bool is_awaited)
{
    if (!first)
        return after;
    return live_before(l, first, live_in_list(l, first->next, after, is_awaited), is_awaited);
}

bool is_live_after(const struct stmt *root, const struct stmt *s, const struct var *var)
{
    struct liveness l = {.var = var, .probe = s};
    live_in_list(&l, root, false, false);
    return l.is_live_after_probe;
}

static bool sets(const struct stmt *s, const void *var)
{
    return stmt_assigned(s) == var || (s->kind == STMT_FOR && s->var == var);
}

static bool may_change_in(const struct expr *e, const void *loop)
{
    return e->op == OP_LOAD || e->op == OP_INVOKE || (e->var && stmt_any(loop, sets, e->var));
}

bool is_fixed_in(const struct stmt *loop, const struct expr *e)
{
    return !expr_any(e, may_change_in, loop);
}

/* E, if it is a small constant, or such an operand of it if it is an OP; otherwise null. */
static const struct expr *constant_in(const struct expr *e, enum op op)
{
    if (e->op == op) {
        const struct expr *first = constant_in(e->args[0], op);
        return first ? first : constant_in(e->args[1], op);
    }
    return e->op == OP_INTEGER && type_wrap(TYPE_I32, e->integer) == e->integer ? e : NULL;
}

bool has_constant_limits(const struct stmt *loop, int64_t *least, int64_t *most)
{
    const struct expr *low = constant_in(loop->step > 0 ? loop->first : loop->last, OP_MAX);
    const struct expr *high = constant_in(loop->step > 0 ? loop->last : loop->first, OP_MIN);
    *least = low ? low->integer : 0;
    *most = high ? high->integer : 0;
    return low && high;
}

static bool differs_in_row(const struct expr *e, const void *data)
{
    const struct lane_body *body = data;
    if (e->var)
        return e->var == body->lane || e->var->lanes || list_find(&body->varying, e->var) >= 0;
    /* Each iteration sets errno at a time of its own. */
    return e->function && e->function->errors && body->r->options.sets_errno;
}

bool varies_in_row(const struct lane_body *body, const struct expr *e)
{
    return expr_any(e, differs_in_row, body);
}

bool is_varying(const struct lane_body *body, const struct expr *e)
{
    return varies_in_row(body, e) || (body->row && expr_uses(e, body->row));
}

struct escape {
    const struct lane_body *body;
    const struct stmt *from;
};

static bool is_masked_escape(const struct stmt *s, const void *data)
{
    const struct escape *escape = data;
    return s->label && diverges(escape->body, s->label) &&
           !stmt_any(escape->from, stmt_is, s->label);
}

bool loses_lanes(const struct lane_body *body, const struct stmt *s)
{
    return stmt_any(s, is_masked_escape, &(struct escape){body, s});
}

/* A jump out of a statement where lanes wait makes its lanes wait too. */
static void mark_labels(struct stmt *s, void *data)
{
    const struct escape *escape = data;
    struct lane_body *body = (struct lane_body *)escape->body;
    if (s->label && !stmt_any(escape->from, stmt_is, s->label))
        list_add_once(body->r->arena, &body->divergent, s->label);
}

/* Make the STMT_FOR S a block around a loop that counts for itself. */
static void uncount(struct lane_body *body, struct stmt *s)
{
    struct region *r = body->r;
    struct var *counter = var_new(r, VAR_LOCAL, TYPE_I64, s->var->name);
    struct var *last = var_new(r, VAR_LOCAL, TYPE_I64, "last");
    struct expr *value = expr_var(r, counter);
    list_add(r->arena, &body->privates, counter);
    list_add(r->arena, &body->privates, last);

    struct stmt *loop = stmt_new(r, STMT_LOOP, s->location);
    loop->trips = expected_trips(s);
    struct expr *is_past =
        expr_binary(r, s->step > 0 ? OP_GREATER : OP_LESS, value, expr_var(r, last));
    stmts_replace(r, s->body, s->var, value);
    stmts_retarget(s->body, s, loop);
    loop->body = stmt_if(r, s->location, is_past, stmt_jump(r, STMT_LEAVE, loop), NULL);
    loop->body->next =
        stmts_join(s->body, stmt_set(r, s->location, counter,
                                     expr_binary(r, OP_ADD, value, expr_index(r, s->step))));

    struct stmt *block = stmt_block(r, stmt_set(r, s->location, counter, s->first));
    block->body->next = stmts_join(stmt_set(r, s->location, last, s->last), loop);
    block->next = s->next;
    *s = *block;
}

const struct screen *screen_of(const struct lane_body *body, const struct stmt *s)
{
    FOR_EACH_ITEM (struct screen, screen, body->screens)
        if (screen->block == s)
            return screen;
    return NULL;
}

static void spread_divergence(struct lane_body *body, struct stmt *first)
{
    struct arena *arena = body->r->arena;
    FOR_EACH_STMT (s, first) {
        if (screen_of(body, s))
            continue;
        if (s->kind == STMT_FOR && !body->has_same_bounds &&
            (is_varying(body, s->first) || is_varying(body, s->last)))
            uncount(body, s);
        if (s->kind == STMT_IF && is_varying(body, s->value))
            list_add_once(arena, &body->divergent, s);
        if (diverges(body, s))
            stmt_visit(s, mark_labels, &(struct escape){body, s});
        if (stmt_assigned(s) && list_find(&body->privates, stmt_assigned(s)) >= 0 &&
            (is_varying(body, s->value) || list_find(&body->blended, s) >= 0))
            list_add_once(arena, &body->varying, stmt_assigned(s));
        spread_divergence(body, s->body);
        spread_divergence(body, s->otherwise);
    }
}

static int findings(const struct lane_body *body)
{
    return body->varying.count + body->divergent.count + body->blended.count + body->privates.count;
}

void find_divergence(struct lane_body *body)
{
    for (int before = -1; before != findings(body);) {
        before = findings(body);
        spread_divergence(body, body->code);
        FOR_EACH_ITEM (struct var, var, body->privates)
            live_in_list(&(struct liveness){.var = var, .body = body}, body->code, false, false);
    }
}
