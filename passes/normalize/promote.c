/* promote.c: scalars at fixed addresses become variables.

   Each is read on entry, if its address can be read, and stored at the end if it has changed.  The
   overlap check makes sure that no other access reaches it. */
#include "passes/ir/access.h"
#include "passes/ir/poly.h"
#include "passes/ir/print.h"
#include "passes/normalize/bases.h"
#include "passes/normalize/normalize.h"
#include "passes/normalize/opening.h"

/* Each round follows one more pointer of a chain such as a->b->c. */
enum {
    MAX_ROUNDS = 8
};

/* All the loads and stores of one type at one address. */
struct place {
    struct expr *address, *member;
    struct var *base; /* Null if unknown. */
    struct poly offset;
    enum type type;
    const char *layout;
    bool is_fixed, is_stored;
    struct expr *read_if; /* Null, or as in opening.h. */
    struct cell *cell;
    struct expr *replacement;
};

struct promotion {
    struct region *r;
    const struct bases *bases;
    struct list places;
    struct list escaped; /* The storage whose address is used for more than a fixed access. */
};

static bool varies(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD || (e->var && !var_is_constant(e->var));
}

static struct place *place_of(struct promotion *p, const struct expr *load)
{
    struct expr *address = load->args[0];
    struct place wanted = {.address = address,
                           .member = member_of(p->r, address),
                           .base = base_of(p->bases, address),
                           .type = load->type,
                           .layout = load->layout};
    wanted.is_fixed = wanted.base && !expr_any(address, varies, NULL);
    if (wanted.is_fixed)
        wanted.offset = poly_subtract(p->r, poly_modular(p->r, address, NULL, NULL),
                                      poly_atom(p->r, expr_var(p->r, wanted.base)));

    FOR_EACH_ITEM (struct place, place, p->places)
        if (place->base == wanted.base && place->type == wanted.type &&
            place->is_fixed == wanted.is_fixed &&
            (wanted.is_fixed ? poly_equal(place->offset, wanted.offset)
                             : place->member == wanted.member))
            return place;
    struct place *place = NEW(p->r->arena, struct place);
    *place = wanted;
    list_add(p->r->arena, &p->places, place);
    return place;
}

static void survey_expr(struct promotion *p, struct expr *e)
{
    if (e->op == OP_LOAD && place_of(p, e)->is_fixed)
        return;
    if (e->var && e->var->kind == VAR_STORAGE)
        list_add_once(p->r->arena, &p->escaped, e->var);
    for (int i = 0; i < e->arity; i++)
        survey_expr(p, e->args[i]);
}

