/* SPDX-License-Identifier: MIT-0 */
#include "runtime/rows.h"

#include <string.h>

#include "runtime/memory.h"
#include "runtime/util.h"

enum {
    ENTRY = sizeof(char *)
};

/* A range that only bounds the entries costs a probe for each page, mapped or not. */
bool table_too_long(const struct c2cuda_array *array)
{
    const long farthest = 1L << 56, most_probed = 1L << 26;
    const struct c2cuda_range rows = array->rows;

    return has_table(array) && rows.first <= rows.last &&
           (rows.first < -farthest || rows.last > farthest ||
            (needs_probes(array) && rows.last - rows.first >= most_probed));
}

long row_count(const struct c2cuda_array *array)
{
    if (!has_table(array))
        return 1;
    return array->rows.first <= array->rows.last ? array->rows.last - array->rows.first + 1 : 0;
}

struct c2cuda_span table_span(const struct c2cuda_array *array)
{
    if (!has_table(array) || !row_count(array))
        return (struct c2cuda_span){0, 0};
    return (struct c2cuda_span){array->rows.first * ENTRY, (array->rows.last + 1) * ENTRY};
}

/* Move WALK to the next stretch of entries that can be read, or return false. */
static bool find_readable_entries(struct row_walk *walk)
{
    const struct c2cuda_span table = table_span(walk->array);
    struct c2cuda_span rest = {table.begin + walk->next * ENTRY, table.end};

    while (span_size(rest)) {
        const struct c2cuda_span part =
            needs_probes(walk->array) ? first_readable_part(walk->array->base, rest) : rest;

        walk->next = divide_up(part.begin - table.begin, ENTRY);
        walk->readable_end = (part.end - table.begin) / ENTRY;
        if (walk->next < walk->readable_end)
            return true;
        rest.begin = part.end;
    }
    return false;
}

bool row_next(struct row_walk *walk)
{
    const struct c2cuda_array *array = walk->array;

    if (!has_table(array)) {
        walk->base = array->base;
        return walk->next++ == 0;
    }
    while (walk->next < walk->readable_end || find_readable_entries(walk)) {
        walk->number = walk->next++;
        memcpy((void *)&walk->base, array->base + (array->rows.first + walk->number) * ENTRY,
               ENTRY);
        if (walk->base)
            return true;
    }
    return false;
}
