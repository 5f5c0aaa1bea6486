/* sizes.c: the tile sizes that a kernel prefers.  The runtime shrinks them to share them out. */
#include "passes/cpu/cpu.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

/* What the tile sizes of a kernel depend on. */
struct traits {
    struct nest_shape shape;
    int element;      /* Bytes. */
    bool has_reuse;   /* Along an outer axis, so that shorter rows stay in cache for it. */
    bool is_crossing; /* The innermost loop goes across the rows of some array. */
    bool has_rows;    /* Some other axis does. */
    bool is_repeated; /* Each of the others comes back to the same elements. */
};

static struct traits find_traits(struct region *r, const struct site *site,
                                 const struct kernel *kernel, isl_multi_union_pw_aff *times,
                                 struct nest_shape shape)
{
    const struct statement *statement = heaviest(kernel->statements);
    struct traits traits = {shape, 1, site->independent < site->count, false, false, true};
    for (int i = 0; i < site->count; i++) {
        const struct movement movement = movement_along(statement, times, site->members[i]);
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            const enum stride stride = stride_of(r, statement, access, &movement);
            if (type_size(access->type) > traits.element)
                traits.element = type_size(access->type);
            if (site->members[i] == shape.inner) {
                traits.is_crossing |= stride == STRIDE_FAR;
                continue;
            }
            traits.has_reuse |= stride == STRIDE_NONE && access->array->rank > 0;
            traits.has_rows |= stride == STRIDE_FAR;
            traits.is_repeated &= stride == STRIDE_NONE;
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
            return traits->is_crossing ? UNCUT : traits->has_rows ? 8 : 64;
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
    if (is_inner)
        return (rank == 2 && traits->shape.is_diagonal ? 16384
                : rank <= 3                            ? 8192
                                                       : 4096) /
               traits->element;
    if (traits->shape.is_diagonal)
        return axis == rank - 2 ? SWEEP_ROWS : 8;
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
    } else if (is_inner && traits->is_repeated) {
        axis->size = 4096 / traits->element; /* Several arrays stay in the first-level cache. */
    } else {
        axis->size = !is_inner ? 32 : traits->has_reuse ? 16384 / traits->element : UNCUT;
    }
}

/* A tile that was not cut at all is scaled from a long one. */
static void tune_size(struct region *r, enum choice choice, int element, struct axis *axis)
{
    const int64_t usual = axis->size < UNCUT ? axis->size : 16384 / element;
    const int64_t size = choose(r, choice, usual);
    if (size != usual)
        axis->size = (size + axis->multiple - 1) / axis->multiple * axis->multiple;
}

void choose_sizes(struct region *r, const struct site *site, struct kernel *kernel,
                  isl_multi_union_pw_aff *times, struct nest_shape shape)
{
    const struct traits traits = find_traits(r, site, kernel, times, shape);
    /* The rows of these tiles stay in the second-level cache; those of others, in the first. */
    const bool fills_cache =
        !shape.is_packed && (shape.rows >= 0 || (site->independent == 0 && site->count > 2));
    kernel->packs = shape.is_packed;
    for (int d = 0; d < kernel->rank; d++) {
        choose_size(site, &traits, d, &kernel->axes[d]);
        const bool is_inner = site->members[d] == shape.inner;
        tune_size(r,
                  is_inner ? CHOICE_INNER_TILE
                  : d      ? CHOICE_MIDDLE_TILE
                           : CHOICE_OUTER_TILE,
                  traits.element, &kernel->axes[d]);
        kernel->elastic |= (unsigned)(fills_cache && is_inner) << d;
    }
}