static void survey(struct stmt *s, void *data)
{
    struct expr *const exprs[] = {s->target, s->value, s->first, s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (exprs[i])
            survey_expr(data, exprs[i]);
    if (s->target && s->target->op == OP_LOAD)
        place_of(data, s->target)->is_stored = true;
}

static void mark_read(const struct expr *load, struct expr *condition, void *data)
{
    struct place *place = place_of(data, load);
    if (!place->read_if)
        place->read_if = condition;
}

/* Is there reason to think that OTHER, which has the same base, reaches the fixed PLACE? */
static bool seems_to_reach(struct region *r, const struct place *other, const struct place *place)
{
    if (!other->is_fixed)
        return !other->member || !place->member || expr_equal(other->member, place->member);
    const struct poly gap = poly_subtract(r, other->offset, place->offset);
    const int64_t bytes = poly_constant_part(gap);
    return poly_degree(gap) > 0 ||
           (bytes < type_size(place->type) && bytes > -type_size(other->type));
}

static bool is_promotable(const struct promotion *p, const struct place *place)
{
    if (!place->base || !place->is_fixed || list_find(&p->escaped, place->base) >= 0)
        return false;
    const bool is_storage = place->base->kind == VAR_STORAGE;
    /* An element that is only read and cannot be part of a subscript gains nothing. */
    if (!is_storage && !place->is_stored && type_is_float(place->type) && !place->member &&
        !place->base->is_object)
        return false;
    FOR_EACH_ITEM (struct place, other, p->places)
        if (other != place && other->base == place->base &&
            (is_storage || other->is_stored || place->is_stored) &&
            seems_to_reach(p->r, other, place))
            return false;
    return true;
}

static const char *place_name(struct region *r, const struct place *place)
{
    struct var *base = place->base;
    const int size = type_size(place->type);
    if (place->address->op == OP_MEMBER)
        return place->address->name;
    if (base->is_object && base->object_size == size)
        return base->name;
    const char *name = place->member ? place->member->name : expr_describe(r, expr_var(r, base));
    if (place->member || poly_content(place->offset) % size != 0)
        return name;
    return arena_printf(r->arena, "%s[%s]", name,
                        expr_describe(r, poly_to_expr(r, poly_divide(r, place->offset, size))));
}

static void promote(struct region *r, struct place *place)
{
    const char *name = place_name(r, place);
    if (place->base->kind == VAR_STORAGE) {
        place->replacement = expr_var(r, var_new(r, VAR_LOCAL, place->type, name));
        return;
    }

    struct cell *cell = place->cell = NEW(r->arena, struct cell);
    cell->address = place->address;
    cell->is_mapped = (place->read_if && expr_is_integer(place->read_if, 1)) ||
                      (place->base->is_object && poly_degree(place->offset) == 0 &&
                       poly_constant_part(place->offset) >= 0 &&
                       poly_constant_part(place->offset) < place->base->object_size);
    cell->initial = var_new(r, VAR_DERIVED, place->type, name);
    cell->initial->layout = place->layout;
    cell->initial->definition = expr_load(r, place->type, place->address);
    list_add(r->arena, &r->derived, cell->initial);
    list_add(r->arena, &r->cells, cell);
    place->replacement = expr_var(r, cell->initial);
    if (place->is_stored) {
        cell->current = var_new(r, VAR_LOCAL, place->type, name);
        cell->current->is_stored_back = true;
        r->body = stmts_join(stmt_set(r, r->location, cell->current, place->replacement), r->body);
        place->replacement = expr_var(r, cell->current);
    }
}

/* Top down, so that an address is looked up as the survey saw it. */
static struct expr *replace_loads(struct promotion *p, struct expr *e)
{
    if (e->op == OP_LOAD && place_of(p, e)->replacement)
        return place_of(p, e)->replacement;
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = replace_loads(p, e->args[i]);
    return expr_rebuild(p->r, e, args);
}

static void replace_places(struct stmt *s, void *data)
{
    struct expr **const exprs[] = {&s->target, &s->value, &s->first, &s->last, &s->requirement};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (*exprs[i])
            *exprs[i] = replace_loads(data, *exprs[i]);
}

static struct expr *as_on_entry(struct region *r, struct expr *e, void *data)
{
    const struct place *place = e->op == OP_LOAD ? place_of(data, e) : NULL;
    return place && place->cell ? expr_var(r, place->cell->initial) : e;
}

static void pass_on_conditions(struct promotion *p)
{
    FOR_EACH_ITEM (struct place, place, p->places) {
        if (!place->cell || place->cell->is_mapped || !place->read_if)
            continue;
        struct expr *condition = expr_map(p->r, place->read_if, as_on_entry, p);
        place->cell->read_if = expr_is_invariant(p->r, condition) ? condition : NULL;
    }
}

static bool promote_once(struct region *r)
{
    struct promotion p = {r, bases_find(r), {0}, {0}};
    stmts_visit(r->body, survey, &p);
    visit_opening(r, mark_read, &p);

    /* Storage is promoted whole or not at all. */
    FOR_EACH_ITEM (struct place, place, p.places)
        if (place->base && place->base->kind == VAR_STORAGE && !is_promotable(&p, place))
            list_add_once(r->arena, &p.escaped, place->base);

    bool has_promoted = false;
    FOR_EACH_ITEM (struct place, place, p.places) {
        if (is_promotable(&p, place)) {
            promote(r, place);
            has_promoted = true;
        }
    }
    pass_on_conditions(&p);
    stmts_visit(r->body, replace_places, &p);
    return has_promoted;
}

/* Remove the STMT_FORGETs of storage that is no more. */
static void drop_forgets(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at;) {
        struct stmt *s = *at;
        drop_forgets(r, &s->body);
        drop_forgets(r, &s->otherwise);
        if (s->kind == STMT_FORGET && !stmts_use(r->body, s->var))
            *at = s->next;
        else
            at = &s->next;
    }
}

bool promote_memory(struct region *r)
{
    simplify(r);
    for (int round = 0; round < MAX_ROUNDS && promote_once(r); round++) {
        drop_forgets(r, &r->body);
        simplify(r);
    }
    return true;
}
