/* updates.c: the statements around an element are run symbolically, which gives its new value as a
   function of the old however the update is spelt.  That function is then matched. */
#include "passes/analysis/updates.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/forms.h"
#include "passes/analysis/model.h"

enum {
    LARGEST_VALUE = 200
};

/* Values in terms of those before the update. */
struct state {
    struct list vars, values;
    struct expr *element;
};

struct runner {
    struct region *r;
    const struct array *array;
    const struct access *first; /* Every access must be to the element that this reaches. */
    struct expr *offset;
    struct var *old;
    struct state state;
    struct list accesses; /* Those that have been seen. */
    struct expr *store;   /* One that stores, with that offset. */
    bool has_failed;
};

static struct expr *value_in(struct region *r, const struct state *state, struct var *var)
{
    for (int i = state->vars.count - 1; i >= 0; i--)
        if (state->vars.items[i] == var)
            return state->values.items[i];
    return as_access(r, expr_var(r, var), var->array, false);
}

static void set_value(struct region *r, struct state *state, struct var *var, struct expr *value)
{
    list_add(r->arena, &state->vars, var);
    list_add(r->arena, &state->values, value);
}

static void reach_element(struct runner *run, const struct expr *e)
{
    run->offset = run->offset ? run->offset : e->args[0];
    run->has_failed |= e->type != run->old->type || !expr_same_value(run->offset, e->args[0]) ||
                       expr_uses(run->offset, run->old);
    list_add_once(run->r->arena, &run->accesses, e->access);
}

static bool are_apart(struct region *r, const struct access *a, const struct access *b)
{
    return a != b && (are_interleaved(r, a, b) ||
                      set_was_empty(isl_set_intersect(isl_map_range(access_reach(a)),
                                                      isl_map_range(access_reach(b)))));
}

static bool is_element(const struct expr *e, const void *data)
{
    const struct runner *run = data;
    return e->op == OP_LOAD && e->access->array == run->array &&
           !are_apart(run->r, e->access, run->first);
}

static struct expr *substitute(struct region *r, struct expr *e, void *data)
{
    struct runner *run = data;
    if (e->var && list_find(&run->state.vars, e->var) >= 0)
        return value_in(r, &run->state, e->var);
    if (!is_element(e, run))
        return e;
    reach_element(run, e);
    return run->state.element;
}

static struct expr *evaluate(struct runner *run, struct expr *e)
{
    struct expr *value = expr_map(run->r, e, substitute, run);
    run->has_failed |=
        expr_has_effect(run->r, e) || expr_size(value, LARGEST_VALUE) > LARGEST_VALUE;
    return run->has_failed ? e : value;
}

static void run_assignment(struct runner *run, const struct stmt *s)
{
    struct expr *value = evaluate(run, s->value);
    if (stmt_assigned(s)) {
        set_value(run->r, &run->state, stmt_assigned(s), value);
    } else if (is_element(s->target, run)) {
        run->store =
            expr_rebuild(run->r, s->target, (struct expr *[]){evaluate(run, s->target->args[0])});
        reach_element(run, run->store);
        run->state.element = value;
    } else {
        run->has_failed = true;
    }
}

static struct expr *either(struct region *r, struct expr *test, struct expr *a, struct expr *b)
{
    return expr_equal(a, b) ? a : expr_select(r, test, a, b);
}

static void run_statement(struct runner *run, const struct stmt *s);

static struct state run_arm(struct runner *run, const struct stmt *first, struct state before)
{
    before.vars.capacity = before.values.capacity = before.vars.count;
    run->state = before;
    for (const struct stmt *s = first; s; s = s->next)
        run_statement(run, s);
    return run->state;
}

static void run_branch(struct runner *run, const struct stmt *s)
{
    struct region *r = run->r;
    struct expr *test = evaluate(run, s->value);
    const struct state before = run->state;
    const struct state arms[] = {run_arm(run, s->body, before), run_arm(run, s->otherwise, before)};
    run->state = before;
    run->state.element = either(r, test, arms[0].element, arms[1].element);
    for (size_t a = 0; a < COUNT(arms); a++) {
        for (int i = before.vars.count; i < arms[a].vars.count; i++) {
            struct var *var = arms[a].vars.items[i];
            set_value(r, &run->state, var,
                      either(r, test, value_in(r, &arms[0], var), value_in(r, &arms[1], var)));
        }
    }
}

