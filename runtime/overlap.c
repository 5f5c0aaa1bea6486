/* SPDX-License-Identifier: MIT-0 */
/* overlap.c: the rows of an array share their spans, so sorting their bases sorts their intervals
   by both ends.  One pass then compares two arrays, and neighbours suffice within one. */
#include "runtime/overlap.h"

#include <stdint.h>
#include <stdlib.h>

#include "runtime/rows.h"

/* Addresses in ascending order. */
struct bases {
    char *const *at;
    long count;
    char **copy; /* AT, if it was allocated. */
};

/* A span that only bounds the accesses, or a wild row, may pass an end of the address space. */
static __int128 address(const char *base, long offset)
{
    return (__int128)(uintptr_t)base + offset;
}

static bool is_empty(struct c2cuda_span span)
{
    return span.begin >= span.end;
}

static struct bases one_base(char *const *base)
{
    return (struct bases){base, 1, NULL};
}

/* Whether WRITTEN from any of WRITERS meets TOUCHED from any of OTHERS. */
static bool spans_meet(struct bases writers, struct c2cuda_span written, struct bases others,
                       struct c2cuda_span touched)
{
    if (is_empty(written) || is_empty(touched))
        return false;
    for (long i = 0, k = 0; i < writers.count && k < others.count;) {
        if (address(writers.at[i], written.end) <= address(others.at[k], touched.begin))
            i++;
        else if (address(others.at[k], touched.end) <= address(writers.at[i], written.begin))
            k++;
        else
            return true;
    }
    return false;
}

static bool meets_table(const struct c2cuda_array *writer, struct bases rows,
                        const struct c2cuda_array *other)
{
    return has_table(other) && !(other->flags & C2CUDA_ARRAY_APART) &&
           spans_meet(rows, writer->written, one_base(&other->base), table_span(other));
}

static bool rows_conflict(const struct c2cuda_array *array, struct bases rows)
{
    for (long i = 1; i < rows.count; i++) {
        const struct bases lower = one_base(&rows.at[i - 1]), upper = one_base(&rows.at[i]);

        if (spans_meet(lower, array->written, upper, array->touched) ||
            spans_meet(upper, array->written, lower, array->touched))
            return true;
    }
    return meets_table(array, rows, array);
}

/* That a table is apart says nothing of where its entries point. */
static bool rows_are_apart(const struct c2cuda_array *array)
{
    return (array->flags & C2CUDA_ARRAY_APART) && !has_table(array);
}

static bool arrays_conflict(const struct c2cuda_array *writer, struct bases writer_rows,
                            const struct c2cuda_array *other, struct bases other_rows)
{
    return !rows_are_apart(writer) && !rows_are_apart(other) &&
           (spans_meet(writer_rows, writer->written, other_rows, other->touched) ||
            meets_table(writer, writer_rows, other));
}

static bool ascends(char *const *bases, long count)
{
    for (long i = 1; i < count; i++)
        if ((uintptr_t)bases[i] < (uintptr_t)bases[i - 1])
            return false;
    return true;
}

static int compare_bases(const void *a, const void *b)
{
    const uintptr_t left = (uintptr_t) * (char *const *)a, right = (uintptr_t) * (char *const *)b;

    return (left > right) - (left < right);
}

static bool copy_and_sort(const struct c2cuda_array *array, struct bases *out)
{
    char **copy = (char **)malloc((size_t)row_count(array) * sizeof *copy);
    long count = 0;

    if (!copy)
        return false;
    for (struct row_walk walk = {.array = array}; row_next(&walk);)
        copy[count++] = walk.base;
    if (!ascends(copy, count))
        qsort((void *)copy, (size_t)count, sizeof *copy, compare_bases);
    *out = (struct bases){copy, count, copy};
    return true;
}

/* Set *OUT to the rows of ARRAY, or return false.  A table in order serves as it is. */
static bool sort_rows(const struct c2cuda_array *array, struct bases *out)
{
    *out = one_base(&array->base);
    if (!has_table(array))
        return true;
    if (table_too_long(array))
        return false;
    out->count = row_count(array);
    if (!out->count)
        return true;
    out->at = (char *const *)array->base + array->rows.first;
    return (!needs_probes(array) && out->at[0] && ascends(out->at, out->count)) ||
           copy_and_sort(array, out);
}

/* ROWS has those of each of ARRAYS, or is null if none has a table. */
static struct bases rows_of(const struct c2cuda_array *arrays, const struct bases *rows, int index)
{
    return rows ? rows[index] : one_base(&arrays[index].base);
}

static struct overlap first_conflict(const struct c2cuda_array *arrays, const struct bases *rows,
                                     int count)
{
    for (int writer = 0; writer < count; writer++) {
        if (is_empty(arrays[writer].written))
            continue;
        const struct bases own = rows_of(arrays, rows, writer);
        if (rows_conflict(&arrays[writer], own))
            return (struct overlap){OVERLAP_ROWS, writer, writer};
        for (int other = 0; other < count; other++)
            if (other != writer &&
                arrays_conflict(&arrays[writer], own, &arrays[other], rows_of(arrays, rows, other)))
                return (struct overlap){OVERLAP_ARRAYS, writer, other};
    }
    return (struct overlap){OVERLAP_NONE, 0, 0};
}

__attribute__((noinline)) static struct overlap search(const struct c2cuda_array *arrays, int count)
{
    struct bases rows[count + 1];
    int sorted = 0;

    while (sorted < count && sort_rows(&arrays[sorted], &rows[sorted]))
        sorted++;
    const struct overlap found = sorted < count ? (struct overlap){OVERLAP_UNKNOWN, sorted, sorted}
                                                : first_conflict(arrays, rows, sorted);
    for (int i = 0; i < sorted; i++)
        if (rows[i].copy)
            free((void *)rows[i].copy);
    return found;
}

/* The usual call has no table, and its check shows in its time if it is short. */
__attribute__((flatten)) struct overlap overlap_find(const struct c2cuda_array *arrays, int count)
{
    for (int i = 0; i < count; i++)
        if (has_table(&arrays[i]))
            return search(arrays, count);
    return first_conflict(arrays, NULL, count);
}
