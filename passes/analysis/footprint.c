#include "passes/analysis/footprint.h"

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/analysis/survey.h"

static struct expr *stride_of(struct region *r, const struct array *array, int d)
{
    return expr_once(r, poly_to_expr(r, array->strides[d]), NULL);
}

static struct expr *sum(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_ADD, a, b);
}

static struct expr *product(struct region *r, struct expr *a, struct expr *b)
{
    return expr_binary(r, OP_MULTIPLY, a, b);
}

static struct expr *or_else(struct region *r, struct expr *condition, struct expr *e, int64_t value)
{
    return expr_once(r, expr_select(r, condition, e, expr_index(r, value)), NULL);
}

static struct extent *extent_of(struct region *r, const struct array *array, isl_set *elements)
{
    elements = isl_set_coalesce(elements);
    if (isl_set_is_empty(elements) != isl_bool_false) {
        isl_set_free(elements);
        return NULL;
    }

    struct extent *extent = NEW(r->arena, struct extent);
    struct expr *is_present = expr_once(
        r, expr_from_set(r, isl_set_coalesce(isl_set_params(isl_set_copy(elements))), NULL), NULL);
    struct expr *first = expr_index(r, 0), *last = first;
    for (int d = 0; d < array->rank; d++) {
        struct expr *low = expr_from_function(r, isl_set_dim_min(isl_set_copy(elements), d));
        struct expr *high = expr_from_function(r, isl_set_dim_max(isl_set_copy(elements), d));
        extent->low[d] = or_else(r, is_present, low, FAR);
        extent->high[d] = or_else(r, is_present, high, -FAR);

        struct expr *stride = stride_of(r, array, d);
        struct expr *a = product(r, extent->low[d], stride),
                    *b = product(r, extent->high[d], stride);
        first = sum(r, first, stride->op == OP_INTEGER ? a : expr_binary(r, OP_MIN, a, b));
        last = sum(r, last, stride->op == OP_INTEGER ? b : expr_binary(r, OP_MAX, a, b));
    }
    extent->first = or_else(r, is_present, first, FAR);
    extent->last = or_else(r, is_present, last, -FAR);
    isl_set_free(elements);
    return extent;
}

static struct expr *extreme(struct region *r, enum op op, struct expr *a, struct expr *b)
{
    return expr_equal(a, b) ? a : expr_once(r, expr_binary(r, op, a, b), NULL);
}

static struct extent *extent_union(struct region *r, int rank, struct extent *a, struct extent *b)
{
    if (!a || !b)
        return a ? a : b;
    struct extent *both = NEW(r->arena, struct extent);
    for (int d = 0; d < rank; d++) {
        both->low[d] = extreme(r, OP_MIN, a->low[d], b->low[d]);
        both->high[d] = extreme(r, OP_MAX, a->high[d], b->high[d]);
    }
    both->first = extreme(r, OP_MIN, a->first, b->first);
    both->last = extreme(r, OP_MAX, a->last, b->last);
    return both;
}

static isl_set *no_elements(const struct region *r, const struct array *array)
{
    return isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank));
}

/* What the loads or the stores of ARRAY reach, in SCOPE or, if that is null, anywhere. */
static isl_set *elements_of(const struct region *r, const struct array *array, bool is_store,
                            const struct scope *scope)
{
    isl_set *elements = no_elements(r, array);
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (access->relation && access->is_store == is_store &&
            (!scope || access->scope->domain == scope->domain))
            elements = isl_set_union(elements, isl_map_range(isl_map_copy(access->relation)));
    return elements;
}

/* One scope at a time, since the bounds of a union can have very many cases. */
static struct extent *extent_of_accesses(struct region *r, const struct array *array, bool is_store)
{
    struct extent *extent = NULL;
    struct list domains = {0};
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (access->is_store != is_store || list_find(&domains, access->scope->domain) >= 0)
            continue;
        list_add(r->arena, &domains, access->scope->domain);
        extent = extent_union(r, array->rank, extent,
                              extent_of(r, array, elements_of(r, array, is_store, access->scope)));
    }
    return extent;
}

static bool has_unknown_access(const struct array *array, bool is_store)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!access->relation && access->is_store == is_store)
            return true;
    return false;
}