static void run_statement(struct runner *run, const struct stmt *s)
{
    if (s->kind == STMT_ASSIGN)
        run_assignment(run, s);
    else if (s->kind == STMT_IF)
        run_branch(run, s);
    else
        run->has_failed = true;
}

static bool is_involved(const struct expr *e, const void *data)
{
    const struct runner *run = data;
    return is_element(e, run) || (e->var && list_find(&run->state.vars, e->var) >= 0);
}

static bool is_among(struct list members, const struct stmt *inner)
{
    FOR_EACH_ITEM (struct stmt, member, members)
        if (stmt_encloses(member, inner))
            return true;
    return false;
}

/* Does no value but the element's enter or leave MEMBERS through what they assign? */
static bool is_closed(const struct runner *run, struct list members)
{
    FOR_EACH_ITEM (struct var, var, run->state.vars) {
        if (var_is_result(var) ||
            is_exposed(members.items[0], members.items[members.count - 1], var))
            return false;
        FOR_EACH_ITEM (struct access, access, var->array->accesses)
            if (!is_among(members, access->stmt))
                return false;
    }
    return true;
}

/* Can S, which comes after MEMBERS, run before them? */
static bool can_go_first(const struct stmt *s, struct list members)
{
    FOR_EACH_ITEM (struct stmt, member, members) {
        struct stmt alone = *member;
        alone.next = NULL;
        if (!stmt_assigned(s) || stmts_use(&alone, stmt_assigned(s)))
            return false;
    }
    return true;
}

/* Run from the statement of the first access until an update is complete, and return its members.
 */
static struct list run_update(struct runner *run)
{
    struct list members = {0};
    FOR_EACH_STMT (s, run->first->stmt) {
        if (!stmt_any_expr(s, is_involved, run)) {
            run->has_failed |= !can_go_first(s, members);
            continue;
        }
        run_statement(run, s);
        list_add(run->r->arena, &members, s);
        if (run->has_failed)
            break;
        if (run->store && is_closed(run, members))
            return members;
    }
    return (struct list){0};
}

struct matcher {
    struct region *r;
    const struct runner *run;
    struct tally *form; /* That of the assignments so far; null before the first. */
    bool may_regroup, has_failed;
};

static struct stmt *assignment_for(struct matcher *m, struct expr *e)
{
    struct region *r = m->r;
    struct tally *form = NEW(r->arena, struct tally);
    form->how = (struct reduction){.op = OP_VAR, .may_regroup = m->may_regroup};
    list_add(r->arena, &form->how.vars, m->run->old);
    struct expr *value = match_form(r, e, form);
    m->has_failed |= !value || (m->form && !have_one_form(m->form, form));
    m->form = form;
    return stmt_assign(r, m->run->first->stmt->location, m->run->store, value);
}

/* Return the code for the new value E, with the tests that do not need the old one as branches. */
static struct stmt *code_for(struct matcher *m, struct expr *e)
{
    struct region *r = m->r;
    struct var *old = m->run->old;
    const struct location location = m->run->first->stmt->location;
    if (low_part(e, old->type)->var == old)
        return NULL;
    if (e->op != OP_SELECT)
        return assignment_for(m, e);
    struct expr *test = e->args[0];
    if (!expr_uses(test, old))
        return stmt_if(r, location, test, code_for(m, e->args[1]), code_for(m, e->args[2]));

    for (int side = 0; side < 2 && test->op == OP_AND && e->args[2]->var == old; side++)
        if (!expr_uses(test->args[side], old) && (side == 0 || !expr_may_fault(test->args[side])))
            return stmt_if(r, location, test->args[side],
                           code_for(m, expr_select(r, test->args[!side], e->args[1], e->args[2])),
                           NULL);
    return assignment_for(m, e);
}

static void rename_old_value(struct region *r, struct stmt *code, struct var *from, struct var *to)
{
    FOR_EACH_STMT (s, code) {
        s->value = expr_replace(r, s->value, from, expr_var(r, to));
        rename_old_value(r, s->body, from, to);
        rename_old_value(r, s->otherwise, from, to);
    }
}

static bool meets(struct region *r, const struct tally *tally, const struct access *access)
{
    FOR_EACH_ITEM (struct access, store, tally->stores)
        if (!are_apart(r, store, access))
            return true;
    return false;
}

