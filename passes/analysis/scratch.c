#include "passes/analysis/scratch.h"

#include <isl/ilp.h>

#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/analysis/scopes.h"

/* The size of a copy whose length is not a constant; it fits a GPU thread's local memory. */
enum {
    LARGEST_COPY = 1 << 14
};

struct scratch {
    struct array *array;
    const struct stmt *loop;
    struct array *copy; /* With the accesses in the loop, and the statements around them. */
    isl_set *used;      /* The elements that those may reach. */
    int64_t size;       /* Bytes that always suffice, or 0. */
    /* From the executions of those statements to elements; null if there are none. */
    isl_map *fetched, *stored_back;
    isl_set *degenerate; /* Parameters for which this plan is wrong, or null. */
};

static bool is_in_loop(const struct scratch *s, const struct access *access)
{
    return access->stmt != s->loop && stmt_encloses(s->loop, access->stmt);
}

static bool range_jumps_out(const struct array *copy)
{
    for (const struct stmt *s = copy->private_from; s != copy->private_to->next; s = s->next)
        if (stmt_jumps_out(s))
            return true;
    return false;
}

/* Return an array like the scratch one, with the accesses in the loop.  No jump leaves its private
   range, which is the whole loop if that takes it. */
static struct array *new_copy(struct region *r, const struct scratch *s)
{
    struct array *copy = NEW(r->arena, struct array);
    *copy = *s->array;
    copy->kind = ARRAY_STORAGE;
    copy->accesses = (struct list){0};
    copy->private_from = copy->private_to = NULL;
    FOR_EACH_ITEM (struct access, access, s->array->accesses) {
        if (is_in_loop(s, access)) {
            list_add(r->arena, &copy->accesses, access);
            extend_private_range(copy, access->stmt);
        }
    }
    while (copy->private_from && copy->private_from != s->loop && range_jumps_out(copy))
        copy->private_from = copy->private_to = copy->private_from->parent;
    return copy;
}

static int64_t constant_stride(const struct array *array, int d)
{
    return poly_degree(array->strides[d]) ? 0 : poly_constant_part(array->strides[d]);
}

static int64_t declared_size(const struct array *array)
{
    return array->var ? array->var->object_size : 0;
}

/* The elements of the object that ARRAY is; null unless those are a box. */
static isl_set *whole_object(const struct region *r, const struct array *array)
{
    isl_set *box =
        isl_set_universe(isl_space_set_alloc(r->analysis->ctx, 0, (unsigned)array->rank));
    int64_t span = declared_size(array) / array->unit;
    for (int d = 0; d < array->rank; d++) {
        const int64_t stride = constant_stride(array, d);
        if (span == 0 || span > LARGEST_COPY || stride == 0 || span % stride != 0)
            return isl_set_free(box);
        box = isl_set_lower_bound_si(box, isl_dim_set, (unsigned)d, 0);
        box = isl_set_upper_bound_si(box, isl_dim_set, (unsigned)d, (int)(span / stride - 1));
        span = stride;
    }
    return box;
}

static isl_map *reach_of(const struct region *r, const struct access *access)
{
    if (access->relation)
        return isl_map_copy(access->relation);
    isl_set *whole = whole_object(r, access->array);
    return whole ? isl_map_from_domain_and_range(isl_set_copy(access->scope->domain), whole) : NULL;
}

/* Return REACH, which is from the counters around an access, from the first DEPTH of them. */
static isl_map *from_depth(isl_map *reach, int depth)
{
    const isl_size all = isl_map_dim(reach, isl_dim_in);
    return all < 0
               ? isl_map_free(reach)
               : isl_map_project_out(reach, isl_dim_in, (unsigned)depth, (unsigned)(all - depth));
}

static isl_map *no_elements(const struct scratch *s)
{
    isl_map *all = isl_map_from_domain(isl_set_copy(s->copy->private_from->scope->domain));
    all = isl_map_add_dims(all, isl_dim_out, (unsigned)s->array->rank);
    isl_map *none = isl_map_empty(isl_map_get_space(all));
    isl_map_free(all);
    return none;
}

/* From each execution of the private range to what it may store to, or ONLY_SURE, to what it must.
 */