static struct span span_of(struct region *r, const struct array *array, const struct extent *extent,
                           bool is_whole)
{
    struct expr *zero = expr_index(r, 0), *unit = expr_index(r, array->unit);
    if (is_whole)
        return (struct span){zero, expr_index(r, array->var->object_size)};
    if (!extent)
        return (struct span){zero, zero};
    return (struct span){product(r, extent->first, unit),
                         product(r, sum(r, extent->last, expr_index(r, 1)), unit)};
}

static struct expr *magnitude(struct region *r, struct expr *e)
{
    return expr_unary(r, OP_ABS, expr_convert(r, TYPE_F64, e));
}

static struct expr *is_empty(struct region *r, const struct extent *extent)
{
    return expr_binary(r, OP_GREATER, extent->low[0], extent->high[0]);
}

/* Assume that the products of subscripts and strides in EXTENT did not overflow. */
static void assume_no_overflow(struct region *r, const struct array *array,
                               const struct extent *extent)
{
    struct expr *reach = NULL;
    for (int d = 0; d < array->rank - 1; d++) {
        struct expr *part =
            product(r, sum(r, magnitude(r, extent->low[d]), magnitude(r, extent->high[d])),
                    magnitude(r, stride_of(r, array, d)));
        reach = reach ? sum(r, reach, part) : part;
    }
    if (reach)
        assume(
            r,
            expr_binary(r, OP_OR, is_empty(r, extent),
                        expr_binary(r, OP_LESS, reach, expr_real(r, TYPE_F64, (long double)FAR))),
            arena_printf(r->arena, "the subscripts of '%s' overflow", array->name));
}

/* Different subscripts name different elements if each stride exceeds all that the later
   dimensions span. */
static void assume_rows_apart(struct region *r, const struct array *array,
                              const struct extent *extent)
{
    struct expr *spanned = expr_index(r, 0), *holds = expr_integer(r, TYPE_BOOL, 1);
    for (int d = array->rank - 1; d >= array->table_depth; d--) {
        struct expr *width = expr_binary(r, OP_SUBTRACT, extent->high[d], extent->low[d]);
        struct expr *stride = stride_of(r, array, d);
        struct expr *is_apart = expr_binary(r, OP_GREATER, stride, spanned);
        if (!expr_is_integer(is_apart, 1))
            holds = expr_binary(r, OP_AND, holds,
                                expr_binary(r, OP_OR,
                                            expr_binary(r, OP_LESS_EQUAL, width, expr_index(r, 0)),
                                            is_apart));
        spanned = sum(r, spanned, product(r, width, stride));
    }
    assume(r, holds, arena_printf(r->arena, "a subscript of '%s' leaves its row", array->name));
}

static void assume_values_fit(struct region *r, const struct array *array)
{
    const struct extent *extent = extent_of_accesses(r, array, false);
    if (!extent)
        return;
    assume_no_overflow(r, array, extent);
    struct expr *fits = expr_binary(
        r, OP_AND,
        expr_binary(r, OP_GREATER_EQUAL, extent->first, expr_index(r, type_min(array->type))),
        expr_binary(r, OP_LESS_EQUAL, extent->last, expr_index(r, type_max(array->type))));
    assume(r, fits, arena_printf(r->arena, "'%s' wraps around", array->name));
}

/* Does ELEMENTS fill the box around it? */
static bool is_box(const struct array *array, isl_set *elements)
{
    elements = isl_set_coalesce(elements);
    isl_set *box = isl_set_universe(isl_set_get_space(elements));
    for (int d = 0; d < array->rank; d++) {
        isl_map *pairs = isl_map_from_domain(isl_set_copy(elements));
        pairs = isl_map_add_dims(pairs, isl_dim_out, (unsigned)array->rank);
        isl_map *above = isl_map_order_le(isl_map_copy(pairs), isl_dim_in, d, isl_dim_out, d);
        isl_map *below = isl_map_order_ge(pairs, isl_dim_in, d, isl_dim_out, d);
        box = isl_set_intersect(box, isl_set_coalesce(isl_map_range(above)));
        box = isl_set_coalesce(isl_set_intersect(box, isl_set_coalesce(isl_map_range(below))));
    }
    return set_was_empty(isl_set_subtract(box, elements));
}

/* Does every load, or every store, of ARRAY reach all of its relation? */
static bool all_are_sure(const struct array *array, bool is_store)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (access->is_store == is_store && (!access->is_exact || !access->scope->is_certain))
            return false;
    return true;
}

