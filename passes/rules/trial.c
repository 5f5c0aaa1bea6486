#include "passes/rules/trial.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"

static void add_twin(struct stmt *s, void *data)
{
    struct trial *t = data;
    list_add(t->r->arena, &t->twins, s);
}

static bool analyse(struct region *r)
{
    static bool (*const steps[])(struct region *) = {find_scopes, find_accesses, recover_subscripts,
                                                     find_private};
    for (size_t i = 0; i < COUNT(steps); i++) {
        budget_renew(r);
        if (!steps[i](r) || !budget_held(r))
            return false;
    }
    return true;
}

void trial_open(struct trial *t)
{
    struct region *r = t->r;
    if (t->is_open)
        return;
    struct stmt *body = r->body;
    *t = (struct trial){.r = r, .is_open = true, .real = r->analysis};
    analysis_open(r);
    r->body = stmts_copy(r, body);
    stmts_visit(r->body, add_twin, t);
    if (!analyse(r))
        t->failure = r->refusal ? r->refusal->text : "its analysis needs too much work";
    t->array_count = r->analysis->arrays.count;
    r->refusal = NULL;
    r->body = body;
}

/* Return false if that takes too much work. */
static bool complete_assumptions(const struct trial *t)
{
    struct region *r = t->r;
    struct stmt *body = r->body;
    budget_renew(r);
    r->body = t->twins.items[0];
    const bool is_related = r->analysis->arrays.count == t->array_count || recover_subscripts(r);
    r->body = body;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (is_related)
            assume_subscripts_hold(r, array);
    return is_related && budget_held(r);
}

void trial_close(struct trial *t, bool is_relied_on)
{
    struct region *r = t->r;
    if (!t->is_open)
        return;
    const bool is_complete = !is_relied_on || complete_assumptions(t);
    const struct list assumptions = is_relied_on ? r->analysis->assumptions : (struct list){0};
    analysis_close(r);
    r->analysis = t->real;
    t->is_open = false;
    FOR_EACH_VAR (var, r)
        var->array = NULL;
    FOR_EACH_ITEM (struct assumption, assumption, assumptions)
        assume(r, assumption->holds, assumption->reason);
    if (!is_complete)
        budget_exhaust(r);
}

struct collection {
    struct arena *arena;
    struct list accesses;
};

static void collect_access(struct expr *e, void *data)
{
    struct collection *c = data;
    if (e->access && e->access->array->is_stored)
        list_add_once(c->arena, &c->accesses, e->access);
}

struct list accesses_in(const struct trial *t, struct run run)
{
    struct collection c = {.arena = t->r->arena};
    FOR_EACH_IN_RUN (s, run)
        stmt_visit_exprs(twin_of(t, s), collect_access, &c);
    return c.accesses;
}

bool is_seen_outside(const struct access *access, struct run run)
{
    const struct array *array = access->array;
    return access->is_store &&
           (!array->private_from || array->private_from->number < run.first->number ||
            array->private_to->last_number > run.last->last_number);
}

isl_map *instances_in_order(const struct scope *a, int a_number, const struct scope *b,
                            int b_number, int outer)
{
    isl_map *level = isl_map_from_domain_and_range(isl_set_universe(isl_set_get_space(a->domain)),
                                                   isl_set_universe(isl_set_get_space(b->domain)));
    isl_map *pairs = isl_map_empty(isl_map_get_space(level));
    for (int k = 0; k < a->depth && k < b->depth && a->loops[k] == b->loops[k]; k++) {
        if (k >= outer)
            pairs =
                isl_map_union(pairs, (a->loops[k]->step > 0 ? isl_map_order_lt : isl_map_order_gt)(
                                         isl_map_copy(level), isl_dim_in, k, isl_dim_out, k));
        level = isl_map_equate(level, isl_dim_in, k, isl_dim_out, k);
    }
    if (a_number < b_number)
        return isl_map_union(pairs, level);
    isl_map_free(level);
    return pairs;
}

isl_map *instances_in_conflict(const struct access *a, const struct access *b, int shared)
{
    if (a->array != b->array || (!a->is_store && !b->is_store))
        return NULL;
    isl_map *pairs = isl_map_apply_range(access_reach(a), isl_map_reverse(access_reach(b)));
    for (int k = 0; k < shared; k++)
        pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
    return pairs;
}

const char *describe_target(struct region *r, const struct access *access)
{
    if (access->array->kind == ARRAY_SCALAR && !access->array->var->name)
        return arena_printf(r->arena, "an intermediate result at line %d",
                            access->stmt->location.line);
    return arena_printf(r->arena, "'%s'", access->text);
}

const char *describe_conflict(struct region *r, const struct access *first,
                              const struct access *second)
{
    if (first->array->kind == ARRAY_SCALAR)
        return arena_printf(r->arena, "%s carries a value", describe_target(r, first));
    const bool is_sure = first->is_exact && second->is_exact;
    return arena_printf(r->arena, "'%s' %s%s%s what '%s' %s", second->text, is_sure ? "" : "may ",
                        second->is_store ? "overwrite" : "read", is_sure ? "s" : "", first->text,
                        first->is_store ? "wrote" : "read");
}