static isl_map *stored_elements(const struct region *r, const struct scratch *s, bool only_sure)
{
    isl_map *stored = no_elements(s);
    FOR_EACH_ITEM (struct access, access, s->copy->accesses)
        if (access->is_store && (!only_sure || (access->is_exact && access->scope->is_certain)))
            stored = isl_map_union(
                stored, from_depth(reach_of(r, access), s->copy->private_from->scope->depth));
    return isl_map_coalesce(stored);
}

static bool follows_jump(const struct stmt *s)
{
    for (const struct stmt *earlier = *list_around(s); earlier != s; earlier = earlier->next)
        if (stmt_jumps_out(earlier))
            return true;
    return false;
}

/* The outermost statement, in LOOP, whose running means that S runs wherever its scope says. */
static const struct stmt *guarantor(const struct stmt *s, const struct stmt *loop)
{
    while (s->parent != loop && (s->parent->is_affine || s->parent->kind == STMT_BLOCK) &&
           !follows_jump(s))
        s = s->parent;
    return s;
}

static isl_map *runs_after(isl_map *pairs, const struct stmt *loop)
{
    const int k = loop->scope->depth;
    return (loop->step > 0 ? isl_map_order_gt : isl_map_order_lt)(pairs, isl_dim_in, k, isl_dim_out,
                                                                  k);
}

static bool precedes(const struct stmt *top, const struct stmt *s)
{
    for (; top; top = top->next)
        if (stmt_encloses(top, s))
            return true;
    return false;
}

/* From the instances of LOAD to what STORE has certainly written in that execution of the range. */
static isl_map *written_before(const struct scratch *s, const struct access *load,
                               const struct access *store)
{
    const struct scope *a = load->scope, *b = store->scope;
    const struct stmt *top = guarantor(store->stmt, s->loop);
    isl_map *same = isl_map_from_domain_and_range(isl_set_copy(a->domain), isl_set_copy(b->domain));
    isl_map *earlier = isl_map_empty(isl_map_get_space(same));
    for (int k = 0; k < a->depth && k < b->depth && a->loops[k] == b->loops[k]; k++) {
        if (k >= s->copy->private_from->scope->depth && stmt_encloses(top, a->loops[k]))
            earlier = isl_map_union(earlier, runs_after(isl_map_copy(same), a->loops[k]));
        same = isl_map_equate(same, isl_dim_in, k, isl_dim_out, k);
    }
    if (store->stmt->number < load->stmt->number && precedes(top, load->stmt))
        earlier = isl_map_union(earlier, isl_map_copy(same));
    isl_map_free(same);
    return isl_map_apply_range(earlier, isl_map_copy(store->relation));
}

/* From the instances of LOAD to the elements that may be older than the range's execution. */
static isl_map *exposed_elements(const struct region *r, const struct scratch *s,
                                 const struct access *load)
{
    isl_map *exposed = reach_of(r, load);
    FOR_EACH_ITEM (struct access, store, s->copy->accesses)
        if (store->is_store && store->is_exact && isl_map_plain_is_empty(exposed) == isl_bool_false)
            exposed = isl_map_subtract(exposed, written_before(s, load, store));
    return exposed;
}

/* The pairs of executions of the private range within one run of the loop. */
static isl_map *within_one_run(const struct scratch *s)
{
    isl_set *domain = s->copy->private_from->scope->domain;
    isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(domain), isl_set_copy(domain));
    for (int k = 0; k < s->loop->scope->depth; k++)
        pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
    return pairs;
}

/* Keep ELEMENTS, or return null if there are none. */
static isl_map *unless_empty(struct region *r, isl_map *elements)
{
    return isl_map_is_empty(elements) == isl_bool_true ? isl_map_free(elements)
                                                       : keep_map(r, isl_map_coalesce(elements));
}

/* Return whether the awkward ELEMENTS are none, or can be ruled out by the entry because they take
   a small parameter, such as a length of 0. */
static bool rule_out(struct region *r, struct scratch *s, isl_map *elements)
{
    enum {
        ORDINARY = 4
    };
    isl_set *where = keep_set(r, isl_set_coalesce(isl_map_params(elements)));
    if (isl_set_is_empty(where) != isl_bool_false)
        return where != NULL;
    isl_set *ordinary = isl_set_copy(where);
    for (int i = 0; i < isl_set_dim(where, isl_dim_param); i++)
        ordinary = isl_set_lower_bound_si(ordinary, isl_dim_param, (unsigned)i, ORDINARY);
    if (!set_was_empty(ordinary))
        return false;
    s->degenerate =
        s->degenerate ? keep_set(r, isl_set_union(isl_set_copy(where), isl_set_copy(s->degenerate)))
                      : where;
    return true;
}

