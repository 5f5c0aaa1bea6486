/* accesses.c: every load, store and use of a local, as an access to some array. */
#include "passes/analysis/assume.h"
#include "passes/analysis/scopes.h"
#include "passes/ir/print.h"
#include "passes/normalize/bases.h"

struct finder {
    struct region *r;
    const struct bases *bases;
    struct list whole_bases; /* Those that are accessed other than through a member. */
    struct list loads;       /* The new expressions, whose operands are still addresses. */
    struct stmt *stmt;
};

static struct array *array_new(struct region *r, enum array_kind kind, const char *name,
                               struct expr *base)
{
    struct array *array = NEW(r->arena, struct array);
    *array = (struct array){.kind = kind, .name = name, .base = base, .var = base->var};
    list_add(r->arena, &r->analysis->arrays, array);
    return array;
}

static struct array *array_of_var(struct region *r, struct var *var)
{
    if (!var->array)
        var->array = array_new(r, var->kind == VAR_STORAGE ? ARRAY_STORAGE : ARRAY_SCALAR,
                               var->name ? var->name : "a temporary", expr_var(r, var));
    return var->array;
}

static struct array *array_at(struct finder *f, struct expr *address)
{
    struct region *r = f->r;
    struct var *var = base_of(f->bases, address);
    if (!var)
        return NULL;
    if (var->kind == VAR_STORAGE)
        return array_of_var(r, var);

    struct expr *member = list_find(&f->whole_bases, var) < 0 ? member_of(r, address) : NULL;
    struct expr *base = member ? member : expr_var(r, var);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_MEMORY && expr_equal(array->base, base))
            return array;
    return array_new(r, ARRAY_MEMORY, member ? member->name : expr_describe(r, base), base);
}

/* Return a copy of E that is an access to ARRAY. */
static struct expr *new_access(struct finder *f, const struct expr *e, struct array *array,
                               struct scope *scope, bool is_store)
{
    struct arena *arena = f->r->arena;
    struct expr *copy = NEW(arena, struct expr);
    *copy = *e;
    copy->access = NEW(arena, struct access);
    *copy->access = (struct access){
        .array = array, .type = e->type, .is_store = is_store, .stmt = f->stmt, .scope = scope};
    list_add(arena, &array->accesses, copy->access);
    array->is_stored |= is_store;
    return copy;
}

static struct poly offset_of(struct region *r, struct expr *address, const struct access *access)
{
    struct list obligations = {0};
    struct poly p = poly_modular(r, address, &obligations, NULL);
    if (!discharge(r, access->scope, obligations))
        p = poly_modular(r, address, NULL, NULL);
    return poly_subtract(r, p, poly_modular(r, access->array->base, NULL, NULL));
}

static bool is_access(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD || (e->var && e->var->kind == VAR_LOCAL);
}

/* Return the scope of operand I of E, which the earlier operands may skip. */
static struct scope *operand_scope(struct region *r, const struct expr *e, int i,
                                   struct scope *scope)
{
    const bool is_lazy = i > 0 && (e->op == OP_AND || e->op == OP_OR || e->op == OP_SELECT);
    if (!is_lazy || !expr_any(e->args[i], is_access, NULL))
        return scope;
    bool is_exact = true;
    return scope_where(r, scope, e->args[0], e->op != OP_OR && i == 1, &is_exact);
}

static struct expr *resolve(struct finder *f, struct expr *e, struct scope *scope, bool is_store)
{
    struct region *r = f->r;
    if (e->var && e->var->kind == VAR_STORAGE)
        array_of_var(r, e->var);
    if (e->var && e->var->kind == VAR_LOCAL)
        return new_access(f, e, array_of_var(r, e->var), scope, is_store);

    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = resolve(f, e->args[i], operand_scope(r, e, i, scope), false);
    if (e->op != OP_LOAD)
        return expr_rebuild(r, e, args);

    struct array *array = array_at(f, e->args[0]);
    if (!array) {
        refuse(r, WHY_POINTER, f->stmt->location,
               "line %d goes through a pointer that can change to another array",
               f->stmt->location.line);
        return e;
    }
    struct expr *load = new_access(f, e, array, scope, is_store);
    load->access->offset = offset_of(r, args[0], load->access);
    list_add(r->arena, &f->loads, load);
    return load;
}

static void resolve_stmt(struct stmt *s, void *data)
{
    struct finder *f = data;
    struct expr **const exprs[] = {&s->value, &s->first, &s->last, &s->target};
    f->stmt = s;
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (*exprs[i] && !f->r->refusal)
            *exprs[i] = resolve(f, *exprs[i], s->scope, exprs[i] == &s->target);
}

static void note_whole_base(struct expr *e, void *data)
{
    struct finder *f = data;
    struct var *base = e->op == OP_LOAD ? base_of(f->bases, e->args[0]) : NULL;
    if (base && !member_of(f->r, e->args[0]))
        list_add_once(f->r->arena, &f->whole_bases, base);
}

/* Count the offsets of ARRAY in the largest unit that divides them all. */
static void choose_unit(struct region *r, struct array *array)
{
    int64_t unit = 0;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        array->type = unit ? array->type : access->type;
        unit = gcd(gcd(unit, type_size(access->type)), poly_content(access->offset));
    }
    array->unit = unit ? (int)unit : 1;
    array->is_uniform = type_size(array->type) == array->unit;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        access->offset = poly_divide(r, access->offset, array->unit);
        array->is_uniform &= access->type == array->type;
    }
}

bool find_accesses(struct region *r)
{
    struct finder f = {.r = r, .bases = bases_find(r)};
    stmts_visit_exprs(r->body, note_whole_base, &f);
    stmts_visit(r->body, resolve_stmt, &f);
    if (r->refusal)
        return false;

    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind != ARRAY_VALUES)
            choose_unit(r, array);
    /* An atom is a copy of its expression, so a load inside an offset is found by its access. */
    FOR_EACH_ITEM (struct expr, load, f.loads) {
        load->args[0] = poly_to_expr(r, load->access->offset);
        FOR_EACH_ITEM (struct expr, atom, r->atoms)
            if (atom->access == load->access)
                atom->args[0] = load->args[0];
    }
    return true;
}
