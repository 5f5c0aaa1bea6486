#include "passes/transform/rotate.h"

#include "passes/analysis/analysis.h"
#include "passes/normalize/normalize.h"

/* Three buffers serve a wave equation. */
enum {
    LONGEST_PERIOD = 3
};

struct rotation {
    struct region *r;
    struct stmt *loop;
    struct list vars; /* All that the loop assigns. */
    int *source; /* For each: whose value at the start of an iteration it has at the end, or -1. */
};

static void follow_copies(struct rotation *rotation)
{
    struct region *r = rotation->r;
    stmt_collect_assigned(r, rotation->loop, &rotation->vars);
    rotation->source = NEW_ARRAY(r->arena, int, rotation->vars.count);
    for (int i = 0; i < rotation->vars.count; i++)
        rotation->source[i] = i;

    FOR_EACH_STMT (s, rotation->loop->body) {
        const bool copies = stmt_assigned(s) && s->value->type == TYPE_POINTER;
        const int from = copies ? list_find(&rotation->vars, s->value->var) : -1;
        const int source = from < 0 ? -1 : rotation->source[from];
        struct list assigned = {0};
        stmt_collect_assigned(r, s, &assigned);
        FOR_EACH_ITEM (struct var, var, assigned)
            rotation->source[list_find(&rotation->vars, var)] = source;
    }
}

/* After how many iterations variable I has its own value again; 0 if not soon. */
static int period_of(const struct rotation *rotation, int i)
{
    for (int period = 1, at = rotation->source[i]; period <= LONGEST_PERIOD && at >= 0; period++) {
        if (at == i)
            return period;
        at = rotation->source[at];
    }
    return 0;
}

/* The period that all rotating pointers share, or 0. */
static int common_period(const struct rotation *rotation)
{
    int common = 0;
    for (int i = 0; i < rotation->vars.count; i++) {
        const int period = period_of(rotation, i);
        if (period > 1 && common && period != common)
            return 0;
        common = period > 1 ? period : common;
    }
    return common;
}

struct replacement {
    struct list vars, values;
};

static struct expr *replace(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct replacement *replacement = data;
    const int position = e->var ? list_find(&replacement->vars, e->var) : -1;
    return position < 0 ? e : replacement->values.items[position];
}

/* The variables whose values never leave one iteration. */
static struct list temporaries_of(const struct rotation *rotation)
{
    struct region *r = rotation->r;
    int *all = NEW_ARRAY(r->arena, int, r->vars.count);
    int *inside = NEW_ARRAY(r->arena, int, r->vars.count);
    stmts_count_reads(r->body, all);
    stmts_count_reads(rotation->loop->body, inside);

    struct list temporaries = {0};
    FOR_EACH_ITEM (struct var, var, rotation->vars)
        if (!var_is_result(var) && all[var->id] == inside[var->id] &&
            !is_exposed(rotation->loop->body, NULL, var))
            list_add(r->arena, &temporaries, var);
    return temporaries;
}

/* Return the body of LOOP for the iteration INDEX, with temporaries of its own. */
static struct stmt *iteration(struct region *r, const struct stmt *loop, struct list temporaries,
                              struct expr *index)
{
    struct replacement replacement = {0};
    FOR_EACH_ITEM (struct var, var, temporaries) {
        list_add(r->arena, &replacement.vars, var);
        list_add(r->arena, &replacement.values,
                 expr_var(r, var_new(r, VAR_LOCAL, var->type, var->name)));
    }
    list_add(r->arena, &replacement.vars, loop->var);
    list_add(r->arena, &replacement.values,
             expr_binary(r, loop->step > 0 ? OP_ADD : OP_SUBTRACT, loop->first, index));
    struct stmt *body = stmts_copy(r, loop->body);
    stmts_map_exprs(r, body, replace, &replacement);
    return body;
}