/* Find what to fetch.  Return false if an iteration may read what another stored, or if fetching
   could read what the original does not. */
static bool plan_fetches(struct region *r, struct scratch *s)
{
    const int depth = s->copy->private_from->scope->depth;
    isl_map *changing =
        keep_map(r, isl_map_apply_range(within_one_run(s), stored_elements(r, s, false)));
    isl_map *fetched = no_elements(s);
    bool is_possible = true;
    FOR_EACH_ITEM (struct access, load, s->copy->accesses) {
        if (load->is_store || !is_possible)
            continue;
        isl_map *exposed = from_depth(exposed_elements(r, s, load), depth);
        if (load->is_exact && load->scope->is_certain &&
            isl_map_is_disjoint(exposed, changing) == isl_bool_true)
            fetched = isl_map_union(fetched, exposed);
        else
            is_possible = rule_out(r, s, exposed);
    }
    s->fetched = unless_empty(r, fetched);
    return is_possible;
}

/* Is the object's address used for anything but the accesses to its array? */
static bool address_escapes(const struct region *r, const struct var *object)
{
    FOR_EACH_ITEM (struct var, derived, r->derived)
        if (derived->definition && expr_uses(derived->definition, object))
            return true;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (expr_uses(cell->address, object))
            return true;
    return stmts_use(r->body, object);
}

/* Does nothing ever read what the loop leaves in the array? */
static bool is_dead_after(const struct region *r, const struct scratch *s)
{
    const struct var *object = s->array->var;
    return object && (object->is_unshared || object->kind == VAR_STORAGE) && !s->fetched &&
           !s->degenerate && s->copy->accesses.count == s->array->accesses.count &&
           !address_escapes(r, object);
}

/* Find what to store back.  Return false if the data decide which iteration stores last. */
static bool plan_final_stores(struct region *r, struct scratch *s)
{
    const struct scope *scope = s->copy->private_from->scope;
    isl_map *sure = keep_map(r, stored_elements(r, s, true));
    if (!rule_out(r, s, isl_map_subtract(stored_elements(r, s, false), isl_map_copy(sure))))
        return false;

    isl_map *last = isl_map_copy(sure), *same = within_one_run(s);
    for (int k = s->loop->scope->depth; k < scope->depth; k++) {
        isl_map *later = isl_map_reverse(runs_after(isl_map_copy(same), scope->loops[k]));
        last = isl_map_coalesce(
            isl_map_subtract(last, isl_map_apply_range(later, isl_map_copy(sure))));
        same = isl_map_equate(same, isl_dim_in, k, isl_dim_out, k);
    }
    isl_map_free(same);
    s->stored_back = unless_empty(r, last);
    return true;
}

/* The bytes that a copy always suffices with, or 0 if there is no such number. */
static int64_t constant_size(const struct scratch *s)
{
    const struct array *array = s->array;
    int64_t last = 0;
    bool is_known = true;
    for (int d = 0; d < array->rank && is_known; d++) {
        isl_val *high = isl_set_dim_max_val(isl_set_copy(s->used), d);
        const int64_t stride = constant_stride(array, d);
        is_known = isl_val_is_nonneg(high) == isl_bool_true && isl_val_cmp_si(high, 1 << 24) < 0 &&
                   stride > 0 && stride < 1 << 24;
        last += is_known ? isl_val_get_num_si(high) * stride : 0;
        isl_val_free(high);
    }
    const int64_t declared = declared_size(array), size = (last + 1) * array->unit;
    if (is_known && (!declared || size < declared))
        return size;
    return is_known || declared <= LARGEST_COPY ? declared : 0;
}

/* The parameters for which some subscript is negative. */
static isl_set *where_negative(const struct scratch *s)
{
    isl_set *natural = isl_set_nat_universe(isl_set_get_space(s->used));
    return isl_set_params(isl_set_subtract(isl_set_copy(s->used), natural));
}

/* Find the elements and the size of the copy, and return whether it can fit. */
static bool plan_size(struct region *r, struct scratch *s)
{
    isl_set *used = isl_map_range(no_elements(s));
    FOR_EACH_ITEM (struct access, access, s->copy->accesses)
        used = isl_set_union(used, isl_map_range(reach_of(r, access)));
    s->used = keep_set(r, isl_set_coalesce(used));
    if (!s->used)
        return false;
    s->size = constant_size(s);
    return s->size <= LARGEST_COPY &&
           !set_was_empty(
               isl_set_subtract(isl_set_params(isl_set_copy(s->used)), where_negative(s)));
}

