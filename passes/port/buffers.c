/* buffers.c: which elements of the user's arrays a routine reaches.

   Unlike a footprint, a stretch is one short expression, for which strides must not be negative. */
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/port/routine.h"

enum {
    LONGEST_COUNT = 24 /* Nodes, beyond which a count names its first element. */
};

struct buffer *buffer_of(const struct routine *routine, const struct array *array)
{
    FOR_EACH_ITEM (struct buffer, buffer, routine->buffers)
        if (buffer->array == array)
            return buffer;
    return NULL;
}

bool split_at_record(struct region *r, const struct buffer *buffer, struct poly *offset,
                     int64_t *bytes)
{
    const int size = buffer->record->size;
    const struct poly all = poly_scale(r, *offset, buffer->array->unit);
    *bytes = (poly_constant_part(all) % size + size) % size;
    const struct poly whole = poly_subtract(r, all, poly_constant(r, *bytes));
    if (poly_content(whole) % size)
        return false;
    *offset = poly_divide(r, whole, size);
    return true;
}

/* Is each access to a member?  Those then have the types that they are accessed with. */
static bool has_only_members(struct region *r, const struct buffer *buffer)
{
    for (int is_checking = 0; is_checking < 2; is_checking++) {
        FOR_EACH_ITEM (struct access, access, buffer->array->accesses) {
            struct poly offset = access->offset;
            int64_t bytes;
            struct member *member = split_at_record(r, buffer, &offset, &bytes)
                                        ? record_member(buffer->record, bytes, access->type)
                                        : NULL;
            if (!member || (is_checking && member->type != access->type))
                return false;
            member->type = access->type;
        }
    }
    return true;
}

static void add_buffer(struct expr *e, void *data)
{
    struct routine *routine = data;
    struct region *r = routine->r;
    struct array *array = e->op == OP_LOAD ? e->access->array : NULL;
    if (!array || array->kind != ARRAY_MEMORY || buffer_of(routine, array))
        return;
    struct buffer *buffer = NEW(r->arena, struct buffer);
    buffer->array = array;
    buffer->record =
        array->base->var && !array->table_depth ? record_of(r, array->base->var) : NULL;
    if (buffer->record && !has_only_members(r, buffer))
        buffer->record = NULL;
    list_add(r->arena, &routine->buffers, buffer);
}

void find_buffers(struct routine *routine)
{
    stmts_visit_exprs(routine->r->body, add_buffer, routine);
}

/* The least and greatest subscripts of some elements, which mean something if there are any. */
struct box {
    struct expr *is_present, *low[MAX_RANK], *high[MAX_RANK];
};

static struct box box_around(struct region *r, isl_set *elements, isl_set *context)
{
    struct box box = {0};
    isl_set *present = isl_set_coalesce(isl_set_params(isl_set_copy(elements)));
    box.is_present = expr_from_set(r, present, context);
    for (int d = 0; d < isl_set_dim(elements, isl_dim_set); d++) {
        box.low[d] = expr_from_function(r, isl_set_dim_min(isl_set_copy(elements), d));
        box.high[d] = expr_from_function(r, isl_set_dim_max(isl_set_copy(elements), d));
    }
    return box;
}

static bool is_any(const struct access *access)
{
    return access->relation;
}

static bool is_store(const struct access *access)
{
    return access->relation && access->is_store;
}

static bool is_sure(const struct access *access)
{
    return access->is_exact && access->scope->is_certain;
}

/* What the accesses to ARRAY that pass TEST reach.  Without its divisions it could go beyond the
   array's ends. */
static isl_set *elements_reached(struct region *r, const struct array *array,
                                 bool (*test)(const struct access *))
{
    isl_set *elements =
        isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (test(access))
            elements = isl_set_coalesce(
                isl_set_union(elements, isl_map_range(isl_map_copy(access->relation))));
    return keep_set(r, elements);
}

