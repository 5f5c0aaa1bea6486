/* SPDX-License-Identifier: MIT-0 */
#include "runtime/slabs.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#include "runtime/offload.h"
#include "runtime/util.h"

static_assert((int)SLICING_DEPTH <= MOST_MILESTONES, "each slab needs a milestone");

/* When cutting is for speed alone, a slab must keep the device busy and repay its launches. */
enum {
    MOST_CHUNKS = 16,
    LEAST_SLAB_BYTES = 1 << 20,
    BYTES_FOR_LAUNCH = 160 << 10,
    BLOCKS_FOR_MULTIPROCESSOR = 4
};

static long points_along(const struct c2cuda_call *call, int cut)
{
    const struct c2cuda_range whole = call->slabs.whole[cut];

    return cut < call->slabs.rank ? max_long(whole.last - whole.first + 1, 1) : 1;
}

/* Set WINDOW to about the largest that ARRAY has in any slab: one that its edges do not clip. */
static void find_largest_window(const struct c2cuda_array *array, const struct slicing *slicing,
                                struct window *window)
{
    struct c2cuda_range slab[C2CUDA_MAX_CUTS] = {0};

    for (int c = 0; c < C2CUDA_MAX_CUTS; c++) {
        if (!array_is_cut(array, c))
            continue;
        const struct c2cuda_cut *cut = &array->shape->cuts[c];
        const struct c2cuda_range touched = array->shape->touched[cut->dimension];
        const long middle = (touched.first + touched.last - cut->low - cut->high) / 2 / cut->scale;
        slab[c].first = middle - (slicing->size[c] - 1) / 2;
        slab[c].last = slab[c].first + slicing->size[c] - 1;
    }
    window_find(array, slicing->depth ? slab : NULL, window);
}

/* Slabs go along the first cut first, and an array stays while its window does. */
struct slicing_cost slicing_cost(const struct c2cuda_call *call, const struct slicing *slicing)
{
    const double panels = (double)divide_up(points_along(call, 1), slicing->size[1]);
    struct slicing_cost cost = {
        .slabs = panels * (double)divide_up(points_along(call, 0), slicing->size[0])};

    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];
        struct window window;

        if (!goes_to_device(array))
            continue;
        find_largest_window(array, slicing, &window);
        const double windows = array_is_cut(array, 0)   ? cost.slabs
                               : array_is_cut(array, 1) ? panels
                                                        : 1;
        const double room = window_room(&window);
        cost.room += room * fmin(windows, fmax(slicing->depth, 1));
        cost.largest = fmax(cost.largest, room);
        cost.traffic += windows * window_traffic(&window);
        cost.marked += windows * window_marked(&window);
    }
    return cost;
}

/* About a PARTSth of SIZE points along CUT, in whole blocks if it has any. */
static long share_of(const struct c2cuda_call *call, int cut, long size, long parts)
{
    const long share = divide_up(size, parts), multiple = max_long(call->slabs.multiple[cut], 1);

    return share >= multiple && round_up(share, multiple) < size ? round_up(share, multiple)
                                                                 : share;
}

static bool has_mask(const struct c2cuda_call *call)
{
    for (int i = 0; i < call->array_count; i++)
        if (mask_size(&call->arrays[i]))
            return true;
    return false;
}

/* How many elements the call stores in its largest array, which stands for its points. */
static double most_stored(const struct c2cuda_call *call)
{
    double most = 0;

    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];
        double elements = 1;

        if (!array->shape || !span_size(array->written))
            continue;
        for (int d = 0; d < array->shape->rank; d++)
            elements *=
                (double)(array->shape->written[d].last - array->shape->written[d].first + 1);
        most = fmax(most, elements);
    }
    return most;
}

/* Cut WHOLE so that copies overlap with kernels, if that pays.  The host would have to wait for
   each slab's mask, and a device that maps has little to copy. */
