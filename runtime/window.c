/* SPDX-License-Identifier: MIT-0 */
/* window.c: what a slab reaches of an array. */
#include <string.h>

#include "runtime/memory.h"
#include "runtime/rows.h"
#include "runtime/slabs.h"

/* The box, within each row of a table, of the elements of ARRAY that have SUBSCRIPTS. */
static struct c2cuda_box box_of(const struct c2cuda_array *array,
                                const struct c2cuda_range *subscripts)
{
    const struct c2cuda_shape *shape = array->shape;
    struct c2cuda_box box = {.run = array->grain};

    for (int d = 0; d < shape->rank; d++) {
        const struct c2cuda_range range = subscripts[d];
        const long stride = shape->stride[d];

        if (range.last < range.first)
            return (struct c2cuda_box){0};
        box.start += stride * (stride < 0 ? range.last : range.first);
        box.count[box.rank] = range.last - range.first + 1;
        box.stride[box.rank++] = labs(stride);
    }
    return box;
}

/* Set PART to those of SUBSCRIPTS that SLAB may reach. */
static void narrow(const struct c2cuda_shape *shape, const struct c2cuda_range *subscripts,
                   const struct c2cuda_range *slab, struct c2cuda_range *part)
{
    memcpy(part, subscripts, (size_t)shape->rank * sizeof *part);
    for (int c = 0; slab && c < C2CUDA_MAX_CUTS; c++) {
        const struct c2cuda_cut *cut = &shape->cuts[c];
        struct c2cuda_range *range = &part[cut->dimension];

        if (!cut->scale)
            continue;
        const long a = cut->scale * slab[c].first, b = cut->scale * slab[c].last;
        range->first = max_long(range->first, min_long(a, b) + cut->low);
        range->last = min_long(range->last, max_long(a, b) + cut->high);
    }
}

static struct c2cuda_box narrowed_box(const struct c2cuda_array *array,
                                      const struct c2cuda_range *subscripts,
                                      const struct c2cuda_range *slab)
{
    struct c2cuda_range part[C2CUDA_MAX_BOX_RANK];

    narrow(array->shape, subscripts, slab, part);
    return box_of(array, part);
}

static struct c2cuda_span clipped(struct c2cuda_span span, struct c2cuda_box box)
{
    return span_common(span, box_span(&box));
}

static void narrow_array(struct c2cuda_array *array, const struct c2cuda_range *slab)
{
    const struct c2cuda_shape *shape = array->shape;
    struct c2cuda_range touched[C2CUDA_MAX_BOX_RANK];

    narrow(shape, shape->touched, slab, touched);
    array->touched = clipped(array->touched, box_of(array, touched));
    array->needed = clipped(array->needed, narrowed_box(array, shape->needed, slab));
    array->stored = narrowed_box(array, shape->written, slab);
    array->written = clipped(array->written, array->stored);
    if (has_table(array))
        array->rows = touched[0];
}

/* Close up the rows of WINDOW if that saves memory.  Wide loads stay aligned as they were. */
static void pack(struct window *window, long first_row)
{
    const struct c2cuda_box *box = &window->loaded;
    const long stride = window->array.shape->stride[0];

    if (box->rank != 1 || box->stride[0] != stride || stride - box->run < KEPT_ALIGNMENT)
        return;
    const long pitch = box->run + (stride - box->run) % KEPT_ALIGNMENT;
    const long begin = box->start - first_row * (stride - pitch);
    window->packed_pitch = pitch;
    window->device_span =
        (struct c2cuda_span){begin, begin + (box->count[0] - 1) * pitch + box->run};
}

void window_find(const struct c2cuda_array *array, const struct c2cuda_range *slab,
                 struct window *window)
{
    const struct c2cuda_shape *shape = array->shape;

    window->array = *array;
    window->is_part = slab && (array_is_cut(array, 0) || array_is_cut(array, 1));
    if (window->is_part)
        narrow_array(&window->array, slab);
    window->packed_pitch = 0;
    window->device_span = window->array.touched;

    const struct c2cuda_span needed = span_common(window->array.needed, window->array.touched);
    window->loaded = (struct c2cuda_box){.start = needed.begin, .run = span_size(needed)};
    if (!shape || !span_size(needed))
        return;
    struct c2cuda_range subscripts[C2CUDA_MAX_BOX_RANK];
    narrow(shape, shape->needed, slab, subscripts);
    const struct c2cuda_box box = box_of(array, subscripts);
    const struct c2cuda_box merged = box_merge_runs(&box);
    const struct c2cuda_span span = box_span(&merged);
    if (!box.run || !box_ascends(&merged) || span.begin < needed.begin || span.end > needed.end)
        return;
    window->loaded = merged;
    if (shape->pitch && window->is_part)
        pack(window, subscripts[0].first);
}

void window_set_pitch(const struct window *window)
{
    const struct c2cuda_shape *shape = window->array.shape;

    if (shape && shape->pitch)
        *shape->pitch =
            (window->packed_pitch ? window->packed_pitch : shape->stride[0]) / window->array.grain;
}

bool window_repeats(const struct window *window, const struct window *other)
{
    const struct c2cuda_array *a = &window->array, *b = &other->array;

    return !span_size(a->written) && !span_size(b->written) &&
           memcmp(&a->touched, &b->touched, sizeof a->touched) == 0 &&
           memcmp(&a->needed, &b->needed, sizeof a->needed) == 0 &&
           memcmp(&a->rows, &b->rows, sizeof a->rows) == 0 &&
           box_equal(&window->loaded, &other->loaded);
}
