/* SPDX-License-Identifier: MIT-0 */
/* mirror.c: laying an array out on a device, and filling it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/memory.h"
#include "runtime/offload.h"
#include "runtime/rows.h"
#include "runtime/util.h"

static bool list_rows(struct offload *offload, const struct c2cuda_array *array,
                      struct mirror *mirror)
{
    mirror->rows = malloc((size_t)row_count(array) * sizeof *mirror->rows);
    if (!mirror->rows)
        return offload_out_of_memory(offload);
    mirror->row_count = 0;
    for (struct row_walk walk = {.array = array}; row_next(&walk);)
        mirror->rows[mirror->row_count++] = (struct row){walk.number, walk.base};
    return true;
}

/* The first row keeps the low bits of its address, and the pitch keeps the rest aligned. */
static bool allocate_rows(struct offload *offload, const struct c2cuda_array *array,
                          struct mirror *mirror)
{
    const long alignment = max_long(array->alignment, 1);
    const device_address begin = (device_address)array->touched.begin;
    const device_address padding = ((uintptr_t)mirror->rows[0].base + begin) % DEVICE_ALIGNMENT;

    mirror->pitch = round_up(span_size(array->touched), alignment);
    const long size = (long)padding + mirror_size(mirror, array->touched);
    if (!offload_allocate(offload, size, &mirror->buffer))
        return false;
    mirror->base = mirror->buffer + padding - begin;
    return true;
}

static long table_bytes(const struct c2cuda_array *array)
{
    return row_count(array) * (long)sizeof(device_address);
}

long tables_size(const struct c2cuda_array *array)
{
    return has_table(array) ? table_bytes(array) * (array->flags & C2CUDA_ARRAY_MASKED ? 2 : 1) : 0;
}

bool mirror_allocate(struct offload *offload, const struct c2cuda_array *array,
                     struct mirror *mirror)
{
    if (!list_rows(offload, array, mirror))
        return false;
    const long masks_size = mirror->row_count * mask_size(array);

    return (!mirror->row_count || mirror->is_lodged || allocate_rows(offload, array, mirror)) &&
           (!masks_size || offload_allocate_cleared(offload, masks_size, &mirror->mask)) &&
           (!has_table(array) || offload_allocate(offload, tables_size(array), &mirror->tables));
}

/* Zeroed host memory that stands for SIZE bytes at TO, and is aligned as they are. */
struct staging {
    char *allocation, *bytes;
    device_address to;
    long size;
};

static bool staging_start(struct offload *offload, device_address to, long size,
                          struct staging *out)
{
    char *allocation = calloc(1, (size_t)size + DEVICE_ALIGNMENT);

    if (!allocation) {
        offload_out_of_memory(offload);
        return false;
    }
    char *bytes = allocation + (to - (uintptr_t)allocation) % DEVICE_ALIGNMENT;
    *out = (struct staging){allocation, bytes, to, size};
    return true;
}

/* Upload STAGING and free it. */
static bool staging_finish(struct offload *offload, const struct staging *staging)
{
    bool done = offload_upload(offload, staging->to, staging->bytes, staging->size);

    free(staging->allocation);
    return done;
}

/* Copy what can be read of SPAN in row INDEX to STAGING, or to the device if that is null. */
static bool send_row(struct offload *offload, const struct c2cuda_array *array,
                     const struct mirror *mirror, long index, struct c2cuda_span span,
                     const struct staging *staging)
{
    const char *base = mirror->rows[index].base;

    while (span_size(span)) {
        const struct c2cuda_span part =
            needs_probes(array) ? first_readable_part(base, span) : span;
        const device_address to = row_address(mirror, index) + (device_address)part.begin;

        if (!span_size(part))
            break;
        if (staging)
            memcpy(staging->bytes + (to - staging->to), base + part.begin, (size_t)span_size(part));
        else if (!offload_upload(offload, to, base + part.begin, span_size(part)))
            return false;
        span.begin = part.end;
    }
    return true;
}

static bool upload_needed(struct offload *offload, const struct c2cuda_array *array,
                          const struct mirror *mirror)
{
    const struct c2cuda_span needed = span_common(array->needed, array->touched);
    struct staging staging;

    if (!mirror->buffer || !span_size(needed))
        return true;
    if (mirror->row_count == 1)
        return send_row(offload, array, mirror, 0, needed, NULL);
    if (!staging_start(offload, mirror->base + (device_address)needed.begin,
                       mirror_size(mirror, needed), &staging))
        return false;
    for (long i = 0; i < mirror->row_count; i++)
        send_row(offload, array, mirror, i, needed, &staging);
    return staging_finish(offload, &staging);
}

/* The address that stands for the base of row INDEX in the mask, or 0 if there is none. */
static device_address mask_address(const struct c2cuda_array *array, const struct mirror *mirror,
                                   long index)
{
    if (!mirror->mask)
        return 0;
    return mirror->mask + (device_address)(index * mask_size(array)) -
           (device_address)(array->written.begin / array->grain);
}

static bool upload_tables(struct offload *offload, const struct c2cuda_array *array,
                          const struct mirror *mirror)
{
    struct staging staging;

    if (!staging_start(offload, mirror->tables, tables_size(array), &staging))
        return false;
    device_address *entries = (device_address *)staging.bytes;
    for (long i = 0; i < mirror->row_count; i++) {
        const long number = mirror->rows[i].number;

        entries[number] = row_address(mirror, i);
        if (mirror->mask)
            entries[row_count(array) + number] = mask_address(array, mirror, i);
    }
    return staging_finish(offload, &staging);
}

bool mirror_upload(struct offload *offload, const struct c2cuda_array *array,
                   const struct mirror *mirror)
{
    return upload_needed(offload, array, mirror) &&
           (!mirror->tables || upload_tables(offload, array, mirror));
}

device_address mirror_argument(const struct c2cuda_array *array, const struct mirror *mirror,
                               enum c2cuda_argument_kind kind)
{
    if (!mirror->tables)
        return kind == C2CUDA_ARGUMENT_ARRAY ? mirror->base : mask_address(array, mirror, 0);
    const device_address table =
        mirror->tables - (device_address)array->rows.first * sizeof(device_address);
    if (kind == C2CUDA_ARGUMENT_ARRAY)
        return table;
    return mask_size(array) ? table + (device_address)table_bytes(array) : 0;
}