static struct slicing chunked(const struct c2cuda_call *call, const struct device_limits *limits,
                              const struct slicing *whole)
{
    const struct slicing_cost plain = slicing_cost(call, whole);
    const double least_points =
        (double)call->slabs.block_points * BLOCKS_FOR_MULTIPROCESSOR * limits->multiprocessors;
    const double chunks =
        fmin(fmin(MOST_CHUNKS, most_stored(call) / least_points),
             plain.traffic / fmax(LEAST_SLAB_BYTES, call->launches * BYTES_FOR_LAUNCH));
    struct slicing slicing = *whole;

    if (!(chunks >= 2) || limits->can_map || has_mask(call))
        return *whole;
    slicing.depth = SLICING_DEPTH;
    slicing.size[0] = share_of(call, 0, whole->size[0], (long)chunks);
    const struct slicing_cost cost = slicing_cost(call, &slicing);
    /* The estimate takes the last slab to be full. */
    const double most = 1.05 * cost.slabs * (double)slicing.size[0] / (double)whole->size[0];
    const bool repeats_little =
        cost.traffic <= most * plain.traffic && cost.room <= most * plain.room;
    return cost.slabs >= 2 && repeats_little ? slicing : *whole;
}

/* How many times too large SLICING is. */
static double excess(const struct c2cuda_call *call, const struct slicing *slicing,
                     const struct device_limits *limits, double memory)
{
    const struct slicing_cost cost = slicing_cost(call, slicing);

    return fmax(cost.room / memory, cost.largest / (double)limits->largest_allocation);
}

/* Halve SLICING, along whichever of the first CUTS helps most, until it fits. */
static bool shrink(const struct c2cuda_call *call, const struct device_limits *limits,
                   double memory, int cuts, struct slicing *slicing)
{
    for (double least = excess(call, slicing, limits, memory); least > 1;) {
        const struct slicing before = *slicing;

        least = INFINITY;
        for (int c = 0; c < cuts; c++) {
            struct slicing half = before;

            half.size[c] = share_of(call, c, before.size[c], 2);
            const double over = before.size[c] > 1 ? excess(call, &half, limits, memory) : INFINITY;
            if (over < least) {
                least = over;
                *slicing = half;
            }
        }
        if (isinf(least))
            return false;
    }
    return true;
}

/* One cut sends nothing twice, so it is best unless it leaves less than a block. */
static bool fit(const struct c2cuda_call *call, const struct device_limits *limits, double memory,
                struct slicing *slicing)
{
    struct slicing rows = *slicing;

    if (!shrink(call, limits, memory, 1, &rows) ||
        (call->slabs.rank > 1 &&
         rows.size[0] < min_long(call->slabs.multiple[0], slicing->size[0])))
        return shrink(call, limits, memory, call->slabs.rank, slicing);
    *slicing = rows;
    return true;
}

bool slicing_choose(const struct c2cuda_call *call, const struct device_limits *limits,
                    double memory, struct slicing *out)
{
    const struct slicing whole = {.size = {points_along(call, 0), points_along(call, 1)}};

    *out = whole;
    if (!call->slabs.rank)
        return false;
    if (excess(call, &whole, limits, memory) <= 1) {
        const struct slicing chunks = chunked(call, limits, &whole);

        if (chunks.depth && excess(call, &chunks, limits, memory) <= 1)
            *out = chunks;
        return true;
    }
    for (int depth = memory >= SLICING_DEPTH * LEAST_SLAB_BYTES ? SLICING_DEPTH : 1; depth > 0;
         depth -= SLICING_DEPTH - 1) {
        struct slicing slicing = {{whole.size[0], whole.size[1]}, depth, true};

        if (fit(call, limits, memory, &slicing)) {
            *out = slicing;
            return true;
        }
    }
    return false;
}

static void start_along(struct c2cuda_call *call, const struct slicing *slicing, int cut,
                        long first)
{
    call->slab[cut] = (struct c2cuda_range){
        first, min_long(first + slicing->size[cut] - 1, call->slabs.whole[cut].last)};
}

void slab_first(struct c2cuda_call *call, const struct slicing *slicing)
{
    for (int c = 0; c < C2CUDA_MAX_CUTS; c++)
        if (slicing->depth && c < call->slabs.rank)
            start_along(call, slicing, c, call->slabs.whole[c].first);
        else
            call->slab[c] = (struct c2cuda_range){LONG_MIN, LONG_MAX};
}

bool slab_next(struct c2cuda_call *call, const struct slicing *slicing)
{
    for (int c = 0; slicing->depth && c < call->slabs.rank; c++) {
        const bool has_next = call->slab[c].last < call->slabs.whole[c].last;

        start_along(call, slicing, c,
                    has_next ? call->slab[c].last + 1 : call->slabs.whole[c].first);
        if (has_next)
            return true;
    }
    return false;
}
