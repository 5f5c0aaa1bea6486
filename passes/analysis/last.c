/* last.c: last values.

   If no iteration of a loop reads what another left in a variable, the iterations can work on a
   copy, and only the last execution of each assignment need store to the variable itself. */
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

static void find_read_outside(struct stmt *s, void *data)
{
    struct search *search = data;
    if (!stmt_encloses(search->loop, s))
        stmt_visit_reads(s, find_read, search);
}

static bool is_read_outside(const struct region *r, const struct stmt *loop, const struct var *var)
{
    struct search search = {loop, var, var_is_result(var)};
    if (!search.is_found)
        stmts_visit(r->body, find_read_outside, &search);
    return search.is_found;
}

static bool assigns_uncertainly(const struct stmt *s, const void *var)
{
    return stmt_assigned(s) == var && !s->scope->is_certain;
}

struct renaming {
    struct region *r;
    struct var *var, *copy;
    int depth;
};

static struct expr *rename_var(struct region *r, struct expr *e, void *data)
{
    const struct renaming *renaming = data;
    return e->var == renaming->var ? expr_var(r, renaming->copy) : e;
}

static void add_last_store(struct stmt *s, void *data)
{
    const struct renaming *renaming = data;
    struct region *r = renaming->r;
    if (stmt_assigned(s) != renaming->copy)
        return;
    struct stmt *store = stmt_set(r, s->location, renaming->var, s->target);
    struct stmt *guard =
        stmt_if(r, s->location, is_last_time(r, s->scope, renaming->depth), store, NULL);
    /* They count as part of S until the next numbering, and are not looked at again. */
    store->number = guard->number = s->number;
    store->scope = guard->scope = NEW(r->arena, struct scope);
    guard->next = s->next;
    s->next = guard;
}

static void split_variables(struct region *r, struct stmt *loop, bool *has_changed)
{
    struct list assigned = {0};
    stmt_collect_assigned(r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        if (is_exposed(loop->body, NULL, var) || stmt_any(loop, assigns_uncertainly, var) ||
            !is_read_outside(r, loop, var))
            continue;
        struct renaming renaming = {r, var, var_new(r, VAR_LOCAL, var->type, var->name),
                                    loop->scope->depth};
        stmts_map_exprs(r, loop->body, rename_var, &renaming);
        stmts_visit(loop->body, add_last_store, &renaming);
        *has_changed = true;
    }
}

static void split_list(struct region *r, struct stmt *first, bool *has_changed)
{
    FOR_EACH_STMT (s, first) {
        if (!s->is_affine)
            continue;
        if (s->kind == STMT_FOR)
            split_variables(r, s, has_changed);
        split_list(r, s->body, has_changed);
        split_list(r, s->otherwise, has_changed);
    }
}

bool keep_last_values(struct region *r)
{
    bool has_changed = false;
    number_statements(r);
    split_list(r, r->body, &has_changed);
    if (!has_changed)
        return true;
    propagate_values(r, false);
    remove_dead_code(r);
    return find_scopes(r);
}
