/* subscripts.c: recover the dimensions of arrays from their flat offsets.

   What multiplies a counter is a stride, and dividing an offset by the strides in turn gives its
   subscripts.  Any such split is right as long as different subscripts name different elements,
   which the footprint has checked on entry. */
#include <isl/ilp.h>
#include <stdlib.h>

#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/partners.h"
#include "passes/analysis/ranges.h"
#include "passes/analysis/scopes.h"
#include "passes/ir/print.h"

/* A constant below LONG_ROW is a stride only if another counter moves within it.  A step that
   is within SLANT of a multiple of a stride, as in a[i][i], moves in both dimensions. */
enum {
    LONG_ROW = 64,
    SLANT = 3
};

static bool varies(const struct expr *atom, const void *r)
{
    return !expr_is_invariant(r, atom);
}

/* The number of atoms of TERM that vary; LAST is set to one of them. */
static int count_varying(const struct region *r, const struct term *term, struct expr **last)
{
    int count = 0;
    for (int i = 0; i < term->degree; i++) {
        if (varies(term->atoms[i], r)) {
            *last = term->atoms[i];
            count++;
        }
    }
    return count;
}

static bool same_atoms(const struct term *a, const struct term *b)
{
    struct term quotient;
    return a->degree == b->degree && term_remove_atoms(a, b, &quotient);
}

/* The multiple of DIVISOR that is nearest to VALUE, over DIVISOR. */
static int64_t nearest_quotient(int64_t value, int64_t divisor)
{
    const int64_t rest = value % divisor;
    return value / divisor + (rest > divisor / 2) - (-rest > divisor / 2);
}

static bool is_slanted(int64_t step, int64_t stride)
{
    const int64_t rows = nearest_quotient(step, stride), rest = llabs(step - rows * stride);
    return rows != 0 && rest != 0 && rest <= SLANT && stride > 2 * SLANT;
}

/* Record STRIDE, or what it has in common with a like one. */
static void add_stride(struct region *r, struct array *array, struct poly stride)
{
    if (stride.terms->coefficient < 0)
        stride = poly_scale(r, stride, -1);
    const int64_t content = poly_content(stride);
    for (int d = 0; d < array->rank; d++) {
        struct poly *known = &array->strides[d];
        if (poly_equal(*known, stride))
            return;
        if (poly_degree(stride) + poly_degree(*known) == 0 &&
            is_slanted(content, poly_content(*known)))
            return;
        if (poly_degree(stride) == 0 || !same_atoms(known->terms, stride.terms))
            continue;
        const int64_t common = gcd(content, poly_content(*known));
        const struct poly simpler = stride.count < known->count ? stride : *known;
        *known = poly_scale(r, poly_divide(r, simpler, poly_content(simpler)), common);
        return;
    }
    if (array->rank < MAX_RANK - 1)
        array->strides[array->rank++] = stride;
}

static bool has_smaller_step(const struct region *r, struct poly offset, int64_t step)
{
    struct expr *atom;
    for (int i = 0; i < offset.count; i++)
        if (offset.terms[i].degree == 1 && count_varying(r, &offset.terms[i], &atom) &&
            llabs(offset.terms[i].coefficient) < step)
            return true;
    return false;
}

static bool is_row_stride(const struct expr *atom, const void *data)
{
    const struct array *array = data;
    for (int level = 0; level < array->table_depth; level++)
        if (atom->var == array->table_strides[level])
            return true;
    return false;
}

/* The first dimension that shares its memory with the one before it. */
static int first_packed(const struct array *array)
{
    return array->table_depth + 1;
}

/* Does E grow with the square of COUNTER, as the rows of a packed triangle start? */
static bool has_square(const struct expr *e, const struct var *counter)
{
    if (e->op == OP_MULTIPLY && expr_uses(e->args[0], counter) && expr_uses(e->args[1], counter))
        return true;
    const bool is_bounded = e->op == OP_LOAD || e->op == OP_REMAINDER || e->op == OP_BIT_AND;
    for (int i = 0; i < e->arity && !is_bounded; i++)
        if (has_square(e->args[i], counter))
            return true;
    return false;
}

/* Constants count from LEAST_ALONE if no other counter moves within them. */
static void add_strides(struct region *r, const struct access *access, bool with_constants,
                        int64_t least_alone)
{
    for (int i = 0; i < access->offset.count; i++) {
        struct expr *atom;
        if (count_varying(r, &access->offset.terms[i], &atom) != 1 ||
            (atom->var && has_square(poly_to_expr(r, access->offset), atom->var)))
            continue;
        const struct poly stride = poly_coefficient(r, access->offset, atom);
        const int64_t step = llabs(poly_constant_part(stride));
        if (poly_any_atom(stride, varies, r) || poly_any_atom(stride, is_row_stride, access->array))
            continue;
        if (poly_degree(stride) > 0 ||
            (with_constants && (step >= least_alone || has_smaller_step(r, access->offset, step))))
            add_stride(r, access->array, stride);
    }
}

