/* widen.c: branches, loops and jumps under masks.

   Each copy has one mask.  A branch narrows it, and a jump moves its lanes to a mask that belongs
   to the jump's label.  What all lanes do alike stays an ordinary branch, loop or jump. */
#include "passes/cpu/widen.h"

enum {
    FEW_OPERATIONS = 48 /* Cheaper to do for no lane than to skip. */
};

/* A loop or block that is being widened. */
struct label {
    const struct stmt *original;
    struct stmt *widened;
    struct expr **left, **repeating; /* For each copy, the lanes that wait for its end or start. */
    const struct label *outer;
};

static void widen_list(struct widener *w, const struct stmt *first, const struct label *labels);

static struct expr *as_truth(struct widener *w, struct var *mask)
{
    return in_lanes(w, OP_BITCAST, TYPE_BOOL, whole_var(w->r, mask), NULL);
}

static struct expr *mask_of(struct widener *w, const struct lane_copy *copy)
{
    return w->presence == ALL_ON ? NULL : as_truth(w, copy->on);
}

/* MASK is what as_truth gave. */
static void set_mask(struct widener *w, struct expr *mask, struct expr *truth)
{
    add_stmt(w, stmt_assign(w->r, nowhere, mask->args[0],
                            in_lanes(w, OP_BITCAST, w->mask_type, truth, NULL)));
}

static void add_to_mask(struct widener *w, struct expr *mask, struct expr *truth)
{
    set_mask(w, mask, in_lanes(w, OP_OR, TYPE_BOOL, mask, truth));
}

/* Return a new mask for each copy, with the lanes that are on if IS_COPY and otherwise none. */
static struct expr **new_masks(struct widener *w, const char *name, bool is_copy)
{
    struct expr **masks = NEW_ARRAY(w->r->arena, struct expr *, w->count);
    for (int i = 0; i < w->count; i++) {
        masks[i] = as_truth(w, new_vector(w, w->mask_type, name));
        set_mask(w, masks[i],
                 is_copy ? as_truth(w, w->copies[i].on) : expr_integer(w->r, TYPE_BOOL, 0));
    }
    return masks;
}

static struct expr **copies_of(struct widener *w, const char *name, struct expr **masks)
{
    struct expr **copies = new_masks(w, name, false);
    for (int i = 0; i < w->count; i++)
        set_mask(w, copies[i], masks[i]);
    return copies;
}

static void turn_on(struct widener *w, struct expr **masks, bool is_added)
{
    for (int i = 0; i < w->count; i++)
        (is_added ? add_to_mask : set_mask)(w, as_truth(w, w->copies[i].on), masks[i]);
}

static struct expr *some_lane_is_on(struct widener *w)
{
    struct expr *all = as_truth(w, w->copies[0].on);
    for (int i = 1; i < w->count; i++)
        all = in_lanes(w, OP_OR, TYPE_BOOL, all, as_truth(w, w->copies[i].on));
    return any_lane(w, all);
}

/* Widen the statements from FIRST into LIST.  The loads that they make are not known after it. */
static void widen_into(struct widener *w, struct stmt **list, const struct stmt *first,
                       const struct label *labels)
{
    struct stmt **const end = w->end;
    int *known = NEW_ARRAY(w->r->arena, int, w->count);
    for (int i = 0; i < w->count; i++)
        known[i] = w->copies[i].loads.count;
    for (w->end = list; *w->end;)
        w->end = &(*w->end)->next;
    widen_list(w, first, labels);
    for (int i = 0; i < w->count; i++)
        w->copies[i].loads.count = known[i];
    w->end = end;
}

/* Likewise, where the next statement goes. */
static void widen_here(struct widener *w, const struct stmt *first, const struct label *labels)
{
    struct stmt *code = NULL;
    widen_into(w, &code, first, labels);
    add_stmt(w, code);
}

static void widen_divergent_branch(struct widener *w, const struct stmt *s,
                                   const struct label *labels)
{
    const bool loses = loses_lanes(w->body, s), splits = loses || s->otherwise;
    struct expr **others = new_masks(w, splits ? "others" : "entered", true);
    for (int i = 0; i < w->count; i++) {
        struct lane_copy *copy = &w->copies[i];
        struct expr *on = as_truth(w, copy->on);
        set_mask(w, on, both(w, on, widen_value(w, copy, s->value, mask_of(w, copy))));
    }
    struct expr **entered = splits && !loses ? copies_of(w, "entered", others) : others;
    for (int i = 0; i < w->count && splits; i++)
        set_mask(
            w, others[i],
            both(w, others[i], in_lanes(w, OP_NOT, TYPE_BOOL, as_truth(w, w->copies[i].on), NULL)));

    const enum presence inside =
        w->presence >= MOST_ON && expr_is_stable(w->r, s->value) ? MOST_ON : FEW_ON;
    w->presence = inside;
    w->is_alive = false;
    widen_here(w, s->body, labels);
    if (s->otherwise) {
        struct expr **through = loses ? new_masks(w, "through", true) : NULL;
        turn_on(w, others, false);
        w->presence = inside;
        w->is_alive = false;
        widen_here(w, s->otherwise, labels);
        others = through;
    }
    turn_on(w, loses ? others : entered, loses);
}

