/* slice.c: a variable is needed if the slice reads it, and then all its assignments are kept.

   A test that cannot be evaluated is blind: the slice runs the code that it could skip.  That
   changes nothing for the runs that the original makes, provided that no value leaves that code. */
#include "passes/analysis/slice.h"

struct slicer {
    struct region *r;
    struct list accesses;
    probe_builder *build;
    void *data;
    bool *is_unknown, *is_needed;   /* By variable. */
    bool *is_kept, *has_blind_exit; /* By statement. */
    struct var **own;               /* By variable: what the slice has in its place. */
    struct stmt *whole;
    bool has_grown, has_failed;
};

static void mark(struct slicer *c, bool *flag)
{
    c->has_grown |= !*flag;
    *flag = true;
}

static bool is_region_local(const struct expr *e)
{
    return e->var && e->access;
}

static bool is_unknown(const struct expr *e, const void *data)
{
    const struct slicer *c = data;
    if (e->op == OP_LOAD) {
        const struct array *array = e->access->array;
        return array->kind != ARRAY_TABLE && (array->kind != ARRAY_MEMORY || array->is_stored);
    }
    return e->op == OP_INVOKE || (e->var && e->var->kind == VAR_STORAGE) ||
           (is_region_local(e) && c->is_unknown[e->var->id]);
}

static bool is_known(const struct slicer *c, const struct expr *e)
{
    return !expr_any(e, is_unknown, c);
}

static void spread_unknown(struct stmt *s, void *data)
{
    struct slicer *c = data;
    if (stmt_assigned(s) && !is_known(c, s->value))
        mark(c, &c->is_unknown[stmt_assigned(s)->id]);
}

static void need(struct expr *e, void *data)
{
    struct slicer *c = data;
    c->has_failed |= is_unknown(e, c);
    if (is_region_local(e))
        mark(c, &c->is_needed[e->var->id]);
}

/* Return a known test that holds whenever CONDITION does. */
static struct expr *weakened(const struct slicer *c, struct expr *condition)
{
    if (is_known(c, condition))
        return condition;
    if (condition->op != OP_AND && condition->op != OP_OR)
        return expr_integer(c->r, TYPE_BOOL, 1);
    struct expr *right = weakened(c, condition->args[1]);
    if (condition->op == OP_OR && right->op == OP_INTEGER)
        return right;
    return expr_binary(c->r, condition->op, weakened(c, condition->args[0]), right);
}

static struct stmt *guarded(struct slicer *c, struct expr *condition, bool wanted,
                            struct stmt *code)
{
    struct expr *test = weakened(c, wanted ? condition : expr_unary(c->r, OP_NOT, condition));
    if (!code || expr_is_integer(test, 1))
        return code;
    expr_visit(test, need, c);
    return stmt_if(c->r, code->location, test, code, NULL);
}

static struct stmt *probes_in(struct slicer *c, struct expr *e)
{
    struct stmt *code = NULL;
    for (int i = 0; i < e->arity; i++) {
        struct stmt *inner = probes_in(c, e->args[i]);
        if (inner && may_skip_operand(e, i))
            inner = guarded(c, e->args[0], e->op != OP_OR && i == 1, inner);
        code = stmts_join(code, inner);
    }
    if (e->op != OP_LOAD || list_find(&c->accesses, e->access) < 0)
        return code;
    struct stmt *probe = c->build(c->r, e->access, c->data);
    stmts_visit_exprs(probe, need, c);
    return stmts_join(code, probe);
}

static void mark_blind(struct stmt *s, void *data)
{
    (void)data;
    s->is_blind = true;
}

/* May CODE, the slice of S, do more than the original does? */
static bool is_self_contained(const struct slicer *c, struct stmt *s, struct stmt *code)
{
    struct list assigned = {0};
    stmts_visit(code, mark_blind, NULL);
    stmt_collect_assigned(c->r, s, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        if (!c->is_needed[var->id])
            continue;
        FOR_EACH_ITEM (struct access, access, var->array->accesses)
            if (!stmt_encloses(s, access->stmt))
                return false;
        if (is_exposed(s, s, var))
            return false;
    }
    return !stmts_have_uncounted_loop(code) && !stmt_jumps_out(stmt_block(c->r, code));
}