/* Return the PERIOD iterations that start at the index FIRST, as far as the index LAST. */
static struct stmt *whole_turn(const struct rotation *rotation, int period, struct expr *first,
                               struct expr *last)
{
    struct region *r = rotation->r;
    const struct list temporaries = temporaries_of(rotation);
    struct stmt *later = NULL;
    for (int i = period - 1; i > 0; i--) {
        struct expr *index = expr_binary(r, OP_ADD, first, expr_index(r, i));
        struct stmt *body = iteration(r, rotation->loop, temporaries, index);
        stmts_give_own_loops(r, body);
        later = stmt_if(r, rotation->loop->location, expr_binary(r, OP_LESS_EQUAL, index, last),
                        stmts_join(body, later), NULL);
    }
    return stmts_join(iteration(r, rotation->loop, temporaries, first), later);
}

/* The value of variable I after COUNT iterations, given the INITIAL values. */
static struct expr *final_value(const struct rotation *rotation, struct expr *const *initial, int i,
                                struct expr *count)
{
    struct region *r = rotation->r;
    const int period = period_of(rotation, i);
    struct expr *phase = expr_binary(r, OP_REMAINDER, count, expr_index(r, period));
    struct expr *value = initial[i];
    for (int steps = 1, at = rotation->source[i]; steps < period;
         steps++, at = rotation->source[at])
        value = expr_select(r, expr_binary(r, OP_EQUAL, phase, expr_index(r, steps)), initial[at],
                            value);
    return value;
}

/* Return what replaces the loop. */
static struct stmt *unroll(const struct rotation *rotation, int period)
{
    struct region *r = rotation->r;
    struct stmt *loop = rotation->loop, *before = NULL, *resets = NULL, *after = NULL;
    struct expr *last = expr_binary(r, OP_SUBTRACT, loop->step > 0 ? loop->last : loop->first,
                                    loop->step > 0 ? loop->first : loop->last);
    struct expr *count =
        expr_binary(r, OP_MAX, expr_binary(r, OP_ADD, last, expr_index(r, 1)), expr_index(r, 0));

    struct expr **initial = NEW_ARRAY(r->arena, struct expr *, rotation->vars.count);
    for (int i = 0; i < rotation->vars.count; i++)
        initial[i] = expr_var(r, var_new(r, VAR_LOCAL, TYPE_POINTER, NULL));
    for (int i = 0; i < rotation->vars.count; i++) {
        struct var *var = rotation->vars.items[i];
        if (period_of(rotation, i) != period)
            continue;
        before = stmts_join(stmt_set(r, loop->location, initial[i]->var, expr_var(r, var)), before);
        resets = stmts_join(stmt_set(r, loop->location, var, initial[i]), resets);
        after = stmts_join(
            stmt_set(r, loop->location, var, final_value(rotation, initial, i, count)), after);
    }

    struct var *turn = var_new(r, VAR_COUNTER, TYPE_I64, "turn");
    struct expr *first = expr_binary(r, OP_MULTIPLY, expr_index(r, period), expr_var(r, turn));
    loop->body = stmts_join(resets, whole_turn(rotation, period, first, last));
    loop->var = turn;
    loop->first = expr_index(r, 0);
    loop->last = expr_binary(r, OP_FLOOR_DIVIDE, last, expr_index(r, period));
    loop->step = 1;
    loop->next = stmts_join(after, loop->next);
    return stmts_join(before, loop);
}

static bool is_forget(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_FORGET;
}

/* The copies of a body would share its storage, and so be one statement to the model. */
static bool can_unroll(const struct region *r, const struct stmt *s)
{
    return s->kind == STMT_FOR && expr_is_invariant(r, s->first) && expr_is_invariant(r, s->last) &&
           !stmt_jumps_out(s) && !stmt_any(s, is_forget, NULL);
}

bool unroll_rotations(struct region *r)
{
    bool has_changed = false;
    for (struct stmt **at = &r->body; *at; at = &(*at)->next) {
        struct rotation rotation = {.r = r, .loop = *at};
        if (!can_unroll(r, *at))
            continue;
        follow_copies(&rotation);
        const int period = common_period(&rotation);
        if (!period)
            continue;
        *at = unroll(&rotation, period);
        while (*at != rotation.loop)
            at = &(*at)->next;
        has_changed = true;
    }
    return !has_changed || simplify(r);
}
