#include "passes/transform/homes.h"

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"

/* The private range of TEMPORARY is START, which assigns it, and then the statements to FINISH. */
struct move {
    struct region *r;
    struct array *temporary;
    struct stmt *start, *finish;
    struct expr *value; /* What takes its place. */
    const struct access *use;
};

static bool is_after_start(const struct move *m, const struct access *access)
{
    return m->start->last_number < access->stmt->number &&
           access->stmt->number <= m->finish->last_number;
}

/* From the executions of the range to what ACCESS, which is in it, may reach. */
static isl_map *reach_in_range(const struct move *m, const struct access *access)
{
    const int depth = m->start->scope->depth;
    return isl_map_project_out(access_reach(access), isl_dim_in, (unsigned)depth,
                               (unsigned)(access->scope->depth - depth));
}

/* Might a store, or else a load, reach the element HOME after the start and outside IGNORED? */
static bool is_reached(const struct move *m, const struct access *home, bool by_store,
                       const struct stmt *ignored)
{
    FOR_EACH_ITEM (struct access, access, home->array->accesses)
        if (access->is_store == by_store && access->stmt != ignored && is_after_start(m, access) &&
            !set_was_empty(
                isl_map_wrap(isl_map_intersect(reach_in_range(m, access), access_reach(home)))))
            return true;
    return false;
}

static bool is_plain_element(const struct expr *e)
{
    return e->op == OP_LOAD && e->access->is_exact && e->access->array->kind == ARRAY_MEMORY &&
           e->access->array->is_uniform;
}

static struct expr *access_anew(struct region *r, struct expr *e, void *data)
{
    const struct access *use = ((const struct move *)data)->use;
    if (e->op != OP_LOAD)
        return e;
    struct access *access = NEW(r->arena, struct access);
    *access = *use;
    access->array = e->access->array;
    access->type = e->type;
    access->offset = e->access->offset;
    relate_access(r, access);
    list_add(r->arena, &access->array->accesses, access);

    struct expr *element = expr_load(r, e->type, e->args[0]);
    element->access = access;
    return element;
}

static struct expr *use_value(struct region *r, struct expr *e, void *data)
{
    struct move *m = data;
    m->use = e->access;
    return e->var == m->temporary->var ? expr_map(r, m->value, access_anew, m) : e;
}

static void replace_from(struct move *m, struct stmt *first)
{
    struct stmt *rest = m->finish->next;
    m->finish->next = NULL;
    stmts_map_exprs(m->r, first, use_value, m);
    m->finish->next = rest;
}

static void forget_access(struct expr *e, void *data)
{
    struct region *r = data;
    if (!e->access)
        return;
    struct list others = {0};
    FOR_EACH_ITEM (struct access, access, e->access->array->accesses)
        if (access != e->access)
            list_add(r->arena, &others, access);
    e->access->array->accesses = others;
}

static void remove_statement(struct region *r, struct stmt *s)
{
    struct stmt **at = list_around(s);
    while (*at != s)
        at = &(*at)->next;
    *at = s->next;
    stmt_visit_exprs(s, forget_access, r);
}

static void remove_if_idle(struct region *r, struct stmt *s)
{
    if (s->kind == STMT_ASSIGN && s->value->op == OP_LOAD &&
        s->value->access->array == s->target->access->array &&
        poly_equal(s->value->access->offset, s->target->access->offset))
        remove_statement(r, s);
}

/* A sum: "w = a[i][j]; for (k = 0; k < j; k++) w -= a[i][k] * a[k][j]; a[i][j] = w". */

static bool is_counter(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind == VAR_COUNTER;
}

/* Only then does it take the oldest results first, and so can start before the last is known. */
static bool grows_at_its_end(const struct stmt *loop)
{
    return loop->kind == STMT_FOR && loop->is_affine && !expr_any(loop->first, is_counter, NULL) &&
           expr_any(loop->last, is_counter, NULL);
}

/* Is S anything but an affine branch, or an assignment that stores only at the end of its path? */
static bool is_untidy(const struct stmt *s, const void *finish)
{
    const bool is_last = !s->next || s == finish;
    if (s->kind == STMT_ASSIGN)
        return s->target->op == OP_LOAD && !is_last;
    return s->kind != STMT_IF || !s->is_affine || !is_last;
}