static bool is_coarser(struct poly a, struct poly b)
{
    if (poly_degree(a) != poly_degree(b))
        return poly_degree(a) > poly_degree(b);
    return poly_degree(a) == 0 && a.terms->coefficient > b.terms->coefficient;
}

/* Strides of one degree stay in the order of their counters, outermost first. */
static void choose_strides(struct region *r, struct array *array, bool with_constants)
{
    const int fixed = array->table_depth;
    for (array->rank = 0; array->rank < fixed; array->rank++)
        array->strides[array->rank] = poly_atom(r, expr_var(r, array->table_strides[array->rank]));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        add_strides(r, access, with_constants, INT64_MAX);
    FOR_EACH_ITEM (struct access, access, array->accesses)
        add_strides(r, access, with_constants, LONG_ROW);
    for (int i = 1; i < array->rank; i++) {
        for (int j = i; j > fixed && is_coarser(array->strides[j], array->strides[j - 1]); j--) {
            const struct poly swapped = array->strides[j];
            array->strides[j] = array->strides[j - 1];
            array->strides[j - 1] = swapped;
        }
    }
    array->strides[array->rank++] = poly_constant(r, 1);
}

/* Return how many times the leading term of STRIDE goes into TERM; zero if it does not. */
static struct poly times_in(struct region *r, const struct term *term, struct poly stride)
{
    const int64_t divisor = stride.terms->coefficient;
    struct term quotient;
    if (!term_remove_atoms(term, stride.terms, &quotient))
        return (struct poly){0};
    if (quotient.degree > 0 && term->coefficient % divisor != 0 &&
        !is_slanted(term->coefficient, divisor))
        return (struct poly){0};
    quotient.coefficient = nearest_quotient(term->coefficient, divisor);
    return poly_term(r, &quotient);
}

/* Take from REST what is a multiple of STRIDE, and return the factor. */
static struct poly divide(struct region *r, struct poly *rest, struct poly stride)
{
    struct poly quotient = {0};
    const struct poly dividend = *rest;
    for (int i = 0; i < dividend.count; i++) {
        for (int j = 0; j < rest->count; j++) {
            if (!same_atoms(&rest->terms[j], &dividend.terms[i]))
                continue;
            const struct poly part = times_in(r, &rest->terms[j], stride);
            quotient = poly_add(r, quotient, part);
            *rest = poly_subtract(r, *rest, poly_multiply(r, part, stride));
            break;
        }
    }
    return quotient;
}

static bool is_always_negative_somewhere(struct region *r, struct scope *scope, struct poly p)
{
    bool may_be_negative = false;
    for (int i = 0; i < p.count; i++)
        may_be_negative |= p.terms[i].coefficient < 0;
    if (!may_be_negative)
        return false;

    const struct interval value = interval_of_poly(r, scope, p);
    bool is_negative = false;
    if (interval_is_exact(value)) {
        isl_set *negative = isl_set_subtract(isl_set_copy(scope->domain),
                                             isl_pw_aff_nonneg_set(isl_pw_aff_copy(value.low)));
        is_negative = always_reaches(scope, negative);
        isl_set_free(negative);
    }
    interval_free(value);
    return is_negative;
}

static void split_offset(struct region *r, struct access *access)
{
    const struct array *array = access->array;
    struct poly rest = access->offset;
    for (int d = 0; d < array->rank - 1; d++)
        access->subscripts[d] = divide(r, &rest, array->strides[d]);
    access->subscripts[array->rank - 1] = rest;

    /* Division reads a[i*n + n-1-j] as a[i+1][-1-j], which must borrow a row. */
    for (int d = array->rank - 1;
         d >= first_packed(array) && array->is_stored && access->scope->is_certain; d--) {
        struct poly remainder = array->strides[d - 1];
        const struct poly row = divide(r, &remainder, array->strides[d]);
        if (remainder.count ||
            !is_always_negative_somewhere(r, access->scope, access->subscripts[d]))
            continue;
        access->subscripts[d] = poly_add(r, access->subscripts[d], row);
        access->subscripts[d - 1] = poly_add(r, access->subscripts[d - 1], poly_constant(r, -1));
    }
}

