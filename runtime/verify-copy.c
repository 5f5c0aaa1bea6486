/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/verify-copy.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/memory.h"
#include "runtime/rows.h"
#include "runtime/verify-value.h"

enum {
    LINE = 64 /* A row keeps its place in one, and so its alignment. */
};

/* Beyond this, looking for the pages of a range that are mapped takes seconds. */
static const long widest_search = 1L << 34;

struct mapping {
    void *start;
    size_t size;
};

/* Return SIZE bytes of zeroes that COPIES owns, or null. */
static void *map(struct copies *copies, long size, int protection)
{
    struct mapping *mappings = with_room(copies->mappings, &copies->mapping_room,
                                         copies->mapping_count + 1, sizeof *mappings);

    if (!mappings)
        return NULL;
    copies->mappings = mappings;
    const size_t length = (size_t)max_long(size, 1);
    void *start = mmap(NULL, length, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    mappings[copies->mapping_count++] = (struct mapping){start, length};
    return start;
}

/* Add TRACT, with the bytes at FROM for those before the call.  A scalar gets its AFTER here. */
static bool add_tract(struct copies *copies, struct tract tract, const char *from)
{
    struct tract *tracts =
        with_room(copies->tracts, &copies->room, copies->count + 1, sizeof tract);

    if (!tracts)
        return false;
    copies->tracts = tracts;
    tract.before = malloc((size_t)tract.size * (tract.after ? 1 : 2));
    if (!tract.before)
        return false;
    memcpy(tract.before, from, (size_t)tract.size);
    if (!tract.after)
        tract.after = tract.before + tract.size;
    tracts[copies->count++] = tract;
    return true;
}

static char *displaced(const void *base, long bytes)
{
    return host_pointer((long)((uintptr_t)base + (uintptr_t)bytes));
}

static bool open_pages(const char *start, long size)
{
    const long skipped = (long)((uintptr_t)start % (uintptr_t)getpagesize());

    return mprotect(displaced(start, -skipped), (size_t)(skipped + size), PROT_READ | PROT_WRITE) ==
           0;
}

/* Copy what can be read of ROW to where TWIN stands for its base. */
static bool copy_row(struct copies *copies, const struct c2cuda_result *result,
                     const struct row_walk *row, const char *twin)
{
    const struct c2cuda_array *array = row->array;
    struct c2cuda_span rest = array->touched;
    const bool is_whole = memory_readable(displaced(row->base, rest.begin), span_size(rest));

    if (!is_whole && span_size(rest) > widest_search / row_count(array))
        return false;
    while (span_size(rest)) {
        const struct c2cuda_span part = is_whole ? rest : first_readable_part(row->base, rest);
        const struct c2cuda_span written = span_common(part, array->written);
        char *after = displaced(twin, written.begin);

        rest.begin = part.end;
        if (!span_size(part))
            break;
        if (!has_table(array) && !open_pages(displaced(twin, part.begin), span_size(part)))
            return false;
        memmove(displaced(twin, part.begin), displaced(row->base, part.begin),
                (size_t)span_size(part));
        if (span_size(written) && !add_tract(copies,
                                             (struct tract){result, row->number, row->base,
                                                            displaced(row->base, written.begin),
                                                            span_size(written), NULL, after},
                                             after))
            return false;
    }
    return true;
}

/* Return what stands for the base of ROW, if its SPAN lies in the first UNIT of ROOM on. */
static char *twin_in(const char *room, const char *row, struct c2cuda_span span, long unit)
{
    const long skew = (long)((uintptr_t)displaced(row, span.begin) % (uintptr_t)unit);

    return displaced(room, skew - (span_size(span) ? span.begin : 0));
}

/* The copy has the original's holes, so that a device is not sent more. */
static bool copy_flat(struct copies *copies, const struct c2cuda_result *result,
                      struct c2cuda_array *array)
{
    const long page = getpagesize();
    const char *room = map(copies, span_size(array->touched) + page, PROT_NONE);
    char *twin = twin_in(room, array->base, array->touched, page);

    if (!room ||
        !copy_row(copies, result, &(struct row_walk){.array = array, .base = array->base}, twin))
        return false;
    array->base = twin;
    memcpy(result->field, (const void *)&twin, sizeof twin);
    return true;
}

/* Give the CPU code the tables that lead to the COUNT ROWS, as the program's do to its own. */
static bool add_tables(struct copies *copies, const struct c2cuda_result *result, char **rows,
                       long count, bool is_nested)
{
    const long entry = sizeof *rows, step = result->entry_step;
    const long width = is_nested ? result->columns.last - result->columns.first + 1 : 1;
    const long height = count ? count / width : 0;
    char **table = map(copies, height * step * entry, PROT_READ | PROT_WRITE);

    if (!table)
        return false;
    for (long i = 0; i < height; i++)
        table[i * step] =
            is_nested ? displaced((void *)(rows + i * width), -result->columns.first * entry)
                      : rows[i];
    const char *base = displaced(
        (void *)table, height ? -(result->first_row * step + result->first_entry) * entry : 0);
    memcpy(result->field, (const void *)&base, sizeof base);
    return true;
}

/* Vector code may load from anywhere in a page that it has a right to, hence the margins. */
static bool copy_table(struct copies *copies, const struct c2cuda_result *result,
                       struct c2cuda_array *array)
{
    const long count = row_count(array), margin = getpagesize();
    const long pitch = round_up(span_size(array->touched), LINE) + LINE;

    if ((double)count * (double)pitch > 0x1p46)
        return false;
    const char *room = map(copies, count * pitch + 2 * margin, PROT_READ | PROT_WRITE);
    char **rows = map(copies, count * (long)sizeof *rows, PROT_READ | PROT_WRITE);
    if (!room || !rows)
        return false;
    for (struct row_walk row = {.array = array}; row_next(&row);) {
        rows[row.number] =
            twin_in(room + margin + row.number * pitch, row.base, array->touched, LINE);
        if (!copy_row(copies, result, &row, rows[row.number]))
            return false;
    }
    array->base = displaced((void *)rows, count ? -array->rows.first * (long)sizeof *rows : 0);
    return add_tables(copies, result, rows, count, result->is_nested);
}

static bool copy_result(struct copies *copies, const struct c2cuda_result *result)
{
    if (result->kind == C2CUDA_RESULT_ARRAY) {
        struct c2cuda_array *array = &copies->arrays[result->number];

        return (has_table(array) ? copy_table : copy_flat)(copies, result, array);
    }
    const long size = value_bytes(result->type);
    const struct tract tract = {result, 0, result->root, result->root, size, NULL, NULL};
    return !memory_readable(result->root, size) || add_tract(copies, tract, result->root);
}

static int by_address(const void *a, const void *b)
{
    const uintptr_t first = (uintptr_t)(*(const struct tract *const *)a)->address;
    const uintptr_t second = (uintptr_t)(*(const struct tract *const *)b)->address;

    return (first > second) - (first < second);
}

const struct c2cuda_result *copies_make(struct copies *copies, struct c2cuda_call *call,
                                        const struct c2cuda_result *results, int count)
{
    const size_t size = (size_t)call->array_count * sizeof *call->arrays;

    if (!count)
        return NULL;
    copies->arrays = malloc(size + 1);
    if (!copies->arrays)
        return results;
    call->arrays = memcpy(copies->arrays, call->arrays, size);
    for (int i = 0; i < count; i++)
        if (!copy_result(copies, &results[i]))
            return &results[i];

    copies->sorted = (const struct tract **)calloc((size_t)copies->count + 1, sizeof(void *));
    if (!copies->sorted)
        return results;
    for (long i = 0; i < copies->count; i++)
        copies->sorted[i] = &copies->tracts[i];
    qsort((void *)copies->sorted, (size_t)copies->count, sizeof(void *), by_address);
    return NULL;
}

void copies_collect(struct copies *copies)
{
    for (long i = 0; i < copies->count; i++) {
        const struct tract *tract = &copies->tracts[i];

        if (tract->result->kind != C2CUDA_RESULT_ARRAY)
            memcpy(tract->after, tract->result->field, (size_t)tract->size);
    }
}

const struct tract *tract_at(const struct copies *copies, const char *address)
{
    for (long low = 0, high = copies->count; low < high;) {
        const long middle = (low + high) / 2;
        const struct tract *tract = copies->sorted[middle];

        if ((uintptr_t)address < (uintptr_t)tract->address)
            high = middle;
        else if ((uintptr_t)address - (uintptr_t)tract->address >= (uintptr_t)tract->size)
            low = middle + 1;
        else
            return tract;
    }
    return NULL;
}

void copies_free(struct copies *copies)
{
    for (long i = 0; i < copies->count; i++)
        free(copies->tracts[i].before);
    for (long i = 0; i < copies->mapping_count; i++)
        munmap(copies->mappings[i].start, copies->mappings[i].size);
    free(copies->tracts);
    free((void *)copies->sorted);
    free(copies->mappings);
    free(copies->arrays);
}