/* The offset in its row of the element with SUBSCRIPTS, of which those of tables are not given. */
static struct expr *offset_of(struct region *r, const struct array *array,
                              struct expr *const *subscripts)
{
    struct expr *offset = expr_index(r, 0);
    for (int d = array->table_depth; d < array->rank; d++)
        offset = expr_plus(r, offset,
                           expr_binary(r, OP_MULTIPLY, subscripts[d - array->table_depth],
                                       poly_to_expr(r, array->strides[d])));
    return tidy(r, offset);
}

/* The index of the element that holds the unit at OFFSET. */
static struct expr *index_of(struct region *r, const struct buffer *buffer, struct expr *offset)
{
    if (!buffer->record)
        return offset;
    struct poly records = poly_of(r, offset);
    int64_t bytes;
    return split_at_record(r, buffer, &records, &bytes)
               ? poly_to_expr(r, records)
               : expr_binary(r, OP_FLOOR_DIVIDE, expr_times(r, offset, buffer->array->unit),
                             expr_index(r, buffer->record->size));
}

static struct expr *width(struct region *r, struct expr *first, struct expr *last)
{
    return tidy(r, expr_shifted(r, expr_minus(r, last, first), 1));
}

/* Unless STEM is null, the parts are constants with names that start with it. */
static struct stretch stretch_between(struct routine *routine, struct expr *is_present,
                                      struct expr *first, struct expr *last, const char *stem,
                                      const char *unit)
{
    struct region *r = routine->r;
    struct expr *start = plain(routine, first);
    if (stem)
        start = plain_constant(r, start, arena_printf(r->arena, "%s first", stem));
    struct expr *count = width(r, first, last);
    count = expr_size(count, LONGEST_COUNT) > LONGEST_COUNT ? width(r, start, plain(routine, last))
                                                            : plain(routine, count);
    is_present = plain(routine, is_present);
    if (is_present->op == OP_GREATER && expr_equal(is_present->args[0], count) &&
        expr_is_integer(is_present->args[1], 0))
        count = expr_binary(r, OP_MAX, count, expr_index(r, 0));
    else
        count = expr_select(r, is_present, count, expr_index(r, 0));
    return (struct stretch){
        start,
        stem ? plain_constant(r, count, arena_printf(r->arena, "%s %s", stem, unit)) : count};
}

/* BOX ends with the dimensions of a row, of which there are SKIPPED others. */
static struct stretch stretch_of(struct routine *routine, const struct buffer *buffer,
                                 const struct box *box, int skipped, const char *stem)
{
    struct region *r = routine->r;
    return stretch_between(routine, box->is_present,
                           index_of(r, buffer, offset_of(r, buffer->array, box->low + skipped)),
                           index_of(r, buffer, offset_of(r, buffer->array, box->high + skipped)),
                           stem, skipped ? "width" : "count");
}

static bool is_evidently_at_least(struct region *r, struct expr *a, struct expr *b)
{
    const struct poly margin = poly_of(r, expr_minus(r, a, b));
    return !poly_degree(margin) && poly_constant_part(margin) >= 0;
}

/* Check that BOX is empty or that A is not below B, unless that is evident. */
static void check_order(struct routine *routine, const struct box *box, struct expr *a,
                        struct expr *b, struct expr *excuse, const char *reason)
{
    struct region *r = routine->r;
    if (is_evidently_at_least(r, a, b))
        return;
    struct expr *holds = expr_binary(r, OP_GREATER_EQUAL, tidy(r, a), tidy(r, b));
    if (excuse)
        holds = expr_binary(r, OP_OR, excuse, holds);
    add_check(routine, expr_binary(r, OP_OR, expr_unary(r, OP_NOT, box->is_present), holds),
              reason);
}

/* Different subscripts name different elements if each stride exceeds all that the later
   dimensions span.  That matters only for stores. */
static void check_strides(struct routine *routine, const struct array *array, const struct box *box)
{
    struct region *r = routine->r;
    const char *reason = arena_printf(r->arena, "a subscript of '%s' leaves its row", array->name);
    struct expr *spanned = expr_index(r, 1);
    for (int d = array->rank - 1; d >= array->table_depth; d--) {
        struct expr *stride = poly_to_expr(r, array->strides[d]);
        struct expr *steps = tidy(r, expr_minus(r, box->high[d], box->low[d]));
        if (array->is_stored || is_evidently_at_least(r, stride, spanned))
            check_order(routine, box, stride, spanned,
                        expr_binary(r, OP_EQUAL, box->high[d], box->low[d]), reason);
        else
            check_order(routine, box, stride, expr_index(r, 0), NULL,
                        arena_printf(r->arena, "the rows of '%s' run backwards", array->name));
        spanned = expr_plus(r, spanned, expr_binary(r, OP_MULTIPLY, steps, stride));
    }
}