static bool has_bounded_range(isl_map *relation)
{
    isl_set *range = isl_map_range(isl_map_copy(relation));
    const bool is_bounded = isl_set_is_bounded(range) == isl_bool_true;
    isl_set_free(range);
    return is_bounded;
}

static bool is_short(const struct expr *atom, const void *r)
{
    return type_size(atom->type) == 2 && !expr_is_stable(r, atom);
}

/* Return VALUES, which may be null, narrowed by what the code before ACCESS says of subscript D. */
static isl_map *narrowed(struct region *r, struct access *access, int d, isl_map *values, int width)
{
    isl_map *range = subscript_range(r, access, d);
    if (!range)
        return values;
    isl_aff *same = isl_aff_var_on_domain(
        isl_local_space_from_space(isl_space_set_alloc(r->analysis->ctx, 0, 1)), isl_dim_set, 0);
    isl_pw_aff *first = isl_pw_aff_from_aff(same);
    range = isl_map_apply_range(
        range, values_within((struct interval){first, isl_pw_aff_copy(first)}, width));
    access->is_exact = false;
    return values ? isl_map_intersect(values, range) : range;
}

/* Return the map to what ACCESS reaches in dimension D; null if that is not bounded. */
static isl_map *values_in_dimension(struct region *r, struct access *access, int d)
{
    const struct array *array = access->array;
    const int width = d == array->rank - 1 ? type_size(access->type) / array->unit : 1;
    const struct interval bounds = interval_of_poly(r, access->scope, access->subscripts[d]);
    access->is_exact &= interval_is_exact(bounds);
    isl_map *values =
        isl_map_intersect_domain(values_within(bounds, width), isl_set_copy(access->scope->domain));
    if (values && !access->scope->is_certain && !has_bounded_range(values))
        values = isl_map_free(values);
    const bool is_loose = !values || poly_any_atom(access->subscripts[d], is_short, r);
    if (!values)
        values = isl_map_intersect_domain(
            values_within(partner_bounds(r, access->scope, access->subscripts[d]), width),
            isl_set_copy(access->scope->domain));
    if (is_loose)
        values = narrowed(r, access, d, values, width);
    return values;
}

static void build_relation(struct region *r, struct access *access)
{
    isl_map *relation = isl_map_from_domain(isl_set_copy(access->scope->domain));
    access->is_exact = true;
    for (int d = 0; d < access->array->rank && relation; d++) {
        isl_map *values = values_in_dimension(r, access, d);
        relation = values ? isl_map_flat_range_product(relation, values) : isl_map_free(relation);
    }
    access->is_exact &= relation != NULL;
    access->relation = relation ? keep_map(r, isl_map_coalesce(relation)) : NULL;
}

static void describe(struct region *r, struct access *access)
{
    access->text = access->array->name;
    for (int d = 0; d < access->array->rank; d++) {
        const struct poly subscript = in_source_terms(r, access->scope, access->subscripts[d]);
        access->text = arena_printf(r->arena, "%s[%s]", access->text,
                                    expr_describe(r, poly_to_expr(r, subscript)));
    }
}

void relate_access(struct region *r, struct access *access)
{
    if (access->array->rank)
        split_offset(r, access);
    build_relation(r, access);
    describe(r, access);
}

static void split_array(struct region *r, struct array *array, bool with_constants)
{
    choose_strides(r, array, with_constants);
    FOR_EACH_ITEM (struct access, access, array->accesses)
        relate_access(r, access);
}

static isl_set *values_of(const struct access *access, int d)
{
    const unsigned after = (unsigned)(access->array->rank - d - 1);
    isl_set *range = isl_map_range(isl_map_copy(access->relation));
    range = isl_set_project_out(range, isl_dim_set, (unsigned)d + 1, after);
    return isl_set_project_out(range, isl_dim_set, 0, (unsigned)d);
}

/* The first dimension whose subscript varies, or the last. */
static int outermost_moving(const struct region *r, const struct access *access)
{
    int d = 0;
    while (d < access->array->rank - 1 && !poly_any_atom(access->subscripts[d], varies, r))
        d++;
    return d;
}

/* The values of subscript D in the accesses that also move in an earlier dimension. */
static isl_set *values_in_rows(const struct region *r, const struct array *array, int d)
{
    isl_set *values = isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, 1));
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (access->relation && outermost_moving(r, access) < d)
            values = isl_set_union(values, values_of(access, d));
    return isl_set_coalesce(values);
}

