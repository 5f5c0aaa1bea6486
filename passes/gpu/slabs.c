/* slabs.c: the axes along which a whole region can be cut.

   Along a cut, each point owns a strip of every array that is stored to: all its accesses have, in
   one dimension, subscripts that no other point has.  That needs no dependences, and it tells the
   runtime exactly what a slab stores.  Of an array that is only read, strips may overlap. */
#include "passes/gpu/slabs.h"

#include <isl/ilp.h>
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/footprint.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"

enum {
    WIDEST_HALO = 1024 /* Of a strip whose bounds are rounded to constants. */
};

void note_axis(struct region *r, const struct site *site, struct axis *axis, isl_union_pw_aff *time)
{
    isl_union_map *points = isl_union_map_from_union_pw_aff(isl_union_pw_aff_copy(time));
    points = isl_union_map_intersect_domain(points, isl_schedule_node_get_domain(site->node));
    axis->timing = NEW(r->arena, struct timing);
    *axis->timing = (struct timing){keep_union_map(r, points), axis->first, axis->last};
}

/* From the instances of STATEMENT to their points along AXIS. */
static isl_map *points_of(const struct axis *axis, const struct statement *statement)
{
    isl_space *space =
        isl_space_add_dims(isl_space_from_domain(statement_space(statement)), isl_dim_out, 1);
    return isl_map_reset_tuple_id(isl_union_map_extract_map(axis->timing->points, space),
                                  isl_dim_in);
}

/* What is known of one array along the cut that is being tried. */
struct strip {
    int dimension;
    int64_t scale;       /* 0 until an access moves with the points. */
    struct list offsets; /* isl_set: for each access, its subscripts less SCALE times the point. */
};

/* The counter that seems to move with the points, and whether it moves against them. */
struct driver {
    struct expr *counter;
    int64_t sign;
};

static isl_stat take_formula(isl_set *domain, isl_multi_aff *formula, void *data)
{
    isl_aff **first = data;
    if (!*first)
        *first = isl_multi_aff_get_at(formula, 0);
    isl_set_free(domain);
    isl_multi_aff_free(formula);
    return isl_stat_ok;
}

static struct driver driver_of(struct region *r, const struct axis *axis,
                               const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    isl_pw_multi_aff *function = isl_pw_multi_aff_from_map(points_of(axis, statement));
    isl_aff *formula = NULL;
    struct driver driver = {0};
    isl_pw_multi_aff_foreach_piece(function, take_formula, &formula);
    for (int k = 0; formula && k < scope->depth; k++) {
        isl_val *coefficient = isl_aff_get_coefficient_val(formula, isl_dim_in, k);
        if (isl_val_sgn(coefficient))
            driver = (struct driver){expr_var(r, scope->loops[k]->var), isl_val_sgn(coefficient)};
        isl_val_free(coefficient);
    }
    isl_aff_free(formula);
    isl_pw_multi_aff_free(function);
    return driver;
}

/* This is only a guess, since the offsets are exact for any dimension and scale. */
static void guess_strip(struct region *r, const struct access *access, struct driver driver,
                        struct strip *strip)
{
    for (int d = 0; driver.counter && !strip->scale && d < access->array->rank; d++) {
        const struct poly factor = poly_coefficient(r, access->subscripts[d], driver.counter);
        const int64_t scale = poly_degree(factor) > 0 ? 0 : poly_constant_part(factor);
        if (scale && -WIDEST_HALO <= scale && scale <= WIDEST_HALO)
            *strip = (struct strip){d, driver.sign * scale, {0}};
    }
}

static isl_set *offsets_of(const struct axis *axis, const struct statement *statement,
                           const struct access *access, const struct strip *strip)
{
    const unsigned depth = (unsigned)statement->stmt->scope->depth;
    isl_map *reach = isl_map_project_out(isl_map_copy(access->relation), isl_dim_in, depth,
                                         (unsigned)access->scope->depth - depth);
    isl_set *pairs = isl_map_wrap(isl_map_apply_domain(reach, points_of(axis, statement)));
    isl_aff *offset = isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(pairs)),
                                            isl_dim_set, 1 + (unsigned)strip->dimension);
    offset = isl_aff_set_coefficient_si(offset, isl_dim_in, 0, (int)-strip->scale);
    return isl_set_coalesce(isl_set_remove_divs(isl_set_apply(pairs, isl_map_from_aff(offset))));
}

static isl_set *all_offsets(const struct strip *strip)
{
    isl_set *all = isl_set_copy(strip->offsets.items[0]);
    for (int i = 1; i < strip->offsets.count; i++)
        all = isl_set_union(all, isl_set_copy(strip->offsets.items[i]));
    return isl_set_coalesce(all);
}

