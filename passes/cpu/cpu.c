/* cpu.c: a kernel runs one rectangular tile of a permutable band.

   The tile's corners are parameters, so the runtime can choose its size and hand out the tiles. */
#include "passes/cpu/cpu.h"

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"

/* An axis of this size is cut only to share it among threads. */
static const int64_t UNCUT = (int64_t)1 << 40;

enum {
    CACHE_LINE = 64
};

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

/* Around a register tile: keep the operand that all rows share in the second-level cache. */
static int64_t size_around_registers(const struct traits *traits, int member)
{
    const struct nest_shape *shape = &traits->shape;
    if (shape->rows < 0) {
        /* Few enough rows at once for the prefetcher to follow them all. */
        if (member == shape->reduction)
            return traits->is_crossing ? UNCUT : 8;
        return member == shape->lanes ? 32768 / traits->element : 8;
    }
    if (member == shape->lanes)
        return (shape->reduction < 0 ? 256 : 1024) / traits->element;
    return member == shape->rows ? 96 : member == shape->reduction ? 128 : 1;
}

/* Tiles of a skewed space: deep enough in time to reuse what fits in the second-level cache. */
static int64_t size_in_wavefront(const struct traits *traits, int rank, int axis, bool is_inner)
{
    if (traits->shape.is_diagonal)
        return axis == rank - 1 ? 512 : axis == rank - 2 ? 12 : 8;
    if (is_inner)
        return (rank == 2 ? 16384 : 4096) / traits->element;
    if (traits->shape.inner >= rank)
        return 32;
    return rank == 2 ? 64 : rank == 3 ? (axis ? 32 : 16) : axis ? 12 : 8;
}

static void choose_size(const struct site *site, const struct traits *traits, int d,
                        struct axis *axis)
{
    const int member = site->members[d];
    const bool is_inner = member == traits->shape.inner;
    axis->multiple = is_inner ? CACHE_LINE / traits->element : 1;
    if (traits->shape.lanes >= 0) {
        axis->size = size_around_registers(traits, member);
        axis->multiple = is_inner ? 256 / traits->element : member == traits->shape.rows ? 12 : 1;
    } else if (site->independent == 0) {
        axis->size = size_in_wavefront(traits, site->count, d, is_inner);
    } else if (site->count == 1) {
        axis->size = !is_inner ? 16 : traits->is_crossing ? 16 : 4096 / traits->element;
    } else if (traits->is_crossing) {
        axis->size = 32;
    } else {
        axis->size = !is_inner ? 32 : traits->has_reuse ? 4096 / traits->element : UNCUT;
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

static void map_kernel(struct region *r, const struct site *site, struct kernel *kernel)
{
    isl_multi_union_pw_aff *times = subtree_times(site->node);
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
    kernel->body =
        generate_code(r, order_tile(r, tile, site->dependences, times, &shape), site->context);
    const struct traits traits = find_traits(r, site, kernel, times, shape);
    for (int d = 0; d < kernel->rank; d++)
        choose_size(site, &traits, d, &kernel->axes[d]);
    isl_multi_union_pw_aff_free(times);

    speculate_loads(r, kernel->body);
    for (int isa = r->options.least_isa; isa < (r->options.is_x86 ? C2CUDA_ISA_COUNT : 1); isa++)
        kernel->variants[isa] = tile_registers(r, kernel->body, isa);
}

bool map_to_cpu(struct region *r)
{
    static const struct mapping mapping = {.has_wavefronts = true, .map = map_kernel, .parts = 256};
    if (r->options.wants_cpu)
        r->cpu_plan = plan_best(r, &mapping);
    return true;
}
