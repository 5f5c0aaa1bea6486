/* elements.c: an element that a thread keeps updating stays in a register.

   No other thread reaches it.  The device's compiler could do the same, but only where it is told
   that arrays do not overlap. */
#include "passes/analysis/reductions.h"
#include "passes/gpu/blocks.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/transform/accumulate.h"

enum {
    MOST_COMPONENTS = 4
};

struct holder {
    struct region *r;
    struct expr *element, *own;
    bool is_alone; /* All the accesses at hand are in the one statement that stores to it. */
};

static bool is_in_array(const struct expr *e, const void *data)
{
    const struct holder *h = data;
    return is_element_of(e, h->element->access->array);
}

static struct poly distance(const struct holder *h, const struct expr *load)
{
    return elements_between(h->r, h->element, load);
}

static bool may_be_either(const struct expr *e, const void *holder)
{
    const struct holder *h = holder;
    return is_in_array(e, h) && poly_degree(distance(h, e)) > 0 &&
           (!h->is_alone || !e->access->scope || accesses_may_meet(e->access, h->element->access));
}

static struct expr *use_own(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct holder *h = data;
    return is_in_array(e, h) && !distance(h, e).count ? h->own : e;
}

static bool is_stored_by(const struct stmt *s, const void *holder)
{
    return s->kind == STMT_ASSIGN && is_in_array(s->target, holder) &&
           !distance(holder, s->target).count;
}

static bool stores_in_loop(const struct stmt *s, const void *holder)
{
    return stmt_is_loop(s) && stmts_any(s->body, is_stored_by, holder);
}

static bool stores_fixed_element(const struct region *r, const struct stmt *s)
{
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD &&
           s->target->access->array->kind == ARRAY_MEMORY && s->target->access->array->is_uniform &&
           expr_is_stable(r, s->target->args[0]);
}

/* Does each access from FIRST on certainly reach the element or certainly miss it? */
static bool is_plain_to_see(const struct holder *h, struct stmt *first)
{
    FOR_EACH_STMT (s, first)
        if (stmt_any_expr(s, may_be_either, h) || stmt_jumps_out(s))
            return false;
    return true;
}

/* Return a block that has BODY.  If that RUNS, the element starts as START, and is stored after. */
static struct stmt *held_over(struct holder *h, struct expr *start, struct stmt *body,
                              struct expr *runs)
{
    struct region *r = h->r;
    struct var *own = var_new(r, VAR_LOCAL, h->element->type, h->element->access->array->name);
    struct stmt *block = stmt_block(r, only_if(r, runs, stmt_set(r, body->location, own, start)));
    if (!expr_is_integer(runs, 1))
        block->body =
            stmts_join(stmt_set(r, body->location, own, expr_zero(r, own->type)), block->body);
    list_add(r->arena, &block->locals, own);
    if (is_named_in_clause(r, h->element->access->array))
        list_add(r->arena, &r->regrouped, own);
    h->own = expr_var(r, own);
    stmts_map_exprs(r, body, use_own, h);
    append(block, body);
    append(block, only_if(r, runs, stmt_assign(r, body->location, h->element, h->own)));
    return block;
}

/* The element that S stores to is held from there to the end of the list. */
static struct stmt *hold_after(struct region *r, struct stmt *s)
{
    struct holder h = {.r = r, .element = s->target};
    if (!stores_fixed_element(r, s) || !stmts_any(s->next, stores_in_loop, &h) ||
        !is_plain_to_see(&h, s->next))
        return s;
    return held_over(&h, s->value, s->next, expr_integer(r, TYPE_BOOL, 1));
}

/* An element that each iteration of LOOP stores to is held while that runs. */
static struct stmt *hold_during(struct region *r, struct stmt *loop)
{
    struct stmt *rest = loop->next, *held = loop;
    loop->next = NULL;
    struct expr *runs = loop_runs(r, loop);
    for (struct stmt *s = first_inside(loop->body); s && held == loop; s = s->next) {
        struct holder h = {.r = r, .element = s->target};
        h.is_alone = s == loop->body && !s->next && stores_fixed_element(r, s) &&
                     s->target->access->scope && expr_is_stable(r, runs);
        if (stores_fixed_element(r, s) && !expr_uses(s->target, loop->var) &&
            expr_is_stable(r, runs) && !stmts_jump_to(loop->body, loop) &&
            is_plain_to_see(&h, loop)) {
            struct expr *old = as_access(r, expr_load(r, h.element->type, h.element->args[0]),
                                         h.element->access->array, false);
            held = held_over(&h, old, loop, runs);
        }
    }
    held->next = rest;
    return held;
}

static void hold_in_list(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        *at = (*at)->kind == STMT_FOR ? hold_during(r, *at) : hold_after(r, *at);
        hold_in_list(r, &(*at)->body);
        hold_in_list(r, &(*at)->otherwise);
    }
}

static bool is_over_components(const struct stmt *s)
{
    return s->kind == STMT_FOR && s->step == 1 && loop_is_short(s) &&
           s->last->integer - s->first->integer < MOST_COMPONENTS && !stmts_have_loop(s->body) &&
           !stmts_jump_to(s->body, s);
}

/* Find in H an element of a short vector that LOOP keeps storing to, in a loop of the list FIRST.
 */
static bool find_component(struct holder *h, const struct stmt *loop, const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next) {
        for (const struct stmt *t = loop && is_over_components(s) ? s->body : NULL; t; t = t->next)
            if (stores_fixed_element(h->r, t) && !expr_uses(t->target, loop->var))
                h->element = t->target;
        const struct stmt *inner = s->kind == STMT_FOR && !loop_is_short(s) ? s : loop;
        if (h->element || find_component(h, inner, s->body) ||
            find_component(h, inner, s->otherwise))
            return true;
    }
    return false;
}

/* Unroll the loops in LIST over the components of that vector, so that each can be held. */
static void unroll_components(const struct holder *h, struct stmt **list)
{
    while (*list) {
        struct stmt *s = *list;
        if (!is_over_components(s) || !stmt_any_expr(s, is_in_array, h)) {
            unroll_components(h, &s->body);
            unroll_components(h, &s->otherwise);
            list = &s->next;
            continue;
        }
        *list = s->next;
        for (int64_t i = s->last->integer; i >= s->first->integer; i--) {
            struct stmt *copy = stmts_copy(h->r, s->body);
            stmts_replace(h->r, copy, s->var, expr_index(h->r, i));
            *list = stmts_join(copy, *list);
        }
    }
}

void hold_elements(struct region *r, struct stmt **body)
{
    for (struct holder h = {.r = r}; find_component(&h, NULL, *body); h.element = NULL)
        unroll_components(&h, body);
    hold_in_list(r, body);
}