static void widen_uniform_branch(struct widener *w, const struct stmt *s,
                                 const struct label *labels)
{
    const enum presence presence = w->presence;
    const bool is_alive = w->is_alive;
    struct stmt *branch =
        stmt_if(w->r, s->location, in_first_lane(w, w->copies, s->value), NULL, NULL);
    add_stmt(w, branch);
    widen_into(w, &branch->body, s->body, labels);
    w->presence = presence;
    w->is_alive = is_alive;
    widen_into(w, &branch->otherwise, s->otherwise, labels);
}

static void widen_jump(struct widener *w, const struct stmt *s, const struct label *label)
{
    while (label->outer && label->original != s->label)
        label = label->outer;
    if (!diverges(w->body, s->label)) {
        add_stmt(w, stmt_jump(w->r, s->kind, label->widened));
        return;
    }
    for (int i = 0; i < w->count; i++) {
        struct expr *on = as_truth(w, w->copies[i].on);
        struct expr **waiting = s->kind == STMT_LEAVE ? label->left : label->repeating;
        if (waiting)
            add_to_mask(w, waiting[i], on);
        set_mask(w, on, expr_integer(w->r, TYPE_BOOL, 0));
    }
}

static void count_step(struct widener *w)
{
    struct region *r = w->r;
    struct expr *busy = whole_var(r, w->busy), *on = whole_var(r, w->copies[0].on);
    add_stmt(w, stmt_set(r, w->at->location, w->steps, offset_by(r, expr_var(r, w->steps), 1)));
    add_stmt(w, stmt_assign(r, w->at->location, busy,
                            expr_vector(r, OP_ADD, busy->type, w->lanes, busy, on, NULL)));
}

/* Fill in the loop of LABEL.  Some lane is on at the start of each iteration. */
static void widen_iterations(struct widener *w, struct label *label)
{
    const struct stmt *s = label->original;
    struct stmt *loop = label->widened, **const end = w->end;
    w->end = &loop->body;
    if (diverges(w->body, s) || loses_lanes(w->body, s)) {
        w->presence = FEW_ON;
        add_stmt(w, stmt_if(w->r, s->location, expr_unary(w->r, OP_NOT, some_lane_is_on(w)),
                            stmt_jump(w->r, STMT_LEAVE, loop), NULL));
        w->is_alive = true;
    }
    if (w->steps && w->presence == FEW_ON && !(s->kind == STMT_FOR && loop_is_short(s)))
        count_step(w);
    if (stmts_any(s->body, stmt_repeats, s) && diverges(w->body, s))
        label->repeating = new_masks(w, "repeating", false);
    forget_loads(w, s);
    widen_here(w, s->body, label);
    if (label->repeating)
        turn_on(w, label->repeating, true);
    w->end = end;
}

static void widen_compound(struct widener *w, const struct stmt *s, const struct label *outer)
{
    struct region *r = w->r;
    struct label label = {.original = s, .outer = outer};
    /* If all lanes that enter come to the end, there is no need to follow them there. */
    const bool loses = loses_lanes(w->body, s);
    struct expr **after =
        diverges(w->body, s) ? new_masks(w, loses ? "left" : "entered", !loses) : NULL;
    label.left = loses ? after : NULL;
    label.widened = s->kind == STMT_FOR ? stmt_for(r, s->var, in_first_lane(w, w->copies, s->first),
                                                   in_first_lane(w, w->copies, s->last), NULL)
                                        : stmt_new(r, s->kind, s->location);
    label.widened->step = s->step;
    label.widened->trips = stmt_is_loop(s) ? expected_trips(s) : 0;
    add_stmt(w, label.widened);
    if (stmt_is_loop(s))
        widen_iterations(w, &label);
    else
        widen_into(w, &label.widened->body, s->body, &label);
    if (after)
        turn_on(w, after, loses);
}

static void widen_screen(struct widener *w, const struct screen *screen)
{
    for (struct lane_copy *copy = w->copies; copy < w->copies + w->count; copy++) {
        struct expr *mask = mask_of(w, copy);
        struct expr *test = both(w, mask, widen_value(w, copy, screen->test, mask));
        add_rare_branch(w, any_lane(w, test), lane_by_lane(w, copy, screen->block, mask), NULL);
        forget_loads(w, screen->block);
    }
}

/* Is VAR private, and has each copy its own if that is IS_COPIED, or else do they share one? */
static bool is_private(const struct widener *w, const struct var *var, bool is_copied)
{
    return var && list_find(&w->body->privates, var) >= 0 &&
           (w->lanes == 1 || list_find(&w->body->varying, var) >= 0) == is_copied;
}

static struct expr *in_scalar_copy(struct region *r, struct expr *e, void *data)
{
    (void)r;
    struct widener *w = data;
    if (is_private(w, e->var, true))
        return private_copy(w, w->copies, e->var);
    return e->var ? in_first_lane(w, w->copies, e) : e;
}