static void check_values(struct routine *routine, const struct array *array)
{
    struct region *r = routine->r;
    const struct box box = box_around(r, elements_reached(r, array, is_any), NULL);
    const char *reason = arena_printf(r->arena, "'%s' wraps around", array->name);
    if (!budget_held(r))
        return;
    check_strides(routine, array, &box);
    check_order(routine, &box, offset_of(r, array, box.low), expr_index(r, type_min(array->type)),
                NULL, reason);
    if (type_size(array->type) < 8)
        check_order(routine, &box, expr_index(r, type_max(array->type)),
                    offset_of(r, array, box.high), NULL, reason);
}

static bool is_jagged(const struct access *access)
{
    bool depends_on_data = false;
    for (int d = access->array->table_depth; d < access->array->rank; d++) {
        depends_on_data |= poly_any_atom(access->subscripts[d], expr_is_local, NULL);
        for (int k = 0; k < access->scope->depth; k++)
            depends_on_data |=
                !access->scope->loops[k]->is_affine &&
                poly_any_atom(access->subscripts[d], expr_is_var, access->scope->loops[k]->var);
    }
    return depends_on_data;
}

static void measure_rows(struct routine *routine, struct buffer *buffer, isl_set *elements,
                         const struct box *box)
{
    struct region *r = routine->r;
    const struct array *array = buffer->array;
    isl_set *context = isl_set_params(isl_set_copy(elements));
    for (int level = 0; level < array->table_depth; level++) {
        buffer->row[level] = var_new(r, VAR_COUNTER, TYPE_I64, "row");
        buffer->rows[level] =
            stretch_between(routine, box->is_present, box->low[level], box->high[level],
                            arena_printf(r->arena, "%s row", array->name), "count");
        isl_set *own = isl_set_project_out(isl_set_copy(elements), isl_dim_set, 0, (unsigned)level);
        own = isl_set_project_out(own, isl_dim_set, 1, (unsigned)(array->rank - level - 1));
        own = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(own)));
        context = isl_set_intersect(
            context, isl_set_params(set_bind_dimensions(r, own, &buffer->row[level], 1)));
    }
    isl_set *row = set_bind_dimensions(r, isl_set_copy(elements), buffer->row, array->table_depth);
    const struct box in_row = box_around(r, keep_set(r, row), keep_set(r, context));
    if (budget_held(r))
        buffer->in_row = stretch_of(routine, buffer, &in_row, 0, NULL);
    FOR_EACH_ITEM (struct access, access, array->accesses)
        buffer->is_jagged |= is_jagged(access);
}

static bool is_overwritten(struct region *r, const struct buffer *buffer, isl_set *elements,
                           const struct box *box)
{
    const struct array *array = buffer->array;
    if (buffer->record || !array->is_uniform || array->table_depth)
        return false;
    isl_set *stored = isl_set_empty(isl_set_get_space(elements));
    bool are_sure = true;
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        are_sure &= access->is_store && is_sure(access);
        stored = isl_set_union(stored, isl_map_range(access_reach(access)));
    }
    isl_set *whole = isl_set_params(isl_set_copy(elements));
    whole = isl_set_from_params(whole);
    struct expr *count = expr_index(r, 1);
    for (int d = 0; d < array->rank; d++) {
        isl_set *side = isl_set_project_out(isl_set_copy(elements), isl_dim_set, 0, (unsigned)d);
        side = isl_set_project_out(side, isl_dim_set, 1, (unsigned)(array->rank - d - 1));
        whole = isl_set_flat_product(
            whole, isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(side))));
        count = expr_binary(r, OP_MULTIPLY, count, width(r, box->low[d], box->high[d]));
    }
    struct expr *spanned = width(r, offset_of(r, array, box->low), offset_of(r, array, box->high));
    return set_was_empty(isl_set_subtract(whole, stored)) && are_sure &&
           poly_equal(poly_of(r, count), poly_of(r, spanned));
}