static bool is_inspected(const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (access->is_inspected)
            return true;
    return false;
}

static bool is_read(const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (!access->is_store)
            return true;
    return false;
}

struct scratch *plan_scratch(struct region *r, struct array *array, const struct stmt *loop)
{
    if ((array->kind != ARRAY_MEMORY && array->kind != ARRAY_STORAGE) || array->table_depth ||
        is_inspected(array) || (!array->is_uniform && array->unit > type_size(TYPE_U64)))
        return NULL;
    struct scratch *s = NEW(r->arena, struct scratch);
    *s = (struct scratch){.array = array, .loop = loop};
    s->copy = new_copy(r, s);
    const struct stmt *first = s->copy->private_from;
    if (!is_read(s->copy) || first == loop || first->scope->depth + array->rank > MAX_DEPTH ||
        !plan_size(r, s) || !plan_fetches(r, s))
        return NULL;
    return is_dead_after(r, s) || (array->kind == ARRAY_MEMORY && plan_final_stores(r, s)) ? s
                                                                                           : NULL;
}

bool may_be_image(const struct scratch *s)
{
    return s->array->rank > 1 && !s->size;
}

/* The least or greatest subscript D among ELEMENTS, wherever there are any. */
static struct expr *end_of(struct region *r, isl_set *elements, int d, bool is_greatest)
{
    return expr_from_function(
        r, (is_greatest ? isl_set_dim_max : isl_set_dim_min)(isl_set_copy(elements), d));
}

static struct expr *is_below(struct region *r, struct expr *e, int64_t end)
{
    return expr_binary(r, OP_LESS, expr_convert(r, TYPE_U64, e), expr_integer(r, TYPE_U64, end));
}

/* Assume that every offset is in the copy.  Small factors keep the sum from overflowing. */
static void assume_fit(struct region *r, const struct scratch *s)
{
    const struct array *array = s->array;
    const char *reason =
        arena_printf(r->arena, "'%s' is too long to copy for each thread", array->name);
    if (declared_size(array) == s->size && s->size)
        return;
    assume_outside(r, where_negative(s), reason);
    if (s->size)
        return;

    const int64_t end = LARGEST_COPY / array->unit;
    struct expr *fits = expr_integer(r, TYPE_BOOL, 1), *last = expr_index(r, 0);
    for (int d = 0; d < array->rank; d++) {
        struct expr *high = end_of(r, s->used, d, true);
        struct expr *stride = poly_to_expr(r, array->strides[d]);
        if (d < array->rank - 1)
            fits = expr_binary(
                r, OP_AND, fits,
                expr_binary(r, OP_AND, is_below(r, high, end), is_below(r, stride, end)));
        last = expr_binary(r, OP_ADD, last, expr_binary(r, OP_MULTIPLY, high, stride));
    }
    struct expr *is_used = expr_from_set(r, isl_set_params(isl_set_copy(s->used)), NULL);
    fits = expr_binary(r, OP_AND, fits, is_below(r, last, end));
    assume(r, expr_binary(r, OP_OR, expr_unary(r, OP_NOT, is_used), fits), reason);
}

/* Return an access by S to the unit of ARRAY whose subscripts are the innermost counters. */
static struct expr *new_element(struct region *r, struct array *array, struct stmt *s,
                                bool is_store)
{
    const enum type type = array->is_uniform ? array->type : type_integer(array->unit, false);
    const int outer = s->scope->depth - array->rank;
    struct access *access = NEW(r->arena, struct access);
    *access = (struct access){
        .array = array, .type = type, .is_store = is_store, .stmt = s, .scope = s->scope};
    for (int d = 0; d < array->rank; d++) {
        access->subscripts[d] = poly_atom(r, expr_var(r, s->scope->loops[outer + d]->var));
        access->offset =
            poly_add(r, access->offset, poly_multiply(r, access->subscripts[d], array->strides[d]));
    }
    isl_map *same = isl_set_identity(isl_set_copy(s->scope->domain));
    access->relation = keep_map(r, isl_map_project_out(same, isl_dim_out, 0, (unsigned)outer));
    access->is_exact = true;
    access->text = array->name;
    list_add(r->arena, &array->accesses, access);

    struct expr *element = expr_load(r, type, poly_to_expr(r, access->offset));
    element->access = access;
    return element;
}

