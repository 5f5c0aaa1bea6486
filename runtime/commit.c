/* SPDX-License-Identifier: MIT-0 */
/* commit.c: a device's results come home in two steps, so that a fault at any time leaves the
   original loops their inputs.

   First all that can fail: the wait, the copies into staging memory, and last the copies straight
   into arrays that the region only overwrites, which a second run would overwrite again.  Then
   the stores from staging memory, which cannot fail. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/call.h"
#include "runtime/journal.h"
#include "runtime/memory.h"
#include "runtime/offload.h"
#include "runtime/profile.h"
#include "runtime/util.h"

static bool download(struct offload *offload, void *to, device_address from, long size)
{
    struct call_state *state = offload->call->state;

    if (!offload_check(offload, "copy from the device",
                       offload->backend->download(to, from, (size_t)size)))
        return false;
    state->counts.bytes_from_device += size;
    return true;
}

static bool download_new(struct offload *offload, char **to, device_address from, long size)
{
    *to = malloc((size_t)size);
    return *to ? download(offload, *to, from, size) : offload_out_of_memory(offload);
}

static device_address results_address(const struct mirror *mirror)
{
    return mirror->base + (device_address)mirror->results.begin;
}

/* The part of a row of ARRAY from the first mark in any row of MIRROR to the last. */
static struct c2cuda_span marked_span(const struct c2cuda_array *array, const struct mirror *mirror)
{
    const long size = mask_size(array);
    long least = size, most = 0;

    for (long i = 0; i < mirror->row_count; i++) {
        const char *marks = mirror->marks + i * size;
        long first = 0, end = size;

        while (first < least && !marks[first])
            first++;
        while (end > max_long(first, most) && !marks[end - 1])
            end--;
        least = first;
        if (first < size)
            most = end;
    }
    return (struct c2cuda_span){array->written.begin + least * array->grain,
                                array->written.begin + most * array->grain};
}

static bool goes_straight(const struct c2cuda_array *array, const struct mirror *mirror)
{
    return mirror->row_count == 1 && !mirror->mask && !span_size(array->needed) &&
           box_is_contiguous(&array->stored);
}

/* Find MIRROR's results, and stage them unless they can go straight into ARRAY. */
static bool stage(struct offload *offload, const struct c2cuda_array *array, struct mirror *mirror)
{
    if (!mirror->buffer || !span_size(array->written))
        return true;
    if (mirror->mask &&
        !download_new(offload, &mirror->marks, mirror->mask, mirror->row_count * mask_size(array)))
        return false;
    mirror->results = mirror->mask ? marked_span(array, mirror) : box_span(&array->stored);
    if (!span_size(mirror->results) || goes_straight(array, mirror))
        return true;
    return download_new(offload, &mirror->staged, results_address(mirror),
                        mirror_size(mirror, mirror->results));
}

static bool copy_straight(struct offload *offload, const struct mirror *mirror)
{
    return mirror->staged || !span_size(mirror->results) ||
           download(offload, mirror->rows[0].base + mirror->results.begin, results_address(mirror),
                    span_size(mirror->results));
}

static void store_row(const struct c2cuda_array *array, const struct mirror *mirror, long index)
{
    const struct c2cuda_span results = mirror->results;
    const char *staged = mirror->staged + index * mirror->pitch;
    char *base = mirror->rows[index].base;

    if (mirror->marks)
        mask_store(mirror->marks + index * mask_size(array) +
                       (results.begin - array->written.begin) / array->grain,
                   span_size(results) / array->grain, array->grain, base + results.begin, staged);
    else
        box_store(&array->stored, base, staged);
}

/* A device says which errors arose, but not which came last. */
static bool collect_errors(struct offload *offload)
{
    unsigned errors = 0;

    if (offload->errors && !download(offload, &errors, offload->errors, sizeof errors))
        return false;
    if (errors == (C2CUDA_ERROR_DOMAIN | C2CUDA_ERROR_RANGE)) {
        profile_reason(offload->call->region,
                       "a device cannot tell whether errno ends as EDOM or as ERANGE");
        return false;
    }
    if (errors)
        call_note_errno(offload->call, errors == C2CUDA_ERROR_DOMAIN ? EDOM : ERANGE, NULL, 0);
    return true;
}

/* Fill the call's journal, unless records were lost for want of room. */
static bool collect_output(struct offload *offload)
{
    const struct call_state *state = offload->call->state;
    long count = 0;

    if (offload->output && !download(offload, &count, offload->output, sizeof count))
        return false;
    offload->output_wanted = count;
    if (!count || count > offload->output_room)
        return !count;
    long *records = journal_reserve(state->journal, count);
    if (!records)
        return offload_out_of_memory(offload);
    return download(offload, records, offload->output + sizeof(struct output_header),
                    count * record_size(&offload->call->region->output));
}

bool commit_results(struct offload *offload)
{
    const struct c2cuda_array *arrays = offload->call->arrays;
    const int count = offload->call->array_count;

    if (!offload_check(offload, "run a kernel", offload->backend->wait()) ||
        !collect_errors(offload) || !collect_output(offload))
        return false;
    for (int i = 0; i < count; i++)
        if (!stage(offload, &arrays[i], &offload->mirrors[i]))
            return false;
    for (int i = 0; i < count; i++)
        if (!copy_straight(offload, &offload->mirrors[i]))
            return false;
    for (int i = 0; i < count; i++)
        for (long row = 0; offload->mirrors[i].staged && row < offload->mirrors[i].row_count; row++)
            store_row(&arrays[i], &offload->mirrors[i], row);
    return true;
}