/* Do the statements from FIRST on store to the element of STORE, whichever way they branch? */
static bool always_store(const struct stmt *first, const struct access *store)
{
    for (const struct stmt *s = first; s; s = s->next) {
        const struct access *own = s->kind == STMT_ASSIGN ? s->target->access : NULL;
        if (own && own->is_exact && own->array == store->array && own->type == store->type &&
            poly_equal(own->offset, store->offset))
            return true;
        if (s->kind == STMT_IF && always_store(s->body, store) && always_store(s->otherwise, store))
            return true;
        if (s->kind == STMT_BLOCK && always_store(s->body, store))
            return true;
        if (stmt_jumps_out(s) || stmt_may_fail(s))
            return false;
    }
    return false;
}

/* Is every element that STORE may reach stored to, by it or in another arm of a branch around it?
 */
static bool is_made_good(const struct access *store)
{
    if (!store->is_exact || store->scope->is_certain)
        return store->is_exact;
    for (const struct stmt *s = store->stmt->parent; s; s = s->parent)
        if (s->kind == STMT_IF && s->scope->is_certain && always_store(s->body, store) &&
            always_store(s->otherwise, store))
            return true;
    return false;
}

/* Is every element of ARRAY that may be stored to sure to be? */
static bool stores_are_known(const struct region *r, const struct array *array)
{
    isl_set *sure = no_elements(r, array), *others = no_elements(r, array);
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (!access->is_store)
            continue;
        isl_set **kind = access->relation && is_made_good(access) ? &sure : &others;
        *kind = isl_set_union(*kind, isl_map_range(access_reach(access)));
    }
    return set_was_empty(isl_set_subtract(others, sure));
}

static void describe_box(struct region *r, const struct array *array, const struct extent *stored)
{
    struct footprint *footprint = array->footprint;
    struct expr *unit = expr_index(r, array->unit), *start = expr_index(r, 0);
    for (int d = 0; d < array->rank; d++) {
        struct expr *width = expr_binary(r, OP_SUBTRACT, stored->high[d], stored->low[d]);
        struct expr *stride = product(r, stride_of(r, array, d), unit);
        footprint->count[d] = sum(r, width, expr_index(r, 1));
        footprint->stride[d] = expr_binary(r, OP_MAX, stride, expr_index(r, 0));
        start = sum(r, start, product(r, stored->low[d], stride));
    }
    footprint->start = start;
    footprint->run = product(r, footprint->count[array->rank - 1], unit);
}

/* Narrow what a device needs to the loads that no store of the region comes before. */
static void narrow_needed(struct region *r, struct array *array)
{
    enum {
        MAX_PIECES = 24
    };
    isl_space *space = isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank);
    space = isl_space_set_tuple_id(space, isl_dim_set, array_id(r, array));
    isl_union_set *all = isl_union_map_range(isl_union_map_copy(r->analysis->live_in));
    isl_set *needed =
        isl_set_coalesce(isl_set_reset_tuple_id(isl_union_set_extract_set(all, space)));
    isl_union_set_free(all);

    const bool is_everything =
        set_was_empty(isl_set_subtract(elements_of(r, array, false, NULL), isl_set_copy(needed)));
    if (is_everything || isl_set_n_basic_set(needed) > MAX_PIECES) {
        isl_set_free(needed);
        return;
    }
    const struct extent *extent = extent_of(r, array, needed);
    const struct span span = span_of(r, array, extent, false);
    struct span *loaded = &array->footprint->needed;
    if (!budget_held(r))
        return;
    array->footprint->needed_extent = extent;
    *loaded = (struct span){expr_binary(r, OP_MAX, span.begin, loaded->begin),
                            expr_binary(r, OP_MIN, span.end, loaded->end)};
}

static isl_set *rows_of(const struct region *r, const struct array *array, bool is_store)
{
    return isl_set_project_out(elements_of(r, array, is_store, NULL), isl_dim_set,
                               (unsigned)array->table_depth,
                               (unsigned)(array->rank - array->table_depth));
}

static bool stores_to_all_rows(const struct region *r, const struct array *array)
{
    return set_was_empty(isl_set_subtract(rows_of(r, array, false), rows_of(r, array, true)));
}

