/* last.c: last values.

   If no iteration of a loop reads what another left in a variable, the iterations can work on a
   copy, and only the last execution of each assignment need store to the variable itself.  Where
   the data decide which that is, every execution stores, and the loop is left with a variable that
   it only assigns: a reduction. */
#include "passes/analysis/scopes.h"
#include "passes/normalize/normalize.h"

struct search {
    const struct stmt *loop;
    const struct var *var;
    bool is_found;
};

static void find_read(struct expr *e, void *data)
{
    struct search *search = data;
    search->is_found |= e->var == search->var;
}

/* Look in S, unless it is in the loop of the search. */
static void find_read_outside(struct stmt *s, void *data)
{
    struct search *search = data;
    if (!search->loop || !stmt_encloses(search->loop, s))
        stmt_visit_reads(s, find_read, search);
}

static bool is_read_outside(const struct region *r, const struct stmt *loop, const struct var *var)
{
    struct search search = {loop, var, var_is_result(var)};
    if (!search.is_found)
        stmts_visit(r->body, find_read_outside, &search);
    return search.is_found;
}

struct renaming {
    struct region *r;
    struct stmt *loop;
    struct var *var, *copy;
    struct list sure, unsure; /* The statements after which to store the copy. */
};

static struct expr *rename_var(struct region *r, struct expr *e, void *data)
{
    const struct renaming *renaming = data;
    return e->var == renaming->var ? expr_var(r, renaming->copy) : e;
}

/* Has the iteration certainly assigned the variable by the end of S? */
static bool is_assigned_after(const struct renaming *renaming, struct stmt *s)
{
    struct stmt *next = s->next;
    struct stmt read = {
        .kind = STMT_IF, .value = expr_var(renaming->r, renaming->var), .next = next};
    s->next = &read;
    const bool is_assigned = !is_exposed(renaming->loop->body, NULL, renaming->var);
    s->next = next;
    return is_assigned;
}

static void find_site(struct stmt *s, void *data)
{
    struct renaming *renaming = data;
    if (stmt_assigned(s) != renaming->var)
        return;
    struct stmt *certain = s;
    while (!certain->scope->is_certain || stmt_jumps_out(certain))
        certain = certain->parent;
    if (certain == s || is_assigned_after(renaming, certain))
        list_add_once(renaming->r->arena, &renaming->sure, certain);
    else
        list_add(renaming->r->arena, &renaming->unsure, s);
}

/* Store the copy to the variable after S, if CONDITION holds. */
static void add_store(const struct renaming *renaming, struct stmt *s, struct expr *condition)
{
    struct region *r = renaming->r;
    struct stmt *store = stmt_set(r, s->location, renaming->var, expr_var(r, renaming->copy));
    struct stmt *guard = stmt_if(r, s->location, condition, store, NULL);
    /* Until the next numbering they count as part of the statement around S. */
    store->number = guard->number = s->parent->number;
    guard->next = s->next;
    s->next = guard;
}

static void split_variable(struct region *r, struct stmt *loop, struct var *var, bool *has_changed)
{
    struct renaming renaming = {.r = r, .loop = loop, .var = var};
    stmts_visit(loop->body, find_site, &renaming);
    struct search reads = {.var = var};
    stmts_visit(loop->body, find_read_outside, &reads);
    if (renaming.unsure.count && !reads.is_found)
        return;

    renaming.copy = var_new(r, VAR_LOCAL, var->type, var->name);
    stmts_map_exprs(r, loop->body, rename_var, &renaming);
    FOR_EACH_ITEM (struct stmt, s, renaming.sure)
        add_store(&renaming, s, is_last_time(r, s->scope, loop->scope->depth));
    FOR_EACH_ITEM (struct stmt, s, renaming.unsure)
        add_store(&renaming, s, expr_integer(r, TYPE_BOOL, 1));
    *has_changed = true;
}

/* DONE has the variables that a loop around LOOP has dealt with. */
static struct list split_variables(struct region *r, struct stmt *loop, struct list done,
                                   bool *has_changed)
{
    struct list assigned = {0};
    stmt_collect_assigned(r, loop, &assigned);
    done.capacity = done.count;
    FOR_EACH_ITEM (struct var, var, assigned) {
        if (list_find(&done, var) >= 0 || is_exposed(loop->body, NULL, var) ||
            !is_read_outside(r, loop, var))
            continue;
        split_variable(r, loop, var, has_changed);
        list_add(r->arena, &done, var);
    }
    return done;
}

static void split_list(struct region *r, struct stmt *first, struct list done, bool *has_changed)
{
    FOR_EACH_STMT (s, first) {
        if (!s->is_affine || !s->scope->is_certain)
            continue;
        const struct list inside =
            s->kind == STMT_FOR ? split_variables(r, s, done, has_changed) : done;
        split_list(r, s->body, inside, has_changed);
        split_list(r, s->otherwise, inside, has_changed);
    }
}

bool keep_last_values(struct region *r)
{
    bool has_changed = false;
    number_statements(r);
    split_list(r, r->body, (struct list){0}, &has_changed);
    if (!has_changed)
        return true;
    propagate_values(r, false);
    remove_dead_code(r);
    return find_scopes(r);
}