static bool shares_parameter(isl_set *a, isl_set *b)
{
    isl_set *used = isl_set_drop_unused_params(isl_set_copy(a));
    bool is_shared = true;
    for (int i = 0; i < isl_set_dim(used, isl_dim_param); i++) {
        isl_id *id = isl_set_get_dim_id(used, isl_dim_param, (unsigned)i);
        const int position = isl_set_find_dim_by_id(b, isl_dim_param, id);
        is_shared &= position >= 0 && isl_set_involves_dims(b, isl_dim_param, (unsigned)position,
                                                            1) == isl_bool_true;
        isl_id_free(id);
    }
    isl_set_free(used);
    return is_shared;
}

/* Return an access that seems to run over many rows as if they were one, or null.  Its bounds
   have a parameter that those of the accesses by rows lack. */
static const struct access *find_flat_access(struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        const int d = outermost_moving(r, access);
        if (d < first_packed(array) || !access->relation ||
            !poly_any_atom(access->subscripts[d], varies, r))
            continue;
        isl_set *own = values_of(access, d), *in_rows = values_in_rows(r, array, d);
        own = isl_set_gist_params(own, isl_set_params(isl_set_copy(own)));
        const bool is_flat = !shares_parameter(own, in_rows);
        isl_set_free(own);
        isl_set_free(in_rows);
        if (is_flat)
            return access;
    }
    return NULL;
}

/* Are the rows of a constant stride overrun by a fixed amount, or whenever every access runs? */
static bool overruns_constant_row(struct region *r, const struct array *array, int d)
{
    if (poly_degree(array->strides[d - 1]) > 0)
        return false;
    isl_set *values = isl_set_empty(isl_space_set_alloc(r->analysis->ctx, 0, 1));
    isl_set *all_run = isl_set_universe(isl_space_params_alloc(r->analysis->ctx, 0));
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        if (!access->relation)
            continue;
        values = isl_set_union(values, values_of(access, d));
        if (access->scope->is_certain && isl_set_is_empty(access->scope->domain) == isl_bool_false)
            all_run =
                isl_set_intersect(all_run, isl_set_params(isl_set_copy(access->scope->domain)));
    }
    values = isl_set_coalesce(values);
    const int64_t outer = array->strides[d - 1].terms->coefficient;
    const int64_t inner = array->strides[d].terms->coefficient;
    isl_set *gaps = isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(values), values));
    gaps = isl_set_lower_bound_val(
        gaps, isl_dim_set, 0, isl_val_int_from_si(r->analysis->ctx, (outer + inner - 1) / inner));
    const bool can_overrun = isl_set_is_empty(gaps) == isl_bool_false;
    isl_val *widest = isl_set_dim_max_val(isl_set_copy(gaps), 0);
    const bool is_fixed = isl_val_is_int(widest) == isl_bool_true;
    isl_val_free(widest);
    const bool is_always = set_was_empty(isl_set_subtract(all_run, isl_set_params(gaps)));
    return can_overrun && (is_fixed || is_always);
}

static bool constants_mislead(struct region *r, const struct array *array)
{
    for (int d = 1; d < array->rank; d++)
        if (overruns_constant_row(r, array, d))
            return true;
    return find_flat_access(r, array) != NULL;
}

static bool split_stored_array(struct region *r, struct array *array)
{
    split_array(r, array, true);
    if (!constants_mislead(r, array))
        return true;
    split_array(r, array, false);
    const struct access *flat = find_flat_access(r, array);
    if (flat && r->options.is_port && !array->table_depth) {
        /* A port would rather be one function, if its loops are parallel without the rows. */
        array->rank = 1;
        array->strides[0] = poly_constant(r, 1);
        FOR_EACH_ITEM (struct access, access, array->accesses)
            relate_access(r, access);
        return true;
    }
    return !flat || refuse(r, WHY_SUBSCRIPT, flat->stmt->location,
                           "line %d treats '%s' as one row, and other lines as many",
                           flat->stmt->location.line, array->name);
}

static void describe_scalar(struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        access->relation = keep_map(r, isl_map_from_domain(isl_set_copy(access->scope->domain)));
        access->is_exact = true;
        access->text = array->name;
    }
}

bool recover_subscripts(struct region *r)
{
    number_statements(r);
    /* Discharging an obligation may add an array. */
    for (int i = 0; i < r->analysis->arrays.count; i++) {
        struct array *array = r->analysis->arrays.items[i];
        if (array->kind == ARRAY_SCALAR) {
            describe_scalar(r, array);
            continue;
        }
        if (array->kind != ARRAY_MEMORY || !array->is_stored)
            split_array(r, array, true);
        else if (!split_stored_array(r, array))
            return false;
        if (!budget_held(r))
            return false;
    }
    return true;
}