/* Each step is only an improvement, and is given up if it exhausts its budget. */
static void plan_transfers(struct region *r, struct array *array, const struct extent *stored)
{
    struct footprint *footprint = array->footprint;
    budget_renew(r);
    footprint->is_masked = array->is_stored && !(stored && stores_are_known(r, array) &&
                                                 is_box(array, elements_of(r, array, true, NULL)));
    if (stored && array->table_depth && !stores_to_all_rows(r, array))
        footprint->is_masked = true;
    if (array->is_stored && !footprint->is_masked)
        describe_box(r, array, stored);

    budget_renew(r);
    footprint->is_unsure = !all_are_sure(array, false) ||
                           (array->rank > 1 && !is_box(array, elements_of(r, array, false, NULL)));
    budget_renew(r);
    if (array->is_stored && !has_unknown_access(array, false))
        narrow_needed(r, array);
    budget_renew(r);
}

/* Without a cut, a shape of one dimension says no more than the spans do. */
bool shape_matters(const struct array *array)
{
    const struct footprint *footprint = array->footprint;
    return footprint->has_shape &&
           (array->rank > 1 || footprint->cuts[0].scale || footprint->cuts[1].scale);
}

void assume_subscripts_hold(struct region *r, const struct array *array)
{
    if (array->kind == ARRAY_VALUES)
        assume_values_fit(r, array);
    if (array->kind != ARRAY_MEMORY || !array->is_stored)
        return;
    const struct extent *touched = extent_union(r, array->rank, extent_of_accesses(r, array, false),
                                                extent_of_accesses(r, array, true));
    if (touched && budget_held(r)) {
        assume_no_overflow(r, array, touched);
        assume_rows_apart(r, array, touched);
    }
}

static bool measure_array(struct region *r, struct array *array)
{
    struct extent *loaded = extent_of_accesses(r, array, false);
    struct extent *stored = extent_of_accesses(r, array, true);
    const struct extent *touched = extent_union(r, array->rank, loaded, stored);
    if (!budget_held(r))
        return false;
    if (touched)
        assume_no_overflow(r, array, touched);
    if (touched && array->is_stored)
        assume_rows_apart(r, array, touched);

    const bool loads_all = has_unknown_access(array, false);
    const bool stores_all = has_unknown_access(array, true);
    struct footprint *footprint = array->footprint = NEW(r->arena, struct footprint);
    footprint->touched = span_of(r, array, touched, loads_all || stores_all);
    footprint->written = span_of(r, array, stored, stores_all);
    footprint->needed = span_of(r, array, loaded, loads_all);
    for (int d = 0; d < array->table_depth; d++) {
        footprint->first_entry[d] = touched ? touched->low[d] : expr_index(r, 0);
        footprint->last_entry[d] = touched ? touched->high[d] : expr_index(r, -1);
    }
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (type_size(access->type) > footprint->alignment)
            footprint->alignment = type_size(access->type);
    footprint->has_shape =
        r->options.wants_gpu && !loads_all && !stores_all && !has_row_list(array);
    footprint->touched_extent = touched;
    footprint->needed_extent = loaded;
    footprint->written_extent = stored;
    for (int d = 0; footprint->has_shape && d < array->rank; d++)
        footprint->strides[d] = stride_of(r, array, d);
    if (r->options.wants_gpu)
        plan_transfers(r, array, stored);
    footprint->is_unsure |= array->table_depth && !all_are_sure(array, false);
    footprint->is_masked |= array->table_depth && !all_are_sure(array, true);
    return true;
}

static struct expr *address_in(struct region *r, struct expr *base, struct expr *bytes)
{
    return sum(r, expr_convert(r, TYPE_I64, base), bytes);
}

static bool is_known_before_surveys(struct span span)
{
    return !last_survey_in(span.begin) && !last_survey_in(span.end);
}

/* Assume that what a survey reads in SOURCE is not stored to at TARGET. */
static void assume_apart(struct region *r, const struct array *source, const char *name,
                         struct expr *target, struct span stored)
{
    struct span loaded = source->footprint->touched;
    if (!is_known_before_surveys(loaded))
        loaded = (struct span){expr_index(r, 0), expr_index(r, source->unit)};
    struct expr *begin = expr_binary(r, OP_MAX, address_in(r, source->base, loaded.begin),
                                     address_in(r, target, stored.begin));
    struct expr *end = expr_binary(r, OP_MIN, address_in(r, source->base, loaded.end),
                                   address_in(r, target, stored.end));
    assume(r, expr_binary(r, OP_GREATER_EQUAL, begin, end),
           arena_printf(r->arena, "'%s' overlaps '%s'", name, source->name));
}

