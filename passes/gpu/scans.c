#include "passes/gpu/scans.h"

#include "passes/gpu/points.h"

enum {
    LONGEST_MEMORY = 3 /* How many iterations back a recurrence may look. */
};

struct scan {
    struct region *r;
    struct stmt *loop, *store;
    struct expr *element;
    int64_t step;
    bool is_past_store, is_obscure;
    int memory;                             /* How far back the loop looks. */
    struct var *values[LONGEST_MEMORY + 1]; /* What was stored that many iterations ago. */
};

/* How many iterations ago the element of LOAD was stored; negative if it has not been. */
static int64_t age_of(const struct scan *s, const struct expr *load)
{
    const int64_t behind = -poly_constant_part(elements_between(s->r, s->element, load));
    return behind % s->step || (!behind && !s->is_past_store) ? -1 : behind / s->step;
}

static void note_load(struct expr *e, void *data)
{
    struct scan *s = data;
    if (!is_element_of(e, s->element->access->array))
        return;
    const int64_t age = age_of(s, e);
    s->is_obscure |= poly_degree(elements_between(s->r, s->element, e)) > 0 || age > LONGEST_MEMORY;
    s->memory = !s->is_obscure && age > s->memory ? (int)age : s->memory;
}

static void note_stmt(struct stmt *stmt, void *data)
{
    struct scan *s = data;
    stmt_visit_reads(stmt, note_load, s);
    s->is_past_store |= stmt == s->store;
    s->is_obscure |=
        stmt != s->store && stmt->target && is_element_of(stmt->target, s->element->access->array);
}

/* Return a load that each iteration makes of the element with that AGE, or null. */
static struct expr *sure_load(const struct scan *s, int age)
{
    struct list loads = {0};
    collect_sure_loads(s->r, s->loop->body, &loads);
    FOR_EACH_ITEM (struct expr, load, loads)
        if (is_element_of(load, s->element->access->array) && age_of(s, load) == age)
            return load;
    return NULL;
}

static struct expr *recall(struct region *r, struct expr *e, void *data)
{
    const struct scan *s = data;
    const int64_t age = is_element_of(e, s->element->access->array) ? age_of(s, e) : -1;
    return age < 0 ? e : expr_var(r, s->values[age]);
}

static void recall_in(struct stmt *stmt, void *data)
{
    struct scan *s = data;
    stmt_map_reads(s->r, stmt, recall, s);
    s->is_past_store |= stmt == s->store;
}

static void keep_values(struct scan *s)
{
    struct region *r = s->r;
    struct stmt *store = s->store;
    s->is_past_store = false;
    stmts_visit(s->loop->body, recall_in, s);
    struct stmt *later = stmt_assign(r, store->location, s->element, expr_var(r, s->values[0]));
    store->target = later->value;
    for (int age = s->memory; age > 0; age--)
        stmts_join(store,
                   stmt_set(r, store->location, s->values[age], expr_var(r, s->values[age - 1])));
    later->next = store->next;
    store->next = later;
}

bool make_scan(struct region *r, struct stmt *loop, struct stmt *store, struct list *locals,
               struct stmt **before)
{
    struct scan s = {.r = r, .loop = loop, .store = store, .element = store->target};
    s.step = element_step(r, s.element, loop->var);
    if (!s.step || s.step == UNKNOWN_STEP || !s.element->access->array->is_uniform)
        return false;
    stmts_visit(loop->body, note_stmt, &s);
    if (s.is_obscure)
        return false;
    struct expr *loads[LONGEST_MEMORY + 1] = {NULL};
    for (int age = 1; age <= s.memory; age++)
        if (!(loads[age] = sure_load(&s, age)))
            return false;

    struct stmt *starts = NULL;
    for (int age = 0; age <= s.memory; age++) {
        s.values[age] = var_new(r, VAR_LOCAL, s.element->type, age ? "earlier" : "latest");
        list_add(r->arena, locals, s.values[age]);
        if (age)
            starts =
                stmts_join(starts, stmt_set(r, store->location, s.values[age],
                                            expr_replace(r, loads[age], loop->var, loop->first)));
    }
    *before = stmts_join(*before, only_if(r, loop_runs(r, loop), starts));
    keep_values(&s);
    return true;
}
