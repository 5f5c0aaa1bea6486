/* private.c: the variables that each iteration can have a copy of. */
#include "passes/analysis/analysis.h"

static int number_list(struct stmt *first, struct stmt *parent, int number)
{
    FOR_EACH_STMT (s, first) {
        s->parent = parent;
        s->number = number;
        number = number_list(s->otherwise, s, number_list(s->body, s, number + 1));
        s->last_number = number - 1;
    }
    return number;
}

void number_statements(struct region *r)
{
    number_list(r->body, NULL, 0);
}

bool stmt_encloses(const struct stmt *outer, const struct stmt *inner)
{
    return outer->number <= inner->number && inner->number <= outer->last_number;
}

struct stmt **list_around(const struct stmt *s)
{
    struct stmt *parent = s->parent;
    return parent->otherwise && s->number >= parent->otherwise->number ? &parent->otherwise
                                                                       : &parent->body;
}

void drop_array(struct region *r, const struct array *array)
{
    struct list others = {0};
    FOR_EACH_ITEM (struct array, other, r->analysis->arrays)
        if (other != array)
            list_add(r->arena, &others, other);
    r->analysis->arrays = others;
}

/* A block or loop, and whether some jump to its end finds the variable unassigned. */
struct exit {
    const struct stmt *label;
    bool is_unassigned;
    struct exit *outer;
};

struct exposure {
    const struct var *var;
    struct exit *exits;
    bool is_exposed;
};

static bool may_pass_list(struct exposure *x, const struct stmt *first, const struct stmt *last);

/* Enter S with the variable unassigned, and return whether it can still be so after S. */
static bool may_pass(struct exposure *x, const struct stmt *s)
{
    x->is_exposed |= stmt_reads(s, x->var);
    if (stmt_is_jump(s)) {
        for (struct exit *exit = x->exits; exit; exit = exit->outer)
            exit->is_unassigned |= s->kind == STMT_LEAVE && exit->label == s->label;
        return false;
    }
    if (s->kind == STMT_ASSIGN || s->kind == STMT_FORGET)
        return stmt_assigned(s) != x->var;

    struct exit exit = {s, false, x->exits};
    x->exits = &exit;
    const bool passes_body = may_pass_list(x, s->body, NULL);
    x->exits = exit.outer;
    if (s->kind == STMT_IF)
        return may_pass_list(x, s->otherwise, NULL) || passes_body;
    return s->kind == STMT_FOR || exit.is_unassigned || (s->kind == STMT_BLOCK && passes_body);
}

static bool may_pass_list(struct exposure *x, const struct stmt *first, const struct stmt *last)
{
    for (const struct stmt *s = first; s; s = s == last ? NULL : s->next)
        if (!may_pass(x, s))
            return false;
    return true;
}

bool is_exposed(const struct stmt *first, const struct stmt *last, const struct var *var)
{
    struct exposure x = {var, NULL, false};
    may_pass_list(&x, first, last);
    return x.is_exposed;
}

static bool are_siblings(const struct stmt *a, const struct stmt *b)
{
    const struct stmt *otherwise = a->parent ? a->parent->otherwise : NULL;
    return a->parent == b->parent &&
           (!otherwise || (a->number < otherwise->number) == (b->number < otherwise->number));
}

void extend_private_range(struct array *array, struct stmt *s)
{
    if (!array->private_from)
        array->private_from = array->private_to = s;
    while (array->private_from) {
        for (struct stmt *outer = s; outer; outer = outer->parent) {
            if (!are_siblings(outer, array->private_from))
                continue;
            if (outer->number < array->private_from->number)
                array->private_from = outer;
            if (outer->number > array->private_to->number)
                array->private_to = outer;
            return;
        }
        array->private_from = array->private_to = array->private_from->parent;
    }
}

static void note_storage_use(struct expr *e, void *s)
{
    if (e->var && e->var->kind == VAR_STORAGE)
        extend_private_range(e->var->array, s);
}

static void note_storage(struct stmt *s, void *data)
{
    (void)data;
    stmt_visit_reads(s, note_storage_use, s);
    if (s->kind == STMT_FORGET && s->var->array)
        extend_private_range(s->var->array, s);
}

static bool is_forget_of(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FORGET && s->var == var;
}

bool find_private(struct region *r)
{
    number_statements(r);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        array->private_from = array->private_to = NULL;
    stmts_visit(r->body, note_storage, NULL);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind != ARRAY_SCALAR && array->kind != ARRAY_STORAGE)
            continue;
        FOR_EACH_ITEM (struct access, access, array->accesses)
            extend_private_range(array, access->stmt);

        if (array->kind == ARRAY_STORAGE && !stmts_any(r->body, is_forget_of, array->var))
            FOR_EACH_STMT (s, r->body)
                extend_private_range(array, s);
        if (array->kind == ARRAY_SCALAR &&
            (var_is_result(array->var) ||
             is_exposed(array->private_from, array->private_to, array->var)))
            array->private_from = array->private_to = NULL;
    }
    return true;
}
