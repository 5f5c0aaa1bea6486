/* cpu.c: a kernel runs one rectangular tile of a permutable band.

   The tile's corners are parameters, so the runtime can choose its size and hand out the tiles. */
#include "passes/cpu/cpu.h"

#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/cpu/accumulate.h"
#include "passes/cpu/contraction.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"

/* An axis of this size is cut only to share it among threads. */
static const int64_t UNCUT = (int64_t)1 << 40;

/* What the tile sizes of a kernel depend on. */
struct traits {
    struct nest_shape shape;
    int element;      /* Bytes. */
    bool has_reuse;   /* Along an outer axis, so that shorter rows stay in cache for it. */
    bool is_crossing; /* The innermost loop goes across the rows of some array. */
};

static struct traits find_traits(struct region *r, const struct site *site,
                                 const struct kernel *kernel, isl_multi_union_pw_aff *times,
                                 struct nest_shape shape)
{
    const struct statement *statement = heaviest(kernel->statements);
    struct traits traits = {shape, 1, site->independent < site->count, false};
    for (int i = 0; i < site->count; i++) {
        const struct movement movement = movement_along(statement, times, site->members[i]);
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            const enum stride stride = stride_of(r, statement, access, &movement);
            if (type_size(access->type) > traits.element)
                traits.element = type_size(access->type);
            if (site->members[i] == shape.inner)
                traits.is_crossing |= stride == STRIDE_FAR;
            else
                traits.has_reuse |= stride == STRIDE_NONE && access->array->rank > 0;
        }
    }
    return traits;
}

static bool has_terms(const struct nest_shape *shape, int member)
{
    return shape->terms >> member & 1;
}

/* Around a register tile: keep the operand that all rows share in the second-level cache. */
static int64_t size_around_registers(const struct traits *traits, int member)
{
    const struct nest_shape *shape = &traits->shape;
    if (shape->rows < 0) {
        /* Few enough rows at once for the prefetcher to follow them all. */
        if (has_terms(shape, member))
            return traits->is_crossing ? UNCUT : 8;
        return member == shape->lanes ? 32768 / traits->element : 8;
    }
    if (member == shape->lanes)
        return (shape->terms ? 1024 : 256) / traits->element;
    return member == shape->rows ? 96 : has_terms(shape, member) ? 128 : 1;
}

/* The runtime blocks a packed contraction for the caches.  Larger tiles only pack less often. */
static void size_around_panels(const struct site *site, const struct traits *traits, int member,
                               struct axis *axis)
{
    const struct nest_shape *shape = &traits->shape;
    const bool is_pipelined = site->independent == 0;
    axis->multiple = member == shape->lanes ? 256 / traits->element : 24;
    if (member == shape->lanes)
        axis->size = 2048 / traits->element;
    else if (member == shape->rows)
        axis->size = is_pipelined ? 192 : 504;
    else if (has_terms(shape, member))
        axis->size = UNCUT;
    else
        axis->size = axis->multiple = 1;
}

/* Tiles of a skewed space: deep enough in time to reuse what fits in the second-level cache. */
static int64_t size_in_wavefront(const struct traits *traits, int rank, int axis, bool is_inner)
{
    if (traits->shape.is_diagonal)
        return is_inner           ? (rank == 2 ? 16384 : 8192) / traits->element
               : axis == rank - 2 ? SWEEP_ROWS
                                  : 8;
    if (is_inner)
        return (rank <= 3 ? 8192 : 4096) / traits->element;
    if (traits->shape.inner >= rank)
        return 32;
    return rank == 2 ? 64 : rank == 3 ? 8 : axis ? 12 : 8;
}

static void choose_size(const struct site *site, const struct traits *traits, int d,
                        struct axis *axis)
{
    const int member = site->members[d];
    const bool is_inner = member == traits->shape.inner;
    axis->multiple = is_inner ? CACHE_LINE / traits->element : 1;
    if (traits->shape.is_diagonal && d == site->count - 2)
        axis->multiple = SWEEP_ROWS;
    if (traits->shape.is_packed) {
        size_around_panels(site, traits, member, axis);
    } else if (traits->shape.lanes >= 0) {
        axis->size = size_around_registers(traits, member);
        axis->multiple = is_inner ? 256 / traits->element : member == traits->shape.rows ? 12 : 1;
    } else if (site->independent == 0) {
        axis->size = size_in_wavefront(traits, site->count, d, is_inner);
    } else if (site->count == 1) {
        axis->size = !is_inner ? 16 : traits->is_crossing ? 16 : 4096 / traits->element;
    } else if (traits->is_crossing) {
        axis->size = 32;
    } else {
        axis->size = !is_inner ? 32 : traits->has_reuse ? 16384 / traits->element : UNCUT;
    }
}

static bool is_counter(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind != VAR_INPUT && e->var->kind != VAR_DERIVED;
}

static bool has_varying_length(const struct stmt *s, const void *data)
{
    if (s->kind == STMT_FOR)
        return expr_any(s->first, is_counter, data) || expr_any(s->last, is_counter, data);
    return s->kind == STMT_LOOP || (s->value && expr_has_op(s->value, OP_INVOKE));
}

static bool is_uneven(const struct kernel *kernel)
{
    const struct stmt *s = heaviest(kernel->statements)->stmt;
    for (int k = kernel->outer.count + 1; k < s->scope->depth; k++)
        if (has_varying_length(s->scope->loops[k], NULL))
            return true;
    return stmt_any(s, has_varying_length, NULL);
}

static struct var *corner(struct region *r, const char *name, const char *end)
{
    return var_new(r, VAR_COUNTER, TYPE_I64,
                   arena_printf(r->arena, "%s_%s", name ? name : "c", end));
}