/* A survey runs before the runtime looks for overlap.  It cannot fault, but values that the
   original would have replaced might keep it going round for ever. */
static void protect_source(struct expr *e, void *data)
{
    struct region *r = data;
    const struct array *source = e->op == OP_LOAD ? e->access->array : NULL;
    if (!source || !source->footprint || source->table_depth)
        return;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint && array->is_stored && !array->table_depth &&
            is_known_before_surveys(array->footprint->written))
            assume_apart(r, source, array->name, array->base, array->footprint->written);
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->current)
            assume_apart(
                r, source, cell->current->name, cell->address,
                (struct span){expr_index(r, 0), expr_index(r, type_size(cell->current->type))});
}

bool compute_footprints(struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind == ARRAY_VALUES)
            assume_values_fit(r, array);
        else if (array->kind == ARRAY_MEMORY && !measure_array(r, array))
            return false;
    }
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps)
            stmt_visit_exprs(sweep, protect_source, r);
    return true;
}

static struct expr *count_between(struct region *r, struct expr *first, struct expr *last)
{
    struct expr *count = sum(r, expr_binary(r, OP_SUBTRACT, last, first), expr_index(r, 1));
    return expr_once(r, expr_binary(r, OP_MAX, count, expr_index(r, 0)), NULL);
}

static struct extent *extent_reached(struct region *r, const struct access *access)
{
    const struct array *array = access->array;
    if (access->relation)
        return extent_of(r, array, isl_map_range(isl_map_copy(access->relation)));
    struct extent *whole = NEW(r->arena, struct extent);
    whole->first = expr_index(r, 0);
    whole->last = expr_index(r, array->var->object_size / array->unit - 1);
    return whole;
}

bool cover_find(struct region *r, struct list accesses, struct cover *cover)
{
    struct array *array = ((struct access *)accesses.items[0])->array;
    struct extent *extent = NULL;
    FOR_EACH_ITEM (struct access, access, accesses)
        extent = extent_union(r, array->table_depth, extent, extent_reached(r, access));
    if (!extent || array->table_depth > 1)
        return false;

    *cover = (struct cover){.array = array, .first = extent->first};
    cover->length = cover->width = count_between(r, extent->first, extent->last);
    struct expr *size = magnitude(r, cover->width);
    if (array->table_depth) {
        cover->first_row = extent->low[0];
        cover->rows = count_between(r, extent->low[0], extent->high[0]);
        cover->length = product(r, cover->rows, cover->width);
        size = product(r, size, magnitude(r, cover->rows));
    }
    cover->length = or_else(r, expr_binary(r, OP_LESS, size, expr_real(r, TYPE_F64, LONGEST_COVER)),
                            cover->length, LONGEST_COVER);
    return true;
}

static struct expr *is_among(struct region *r, struct expr *value, struct expr *first,
                             struct expr *count)
{
    return expr_binary(r, OP_LESS,
                       expr_convert(r, TYPE_U64, expr_binary(r, OP_SUBTRACT, value, first)),
                       expr_convert(r, TYPE_U64, count));
}

struct expr *cover_holds(struct region *r, const struct cover *cover, struct expr *offset)
{
    struct expr *row = NULL, *column = offset_in_row(r, cover->array, offset, &row);
    struct expr *holds = is_among(r, column, cover->first, cover->width);
    return row ? expr_binary(r, OP_AND, holds, is_among(r, row, cover->first_row, cover->rows))
               : holds;
}

struct expr *cover_slot(struct region *r, const struct cover *cover, struct expr *offset)
{
    struct expr *row = NULL, *column = offset_in_row(r, cover->array, offset, &row);
    struct expr *slot = expr_binary(r, OP_SUBTRACT, column, cover->first);
    if (!row)
        return slot;
    return sum(r, product(r, expr_binary(r, OP_SUBTRACT, row, cover->first_row), cover->width),
               slot);
}

struct expr *cover_offset(struct region *r, const struct cover *cover, struct expr *slot)
{
    if (!cover->rows)
        return sum(r, cover->first, slot);
    struct expr *row = sum(r, cover->first_row, expr_binary(r, OP_DIVIDE, slot, cover->width));
    return sum(r, product(r, row, expr_var(r, cover->array->table_strides[0])),
               sum(r, cover->first, expr_binary(r, OP_REMAINDER, slot, cover->width)));
}
