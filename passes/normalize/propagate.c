/* propagate.c: forward substitution of values that cannot change while they are in scope. */
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"

/* Larger values stay in their variables. */
enum {
    LARGEST_INTEGER = 160,
    LARGEST_REAL = 24
};

struct known {
    struct expr *value;
    int depth; /* It replaces uses in at least this many loops. */
};

struct propagation {
    struct region *r;
    const struct bases *bases; /* Null unless loads may move. */
    struct known *known;       /* By variable. */
    struct list dependent;     /* The variables whose values have had locals in them. */
    int depth;
    bool is_prologue; /* Nothing but invariant assignments has run so far. */
};

static struct expr *substitute(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct propagation *p = data;
    if (!e->var || e->var->kind != VAR_LOCAL)
        return e;
    const struct known *known = &p->known[e->var->id];
    return known->value && p->depth >= known->depth ? known->value : e;
}

static bool is_costly(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_CALL || e->op == OP_INVOKE || (e->op == OP_DIVIDE && type_is_float(e->type));
}

static bool is_movable(const struct propagation *p, const struct expr *e)
{
    if (expr_any(e, expr_is_local, NULL) || expr_any(e, is_costly, NULL))
        return false;
    return !expr_has_op(e, OP_LOAD) || (p->bases && !may_store_to(p->bases, p->r->body, e));
}

static bool is_product(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_MULTIPLY && e->args[0]->op != OP_INTEGER && e->args[1]->op != OP_INTEGER;
}

static bool is_unfit_for_address(const struct expr *e, const void *data)
{
    const struct propagation *p = data;
    return type_is_float(e->type) || e->op == OP_INVOKE ||
           (e->op == OP_LOAD && may_store_to(p->bases, p->r->body, e));
}

/* Is the value that S assigns like "row * n + k", whose dimensions an access must see?  Such a
   value may have locals in it. */
static bool is_address_part(const struct propagation *p, const struct stmt *s)
{
    const struct expr *e = s->value;
    return p->bases &&
           (e->type == TYPE_POINTER ? e->op != OP_SELECT : expr_any(e, is_product, NULL)) &&
           !expr_uses(e, stmt_assigned(s)) && !expr_any(e, is_unfit_for_address, p);
}

static void forget_var(struct propagation *p, const struct var *var)
{
    p->known[var->id] = (struct known){NULL, 0};
    FOR_EACH_ITEM (struct var, other, p->dependent)
        if (p->known[other->id].value && expr_uses(p->known[other->id].value, var))
            p->known[other->id].value = NULL;
}

/* A call at the very start sets errno just as well on entry. */
static bool can_call_on_entry(const struct propagation *p, const struct expr *e)
{
    bool is_invariant = p->is_prologue && e->op == OP_CALL;
    for (int i = 0; i < e->arity; i++)
        is_invariant &= expr_is_invariant(p->r, e->args[i]);
    return is_invariant;
}

/* Is S "a = b", for two locals?  A helper's parameter gets its value so. */
static bool is_copy(const struct stmt *s)
{
    const struct var *var = s ? stmt_assigned(s) : NULL;
    return var && s->value->op == OP_VAR && s->value->var->kind == VAR_LOCAL &&
           s->value->var != var;
}

/* Make "t = v + x; v = t" into "v = v + x; t = v", which shows the update of V. */
static void update_in_place(struct stmt *s)
{
    struct stmt *copy = s->next;
    if (!is_copy(copy) || copy->value->var != stmt_assigned(s) ||
        !expr_uses(s->value, stmt_assigned(copy)))
        return;
    s->target = copy->target;
    copy->target = copy->value;
    copy->value = s->target;
}

static void learn(struct propagation *p, struct stmt *s)
{
    struct region *r = p->r;
    struct var *var = stmt_assigned(s);
    const bool is_real = type_is_float(var->type);
    const int limit = is_real ? LARGEST_REAL : LARGEST_INTEGER;
    const bool is_large = expr_size(s->value, limit) > limit;
    const bool is_invariant = expr_is_invariant(r, s->value) || can_call_on_entry(p, s->value);

    if (is_invariant && s->value->arity && (is_real || is_large) && var->type != TYPE_POINTER)
        s->value = expr_var(r, var_derived(r, s->value, var->name));
    p->is_prologue &= !expr_has_effect(r, s->value);

    struct known *known = &p->known[var->id];
    forget_var(p, var);
    const bool is_alias = is_copy(s) && s->value->var->name; /* Otherwise a name would be lost. */
    if (expr_size(s->value, limit) > limit ||
        !(is_alias || is_movable(p, s->value) || is_address_part(p, s)))
        return;
    if (expr_any(s->value, expr_is_local, NULL))
        list_add_once(r->arena, &p->dependent, var);
    known->value = s->value;
    if (is_real && !is_invariant && !is_alias)
        known->depth = p->depth + 1;
}

static void forget(struct propagation *p, struct list vars)
{
    FOR_EACH_ITEM (struct var, var, vars)
        forget_var(p, var);
}

static void propagate_list(struct propagation *p, struct stmt *first);

static void propagate_branch(struct propagation *p, struct stmt *s, struct list assigned)
{
    struct known *before = NEW_ARRAY(p->r->arena, struct known, assigned.count);
    for (int i = 0; i < assigned.count; i++)
        before[i] = p->known[((struct var *)assigned.items[i])->id];
    propagate_list(p, s->body);
    for (int i = 0; i < assigned.count; i++)
        p->known[((struct var *)assigned.items[i])->id] = before[i];
    propagate_list(p, s->otherwise);
}

static void propagate_compound(struct propagation *p, struct stmt *s)
{
    struct list assigned = {0};
    stmt_collect_assigned(p->r, s, &assigned);
    p->is_prologue = false;
    if (s->kind == STMT_IF) {
        propagate_branch(p, s, assigned);
    } else {
        if (s->kind == STMT_FOR && s->var->source)
            s->var->source->definition = expr_map(p->r, s->var->source->definition, substitute, p);
        if (stmt_is_loop(s))
            forget(p, assigned);
        p->depth += stmt_is_loop(s);
        propagate_list(p, s->body);
        p->depth -= stmt_is_loop(s);
    }
    forget(p, assigned);
}

static void propagate_list(struct propagation *p, struct stmt *first)
{
    FOR_EACH_STMT (s, first) {
        stmt_map_reads(p->r, s, substitute, p);
        update_in_place(s);
        if (stmt_assigned(s))
            learn(p, s);
        else if (s->kind == STMT_ASSIGN)
            p->is_prologue &= !expr_has_effect(p->r, s->value);
        else
            propagate_compound(p, s);
    }
}

void propagate_values(struct region *r, bool with_loads)
{
    struct propagation p = {
        .r = r, .bases = with_loads ? bases_find(r) : NULL, .is_prologue = true};
    p.known = NEW_ARRAY(r->arena, struct known, r->vars.count);
    propagate_list(&p, r->body);
}

bool simplify(struct region *r)
{
    enum {
        ROUNDS = 3
    }; /* Each can expose a selection or a value to the next. */
    restore_selections(r, &r->body);
    for (int round = 0; round < ROUNDS; round++) {
        propagate_values(r, false);
        remove_dead_code(r);
        convert_branches(r);
    }
    propagate_values(r, false);
    remove_dead_code(r);
    return true;
}

bool sink_loads(struct region *r)
{
    propagate_values(r, true);
    remove_dead_code(r);
    return simplify(r);
}
