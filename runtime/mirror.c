/* SPDX-License-Identifier: MIT-0 */
/* mirror.c: laying an array out on a device, and filling it. */
#include <stdint.h>
#include <stdlib.h>

#include "runtime/offload.h"
#include "runtime/rows.h"
#include "runtime/util.h"

enum {
    SECTOR = 32, /* A device loads no less than this at once. */
    LARGEST_SMALL = 2048,
    LEAST_MAPPED = 64 << 10 /* Less is copied sooner than it is mapped. */
};

long mask_size(const struct c2cuda_array *array)
{
    return array->flags & C2CUDA_ARRAY_MASKED ? divide_up(span_size(array->written), array->grain)
                                              : 0;
}

static long table_bytes(const struct c2cuda_array *array)
{
    return row_count(array) * (long)sizeof(device_address);
}

long tables_size(const struct c2cuda_array *array)
{
    return has_table(array) ? table_bytes(array) * (array->flags & C2CUDA_ARRAY_MASKED ? 2 : 1) : 0;
}

/* Long rows of a table start at whole sectors. */
static long row_pitch(const struct window *window)
{
    const long size = span_size(window->device_span);

    return round_up(size, size >= SECTOR * SECTOR ? SECTOR : max_long(window->array.alignment, 1));
}

/* What WINDOW's base is aligned to on the device, but for the low bits that it has on the host. */
static long boundary(const struct window *window)
{
    return span_size(window->device_span) > LARGEST_SMALL ? DEVICE_ALIGNMENT : SECTOR;
}

double window_room(const struct window *window)
{
    const struct c2cuda_array *array = &window->array;

    if (!goes_to_device(array))
        return 0;
    return (double)row_count(array) * ((double)row_pitch(window) + (double)mask_size(array)) +
           (double)(boundary(window) + tables_size(array));
}

double window_marked(const struct window *window)
{
    const struct c2cuda_array *array = &window->array;
    const long marks = mask_size(array);

    return marks ? (double)row_count(array) * (double)(span_size(array->written) + marks) : 0;
}

double window_traffic(const struct window *window)
{
    const struct c2cuda_array *array = &window->array;
    const double boxed =
        span_size(array->written) && !mask_size(array) ? box_size(&array->stored) : 0;

    return (double)row_count(array) * (box_size(&window->loaded) + boxed) + window_marked(window) +
           (double)tables_size(array);
}

static bool list_rows(struct offload *offload, struct mirror *mirror)
{
    const struct c2cuda_array *array = &mirror->window.array;

    mirror->rows = malloc((size_t)row_count(array) * sizeof *mirror->rows);
    if (!mirror->rows)
        return channel_out_of_memory(offload->channel);
    for (struct row_walk walk = {.array = array}; row_next(&walk);)
        mirror->rows[mirror->row_count++] = (struct row){walk.number, walk.base};
    mirror->pitch = row_pitch(&mirror->window);
    return true;
}

/* The bytes of MIRROR's buffer before the first that is used. */
static long padding(const struct mirror *mirror)
{
    const uintptr_t low_bits = (uintptr_t)mirror->rows[0].base % KEPT_ALIGNMENT;

    return (long)((low_bits + (uintptr_t)mirror->window.device_span.begin) %
                  (uintptr_t)boundary(&mirror->window));
}

static long buffer_size(const struct mirror *mirror)
{
    return padding(mirror) + (mirror->row_count - 1) * mirror->pitch +
           span_size(mirror->window.device_span);
}

/* Have the first byte that MIRROR uses at ADDRESS, in the allocation HOME. */
static void place(struct mirror *mirror, device_address home, device_address address)
{
    mirror->home = home;
    mirror->base = address - (device_address)mirror->window.device_span.begin;
}

static const char *first_byte(const struct mirror *mirror)
{
    return mirror->rows[0].base + mirror->window.array.touched.begin;
}

/* The driver refuses pages that are mapped already, and those are copied. */
static bool try_mapping(const struct device *device, struct mirror *mirror)
{
    const struct c2cuda_array *array = &mirror->window.array;
    const long size = span_size(array->touched);
    device_address address = 0;

    if (!device->limits.can_map || size < LEAST_MAPPED || span_size(array->written) ||
        has_table(array) || box_size(&mirror->window.loaded) < (double)size / 2 ||
        mirror->window.packed_pitch || (array->flags & C2CUDA_ARRAY_APART) ||
        !memory_readable(first_byte(mirror), size) ||
        device->backend->map(first_byte(mirror), (size_t)size, &address) != 0)
        return false;
    place(mirror, address, address);
    return mirror->is_mapped = true;
}

