/* SPDX-License-Identifier: MIT-0 */
/* lodge.c: the arrays of a call, in a residence.

   An array lies there as it does on the host.  So the rows of a table take with them whatever lies
   between, and must be close together. */
#include "runtime/offload.h"
#include "runtime/residence.h"
#include "runtime/rows.h"
#include "runtime/util.h"

static const long farthest = 1L << 59; /* Sums of a few addresses and offsets do not overflow. */

static bool is_near(long number)
{
    return -farthest < number && number < farthest;
}

bool array_lodges(const struct c2cuda_array *array)
{
    return goes_to_device(array) && !(array->flags & C2CUDA_ARRAY_APART);
}

/* The lowest and highest bases of ARRAY's rows. */
static struct c2cuda_range base_range(const struct c2cuda_array *array)
{
    struct c2cuda_range bases = {LONG_MAX, LONG_MIN};

    for (struct row_walk walk = {.array = array}; row_next(&walk);) {
        bases.first = min_long(bases.first, (long)walk.base);
        bases.last = max_long(bases.last, (long)walk.base);
    }
    return bases;
}

/* The addresses that cover SPAN from each of BASES. */
static struct c2cuda_span hull(struct c2cuda_range bases, struct c2cuda_span span)
{
    if (span.begin >= span.end || bases.first > bases.last)
        return (struct c2cuda_span){0, 0};
    return (struct c2cuda_span){bases.first + span.begin, bases.last + span.end};
}

struct c2cuda_span table_addresses(const struct c2cuda_array *array)
{
    const long base = (long)array->base;

    if (table_too_long(array) || !is_near(base))
        return (struct c2cuda_span){0, 0};
    return hull((struct c2cuda_range){base, base}, table_span(array));
}

static bool can_lodge(const struct c2cuda_array *array)
{
    const double most_spread = 8, gap_for_row = 64, gap = 1 << 16;

    if (!array_lodges(array))
        return !has_table(array) || !goes_to_device(array);
    const struct c2cuda_range bases = base_range(array);
    if (!is_near((long)array->base) || !is_near(array->touched.begin) ||
        !is_near(array->touched.end) || !is_near(bases.first) || !is_near(bases.last))
        return false;
    const double row = (double)span_size(array->touched) + gap_for_row;
    return (double)(bases.last - bases.first) <= most_spread * row * (double)row_count(array) + gap;
}

bool call_can_lodge(const struct c2cuda_call *call)
{
    for (int i = 0; i < call->array_count; i++)
        if (!can_lodge(&call->arrays[i]))
            return false;
    return true;
}

/* Whether the kernels store every byte of one span. */
static bool is_overwritten(const struct c2cuda_array *array)
{
    return !has_table(array) && !(array->flags & C2CUDA_ARRAY_MASKED) &&
           box_is_contiguous(&array->stored);
}

static struct c2cuda_span stored_addresses(const struct c2cuda_array *array,
                                           struct c2cuda_range bases)
{
    if (array->written.begin >= array->written.end)
        return (struct c2cuda_span){0, 0};
    const struct c2cuda_span span =
        array->flags & C2CUDA_ARRAY_MASKED ? array->written : box_span(&array->stored);
    return hull(bases, span_common(span, array->touched));
}

/* Set *BOX to the addresses that the kernels store in ARRAY, and return it; or return null. */
static const struct c2cuda_box *stripe_of(const struct c2cuda_array *array, struct c2cuda_box *box)
{
    if (has_table(array) || (array->flags & C2CUDA_ARRAY_MASKED))
        return NULL;
    *box = box_merge_runs(&array->stored);
    box->start += (long)array->base;
    return box_ascends(box) ? box : NULL;
}

static bool is_stored_in_part(const struct c2cuda_array *array, struct c2cuda_range bases)
{
    return span_size(stored_addresses(array, bases)) && !is_overwritten(array);
}