static struct stmt *tile_code(struct region *r, const struct site *site, isl_union_set *tile,
                              isl_union_map *dependences, isl_multi_union_pw_aff *times,
                              struct nest_shape *shape)
{
    struct stmt *code = generate_code(
        r, order_tile(r, isl_union_set_copy(tile), dependences, times, shape), site->context);
    shape->is_diagonal &= mark_sweeps(r, code);
    shape->is_packed = budget_held(r) && pack_contractions(r, code) && shape->rows >= 0;
    return code;
}

/* The one axis along which the heaviest statement keeps adding to one element, or -1. */
static int axis_of_terms(struct region *r, const struct site *site, const struct kernel *kernel,
                         isl_multi_union_pw_aff *times)
{
    const struct statement *statement = heaviest(kernel->statements);
    int found = -1, count = 0;
    for (int d = site->independent; d < site->count && is_accumulation(statement); d++) {
        const struct movement movement = movement_along(statement, times, site->members[d]);
        if (stride_of(r, statement, statement->stmt->target->access, &movement) == STRIDE_NONE) {
            found = d;
            count++;
        }
    }
    return count == 1 && site->count > 1 ? found : -1;
}

/* Return SITE with AXIS last, so that each element takes all its terms before the next tile. */
static struct site with_axis_last(struct site site, int axis)
{
    const int member = site.members[axis];
    for (int d = axis; d < site.count - 1; d++)
        site.members[d] = site.members[d + 1];
    site.members[site.count - 1] = member;
    return site;
}

/* The dependences of SITE that only its last axis carries. */
static isl_union_map *dependences_in_place(struct region *r, const struct site *site,
                                           isl_multi_union_pw_aff *times)
{
    isl_union_map *in_place = isl_union_map_copy(site->dependences);
    for (int d = 0; d < site->count - 1; d++)
        in_place = isl_union_map_eq_at_multi_union_pw_aff(
            in_place, isl_multi_union_pw_aff_from_union_pw_aff(
                          isl_multi_union_pw_aff_get_at(times, site->members[d])));
    return keep_union_map(r, in_place);
}

/* In a factorisation or a triangular solve, elements wait for each other only in the tiles on a
   diagonal.  Give the other tiles code of their own, if it has a better SHAPE. */
static void add_regular_tiles(struct region *r, const struct site *site, struct kernel *kernel,
                              isl_union_set *tile, isl_multi_union_pw_aff *times,
                              struct nest_shape *shape)
{
    isl_union_map *in_place = dependences_in_place(r, site, times);
    isl_union_map *crossing =
        isl_union_map_subtract(isl_union_map_copy(site->dependences), isl_union_map_copy(in_place));
    crossing = isl_union_map_intersect_domain(crossing, isl_union_set_copy(tile));
    crossing = isl_union_map_intersect_range(crossing, isl_union_set_copy(tile));
    isl_set *irregular = isl_set_coalesce(isl_set_remove_divs(isl_union_map_params(crossing)));
    keep_set(r, irregular);
    if (isl_set_is_empty(irregular) != isl_bool_false)
        return;

    struct nest_shape better;
    struct stmt *code = tile_code(r, site, tile, in_place, times, &better);
    if (better.rows < 0 && (better.lanes < 0 || shape->lanes >= 0))
        return;
    kernel->is_regular =
        expr_unary(r, OP_NOT, expr_from_set(r, isl_set_copy(irregular), site->context));
    kernel->body = stmt_if(r, (struct location){0}, kernel->is_regular, code, kernel->body);
    *shape = better;
}

static void map_kernel(struct region *r, const struct site *given, struct kernel *kernel)
{
    isl_multi_union_pw_aff *times = subtree_times(given->node);
    const int terms = axis_of_terms(r, given, kernel, times);
    const struct site ordered = terms < 0 ? *given : with_axis_last(*given, terms),
                      *site = &ordered;
    kernel->rank = site->count;
    kernel->independent = site->independent;
    kernel->is_uneven = is_uneven(kernel);

    isl_union_set *tile = isl_union_set_copy(site->instances);
    for (int d = 0; d < kernel->rank; d++) {
        struct axis *axis = &kernel->axes[d];
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(times, site->members[d]);
        axis->low = corner(r, time_name(kernel, time), "first");
        axis->high = corner(r, time_name(kernel, time), "last");
        if (d < site->independent || !site->independent)
            note_spread(kernel, time, site->independent ? SPREAD_PARALLEL : SPREAD_WAVEFRONT);
        axis_set_bounds(r, axis, tile, isl_union_pw_aff_copy(time));
        tile = instances_between(r, tile, time, axis->low, axis->high);
    }

    struct nest_shape shape;
    kernel->body = tile_code(r, site, keep_union_set(r, tile), site->dependences, times, &shape);
    if (terms >= 0 && shape.rows < 0 && budget_held(r))
        add_regular_tiles(r, site, kernel, tile, times, &shape);
    const struct traits traits = find_traits(r, site, kernel, times, shape);
    for (int d = 0; d < kernel->rank; d++)
        choose_size(site, &traits, d, &kernel->axes[d]);
    isl_multi_union_pw_aff_free(times);

    hoist_loads(r, kernel->body);
    speculate_loads(r, kernel->body);
    struct stmt *short_rows = when_rows_are_short(r, kernel);
    tabulate_columns(r, kernel);
    if (short_rows) {
        short_rows->otherwise = kernel->body;
        kernel->body = short_rows;
    }
    order_reversal(r, kernel);
    add_variants(r, kernel);
}

bool map_to_cpu(struct region *r)
{
    static const struct mapping mapping = {
        .has_wavefronts = true, .map = map_kernel, .tune = add_variants, .parts = 256};
    if (r->options.wants_cpu)
        r->cpu_plan = plan_best(r, &mapping);
    return true;
}