/* Do the strips of different points lie apart? */
static bool is_owned(const struct strip *strip)
{
    isl_set *offsets = all_offsets(strip);
    isl_set *gaps = isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(offsets), offsets));
    return set_was_empty(isl_set_lower_bound_si(
        gaps, isl_dim_set, 0, (int)(strip->scale < 0 ? -strip->scale : strip->scale)));
}

/* The strips of all the arrays along one cut, as the kernels that have an axis so far show them. */
struct cutter {
    struct region *r;
    struct strip *strips; /* In the order of the region's arrays. */
    int *axes;            /* By kernel. */
};

static struct strip *strip_of(const struct cutter *c, const struct array *array)
{
    return &c->strips[list_find(&c->r->analysis->arrays, array)];
}

static bool can_be_cut(const struct array *array)
{
    return array->footprint && array->footprint->has_shape;
}

static void guess_strips(struct cutter *c, const struct kernel *kernel, const struct axis *axis,
                         bool of_stored)
{
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        const struct driver driver = driver_of(c->r, axis, statement);
        FOR_EACH_ITEM (struct access, access, statement->accesses)
            if (access->array->is_stored == of_stored && can_be_cut(access->array))
                guess_strip(c->r, access, driver, strip_of(c, access->array));
    }
}

/* Add to the strips of the arrays that are stored to, or of the others, what KERNEL reaches. */
static void add_offsets(struct cutter *c, const struct kernel *kernel, const struct axis *axis,
                        bool of_stored)
{
    struct region *r = c->r;
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            struct strip *strip = strip_of(c, access->array);
            if (access->array->is_stored == of_stored && strip->scale)
                list_add(r->arena, &strip->offsets,
                         keep_set(r, offsets_of(axis, statement, access, strip)));
        }
    }
}

static bool owns_what_is_stored(const struct cutter *c, const struct kernel *kernel)
{
    struct list seen = {0};
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            const struct strip *strip = strip_of(c, access->array);
            if (!access->array->is_stored || list_find(&seen, access->array) >= 0)
                continue;
            if (!strip->scale || !is_owned(strip))
                return false;
            list_add(c->r->arena, &seen, access->array);
        }
    }
    return true;
}

/* Have AXIS of KERNEL follow the cut, or else change nothing and return false. */
static bool try_axis(struct cutter *c, const struct kernel *kernel, const struct axis *axis)
{
    const int count = c->r->analysis->arrays.count;
    struct cutter trial = {c->r, NEW_ARRAY(c->r->arena, struct strip, count), c->axes};
    if (!axis->timing || axis->timing->first != axis->first || axis->timing->last != axis->last)
        return false;
    memcpy(trial.strips, c->strips, (size_t)count * sizeof *c->strips);
    guess_strips(&trial, kernel, axis, true);
    add_offsets(&trial, kernel, axis, true);
    if (!owns_what_is_stored(&trial, kernel))
        return false;
    *c = trial;
    return true;
}

/* Give each kernel the least contiguous axis that will do, and that SLABS do not cut yet. */
static bool choose_axes(struct cutter *c, const struct plan *plan, const struct slabs *slabs)
{
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        int d = kernel->rank - 1;
        while (d >= 0 && ((slabs->rank && slabs->axes[kernel->number][0] == d) ||
                          !try_axis(c, kernel, &kernel->axes[d])))
            d--;
        if (d < 0)
            return false;
        c->axes[kernel->number] = d;
    }
    return true;
}

/* Widen *LOW and *HIGH, which are null at first, to cover VALUES. */
static void cover_values(struct region *r, isl_set *values, struct expr **low, struct expr **high)
{
    if (isl_set_is_empty(values) == isl_bool_false) {
        struct expr *has_any = expr_from_set(r, isl_set_params(isl_set_copy(values)), NULL);
        struct expr *least = expr_from_function(r, isl_set_dim_min(isl_set_copy(values), 0));
        struct expr *most = expr_from_function(r, isl_set_dim_max(isl_set_copy(values), 0));
        least = expr_select(r, has_any, least, expr_index(r, FAR));
        most = expr_select(r, has_any, most, expr_index(r, -FAR));
        *low = *low ? expr_binary(r, OP_MIN, *low, least) : least;
        *high = *high ? expr_binary(r, OP_MAX, *high, most) : most;
    }
    isl_set_free(values);
}

/* Most strips have the same bounds whatever the sizes, and those are much the cheapest to find. */
static bool cut_by_constants(struct region *r, const struct strip *strip, int64_t widest,
                             struct cut *cut)
{
    isl_set *offsets = all_offsets(strip);
    isl_val *low = isl_set_dim_min_val(isl_set_copy(offsets), 0);
    isl_val *high = isl_set_dim_max_val(offsets, 0);
    const bool is_near =
        isl_val_is_int(low) == isl_bool_true && isl_val_is_int(high) == isl_bool_true &&
        isl_val_cmp_si(low, INT32_MIN) > 0 && isl_val_cmp_si(high, INT32_MAX) < 0 &&
        isl_val_get_num_si(high) - isl_val_get_num_si(low) < widest;
    if (is_near) {
        cut->low = expr_index(r, isl_val_get_num_si(low));
        cut->high = expr_index(r, isl_val_get_num_si(high));
    }
    isl_val_free(low);
    isl_val_free(high);
    return is_near;
}

