/* memory.c: loads and stores in lanes.

   Lanes that are a fixed step apart are reached together when all are on.  Otherwise a masked
   instruction serves, or each lane that is on has its turn. */
#include "passes/cpu/widen.h"

/* A load that has been made for at least the lanes that are on. */
struct known_load {
    const struct expr *load;
    struct expr *value; /* Null once it may have changed. */
};

/* An index, as that of the first lane, the step to the next, and the terms that vary otherwise. */
struct address {
    struct expr *first, *step;
    struct poly rest;
};

struct expr *step_along(struct region *r, const struct expr *load, struct var *counter)
{
    const struct poly index = poly_modular(r, load->args[0], NULL, NULL);
    if (poly_is_nonlinear_in(index, counter))
        return NULL;
    return poly_to_expr(r, poly_coefficient(r, index, expr_var(r, counter)));
}

static bool is_regular(const struct lane_body *body, const struct term *term)
{
    int counters = 0;
    for (int i = 0; i < term->degree; i++)
        if (term->atoms[i]->var == body->lane ? counters++ : varies_in_row(body, term->atoms[i]))
            return false;
    return true;
}

static bool may_fault(const struct expr *e, const void *data)
{
    (void)data;
    return expr_may_fault(e);
}

/* The terms that could fault count as varying if no lane might be on. */
static struct address address_of(struct widener *w, struct lane_copy *copy, const struct expr *load,
                                 bool may_be_idle)
{
    struct region *r = w->r;
    const struct poly index = poly_modular(r, load->args[0], NULL, NULL);
    struct poly rest = {0};
    for (int i = 0; i < index.count; i++) {
        const struct poly term = poly_term(r, &index.terms[i]);
        if (!is_regular(w->body, &index.terms[i]) ||
            (may_be_idle && poly_any_atom(term, may_fault, NULL)))
            rest = poly_add(r, rest, term);
    }
    const struct poly regular = poly_subtract(r, index, rest);
    const struct poly step = poly_coefficient(r, regular, expr_var(r, w->body->lane));
    return (struct address){in_first_lane(w, copy, poly_to_expr(r, regular)),
                            in_first_lane(w, copy, poly_to_expr(r, step)), rest};
}

static bool may_be_idle(const struct widener *w, const struct expr *mask)
{
    return mask && (!w->is_alive || w->body->row);
}

static struct expr *vector_access(struct widener *w, const struct expr *like, struct expr *first,
                                  struct expr *step, struct expr *mask)
{
    struct expr *e =
        in_lanes(w, OP_LOAD, like->type == TYPE_BOOL ? TYPE_U8 : like->type, first, step);
    e->type = e->type == TYPE_POINTER ? TYPE_U64 : e->type;
    e->access = like->access;
    if (mask)
        e->args[e->arity++] = mask;
    return e;
}

/* Are the lanes of ACCESS side by side, at an address that is safe to compute under MASK? */
static bool is_contiguous(const struct widener *w, const struct expr *access,
                          const struct address *address, const struct expr *mask)
{
    const struct array *array = access->access->array;
    return !(array->table_depth && may_be_idle(w, mask)) && !address->rest.count &&
           expr_is_integer(address->step, type_size(access->type) / array->unit);
}

/* Add the code that does WHOLE if all lanes of MASK are on, and otherwise PARTLY. */
static void add_by_mask(struct widener *w, struct expr *mask, struct stmt *whole,
                        struct stmt *partly)
{
    struct expr *is_partial = any_lane(w, in_lanes(w, OP_NOT, TYPE_BOOL, mask, NULL));
    struct stmt *branch = stmt_if(w->r, w->at->location, is_partial, partly, whole);
    branch->is_rare = w->presence == MOST_ON;
    add_stmt(w, branch);
}

/* The indices of a gather, from the first of ADDRESS.  Those of int take half the room. */
static struct expr *indices_of(struct widener *w, struct lane_copy *copy,
                               const struct address *address, struct expr *mask)
{
    struct region *r = w->r;
    const struct term *term = address->rest.terms;
    const bool is_plain = expr_is_integer(address->step, 0);
    struct expr *indices =
        is_plain && address->rest.count == 1 && term->degree == 1 && term->coefficient == 1 &&
                type_holds(TYPE_I32, term->atoms[0]->type) && term->atoms[0]->type != TYPE_BOOL
            ? term->atoms[0]
            : poly_to_expr(r, address->rest);
    indices = widen_value(w, copy, indices, mask);
    if (!is_plain)
        indices =
            in_lanes(w, OP_ADD, TYPE_I64, indices,
                     in_lanes(w, OP_MULTIPLY, TYPE_I64, lane_numbers(w, TYPE_I64), address->step));
    return indices->lanes ? indices : in_lanes(w, OP_LANES, indices->type, indices, NULL);
}