static bool has_unbounded_access(const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!access->relation)
            return true;
    return false;
}

/* Some of the ELEMENTS of BUFFER may not exist, but all that it stores to may be sure to. */
static void measure_stores(struct routine *routine, struct buffer *buffer, isl_set *sure)
{
    struct region *r = routine->r;
    isl_set *stored = elements_reached(r, buffer->array, is_store);
    buffer->has_unsure_stores =
        buffer->array->table_depth || isl_set_is_subset(stored, sure) != isl_bool_true;
    if (buffer->has_unsure_stores)
        return;
    const struct box box = box_around(r, stored, NULL);
    if (budget_held(r))
        buffer->stored = stretch_of(routine, buffer, &box, 0,
                                    arena_printf(r->arena, "%s stored", buffer->array->name));
}

/* Does the element that PICK takes from ELEMENTS have the most EXTREME subscript in dimension D? */
static bool is_at_corner(isl_set *(*pick)(isl_set *), isl_pw_aff *(*extreme)(isl_set *, int),
                         isl_set *elements, int d)
{
    return set_was_empty(isl_pw_aff_ne_set(extreme(pick(isl_set_copy(elements)), d),
                                           extreme(isl_set_copy(elements), d)));
}

/* Could the first or the last corner of BOX be beyond the rows that hold ELEMENTS?  It is so for
   "a[i][j - 1] + a[i - 1][j]" if j starts at 0. */
static bool may_overhang(struct region *r, const struct array *array, isl_set *elements,
                         const struct box *box)
{
    bool overhangs = false;
    for (int d = array->table_depth + 1; d < array->rank; d++) {
        struct expr *end = expr_binary(r, OP_MULTIPLY, expr_shifted(r, box->high[d], 1),
                                       poly_to_expr(r, array->strides[d]));
        if (!is_evidently_at_least(r, box->low[d], expr_index(r, 0)))
            overhangs |= !is_at_corner(isl_set_lexmin, isl_set_dim_min, elements, d);
        if (!is_evidently_at_least(r, poly_to_expr(r, array->strides[d - 1]), end))
            overhangs |= !is_at_corner(isl_set_lexmax, isl_set_dim_max, elements, d);
    }
    return overhangs;
}

static void measure(struct routine *routine, struct buffer *buffer)
{
    struct region *r = routine->r;
    const struct array *array = buffer->array;
    isl_set *elements = elements_reached(r, array, is_any);
    const struct box box = box_around(r, elements, NULL);
    if (!budget_held(r))
        return;
    check_strides(routine, array, &box);
    if (has_unbounded_access(array)) {
        const int size = buffer->record ? buffer->record->size : array->unit;
        buffer->elements = buffer->stored =
            (struct stretch){expr_index(r, 0), expr_index(r, array->var->object_size / size)};
        return;
    }
    buffer->elements = buffer->stored =
        stretch_of(routine, buffer, &box, array->table_depth, array->name);
    if (array->table_depth)
        measure_rows(routine, buffer, elements, &box);
    isl_set *sure = elements_reached(r, array, is_sure);
    buffer->has_unsure_elements = isl_set_is_subset(elements, sure) != isl_bool_true ||
                                  may_overhang(r, array, elements, &box);
    if (array->is_stored && buffer->has_unsure_elements)
        measure_stores(routine, buffer, sure);
    buffer->is_overwritten = is_overwritten(r, buffer, elements, &box);
}

void measure_buffers(struct routine *routine)
{
    struct region *r = routine->r;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        struct buffer *buffer = buffer_of(routine, array);
        budget_renew(r);
        if (buffer)
            measure(routine, buffer);
        else if (array->kind == ARRAY_VALUES)
            check_values(routine, array);
        if (!budget_held(r)) {
            refuse(r, WHY_TOO_COMPLEX, r->location, "the range of '%s' takes too much work to find",
                   array->name);
            return;
        }
    }
}