/* Return BODY, run if the COUNT COUNTERS are in POINTS, given that they are in CONTEXT. */
static struct stmt *guarded(struct region *r, isl_set *points, isl_set *context,
                            struct var *const *counters, struct stmt *body)
{
    const int count = isl_set_dim(points, isl_dim_set);
    context = isl_set_params(set_bind_dimensions(r, context, counters, count));
    struct expr *condition =
        expr_from_set(r, isl_set_params(set_bind_dimensions(r, points, counters, count)), context);
    isl_set_free(context);
    return expr_is_integer(condition, 1) ? body : stmt_if(r, body->location, condition, body, NULL);
}

/* Return loops over the box around ELEMENTS that run MOVE for those of the current execution. */
static struct stmt *for_each_element(struct region *r, const struct scope *scope, isl_map *elements,
                                     struct stmt *move)
{
    const int rank = isl_map_dim(elements, isl_dim_out);
    struct var *counters[MAX_DEPTH];
    for (int k = 0; k < scope->depth + rank; k++)
        counters[k] =
            k < scope->depth ? scope->loops[k]->var : var_new(r, VAR_COUNTER, TYPE_I64, "element");
    isl_set *all = keep_set(r, isl_set_coalesce(isl_map_range(isl_map_copy(elements))));
    isl_set *times = isl_set_coalesce(isl_map_domain(isl_map_copy(elements)));
    struct stmt *code =
        guarded(r, isl_set_flatten(isl_map_wrap(isl_map_copy(elements))),
                isl_set_add_dims(isl_set_copy(times), isl_dim_set, (unsigned)rank), counters, move);
    for (int d = rank - 1; d >= 0; d--) {
        code = stmt_for(r, counters[scope->depth + d], end_of(r, all, d, false),
                        end_of(r, all, d, true), code);
        code->loop = NEW(r->arena, struct loop);
        code->location = move->location;
    }
    return guarded(r, times, isl_set_copy(scope->domain), counters, code);
}

/* Return the statement that copies ELEMENTS from one array to the other, beside NEIGHBOUR. */
static struct stmt *new_transfer(struct region *r, const struct stmt *neighbour, isl_map *elements,
                                 struct array *from, struct array *to)
{
    struct stmt *move = stmt_new(r, STMT_ASSIGN, neighbour->location);
    struct stmt *code = for_each_element(r, neighbour->scope, elements, move);
    if (!scope_statements(r, code, neighbour->scope))
        return NULL;
    move->value = new_element(r, from, move, false);
    move->target = new_element(r, to, move, true);
    return code;
}

static void add_transfers(struct region *r, const struct scratch *s)
{
    struct array *copy = s->copy;
    struct stmt *first = copy->private_from, *last = copy->private_to;
    struct stmt *after =
        s->stored_back ? new_transfer(r, first, s->stored_back, copy, s->array) : NULL;
    struct stmt *before = s->fetched ? new_transfer(r, first, s->fetched, s->array, copy) : NULL;
    if (after) {
        after->next = last->next;
        last->next = copy->private_to = after;
    }
    if (before) {
        struct stmt **at = list_around(first);
        while (*at != first)
            at = &(*at)->next;
        before->next = first;
        *at = copy->private_from = before;
    }
    number_statements(r);
}

void privatise_scratch(struct region *r, struct scratch *s)
{
    struct array *array = s->array, *copy = s->copy;
    assume_fit(r, s);
    assume_outside(r, isl_set_copy(s->degenerate),
                   arena_printf(r->arena, "'%s' is not filled before it is read", array->name));
    copy->var = var_new(r, VAR_STORAGE, TYPE_POINTER, array->name);
    copy->var->array = copy;
    copy->var->object_size = s->size ? s->size : LARGEST_COPY;

    const struct list all = array->accesses;
    array->accesses = (struct list){0};
    FOR_EACH_ITEM (struct access, access, all) {
        if (list_find(&copy->accesses, access) >= 0)
            access->array = copy;
        else
            list_add(r->arena, &array->accesses, access);
    }
    list_add(r->arena, &r->analysis->arrays, copy);
    add_transfers(r, s);
    if (!array->accesses.count)
        drop_array(r, array);
}