/* The value of LOAD, as an integer if it is a truth value. */
static struct expr *make_load(struct widener *w, struct lane_copy *copy, struct expr *load,
                              struct expr *mask)
{
    struct region *r = w->r;
    const struct array *array = load->access->array;
    const enum type type = load->type == TYPE_BOOL ? TYPE_I32 : held_type(load->type);
    const struct address address = address_of(w, copy, load, may_be_idle(w, mask));
    if (is_contiguous(w, load, &address, mask))
        return in_lanes(w, OP_CONVERT, type,
                        vector_access(w, load, address.first, address.step, mask), NULL);
    if (address.rest.count && type_size(load->type) >= 4 && !array->table_depth && array->unit <= 8)
        return vector_access(w, load, address.first, indices_of(w, copy, &address, mask), mask);

    struct expr *whole = in_lanes(w, OP_CONVERT, type,
                                  vector_access(w, load, address.first, address.step, NULL), NULL);
    if (!address.rest.count && !mask)
        return whole;
    struct expr *result = whole_var(r, new_vector(w, type, NULL));
    struct stmt *code = compute_each_lane(w, copy, result->var, load, mask);
    if (address.rest.count)
        add_stmt(w, code);
    else
        add_by_mask(w, mask, stmt_assign(r, w->at->location, result, whole), code);
    return result;
}

struct expr *widen_load(struct widener *w, struct lane_copy *copy, struct expr *load,
                        struct expr *mask)
{
    FOR_EACH_ITEM (struct known_load, known, copy->loads)
        if (known->value && expr_same_value(known->load, load))
            return known->value;
    struct known_load *known = NEW(w->r->arena, struct known_load);
    known->load = load;
    known->value = named(w, make_load(w, copy, load, mask));
    if (load->type == TYPE_BOOL)
        known->value = in_lanes(w, OP_CONVERT, TYPE_BOOL, known->value, NULL);
    list_add(w->r->arena, &copy->loads, known);
    return known->value;
}

static bool is_part_of(const struct expr *e, const void *data)
{
    const struct expr *target = data;
    return target->var ? e->var == target->var
                       : e->access && e->access->array == target->access->array;
}

static bool changes(const struct stmt *s, const void *load)
{
    return s->kind == STMT_ASSIGN && expr_any(load, is_part_of, s->target);
}

void forget_loads(struct widener *w, const struct stmt *s)
{
    for (int i = 0; i < w->count; i++)
        FOR_EACH_ITEM (struct known_load, known, w->copies[i].loads)
            if (known->value && stmt_any(s, changes, known->load))
                known->value = NULL;
}

void widen_store(struct widener *w, struct lane_copy *copy, struct expr *target, struct expr *value,
                 struct expr *mask)
{
    struct region *r = w->r;
    const struct location location = w->at->location;
    const struct address address = address_of(w, copy, target, may_be_idle(w, mask));
    /* The store cuts an integer to its type anyway. */
    if (value->op == OP_CONVERT && value->type != TYPE_BOOL && type_size(value->type) < 4 &&
        value->args[0]->type == TYPE_I32)
        value = value->args[0];
    value = widen_value(w, copy, value, mask);
    if (value->type == TYPE_BOOL)
        value = in_lanes(w, OP_CONVERT, TYPE_I32, value, NULL);
    value = mask || address.rest.count ? named(w, value) : value;

    struct expr *place = vector_access(w, target, address.first, address.step, NULL);
    struct stmt *code =
        stmt_assign(r, location, place, in_lanes(w, OP_CONVERT, place->type, value, NULL));
    if (!mask && !address.rest.count) {
        add_stmt(w, code);
        return;
    }
    struct stmt *partly =
        is_contiguous(w, target, &address, mask) && type_size(target->type) >= 4
            ? stmt_assign(r, location, vector_access(w, target, address.first, address.step, mask),
                          value)
            : lane_by_lane(w, copy,
                           stmt_assign(r, location, target, as_scalar(w, value, target->type)),
                           mask);
    if (address.rest.count)
        add_stmt(w, partly);
    else
        add_by_mask(w, mask, code, partly);
}