/* A jump matters if it skips or repeats something of the slice. */
static struct stmt *slice_jump(struct slicer *c, const struct stmt *jump)
{
    int from = jump->number;
    bool is_blind = false, matters = false;
    for (const struct stmt *s = jump; s != jump->label;) {
        s = s->parent;
        from = stmt_is_loop(s) ? s->number : from;
        is_blind |= s->kind == STMT_IF && !is_known(c, s->value);
    }
    for (int number = from; number <= jump->label->last_number; number++)
        matters |= c->is_kept[number];
    if (matters && is_blind)
        mark(c, &c->has_blind_exit[jump->label->number]);
    return matters && !is_blind ? stmt_jump(c->r, jump->kind, jump->label) : NULL;
}

static struct stmt *slice_list(struct slicer *c, struct stmt *first);

static struct stmt *slice_branch(struct slicer *c, struct stmt *s)
{
    struct stmt *body = slice_list(c, s->body), *otherwise = slice_list(c, s->otherwise);
    if (!body && !otherwise)
        return NULL;
    if (is_known(c, s->value)) {
        expr_visit(s->value, need, c);
        return stmt_if(c->r, s->location, s->value, body, otherwise);
    }
    struct stmt *code =
        stmts_join(guarded(c, s->value, true, body), guarded(c, s->value, false, otherwise));
    c->has_failed |= !is_self_contained(c, s, code);
    return code;
}

static struct stmt *slice_compound(struct slicer *c, struct stmt *s)
{
    struct stmt *code = stmt_new(c->r, s->kind, s->location);
    code->body = slice_list(c, s->body);
    if (!code->body)
        return NULL;
    stmts_retarget(code->body, s, code);
    if (s->kind == STMT_FOR) {
        code->var = s->var;
        code->step = s->step;
        code->is_affine = s->is_affine;
        expr_visit(code->first = s->first, need, c);
        expr_visit(code->last = s->last, need, c);
    }
    c->has_failed |= c->has_blind_exit[s->number] && !is_self_contained(c, s, code);
    return code;
}

static struct stmt *slice_statement(struct slicer *c, struct stmt *s)
{
    if (stmt_is_jump(s))
        return slice_jump(c, s);
    if (s->kind == STMT_IF)
        return slice_branch(c, s);
    if (s->kind != STMT_ASSIGN)
        return slice_compound(c, s);
    if (!stmt_assigned(s) || !c->is_needed[stmt_assigned(s)->id])
        return NULL;
    expr_visit(s->value, need, c);
    return stmt_assign(c->r, s->location, s->target, s->value);
}

static struct stmt *slice_list(struct slicer *c, struct stmt *first)
{
    struct stmt *whole = NULL;
    FOR_EACH_STMT (s, first) {
        struct expr *const exprs[] = {s->value, s->target, s->first, s->last};
        struct stmt *code = NULL;
        for (size_t i = 0; i < COUNT(exprs); i++)
            code = stmts_join(code, exprs[i] ? probes_in(c, exprs[i]) : NULL);
        code = stmts_join(code, slice_statement(c, s));
        if (code)
            mark(c, &c->is_kept[s->number]);
        whole = stmts_join(whole, code);
    }
    return whole;
}

static struct expr *use_own_local(struct region *r, struct expr *e, void *data)
{
    struct slicer *c = data;
    if (!is_region_local(e))
        return e;
    struct var **own = &c->own[e->var->id];
    if (!*own) {
        *own = var_new(r, VAR_LOCAL, e->type, e->var->name);
        list_add(r->arena, &c->whole->locals, *own);
    }
    return expr_var(r, *own);
}

struct stmt *slice_region(struct region *r, struct list accesses, probe_builder *build, void *data)
{
    int statements = 0;
    FOR_EACH_STMT (s, r->body)
        statements = s->last_number + 1;
    struct slicer c = {.r = r,
                       .accesses = accesses,
                       .build = build,
                       .data = data,
                       .is_unknown = NEW_ARRAY(r->arena, bool, r->vars.count),
                       .is_needed = NEW_ARRAY(r->arena, bool, r->vars.count),
                       .is_kept = NEW_ARRAY(r->arena, bool, statements),
                       .has_blind_exit = NEW_ARRAY(r->arena, bool, statements),
                       .own = NEW_ARRAY(r->arena, struct var *, r->vars.count)};
    do {
        c.has_grown = false;
        stmts_visit(r->body, spread_unknown, &c);
    } while (c.has_grown);
    do {
        c.has_grown = false;
        c.whole = stmt_block(r, slice_list(&c, r->body));
    } while (c.has_grown && !c.has_failed);
    if (c.has_failed)
        return NULL;
    stmts_map_exprs(r, c.whole, use_own_local, &c);
    return c.whole;
}