static bool allocate_rows(struct channel *channel, struct mirror *mirror)
{
    if (!mirror->rows || !mirror->row_count || mirror->is_lodged || mirror->is_grouped ||
        try_mapping(channel->device, mirror))
        return true;
    const long slack = mirror->window.is_part ? boundary(&mirror->window) - padding(mirror) : 0;
    mirror->size = max_long(mirror->size, buffer_size(mirror) + slack);
    if (!channel_allocate(channel, mirror->size, &mirror->buffer))
        return false;
    place(mirror, mirror->buffer.address, mirror->buffer.address + (device_address)padding(mirror));
    return true;
}

static bool allocate(struct channel *channel, struct mirror *mirror)
{
    const struct c2cuda_array *array = &mirror->window.array;
    const long masks_size = mirror->row_count * mask_size(array);

    return allocate_rows(channel, mirror) &&
           (!masks_size || channel_allocate(channel, masks_size, &mirror->mask)) &&
           (!has_table(array) || channel_allocate(channel, tables_size(array), &mirror->tables));
}

/* Only what is moved, and is the same in every slab, gains by sharing a buffer. */
static bool suits_group(const struct mirror *mirror)
{
    const struct c2cuda_array *array = &mirror->window.array;

    return mirror->rows && mirror->row_count && !mirror->is_lodged &&
           buffer_size(mirror) <= LARGEST_SMALL &&
           (span_size(array->needed) || span_size(array->written)) && !mirror->window.is_part;
}

/* Lay the small arrays end to end, so that one copy takes them all. */
static bool allocate_group(struct offload *offload)
{
    struct mirror *const end = offload->mirrors + offload->call->array_count;
    long size = 0;

    for (struct mirror *mirror = offload->mirrors; mirror < end; mirror++) {
        mirror->is_grouped = suits_group(mirror);
        if (mirror->is_grouped) {
            place(mirror, 0, (device_address)size + (device_address)padding(mirror));
            size += round_up(buffer_size(mirror), SECTOR);
        }
    }
    if (size && !channel_allocate(offload->channel, size, &offload->group))
        return false;
    for (struct mirror *mirror = offload->mirrors; mirror < end; mirror++)
        if (mirror->is_grouped) {
            mirror->home = offload->group.address;
            mirror->base += offload->group.address;
        }
    return true;
}

bool mirrors_allocate(struct offload *offload, bool is_first)
{
    const int count = offload->call->array_count;
    bool is_new[count + 1];

    for (int i = 0; i < count; i++) {
        struct mirror *mirror = &offload->mirrors[i];

        is_new[i] = !mirror->rows && goes_to_device(&mirror->window.array);
        if (is_new[i] && !list_rows(offload, mirror))
            return false;
    }
    if (is_first && !allocate_group(offload))
        return false;
    for (int i = 0; i < count; i++)
        if (is_new[i] && !allocate(offload->channel, &offload->mirrors[i]))
            return false;
    return true;
}

void mirror_release(struct device *device, struct mirror *mirror)
{
    if (mirror->is_mapped && !device->is_stuck)
        device->backend->unmap(first_byte(mirror), mirror->home);
    pool_give_buffer(device, &mirror->buffer);
    pool_give_buffer(device, &mirror->mask);
    pool_give_buffer(device, &mirror->tables);
    free(mirror->rows);
    *mirror = (struct mirror){0};
}

struct plane mirror_plane(const struct mirror *mirror, long index, struct c2cuda_span span)
{
    struct plane plane =
        plane_of_run(mirror->rows[index].base + span.begin,
                     row_address(mirror, index) + (device_address)span.begin, span_size(span));

    plane.home = mirror->home;
    return plane;
}