static struct cut cut_of(struct region *r, const struct array *array, const struct strip *strip)
{
    struct cut cut = {strip->dimension, strip->scale, NULL, NULL};
    const int64_t own = strip->scale < 0 ? -strip->scale : strip->scale;
    if (strip->offsets.count &&
        !cut_by_constants(r, strip, array->is_stored ? own : WIDEST_HALO, &cut))
        FOR_EACH_ITEM (isl_set, offsets, strip->offsets)
            cover_values(r, isl_set_copy(offsets), &cut.low, &cut.high);
    return cut.low ? cut : (struct cut){0};
}

/* The kernels must run every instance, and each of those must have a point. */
static bool covers_region(const struct cutter *c, const struct plan *plan)
{
    isl_union_set *rest = isl_union_set_copy(c->r->analysis->instances);
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        const struct axis *axis = &kernel->axes[c->axes[kernel->number]];
        FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
            isl_set *own = isl_map_domain(points_of(axis, statement));
            own = isl_set_set_tuple_id(own, isl_id_copy(statement->id));
            rest = isl_union_set_subtract(rest, isl_union_set_from_set(own));
        }
    }
    const bool is_covered = isl_union_set_is_empty(rest) == isl_bool_true;
    isl_union_set_free(rest);
    return is_covered;
}

static void add_axis(struct region *r, struct slabs *slabs, const struct kernel *kernel, int d)
{
    const int cut = slabs->rank;
    const struct axis *axis = &kernel->axes[d];
    int64_t points = 1;
    for (int other = 0; other < kernel->rank; other++)
        points *= kernel->axes[other].size;
    slabs->block_points = points > slabs->block_points ? points : slabs->block_points;
    slabs->multiple[cut] = axis->size > slabs->multiple[cut] ? axis->size : slabs->multiple[cut];
    slabs->axes[kernel->number][cut] = d;
    FOR_EACH_ITEM (struct statement, statement, kernel->statements)
        cover_values(r, isl_set_remove_divs(isl_map_range(points_of(axis, statement))),
                     &slabs->first[cut], &slabs->last[cut]);
}

static bool add_cut(struct region *r, const struct plan *plan, struct slabs *slabs)
{
    const struct list arrays = r->analysis->arrays;
    struct cutter c = {r, NEW_ARRAY(r->arena, struct strip, arrays.count),
                       NEW_ARRAY(r->arena, int, plan->kernels.count)};
    struct cut *cuts = NEW_ARRAY(r->arena, struct cut, arrays.count);
    if (!choose_axes(&c, plan, slabs) || !covers_region(&c, plan))
        return false;
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        guess_strips(&c, kernel, &kernel->axes[c.axes[kernel->number]], false);
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        add_offsets(&c, kernel, &kernel->axes[c.axes[kernel->number]], false);
        add_axis(r, slabs, kernel, c.axes[kernel->number]);
    }
    for (int i = 0; i < arrays.count; i++)
        cuts[i] = cut_of(r, arrays.items[i], &c.strips[i]);
    if (!budget_held(r) || !slabs->first[slabs->rank])
        return false;
    for (int i = 0; i < arrays.count; i++)
        if (cuts[i].scale)
            ((struct array *)arrays.items[i])->footprint->cuts[slabs->rank] = cuts[i];
    slabs->rank++;
    return true;
}

/* What a block does before or after its points, and the parts of a reduction, belong to no point.
 */
static bool works_by_points(const struct region *r, const struct plan *plan)
{
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        if (kernel->before || kernel->after || kernel->next)
            return false;
    return !stmts_have_deferred(r->body);
}

/* A pitch can change only if nothing has been computed from it on entry. */
static void withdraw_used_pitches(struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        struct footprint *footprint = array->footprint;
        FOR_EACH_ITEM (struct var, var, r->derived)
            if (footprint && footprint->pitch && expr_uses(var->definition, footprint->pitch))
                footprint->pitch = NULL;
    }
}

void find_cuts(struct region *r, struct plan *plan)
{
    struct slabs *slabs = NEW(r->arena, struct slabs);
    slabs->axes = arena_alloc(r->arena, (size_t)plan->kernels.count * sizeof *slabs->axes);
    withdraw_used_pitches(r);
    if (!works_by_points(r, plan))
        return;
    do {
        budget_renew(r);
        budget_scale(r, 0.25);
    } while (slabs->rank < C2CUDA_MAX_CUTS && add_cut(r, plan, slabs));
    budget_renew(r);
    plan->slabs = slabs->rank ? slabs : NULL;
}
