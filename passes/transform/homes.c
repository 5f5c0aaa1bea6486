#include "passes/transform/homes.h"

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/analysis/revise.h"

enum {
    LARGEST_REPEATED = 60 /* Nodes. */
};

/* The private range of TEMPORARY is START, which assigns it, and then the statements to FINISH. */
struct move {
    struct region *r;
    struct array *temporary;
    struct stmt *start, *finish;
    const struct stmt *last_store; /* Known to run at most once, after all else; or null. */
    struct expr *value;            /* What takes its place. */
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

static struct expr *access_anew(struct region *r, struct expr *e, void *data)
{
    return e->op == OP_LOAD ? access_like(r, e, ((const struct move *)data)->use) : e;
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

static void remove_if_idle(struct region *r, struct stmt *s)
{
    if (s->kind == STMT_ASSIGN && s->value->op == OP_LOAD &&
        s->value->access->array == s->target->access->array &&
        poly_equal(s->value->access->offset, s->target->access->offset))
        remove_statement(r, s);
}

/* A sum: "w = a[i][j]; for (k = 0; k < j; k++) w -= a[i][k] * a[k][j]; a[i][j] = w". */

/* Only then does it take the oldest results first, and so can start before the last is known. */
static bool grows_at_its_end(const struct stmt *loop)
{
    return loop->kind == STMT_FOR && loop->is_affine &&
           !expr_any(loop->first, expr_is_counter, NULL) &&
           expr_any(loop->last, expr_is_counter, NULL);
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
    return e->op == OP_LOAD ? !is_plain_element(e) || e->access->is_lazy
                            : e->access || e->function || e->callee;
}

static bool is_repeatable(const struct expr *e)
{
    return expr_size(e, LARGEST_REPEATED) <= LARGEST_REPEATED &&
           !expr_any(e, cannot_be_repeated, NULL);
}

static bool move_term(struct move *m)
{
    m->value = m->start->value;
    if (m->start->next != m->finish || !accumulates(m->finish) || !is_repeatable(m->value) ||
        expr_size(m->finish->value, LARGEST_REPEATED) > LARGEST_REPEATED)
        return false;
    replace_from(m, m->finish);
    remove_statement(m->r, m->start);
    return true;
}

static bool is_overwritten(const struct expr *e, const void *data)
{
    return e->op == OP_LOAD &&
           is_reached(data, e->access, true, ((const struct move *)data)->last_store);
}

static bool is_at_offset(const struct expr *e, const void *other)
{
    const struct access *access = other;
    return e->op == OP_LOAD && e->access->array == access->array &&
           poly_equal(e->access->offset, access->offset);
}

/* Does the first iteration of LOOP overwrite an element that the factor is computed from? */
static bool spoils_at_once(const struct move *m, const struct stmt *loop)
{
    struct access first = *loop->body->target->access;
    first.offset = poly_modular(
        m->r, expr_replace(m->r, loop->body->target->args[0], loop->var, loop->first), NULL, NULL);
    return loop->step == 1 && expr_any(m->start->value, is_at_offset, &first);
}

/* Is the element that an iteration of LOOP stores to reached by nothing else in the range? */
static bool stores_apart(const struct move *m, const struct stmt *loop)
{
    const struct access *store = loop->body->target->access;
    const struct poly step = poly_coefficient(m->r, store->offset, expr_var(m->r, loop->var));
    FOR_EACH_ITEM (struct access, access, store->array->accesses) {
        const bool is_same =
            access->stmt == store->stmt && poly_equal(access->offset, store->offset);
        if (is_after_start(m, access) && !is_same &&
            !set_was_empty(isl_map_wrap(
                isl_map_intersect(reach_in_range(m, access), reach_in_range(m, store)))))
            return false;
    }
    return poly_equal(step, poly_constant(m->r, 1));
}

static bool is_lazy(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD && (e->access->is_lazy || !is_plain_element(e));
}

static bool can_put_off_first(const struct move *m, const struct stmt *loop)
{
    for (const struct stmt *s = loop->next; s != m->finish->next; s = s->next)
        if (s->target->op != OP_LOAD || stmt_any_expr(loop, is_in_array, s->target->access->array))
            return false;
    return stores_apart(m, loop) && !stmt_any_expr(loop, is_lazy, NULL);
}

/* Have the first iteration of LOOP end the range. */
static bool put_off_first(struct move *m, struct stmt *loop)
{
    struct region *r = m->r;
    struct stmt *rest = stmt_copy(r, loop), *first = stmt_copy(r, loop);
    struct loop *facts = loop->loop;
    rest->first = expr_binary(r, OP_ADD, loop->first, expr_index(r, 1));
    first->last = expr_binary(r, OP_MIN, loop->first, loop->last);
    if (!insert_copy(r, m->finish, first) || !insert_copy(r, loop, rest))
        return false;
    rest->loop = facts;
    remove_statement(r, loop);
    m->finish = first;
    m->last_store = first->body;
    return true;
}

/* Return the loop of an accumulation, if the rest of the range is assignments that leave the
   temporary alone. */
static struct stmt *loop_of_terms(const struct move *m)
{
    struct stmt *loop = NULL;
    for (struct stmt *s = m->start->next; s != m->finish->next; s = s->next) {
        if (!loop && s->kind == STMT_FOR && s->is_affine && s->body && !s->body->next &&
            accumulates(s->body))
            loop = s;
        else if (s->kind != STMT_ASSIGN || stmt_assigned(s) == m->temporary->var)
            return NULL;
    }
    return loop;
}

static bool move_factor(struct move *m)
{
    struct stmt *loop = loop_of_terms(m), *store = m->start->next;
    if (!loop)
        return false;
    if (store != loop && store->value->var == m->temporary->var &&
        is_plain_element(store->target) && !is_reached(m, store->target->access, true, store)) {
        m->value = store->target;
        replace_from(m, m->start);
        remove_statement(m->r, store);
        return true;
    }
    m->value = m->start->value;
    if (!is_repeatable(m->value))
        return false;
    if (spoils_at_once(m, loop) && can_put_off_first(m, loop) && !put_off_first(m, loop))
        return false;
    if (expr_any(m->value, is_overwritten, m))
        return false;
    replace_from(m, m->start->next);
    remove_statement(m->r, m->start);
    return true;
}

static bool try_move(struct region *r, struct array *array)
{
    struct move m = {
        .r = r, .temporary = array, .start = array->private_from, .finish = array->private_to};
    return array->kind == ARRAY_SCALAR && m.start && m.finish && m.start != m.finish &&
           m.start->parent && stmt_assigned(m.start) == array->var && m.start->scope->is_certain &&
           !expr_sets_errno(r, m.start->value) &&
           (move_sum(&m) || move_term(&m) || move_factor(&m));
}

bool move_home(struct region *r)
{
    for (int i = r->analysis->arrays.count - 1; i >= 0; i--) {
        struct array *array = r->analysis->arrays.items[i];
        const struct stmt *finish = array->private_to, *next = finish ? finish->next : NULL;
        const bool has_moved = try_move(r, array);
        if (has_moved)
            drop_array(r, array);
        if (has_moved || (finish && finish->next != next))
            find_private(r);
    }
    return !r->refusal;
}
