#include "passes/normalize/bases.h"

struct bases {
    struct region *r;
    int count;
    struct var **of_var; /* By variable; null until an assignment is seen. */
    struct var unknown;
    bool has_changed;
};

static const struct var *meet(const struct bases *bases, const struct var *a, const struct var *b)
{
    if (!a || !b)
        return a ? a : b;
    return a == b ? a : &bases->unknown;
}

static const struct var *rows_of(const struct bases *bases, const struct var *base)
{
    struct var *table = (struct var *)base;
    if (!table || table == &bases->unknown)
        return table;
    if ((table->table && table->table->table) || table->kind == VAR_STORAGE)
        return &bases->unknown;
    if (!table->rows) {
        table->rows = var_new(bases->r, VAR_DERIVED, TYPE_POINTER, table->name);
        table->rows->table = table;
    }
    return table->rows;
}

static const struct var *evaluate(const struct bases *bases, const struct expr *e)
{
    if (e->type != TYPE_POINTER)
        return &bases->unknown;
    switch (e->op) {
    case OP_VAR:
        if (var_is_constant(e->var))
            return e->var;
        return e->var->id < bases->count ? bases->of_var[e->var->id] : &bases->unknown;
    case OP_INTEGER:
        return e->integer ? &bases->unknown : NULL;
    case OP_ADD:
    case OP_MEMBER:
        return evaluate(bases, e->args[0]);
    case OP_LOAD:
        return rows_of(bases, evaluate(bases, e->args[0]));
    case OP_SELECT:
        return meet(bases, evaluate(bases, e->args[1]), evaluate(bases, e->args[2]));
    default:
        return &bases->unknown;
    }
}

static void follow_assignment(struct stmt *s, void *data)
{
    struct bases *bases = data;
    const struct var *var = stmt_assigned(s);
    if (!var || var->type != TYPE_POINTER)
        return;
    const struct var *base = meet(bases, bases->of_var[var->id], evaluate(bases, s->value));
    bases->has_changed |= base != bases->of_var[var->id];
    bases->of_var[var->id] = (struct var *)base;
}

struct bases *bases_find(struct region *r)
{
    struct bases *bases = NEW(r->arena, struct bases);
    bases->r = r;
    bases->count = r->vars.count;
    bases->of_var = NEW_ARRAY(r->arena, struct var *, bases->count);
    do {
        bases->has_changed = false;
        stmts_visit(r->body, follow_assignment, bases);
    } while (bases->has_changed);
    return bases;
}

struct var *base_of(const struct bases *bases, const struct expr *address)
{
    const struct var *base = evaluate(bases, address);
    return base == &bases->unknown ? NULL : (struct var *)base;
}

struct question {
    const struct bases *bases;
    const struct stmt *first;
    const struct var *base;
};

static bool stores_to_base(const struct stmt *s, const void *data)
{
    const struct question *question = data;
    if (s->kind != STMT_ASSIGN || s->target->op != OP_LOAD)
        return false;
    const struct var *base = base_of(question->bases, s->target->args[0]);
    return !base || !question->base || base == question->base;
}

static bool is_stored_to(const struct expr *e, const void *data)
{
    struct question question = *(const struct question *)data;
    if (e->op != OP_LOAD)
        return false;
    question.base = base_of(question.bases, e->args[0]);
    return stmts_any(question.first, stores_to_base, &question);
}

bool may_store_to(const struct bases *bases, const struct stmt *first, const struct expr *e)
{
    return expr_any(e, is_stored_to, &(struct question){bases, first, NULL});
}

struct expr *member_of(const struct region *r, struct expr *address)
{
    for (; address->op == OP_ADD || address->op == OP_MEMBER; address = address->args[0])
        if (address->op == OP_MEMBER && expr_is_invariant(r, address))
            return address;
    return NULL;
}