/* Add S as it is for each of the first COUNT copies, whose variables are scalars. */
static void repeat_stmt(struct widener *w, const struct stmt *s, int count)
{
    struct lane_copy *const copies = w->copies;
    for (; w->copies < copies + count; w->copies++) {
        struct stmt *copy = stmt_copy(w->r, s);
        stmts_map_exprs(w->r, copy, in_scalar_copy, w);
        add_stmt(w, copy);
    }
    w->copies = copies;
}

static bool is_uniform_assignment(const struct widener *w, const struct stmt *s)
{
    return is_private(w, stmt_assigned(s), false);
}

static void widen_stmt(struct widener *w, const struct stmt *s, const struct label *labels)
{
    w->at = s;
    if (screen_of(w->body, s)) {
        widen_screen(w, screen_of(w->body, s));
    } else if (is_uniform_assignment(w, s)) {
        repeat_stmt(w, s, 1);
    } else if (w->lanes == 1 && !stmt_has_loop(s)) {
        repeat_stmt(w, s, w->count);
    } else if (s->kind == STMT_ASSIGN) {
        for (int i = 0; i < w->count; i++)
            widen_assignment(w, &w->copies[i], s, mask_of(w, &w->copies[i]));
    } else if (s->kind == STMT_IF) {
        (diverges(w->body, s) ? widen_divergent_branch : widen_uniform_branch)(w, s, labels);
    } else if (stmt_is_jump(s)) {
        widen_jump(w, s, labels);
    } else if (s->kind != STMT_FORGET) {
        widen_compound(w, s, labels);
    }
    forget_loads(w, s);
}

/* Must S, and what follows it, be skipped if no lane is on?  Or had it better be? */
static bool needs_lanes(struct widener *w, const struct stmt *s)
{
    if (stmt_is_loop(s) || (s->kind == STMT_IF && !diverges(w->body, s)) ||
        is_uniform_assignment(w, s))
        return stmt_is_loop(s) || expr_may_fault(s->value);
    if (s->kind != STMT_ASSIGN)
        return false;
    return s->target->op == OP_LOAD || cost_of(w->r, s) > FEW_OPERATIONS;
}

static void widen_list(struct widener *w, const struct stmt *first, const struct label *labels)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (!w->is_alive && needs_lanes(w, s)) {
            struct stmt *guard = stmt_if(w->r, s->location, some_lane_is_on(w), NULL, NULL);
            add_stmt(w, guard);
            w->is_alive = true;
            widen_into(w, &guard->body, s, labels);
            return;
        }
        const enum presence presence = w->presence;
        const bool is_alive = w->is_alive;
        widen_stmt(w, s, labels);
        const bool loses = w->lanes > 1 && loses_lanes(w->body, s);
        w->presence = loses ? FEW_ON : presence;
        w->is_alive = is_alive && !loses;
    }
}

struct widener widener_new(const struct lane_body *body, int lanes, int widest, int count)
{
    return (struct widener){.r = body->r,
                            .body = body,
                            .lanes = lanes,
                            .mask_type = type_integer(widest, true),
                            .copies = NEW_ARRAY(body->r->arena, struct lane_copy, count),
                            .count = count};
}

static void start_masks(struct widener *w, struct expr *last)
{
    struct region *r = w->r;
    for (struct lane_copy *copy = w->copies; copy < w->copies + w->count; copy++) {
        struct expr *test = expr_integer(r, TYPE_BOOL, 1);
        if (last) {
            struct expr *spare = expr_binary(r, OP_SUBTRACT, last, copy->lane);
            test = in_lanes(w, OP_LESS_EQUAL, TYPE_BOOL, lane_numbers(w, w->mask_type),
                            expr_convert(r, w->mask_type, spare));
        }
        copy->on = new_vector(w, w->mask_type, "on");
        set_mask(w, as_truth(w, copy->on), test);
    }
}

/* GCC may fold a blend with an undefined vector to anything. */
static void clear_privates(struct widener *w, struct stmt *block)
{
    struct region *r = w->r;
    FOR_EACH_ITEM (struct var, var, w->cleared) {
        struct expr *zero =
            type_is_float(var->type) ? expr_real(r, var->type, 0) : expr_integer(r, var->type, 0);
        block->body = stmts_join(stmt_assign(r, nowhere, whole_var(r, var), zero), block->body);
    }
}

struct stmt *widen_body(struct widener *w, struct expr *last)
{
    const struct lane_body *body = w->body;
    struct stmt *block = stmt_block(w->r, NULL);
    w->end = &block->body;
    w->presence = last ? FEW_ON : ALL_ON;
    w->is_alive = true;
    if (w->lanes > 1 && (last || body->divergent.count))
        start_masks(w, last);
    widen_list(w, body->code, &(struct label){.widened = block});
    FOR_EACH_ITEM (struct var, var, body->privates) {
        if (is_private(w, var, false)) {
            list_add(w->r->arena, &w->locals, var);
            list_add(w->r->arena, &w->cleared, var);
        }
    }
    if (body->divergent.count)
        clear_privates(w, block);
    block->locals = w->locals;
    return block;
}
