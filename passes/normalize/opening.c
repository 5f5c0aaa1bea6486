/* Once there are cells, the code is the original's only if no store meets them, which is not known
   yet.  So the walk then ends at the first store. */
#include "passes/normalize/opening.h"

#include "passes/ir/access.h"
#include "passes/transform/bindings.h"

enum {
    LARGEST_VALUE = 32
};

struct walk {
    struct region *r;
    opening_visitor *visit;
    void *data;
    struct expr *condition; /* Under which the original gets this far. */
    struct list bindings;   /* A variable whose value is unknown stands for itself. */
    bool has_stored;
};

static bool is_lazy(const struct expr *e)
{
    return e->op == OP_AND || e->op == OP_OR || e->op == OP_SELECT;
}

static void visit_loads(const struct walk *w, const struct expr *e)
{
    for (int i = 0; i < (is_lazy(e) ? 1 : e->arity); i++)
        visit_loads(w, e->args[i]);
    if (e->op == OP_LOAD)
        w->visit(e, w->condition, w->data);
}

/* Might the entry be unable to repeat the operation E, or get another value? */
static bool is_unrepeatable(const struct expr *e, const void *data)
{
    const struct walk *w = data;
    if (e->op == OP_LOAD)
        return w->has_stored || expr_any(e->args[0], expr_is_data, NULL);
    return expr_is_real(e, NULL) || (is_lazy(e) && expr_has_op(e, OP_LOAD));
}

/* Return E in terms of the state on entry, or null. */
static struct expr *on_entry(const struct walk *w, struct expr *e)
{
    if (expr_any(e, is_unrepeatable, w))
        return NULL;
    e = with_bindings(w->r, e, w->bindings);
    return expr_size(e, LARGEST_VALUE) > LARGEST_VALUE || expr_any(e, expr_is_local, NULL) ? NULL
                                                                                           : e;
}

static void note_effect(struct stmt *s, void *data)
{
    struct walk *w = data;
    if (s->target && s->target->var)
        set_binding(w->r, &w->bindings, s->target->var, s->target);
    else if (s->target)
        w->has_stored = true;
}

static void pass_assignment(struct walk *w, struct stmt *s)
{
    struct expr *value = on_entry(w, s->value);
    if (s->target->op == OP_LOAD)
        visit_loads(w, s->target->args[0]);
    note_effect(s, w);
    if (value && s->target->var)
        set_binding(w->r, &w->bindings, s->target->var, value);
}

static bool may_not_come_back(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) || stmt_is_jump(s) || (s->value && expr_has_op(s->value, OP_INVOKE));
}

/* Return where the walk goes on: past the branch S, or into the arm that may lead to a loop. */
static struct stmt *pass_branch(struct walk *w, struct stmt *s)
{
    if (!stmt_any(s, may_not_come_back, NULL)) {
        stmt_visit(s, note_effect, w);
        return s->next;
    }
    struct expr *test = on_entry(w, s->value);
    if (!test)
        return NULL;
    const bool is_taken = stmts_have_loop(s->body);
    w->condition = expr_and(w->r, w->condition, is_taken ? test : expr_unary(w->r, OP_NOT, test));
    if (expr_is_integer(w->condition, 0))
        return NULL;
    return is_taken ? s->body : s->otherwise ? s->otherwise : s->next;
}

static struct stmt *pass(struct walk *w, struct stmt *s)
{
    if (s->kind == STMT_LOOP || s->kind == STMT_BLOCK)
        return s->body;
    if ((s->kind != STMT_ASSIGN && s->kind != STMT_IF) || expr_has_op(s->value, OP_INVOKE))
        return NULL;
    visit_loads(w, s->value);
    if (s->kind == STMT_IF)
        return pass_branch(w, s);
    pass_assignment(w, s);
    return s->next;
}

void visit_opening(struct region *r, opening_visitor *visit, void *data)
{
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->current)
            return;
    struct walk w = {r, visit, data, expr_integer(r, TYPE_BOOL, 1), {0}, false};
    for (struct stmt *s = r->body; s && !(w.has_stored && r->cells.count);)
        s = pass(&w, s);
}
