/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/verify-copy.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/rows.h"
#include "runtime/verify-value.h"

enum {
    LINE = 64 /* A row keeps its place in one, and so its alignment. */
};

struct mapping {
    void *start;
    size_t size; /* 0 if it is from the heap. */
};

/* Return SIZE bytes that COPIES owns, or null.  They are zeroes, or else pages that are closed. */
static void *obtain(struct copies *copies, long size, bool is_closed)
{
    struct mapping *mappings = with_room(copies->mappings, &copies->mapping_room,
                                         copies->mapping_count + 1, sizeof *mappings);

    if (!mappings)
        return NULL;
    copies->mappings = mappings;
    const size_t length = (size_t)max_long(size, 1);
    void *start = is_closed ? mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                            : calloc(1, length);
    if (is_closed ? start == MAP_FAILED : !start)
        return NULL;
    mappings[copies->mapping_count++] = (struct mapping){start, is_closed ? length : 0};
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

static bool is_readable(const char *base, struct c2cuda_span span)
{
    return memory_readable(displaced(base, span.begin), span_size(span));
}

/* Copy PART of ROW to where TWIN stands for its base. */
static bool copy_part(struct copies *copies, const struct c2cuda_result *result,
                      const struct row_walk *row, const char *twin, struct c2cuda_span part)
{
    const struct c2cuda_span written = span_common(part, row->array->written);
    const struct tract tract = {.result = result,
                                .row = row->number,
                                .base = row->base,
                                .address = displaced(row->base, written.begin),
                                .size = span_size(written),
                                .after = displaced(twin, written.begin)};

    if (span_size(part))
        memmove(displaced(twin, part.begin), displaced(row->base, part.begin),
                (size_t)span_size(part));
    return !tract.size || add_tract(copies, tract, tract.after);
}

/* Likewise for the parts of ROW that can be read, which a flat array must open first. */
static bool copy_parts(struct copies *copies, const struct c2cuda_result *result,
                       const struct row_walk *row, const char *twin)
{
    const struct c2cuda_array *array = row->array;

    for (struct c2cuda_span rest = array->touched; span_size(rest);) {
        const struct c2cuda_span part = first_readable_part(row->base, rest);

        if (span_size(part) && !has_table(array) &&
            !open_pages(displaced(twin, part.begin), span_size(part)))
            return false;
        if (!copy_part(copies, result, row, twin, part))
            return false;
        rest.begin = part.end;
    }
    return true;
}

/* Return what stands for the base of ROW, if its SPAN starts within UNIT bytes from ROOM. */
static char *twin_in(const char *room, const char *row, struct c2cuda_span span, long unit)
{
    const long begin = span_size(span) ? span.begin : 0;
    const uintptr_t skew = ((uintptr_t)displaced(row, begin) - (uintptr_t)room) % (uintptr_t)unit;

    return displaced(room, (long)skew - begin);
}

/* Vector code may load from anywhere in a page that it has a right to, so the copy has the
   original's pages.  It has its holes too, so that a device is not sent more. */
static bool copy_flat(struct copies *copies, const struct c2cuda_result *result,
                      struct c2cuda_array *array)
{
    const long page = getpagesize();
    const struct row_walk row = {.array = array, .base = array->base};
    const bool is_whole = is_readable(array->base, array->touched);
    const char *room = obtain(copies, span_size(array->touched) + 3 * page, !is_whole);
    char *twin = twin_in(displaced(room, page), array->base, array->touched, page);

    if (!room || !(is_whole ? copy_part(copies, result, &row, twin, array->touched)
                            : copy_parts(copies, result, &row, twin)))
        return false;
    array->base = twin;
    memcpy(result->field, (const void *)&twin, sizeof twin);
    return true;
}

/* Give the CPU code the tables that lead to the COUNT ROWS, as the program's do to its own. */
static bool add_tables(struct copies *copies, const struct c2cuda_result *result, char **rows,
                       long count)
{
    const bool is_nested = result->is_nested;
    const long entry = sizeof *rows, step = result->entry_step;
    const long width = is_nested ? result->columns.last - result->columns.first + 1 : 1;
    const long height = count ? count / width : 0;
    char **table = (char **)obtain(copies, height * step * entry, false);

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

/* The rows are packed, with a page to spare at either end. */
static bool copy_table(struct copies *copies, const struct c2cuda_result *result,
                       struct c2cuda_array *array)
{
    const long count = row_count(array), margin = getpagesize();
    const long pitch = round_up(span_size(array->touched), LINE) + LINE;

    const char *room = obtain(copies, count * pitch + 2 * margin, false);
    char **rows = (char **)obtain(copies, count * (long)sizeof *rows, false);
    if (!room || !rows)
        return false;
    for (struct row_walk row = {.array = array}; row_next(&row);) {
        char *twin = twin_in(room + margin + row.number * pitch, row.base, array->touched, LINE);

        rows[row.number] = twin;
        if (!(is_readable(row.base, array->touched)
                  ? copy_part(copies, result, &row, twin, array->touched)
                  : copy_parts(copies, result, &row, twin)))
            return false;
    }
    array->base = displaced((void *)rows, count ? -array->rows.first * (long)sizeof *rows : 0);
    return add_tables(copies, result, rows, count);
}

/* Copies of a range that is nearly all gaps would take long, and Linux would sooner end the process
   than refuse memory.  Of a range that only bounds the accesses, little may be mapped. */
static bool is_too_large(const struct c2cuda_array *array, double work, double *total)
{
    const double always_fits = 0x1p26, dense_enough = 0x1p30, bytes_per_operation = 64;
    const double widest_search = 0x1p34; /* Looking at each of its pages takes seconds. */
    const double size = (double)span_size(array->touched) * (double)row_count(array);

    if (*total + size <= always_fits) {
        *total += size;
        return false;
    }
    if (size > fmax(widest_search, bytes_per_operation * work))
        return true;
    for (struct row_walk walk = {.array = array}; row_next(&walk);)
        for (struct c2cuda_span rest = array->touched; span_size(rest);) {
            const struct c2cuda_span part = first_readable_part(walk.base, rest);

            *total += (double)span_size(part);
            rest.begin = part.end;
        }
    return *total >
           fmin(fmax(dense_enough, bytes_per_operation * work), process_available_memory() / 4);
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
    double total = 0;

    if (!count)
        return NULL;
    copies->arrays = malloc(size + 1);
    if (!copies->arrays)
        return results;
    call->arrays = memcpy(copies->arrays, call->arrays, size);
    for (int i = 0; i < count; i++)
        if ((results[i].kind == C2CUDA_RESULT_ARRAY &&
             is_too_large(&call->arrays[results[i].number], call->work, &total)) ||
            !copy_result(copies, &results[i]))
            return &results[i];

    copies->sorted = (const struct tract **)calloc((size_t)copies->count + 1, sizeof(void *));
    if (!copies->sorted)
        return results;
    for (long i = 0; i < copies->count; i++)
        if (copies->tracts[i].result->kind != C2CUDA_RESULT_VARIABLE)
            copies->sorted[copies->sorted_count++] = &copies->tracts[i];
    qsort((void *)copies->sorted, (size_t)copies->sorted_count, sizeof(void *), by_address);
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
    for (long low = 0, high = copies->sorted_count; low < high;) {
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
    for (long i = 0; i < copies->mapping_count; i++) {
        if (copies->mappings[i].size)
            munmap(copies->mappings[i].start, copies->mappings[i].size);
        else
            free(copies->mappings[i].start);
    }
    free(copies->tracts);
    free((void *)copies->sorted);
    free(copies->mappings);
    free(copies->arrays);
}