static bool is_certainly_stored(const struct move *m, const struct access *home)
{
    isl_map *unstored = access_reach(home);
    FOR_EACH_ITEM (struct access, access, home->array->accesses)
        if (access->is_store && access->is_exact && is_after_start(m, access))
            unstored = isl_map_subtract(unstored, reach_in_range(m, access));
    return set_was_empty(isl_map_wrap(unstored));
}

static bool is_in_array(const struct expr *e, const void *array)
{
    return e->op == OP_LOAD && e->access->array == array;
}

/* Return an element that a store in FIRST or after it names, and that the sum can be kept in. */
static struct expr *vacant_element(const struct move *m, struct stmt *first)
{
    for (struct stmt *s = first; s; s = s == m->finish ? NULL : s->next) {
        struct expr *found = vacant_element(m, s->body);
        if (found || (found = vacant_element(m, s->otherwise)))
            return found;
        if (!s->target || !is_plain_element(s->target) || s->target->type != m->temporary->type)
            continue;
        struct access home = *s->target->access;
        home.scope = m->start->scope;
        relate_access(m->r, &home);
        if (home.is_exact && stmt_any_expr(m->start->next, is_in_array, home.array) &&
            is_certainly_stored(m, &home) && !is_reached(m, &home, false, NULL))
            return s->target;
    }
    return NULL;
}

static bool move_sum(struct move *m)
{
    const struct stmt *loop = m->start->next, *step = loop->body;
    if (!type_is_float(m->temporary->type) || loop->next != m->finish || !grows_at_its_end(loop) ||
        !step || step->next || stmt_assigned(step) != m->temporary->var ||
        stmt_any(m->finish, is_untidy, m->finish))
        return false;
    m->value = vacant_element(m, m->finish);
    if (!m->value)
        return false;
    replace_from(m, m->start);
    remove_if_idle(m->r, m->start);
    remove_if_idle(m->r, m->finish);
    return true;
}

/* A factor or a term, which is assigned once: "m = a[i][k]; for (j...) a[i][j] -= m * a[k][j]". */

/* Is S "x = f(x)" for an element x of a plane or more that some loop around it does not move? */
static bool accumulates(const struct stmt *s)
{
    if (s->kind != STMT_ASSIGN || !is_plain_element(s->target) || s->scope->depth < 3 ||
        !expr_any(s->value, is_in_array, s->target->access->array))
        return false;
    for (int k = 0; k < s->scope->depth; k++)
        if (!expr_uses(s->target->args[0], s->scope->loops[k]->var))
            return true;
    return false;
}

static bool cannot_be_repeated(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD ? !is_plain_element(e) : e->access || e->function || e->callee;
}

static bool move_term(struct move *m)
{
    enum {
        LARGEST = 40
    };
    m->value = m->start->value;
    if (m->start->next != m->finish || !accumulates(m->finish) ||
        expr_size(m->finish->value, LARGEST) > LARGEST ||
        expr_any(m->value, cannot_be_repeated, NULL))
        return false;
    replace_from(m, m->finish);
    remove_statement(m->r, m->start);
    return true;
}

static bool move_factor(struct move *m)
{
    struct stmt *loop = m->finish, *store = m->start->next == loop ? NULL : m->start->next;
    if (loop->kind != STMT_FOR || !loop->is_affine || !loop->body || loop->body->next ||
        !accumulates(loop->body))
        return false;
    if (store && (store->next != loop || store->kind != STMT_ASSIGN ||
                  store->value->var != m->temporary->var))
        return false;
    m->value = store ? store->target : m->start->value;
    if (!is_plain_element(m->value) || is_reached(m, m->value->access, true, store))
        return false;
    replace_from(m, store ? m->start : loop);
    remove_statement(m->r, store ? store : m->start);
    return true;
}

static bool try_move(struct region *r, struct array *array)
{
    struct move m = {r, array, array->private_from, array->private_to, NULL, NULL};
    return array->kind == ARRAY_SCALAR && m.start && m.start != m.finish && m.start->parent &&
           stmt_assigned(m.start) == array->var && m.start->scope->is_certain &&
           !expr_sets_errno(r, m.start->value) &&
           (move_sum(&m) || move_term(&m) || move_factor(&m));
}

bool move_home(struct region *r)
{
    for (int i = r->analysis->arrays.count - 1; i >= 0; i--) {
        struct array *array = r->analysis->arrays.items[i];
        if (try_move(r, array)) {
            drop_array(r, array);
            find_private(r);
        }
    }
    return true;
}