/* Add the update that starts at FIRST to one of TALLIES, and its accesses to DONE. */
static bool add_update(struct region *r, const struct access *first, bool may_regroup,
                       struct list *tallies, struct list *done)
{
    struct var *old = var_new(r, VAR_LOCAL, first->type, first->array->name);
    struct runner run = {.r = r,
                         .array = first->array,
                         .first = first,
                         .old = old,
                         .state.element = expr_var(r, old)};
    struct update *update = NEW(r->arena, struct update);
    update->members = run_update(&run);
    struct matcher m = {.r = r, .run = &run, .may_regroup = may_regroup};
    update->code = update->members.count ? code_for(&m, run.state.element) : NULL;
    if (!m.form || m.has_failed)
        return false;

    struct tally *own = m.form;
    FOR_EACH_ITEM (struct tally, tally, *tallies) {
        if (have_one_form(tally, m.form))
            own = tally;
        else if (meets(r, tally, first))
            return false;
    }
    list_add_once(r->arena, tallies, own);
    rename_old_value(r, update->code, old, old_value(own));
    list_add(r->arena, &own->updates, update);
    FOR_EACH_ITEM (struct access, access, run.accesses) {
        list_add(r->arena, done, access);
        if (access->is_store)
            list_add(r->arena, &own->stores, access);
    }
    return true;
}

static bool moves_along(struct region *r, const struct stmt *loop, const struct access *access)
{
    return poly_coefficient(r, access->offset, expr_var(r, loop->var)).count > 0;
}

/* Could a loop around ACCESS, by moving it to another element, give the threads their work? */
static bool sweeps_array(struct region *r, const struct access *access)
{
    for (int k = 0; k < access->scope->depth && access->is_exact; k++) {
        const struct stmt *loop = access->scope->loops[k];
        if (!loop_is_short(loop) && moves_along(r, loop, access))
            return true;
    }
    return false;
}

static bool has_counter(const struct stmt *s, const void *counter)
{
    return s->var == counter;
}

static bool changes_within(const struct expr *e, const void *data)
{
    const struct stmt *loop = data;
    return (e->var && e->var->kind == VAR_LOCAL) ||
           (e->var && e->var->kind == VAR_COUNTER && stmt_any(loop, has_counter, e->var));
}

static bool is_irregular_within(const struct expr *atom, const void *loop)
{
    return !(atom->var && atom->var->kind == VAR_COUNTER) && expr_any(atom, changes_within, loop);
}

/* Does LOOP take ACCESS along a row that only the loops around it pick, as in a[order[i]][j]? */
static bool walks_row(struct region *r, const struct stmt *loop, const struct access *access)
{
    return moves_along(r, loop, access) &&
           !poly_any_atom(access->offset, is_irregular_within, loop);
}

static bool meets_store_in(struct region *r, const struct stmt *loop, const struct access *access)
{
    FOR_EACH_ITEM (struct access, store, access->array->accesses)
        if (store->is_store && stmt_encloses(loop, store->stmt) && !are_apart(r, store, access))
            return true;
    return false;
}

bool find_tallies(struct region *r, const struct stmt *loop, struct array *array, bool may_regroup,
                  struct list *tallies)
{
    struct list own = {0}, done = {0};
    bool is_sweep = !is_named_in_clause(r, array);
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (access->stmt == loop || !stmt_encloses(loop, access->stmt) ||
            list_find(&done, access) >= 0 || !meets_store_in(r, loop, access))
            continue;
        if (!add_update(r, access, may_regroup, &own, &done))
            return false;
        is_sweep = is_sweep && (sweeps_array(r, access) || walks_row(r, loop, access));
    }
    FOR_EACH_ITEM (struct tally, tally, own)
        if (is_sweep || !cover_find(r, tally->stores, &tally->cover))
            return false;
    FOR_EACH_ITEM (struct tally, tally, own)
        list_add(r->arena, tallies, tally);
    return own.count > 0;
}

void assume_tally(struct region *r, const struct tally *tally)
{
    const char *name = tally->cover.array->name;
    const enum type type = old_value(tally)->type;
    assume(r, expr_binary(r, OP_LESS, tally->cover.length, expr_index(r, LONGEST_COVER)),
           arena_printf(r->arena, "'%s' is too long to copy for each thread", name));
    if (tally->kind != TALLY_SATURATING)
        return;
    struct expr *least = expr_index(r, 0), *most = expr_index(r, type_max(type));
    assume(r,
           expr_binary(r, OP_AND, expr_binary(r, OP_GREATER_EQUAL, tally->limit, least),
                       expr_binary(r, OP_LESS_EQUAL, tally->limit, most)),
           arena_printf(r->arena, "the limit of '%s' is outside its type", name));
}
