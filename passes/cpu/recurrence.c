#include "passes/cpu/recurrence.h"

#include "passes/transform/accumulate.h"
#include "passes/cpu/cpu.h"
#include "passes/cpu/widen.h"

enum {
    FARTHEST_NEIGHBOUR = 3
};

/* Is LOAD the element that OTHER was, DISTANCE iterations of COUNTER earlier? */
static bool follows(struct region *r, const struct expr *load, const struct expr *other,
                    struct var *counter, int distance)
{
    struct expr *earlier =
        expr_replace(r, other->args[0], counter, offset_by(r, expr_var(r, counter), -distance));
    return load->access->array == other->access->array && load->type == other->type &&
           poly_equal(poly_modular(r, load->args[0], NULL, NULL),
                      poly_modular(r, earlier, NULL, NULL));
}

struct search {
    struct region *r;
    const struct stmt *columns;
    const struct expr *store;
};

static bool loads_recent_store(const struct expr *e, const void *data)
{
    const struct search *search = data;
    for (int distance = 1; e->op == OP_LOAD && distance <= FARTHEST_NEIGHBOUR; distance++)
        if (follows(search->r, e, search->store, search->columns->var, distance))
            return true;
    return false;
}

static bool feeds_next_iterations(const struct stmt *s, const void *data)
{
    struct search search = *(const struct search *)data;
    search.store = s->target;
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD &&
           expr_uses(s->target, search.columns->var) &&
           stmt_any_expr(search.columns, loads_recent_store, &search);
}

bool is_recurrence(struct region *r, const struct stmt *columns)
{
    return stmt_any(columns, feeds_next_iterations, &(struct search){r, columns, NULL});
}

static bool is_narrow(enum type type)
{
    return type != TYPE_BOOL && type_size(type) < type_size(TYPE_I32);
}

/* Return null if ELEMENT does not move evenly along the diagonal. */
static struct cell_access *add_access(struct region *r, struct recurrence *c, struct expr *element,
                                      bool is_store)
{
    struct expr *down = step_along(r, element, c->row), *right = step_along(r, element, c->column);
    const struct array *array = element->access->array;
    if (!down || !right || !expr_is_stable(r, element->args[0]) || array->kind != ARRAY_MEMORY ||
        !array->is_uniform)
        return NULL;
    struct cell_access *access = NEW(r->arena, struct cell_access);
    access->element = element;
    access->step =
        poly_to_expr(r, poly_modular(r, expr_binary(r, OP_SUBTRACT, down, right), NULL, NULL));
    access->var =
        var_new(r, VAR_LOCAL, is_narrow(element->type) ? TYPE_I32 : element->type, array->name);
    access->is_store = is_store;
    list_add(r->arena, &c->accesses, access);
    return access;
}

static bool has_stored_to(const struct recurrence *c, const struct expr *element)
{
    FOR_EACH_ITEM (struct cell_access, access, c->accesses)
        if (access->is_store && access->element->access->array == element->access->array)
            return true;
    return false;
}

static struct expr *take_load(struct region *r, struct recurrence *c, struct expr *e, bool is_lazy)
{
    struct cell_access *found = NULL;
    if (has_stored_to(c, e))
        return e;
    FOR_EACH_ITEM (struct cell_access, access, c->accesses)
        if (follows(r, e, access->element, c->column, 0))
            found = access;
    if (!found && !is_lazy)
        found = add_access(r, c, e, false);
    return found ? expr_convert_fitting(r, e->type, expr_var(r, found->var)) : e;
}

/* Return E with the operands ARGS, done in 32 bits if it has fewer and that gives the same. */
static struct expr *in_full_words(struct region *r, struct expr *e, struct expr **args)
{
    const bool wraps =
        (e->op >= OP_ADD && e->op <= OP_MULTIPLY) || (e->op >= OP_BIT_AND && e->op <= OP_BIT_XOR);
    const bool chooses = e->op == OP_MIN || e->op == OP_MAX || e->op == OP_SELECT;
    if ((!wraps && !chooses && !op_compares(e->op)) || !is_narrow(e->args[1]->type))
        return expr_rebuild(r, e, args);
    for (int i = e->op == OP_SELECT; i < e->arity; i++)
        args[i] = expr_convert(r, wraps ? TYPE_U32 : TYPE_I32, args[i]);
    struct expr *wide = e->op == OP_SELECT ? expr_select(r, args[0], args[1], args[2])
                                           : expr_binary(r, e->op, args[0], args[1]);
    return (chooses ? expr_convert_fitting : expr_convert)(r, e->type, wide);
}

/* Return E with a variable for each load that is certain, and that no store comes before. */
static struct expr *take_loads(struct region *r, struct recurrence *c, struct expr *e, bool is_lazy)
{
    if (e->op == OP_LOAD)
        return take_load(r, c, e, is_lazy);
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = take_loads(r, c, e->args[i], is_lazy || may_skip_operand(e, i));
    return in_full_words(r, e, args);
}

static bool take_accesses(struct region *r, struct recurrence *c, struct stmt *s,
                          const struct list *locals)
{
    if (s->kind != STMT_ASSIGN)
        return false;
    s->value = take_loads(r, c, s->value, false);
    if (s->target->op == OP_LOAD) {
        const struct cell_access *store =
            has_stored_to(c, s->target) ? NULL : add_access(r, c, s->target, true);
        if (!store)
            return false;
        s->target = expr_var(r, store->var);
        s->value = expr_convert(r, store->var->type, s->value);
    } else if (list_find(locals, s->target->var) < 0) {
        return false;
    }
    return !expr_may_fault(s->value) && is_vector_assignment(r, s);
}

/* Is the value of ACCESS still in its element when the point is done? */
static bool lasts(const struct recurrence *c, const struct cell_access *access)
{
    FOR_EACH_ITEM (struct cell_access, store, c->accesses)
        if (store->is_store && store != access &&
            accesses_may_meet(store->element->access, access->element->access))
            return false;
    return true;
}

/* A source to the left is the better, since it is in the same lane. */
static void find_source(struct region *r, const struct recurrence *c, struct cell_access *load)
{
    for (int is_above = 0; is_above < 2 && !load->source; is_above++) {
        load->comes_from_above = is_above;
        FOR_EACH_ITEM (struct cell_access, other, c->accesses)
            if (follows(r, load->element, other->element, is_above ? c->row : c->column, 1) &&
                lasts(c, other))
                load->source = other;
    }
}

bool find_recurrence(struct region *r, const struct stmt *rows, struct recurrence *found)
{
    struct list locals = {0};
    *found = (struct recurrence){.row = rows->var, .column = rows->body->var};
    found->code = without_blocks(r, stmts_copy(r, rows->body->body), &locals);
    FOR_EACH_STMT (s, found->code)
        if (!take_accesses(r, found, s, &locals))
            return false;
    FOR_EACH_ITEM (struct cell_access, access, found->accesses)
        if (!access->is_store)
            find_source(r, found, access);
    return true;
}
