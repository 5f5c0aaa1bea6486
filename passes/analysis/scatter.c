/* scatter.c: one sweep has each iteration sign the elements that it stores, in a table.  A second
   looks for an access that finds another's signature.  Neither needs an order among threads. */
#include "passes/analysis/scatter.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/footprint.h"

struct check {
    const struct stmt *loop;
    struct cover cover;
    struct survey *survey;
    struct finding *clash; /* Null in the first sweep. */
};

/* How many iterations of LOOP come before the one for COUNTER. */
static struct expr *position(struct region *r, const struct stmt *loop, struct expr *counter)
{
    return expr_binary(r, OP_MULTIPLY, expr_binary(r, OP_SUBTRACT, counter, loop->first),
                       expr_index(r, loop->step));
}

static struct stmt *visit_slot(struct region *r, const struct check *check, struct expr *slot,
                               bool is_store)
{
    struct expr *signature =
        expr_convert(r, TYPE_U32,
                     expr_binary(r, OP_ADD, position(r, check->loop, expr_var(r, check->loop->var)),
                                 expr_index(r, 1)));
    struct expr *owner = array_element(r, check->survey->table, slot, !check->clash);
    if (!check->clash)
        return stmt_assign(r, nowhere, owner, signature);
    struct expr *clashes = expr_binary(r, OP_NOT_EQUAL, owner, signature);
    if (!is_store)
        clashes = expr_binary(r, OP_AND, clashes, expr_convert(r, TYPE_BOOL, owner));
    return finding_probe(r, check->clash, clashes);
}

static struct stmt *visit_table(struct region *r, const struct access *access, void *data)
{
    const struct check *check = data;
    struct stmt *code = NULL;
    for (int i = 0; i < type_size(access->type) / access->array->unit; i++) {
        struct expr *offset = poly_to_expr(r, poly_add(r, access->offset, poly_constant(r, i)));
        struct expr *slot = cover_slot(r, &check->cover, offset);
        code = stmts_join(code, stmt_if(r, nowhere, cover_holds(r, &check->cover, offset),
                                        visit_slot(r, check, slot, access->is_store), NULL));
    }
    return code;
}

static bool is_other_loop(const struct stmt *s, const void *loop)
{
    return stmt_is_loop(s) && !stmt_encloses(loop, s);
}

struct tracing {
    struct region *r;
    const struct access *access;
    struct list *seen; /* The locals that have been followed. */
};

/* Does E depend on which iteration of the outermost loop this is? */
static bool tells_iteration(const struct expr *e, const void *data)
{
    const struct tracing *tracing = data;
    const struct scope *scope = tracing->access->scope;
    for (int k = 0; k < scope->depth; k++)
        if (e->var == scope->loops[k]->var)
            return k == 0 || (!scope->loops[k]->is_affine &&
                              expr_any(scope->loops[k]->first, tells_iteration, data));
    if (!e->var || !e->access || list_find(tracing->seen, e->var) >= 0)
        return false;
    list_add(tracing->r->arena, tracing->seen, e->var);
    FOR_EACH_ITEM (struct access, store, e->var->array->accesses)
        if (store->is_store && expr_any(store->stmt->value, tells_iteration,
                                        &(struct tracing){tracing->r, store, tracing->seen}))
            return true;
    return false;
}

static bool reloads_a_store(struct region *r, const struct access *load, struct list stores)
{
    FOR_EACH_ITEM (struct access, store, stores)
        if (expr_same_value(poly_to_expr(r, load->offset), poly_to_expr(r, store->offset)))
            return true;
    return false;
}

/* Does the check stand a chance?  A loop that it fails for loses any parallel loops inside it too,
   and one that reads other elements in those is most likely a loop over time. */
static bool may_pass(struct region *r, struct list accesses, struct list stores)
{
    bool is_scatter = false;
    FOR_EACH_ITEM (struct access, access, accesses) {
        const struct tracing tracing = {r, access, &(struct list){0}};
        if (access->is_store
                ? !expr_any(poly_to_expr(r, access->offset), tells_iteration, &tracing)
                : access->scope->depth > 1 && !loop_is_short(access->scope->loops[1]) &&
                      !reloads_a_store(r, access, stores))
            return false;
        is_scatter |= access->is_store && !access->is_exact;
    }
    return is_scatter;
}

static bool shifts_by(const struct expr *e, const void *counter)
{
    return (e->op == OP_SHIFT_LEFT || e->op == OP_SHIFT_RIGHT) && expr_uses(e->args[1], counter);
}

/* Does LOOP count stages, whose inner loops double or halve in length? */
static bool counts_stages(const struct stmt *loop)
{
    return stmts_have_loop(loop->body) && stmt_any_expr(loop, shifts_by, loop->var);
}

static const char *clash_text(struct region *r, const struct array *array)
{
    return arena_printf(r->arena, "two iterations reach one element of '%s'", array->name);
}

struct survey *plan_scatter_check(struct region *r, const struct stmt *loop,
                                  const struct array *array)
{
    /* A failed check must not take other loops with it. */
    if (loop->scope->depth || stmts_any(r->body, is_other_loop, loop) || counts_stages(loop))
        return NULL;
    struct list accesses = {0}, stores = {0};
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (stmt_encloses(loop, access->stmt))
            list_add(r->arena, &accesses, access);
        if (stmt_encloses(loop, access->stmt) && access->is_store)
            list_add(r->arena, &stores, access);
    }

    struct check check = {.loop = loop, .survey = survey_new(r, clash_text(r, array))};
    if (!may_pass(r, accesses, stores) || !cover_find(r, stores, &check.cover))
        return NULL;
    check.survey->table = array_of_length(r, ARRAY_TABLE, "owner", TYPE_U32, check.cover.length);
    if (!survey_add_sweep(r, check.survey, stores, visit_table, &check))
        return NULL;
    check.clash = survey_add_finding(r, check.survey, OP_MAX, TYPE_U32, "clash");
    return survey_add_sweep(r, check.survey, accesses, visit_table, &check) ? check.survey : NULL;
}

void assume_no_clash(struct region *r, const struct stmt *loop, const struct array *array,
                     struct survey *survey)
{
    const struct finding *clash = survey->findings.items[0];
    const char *reason = clash_text(r, array);
    survey_adopt(r, survey);
    assume_repaid(r, survey->work,
                  arena_printf(r->arena, "checking the subscripts of '%s' costs more than it gains",
                               array->name));
    assume(r, expr_binary(r, OP_LESS, position(r, loop, loop->last), expr_index(r, UINT32_MAX)),
           arena_printf(r->arena, "there are too many subscripts of '%s' to check", array->name));
    assume(r, expr_binary(r, OP_EQUAL, expr_var(r, clash->value), expr_index(r, 0)), reason);
    loop->loop->condition = loop->loop->condition ? loop->loop->condition : reason;
}