bool lodge_expect(const struct c2cuda_call *call, struct residence *residence)
{
    for (int i = 0; i < call->array_count; i++) {
        const struct c2cuda_array *array = &call->arrays[i];
        struct c2cuda_box box;

        if (!array_lodges(array) || !span_size(array->written))
            continue;
        const struct c2cuda_range bases = base_range(array);
        if (is_stored_in_part(array, bases) &&
            !residence_expect(residence, stripe_of(array, &box), stored_addresses(array, bases)))
            return false;
    }
    return true;
}

/* The table is there only so that the history sees the host's stores to it. */
static bool cover(const struct offload *offload, const struct c2cuda_array *array,
                  const struct mirror *mirror)
{
    return residence_cover(offload->residence, hull(mirror->bases, array->touched)) &&
           residence_cover(offload->residence, table_addresses(array));
}

/* What is stored in part goes up whole, and with a shadow unless a stripe says which part. */
static bool supply_stored(const struct offload *offload, const struct c2cuda_array *array,
                          const struct mirror *mirror)
{
    struct residence *residence = offload->residence;
    const long sizes = max_long(array->grain, 1) | max_long(array->alignment, 1);
    struct c2cuda_box box;

    if (!is_stored_in_part(array, mirror->bases))
        return true;
    const bool is_striped = stripe_of(array, &box) && residence_has_stripe(residence, &box);
    return residence_supply(residence, stored_addresses(array, mirror->bases),
                            is_striped ? 0 : sizes & -sizes, true);
}

/* What lies between the rows goes up too, and may be pages that cannot be read. */
static bool supply_needed(const struct offload *offload, const struct c2cuda_array *array,
                          const struct mirror *mirror)
{
    const struct c2cuda_span span = hull(mirror->bases, span_common(array->needed, array->touched));
    const bool has_gaps =
        has_table(array) || mirror->window.loaded.rank || is_sparse(offload->call, span);

    return residence_supply(offload->residence, span, 0, needs_probes(array) || has_gaps) &&
           residence_supply(offload->residence, table_addresses(array), 0, needs_probes(array));
}

static bool note_stores(const struct offload *offload, const struct c2cuda_array *array,
                        const struct mirror *mirror)
{
    const struct c2cuda_span stored = stored_addresses(array, mirror->bases);

    if (!span_size(stored))
        return true;
    return is_overwritten(array) ? residence_set(offload->residence, stored, STANDING_STORED)
                                 : residence_doubt(offload->residence, stored);
}

typedef bool lodging_step(const struct offload *offload, const struct c2cuda_array *array,
                          const struct mirror *mirror);

/* Arrays may share a resident, so all take each step before any takes the next. */
static bool for_each_lodger(const struct offload *offload, lodging_step *step)
{
    const struct c2cuda_call *call = offload->call;

    for (int i = 0; i < call->array_count; i++)
        if (array_lodges(&call->arrays[i]) &&
            !step(offload, &call->arrays[i], &offload->mirrors[i]))
            return false;
    return true;
}

bool lodge_arrays(struct offload *offload)
{
    const struct c2cuda_call *call = offload->call;

    for (int i = 0; i < call->array_count; i++)
        if (array_lodges(&call->arrays[i]))
            offload->mirrors[i].bases = base_range(&call->arrays[i]);
    if (!for_each_lodger(offload, cover))
        return false;
    for (int i = 0; i < call->array_count; i++) {
        struct mirror *mirror = &offload->mirrors[i];

        mirror->is_lodged = array_lodges(&call->arrays[i]);
        if (!mirror->is_lodged)
            continue;
        const struct c2cuda_span span = hull(mirror->bases, call->arrays[i].touched);
        if (!span_size(span))
            continue;
        const struct resident *resident = residence_find(offload->residence, span.begin);
        mirror->base = resident_address(resident, mirror->bases.first);
        mirror->home = resident->buffer.address;
    }
    return for_each_lodger(offload, supply_stored) && for_each_lodger(offload, supply_needed);
}

bool lodge_stores(struct offload *offload)
{
    offload->residence->spoiled = true;
    return for_each_lodger(offload, note_stores);
}
