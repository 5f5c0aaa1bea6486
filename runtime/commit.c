/* SPDX-License-Identifier: MIT-0 */
/* commit.c: a device's results come home in two steps, so that a fault at any time leaves the
   original loops their inputs.

   First all that can fail: the copies and the wait.  An array that the region only overwrites is
   stored as its parts arrive, since a second run would overwrite it again.  Any other is held in
   trays.  Then the stores from those, which cannot fail. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/journal.h"
#include "runtime/offload.h"
#include "runtime/profile.h"
#include "runtime/util.h"

static bool download(struct offload *offload, void *to, device_address from, long size)
{
    const struct plane plane = plane_of_run(to, from, size);

    return transfer_down(offload->channel, &plane);
}

/* Return a host copy of MIRROR's mask, or null. */
static const char *fetch_marks(struct offload *offload, const struct mirror *mirror)
{
    const long size = mirror->row_count * mask_size(&mirror->window.array);
    struct marks *marks = malloc(sizeof *marks + (size_t)size);

    if (!marks) {
        channel_out_of_memory(offload->channel);
        return NULL;
    }
    marks->next = offload->marks;
    offload->marks = marks;
    return download(offload, marks->bytes, mirror->mask.address, size) &&
                   channel_wait(offload->channel)
               ? marks->bytes
               : NULL;
}

/* Download MIRROR's row INDEX from the first of its MARKS to the last. */
static bool collect_marked_row(struct offload *offload, const struct mirror *mirror, long index,
                               const char *marks)
{
    const struct c2cuda_array *array = &mirror->window.array;
    long first = 0, end = mask_size(array);

    while (first < end && !marks[first])
        first++;
    while (first < end && !marks[end - 1])
        end--;
    if (first == end)
        return true; /* The row's address may be wild. */
    struct plane plane =
        mirror_plane(mirror, index,
                     (struct c2cuda_span){array->written.begin + first * array->grain,
                                          array->written.begin + end * array->grain});
    plane.is_held = true;
    plane.marks = marks + first;
    plane.grain = array->grain;
    return transfer_down(offload->channel, &plane);
}

static bool collect_marked(struct offload *offload, const struct mirror *mirror)
{
    const char *marks = fetch_marks(offload, mirror);

    for (long i = 0; marks && i < mirror->row_count; i++)
        if (!collect_marked_row(offload, mirror, i, marks + i * mask_size(&mirror->window.array)))
            return false;
    return marks;
}

/* WHOLE is the array that MIRROR shows part of. */
static bool collect(struct offload *offload, const struct mirror *mirror,
                    const struct c2cuda_array *whole)
{
    const struct c2cuda_array *array = &mirror->window.array;

    if (!mirror->is_sent || mirror->is_lodged || !mirror->row_count || !span_size(array->written))
        return true;
    if (mirror->mask.size)
        return collect_marked(offload, mirror);
    if (!span_size(box_span(&array->stored)))
        return true;
    const struct c2cuda_box box = box_merge_runs(&array->stored);
    for (long i = 0; i < mirror->row_count; i++)
        if (!mirror_move_box(offload->channel, mirror, i, &box, transfer_down,
                             array_is_held(whole)))
            return false;
    return true;
}

/* Fill the call's journal, unless records were lost for want of room. */
static bool collect_output(struct offload *offload)
{
    const struct call_state *state = offload->call->state;
    const device_address output = offload->output.address;

    if (!download(offload, &offload->output_wanted, output, sizeof offload->output_wanted) ||
        !channel_wait(offload->channel))
        return false;
    const long count = offload->output_wanted;
    if (!count || count > offload->output_room)
        return !count;
    long *records = journal_reserve(state->journal, count);
    if (!records)
        return channel_out_of_memory(offload->channel);
    return download(offload, records, output + sizeof(struct output_header),
                    count * record_size(&offload->call->region->output));
}

/* The small arrays go one after another, and so in one copy. */
bool collect_slab(struct offload *offload)
{
    if (offload->output.size && !collect_output(offload))
        return false;
    for (int grouped = 0; grouped < 2; grouped++)
        for (int i = 0; i < offload->call->array_count; i++)
            if (offload->mirrors[i].is_grouped == grouped &&
                !collect(offload, &offload->mirrors[i], &offload->call->arrays[i]))
                return false;
    return true;
}

/* A device says which errors arose, but not which came last. */
static bool note_errors(struct offload *offload)
{
    const unsigned errors = offload->error_bits;

    if (errors & C2CUDA_ERROR_NAN) {
        profile_reason(offload->call->region,
                       "a NaN makes a minimum or maximum depend on its order");
        return false;
    }
    if (errors == (C2CUDA_ERROR_DOMAIN | C2CUDA_ERROR_RANGE)) {
        profile_reason(offload->call->region,
                       "a device cannot tell whether errno ends as EDOM or as ERANGE");
        return false;
    }
    if (errors)
        call_note_errno(offload->call, errors == C2CUDA_ERROR_DOMAIN ? EDOM : ERANGE, NULL, 0);
    return true;
}

/* Is all that the call uses on the device the residence's, so that nothing comes back? */
static bool is_all_lodged(const struct offload *offload)
{
    if (!offload->residence || offload->group.size || offload->errors.size || offload->output.size)
        return false;
    for (int i = 0; i < offload->call->array_count; i++) {
        const struct mirror *mirror = &offload->mirrors[i];

        if (mirror->buffer.size || mirror->mask.size || mirror->tables.size || mirror->is_mapped)
            return false;
    }
    return true;
}

bool commit_results(struct offload *offload)
{
    if (is_all_lodged(offload))
        return channel_leave_running(offload->channel, offload->gathers_launches);
    if (offload->errors.size && !download(offload, &offload->error_bits, offload->errors.address,
                                          sizeof offload->error_bits))
        return false;
    if (!channel_wait(offload->channel) || !note_errors(offload))
        return false;
    transfer_commit(offload->channel);
    return true;
}