bool mirror_move_box(struct channel *channel, const struct mirror *mirror, long index,
                     const struct c2cuda_box *box, plane_mover *move, bool is_held)
{
    const int last = box->rank - 1;
    struct box_walk walk = {.offset = box->start};

    do {
        struct plane plane =
            mirror_plane(mirror, index, (struct c2cuda_span){walk.offset, walk.offset + box->run});

        plane.is_held = is_held;
        if (last >= 0) {
            plane.rows = box->count[last];
            plane.host_pitch = plane.device_pitch = box->stride[last];
        }
        if (mirror->window.packed_pitch) {
            plane.device = mirror->base + (device_address)mirror->window.device_span.begin;
            plane.device_pitch = mirror->window.packed_pitch;
        }
        if (!move(channel, &plane))
            return false;
    } while (box_next_plane(box, &walk));
    return true;
}

static bool send_row(const struct offload *offload, const struct mirror *mirror, long index)
{
    const struct window *window = &mirror->window;
    const char *base = mirror->rows[index].base;
    const struct c2cuda_span span = box_span(&window->loaded);

    /* The gaps of a box are not read. */
    FOR_EACH_READABLE (part, base, span,
                       needs_probes(&window->array) ||
                           (!window->loaded.rank && is_sparse(offload->call, span))) {
        struct plane plane = mirror_plane(mirror, index, part);

        if (span_size(part) == span_size(span))
            return mirror_move_box(offload->channel, mirror, index, &window->loaded, transfer_up,
                                   false);
        plane.home = 0;
        if (!transfer_up(offload->channel, &plane))
            return false;
    }
    return true;
}

static bool send_rows(const struct offload *offload, const struct mirror *mirror)
{
    if (mirror->is_lodged || mirror->is_mapped || !mirror->window.loaded.run)
        return true;
    for (long i = 0; i < mirror->row_count; i++)
        if (!send_row(offload, mirror, i))
            return false;
    return true;
}

/* The address that stands for the base of row INDEX in the mask, or 0 if there is none. */
static device_address mask_address(const struct mirror *mirror, long index)
{
    const struct c2cuda_array *array = &mirror->window.array;

    if (!mirror->mask.size)
        return 0;
    return mirror->mask.address + (device_address)(index * mask_size(array)) -
           (device_address)(array->written.begin / array->grain);
}

static bool send_tables(struct channel *channel, const struct mirror *mirror)
{
    const struct c2cuda_array *array = &mirror->window.array;
    device_address *entries = calloc(1, (size_t)mirror->tables.size);

    if (!entries)
        return channel_out_of_memory(channel);
    for (long i = 0; i < mirror->row_count; i++) {
        const long number = mirror->rows[i].number;

        entries[number] = row_address(mirror, i);
        if (mirror->mask.size)
            entries[row_count(array) + number] = mask_address(mirror, i);
    }
    const struct plane plane = plane_of_run(entries, mirror->tables.address, tables_size(array));
    const bool done = transfer_up(channel, &plane);
    free(entries);
    return done;
}

static bool send_group(struct offload *offload)
{
    offload->is_group_sent = true;
    for (int i = 0; i < offload->call->array_count; i++)
        if (offload->mirrors[i].is_grouped && !send_rows(offload, &offload->mirrors[i]))
            return false;
    return true;
}

bool mirror_send(struct offload *offload, struct mirror *mirror)
{
    struct channel *channel = offload->channel;

    if (mirror->is_sent)
        return true;
    mirror->is_sent = true;
    return (mirror->is_grouped ? offload->is_group_sent || send_group(offload)
                               : send_rows(offload, mirror)) &&
           (!mirror->tables.size || send_tables(channel, mirror)) &&
           (!mirror->mask.size ||
            channel_fill(channel, mirror->mask.address, 0, 1,
                         mirror->row_count * mask_size(&mirror->window.array)));
}

struct kernel_argument mirror_argument(const struct mirror *mirror, enum c2cuda_argument_kind kind)
{
    const struct c2cuda_array *array = &mirror->window.array;
    const bool is_mask = kind == C2CUDA_ARGUMENT_MASK;
    const device_address home = is_mask ? mirror->mask.address : mirror->home;
    struct kernel_argument table = {.is_table = true};

    if (!has_table(array))
        return (struct kernel_argument){.address = is_mask ? mask_address(mirror, 0) : mirror->base,
                                        .home = home};
    if (!mirror->tables.size || (is_mask && !mask_size(array)))
        return table;
    table.home = mirror->tables.address;
    table.rows_home = home;
    table.address = table.home - (device_address)array->rows.first * sizeof(device_address) +
                    (device_address)(is_mask ? table_bytes(array) : 0);
    return table;
}
