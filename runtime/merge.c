/* SPDX-License-Identifier: MIT-0 */
/* merge.c: a heap of runs.  While one run stays ahead, a record costs two comparisons. */
#include "runtime/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/journal.h"
#include "runtime/util.h"

enum {
    WAYS = 8,
    SMALL_WINDOW = 1024
};

static int compare_times(const long *a, const long *b, int order)
{
    for (int i = 0; i < order; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static bool precedes(const struct cursor *a, const struct cursor *b, int order)
{
    const int comparison = compare_times(a->next, b->next, order);

    return comparison ? comparison < 0 : a->rank < b->rank;
}

static void sift_down(struct merge *merge, long parent)
{
    struct cursor *heap = merge->heap;
    const int order = merge->format->order;

    for (long child = 2 * parent + 1; child < merge->count; parent = child, child += child + 1) {
        child += child + 1 < merge->count && precedes(&heap[child + 1], &heap[child], order);
        if (!precedes(&heap[child], &heap[parent], order))
            return;
        const struct cursor later = heap[parent];
        heap[parent] = heap[child];
        heap[child] = later;
    }
}

static void add_cursor(struct merge *merge, struct cursor cursor)
{
    struct cursor *heap = with_room(merge->heap, &merge->room, merge->count + 1, sizeof *heap);

    merge->failed |= !heap;
    if (!heap)
        return;
    cursor.rank = merge->count;
    merge->heap = heap;
    heap[merge->count++] = cursor;
}

void merge_add_records(struct merge *merge, const long *records, long count)
{
    const long words = merge->format->words;
    const long *first = records;

    for (long i = 1; i <= count && !merge->failed; i++) {
        const long *end = records + i * words;

        if (i < count && compare_times(end - words, end, merge->format->order) <= 0)
            continue;
        add_cursor(merge, (struct cursor){.next = first, .end = end});
        first = end;
    }
}

static bool read_all(int file, char *to, long size, long offset)
{
    const int saved_errno = errno;

    for (long done = 0; done < size;) {
        const long got = pread(file, to + done, (size_t)(size - done), offset + done);

        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += max_long(got, 0);
    }
    errno = saved_errno;
    return true;
}

/* Move CURSOR to the next part of its file, or return false. */
static bool refill(struct merge *merge, struct cursor *cursor)
{
    struct filed_run *run = cursor->rest;

    if (!run || !run->size)
        return false;
    const long size = min_long(run->size, run->window_size);
    merge->failed |= !read_all(run->file, (char *)run->window, size, run->offset);
    run->offset += size;
    run->size -= size;
    cursor->next = run->window;
    cursor->end = run->window + size / (long)sizeof(long);
    return !merge->failed;
}

void merge_add_file(struct merge *merge, struct filed_run *run)
{
    struct cursor cursor = {.rest = run};

    if (refill(merge, &cursor))
        add_cursor(merge, cursor);
}

static void advance(struct merge *merge)
{
    struct cursor *first = merge->heap;

    first->next += merge->format->words;
    if (first->next == first->end && !refill(merge, first))
        *first = merge->heap[--merge->count];
    sift_down(merge, 0);
}

const long *merge_next(struct merge *merge)
{
    if (!merge->started)
        for (long i = merge->count / 2 - 1; i >= 0; i--)
            sift_down(merge, i);
    else if (merge->count)
        advance(merge);
    merge->started = true;
    return merge->count && !merge->failed ? merge->heap->next : NULL;
}

bool write_all(int file, const char *from, long size, long offset)
{
    for (long done = 0; done < size;) {
        const long put = pwrite(file, from + done, (size_t)(size - done), offset + done);

        if (put == 0 || (put < 0 && errno != EINTR))
            return false;
        done += max_long(put, 0);
    }
    return true;
}

bool merge_write(struct merge *merge, const struct filed_run *run)
{
    const long size = record_size(merge->format);
    char *window = (char *)run->window;

    for (long done = 0; done < run->size; done += run->window_size) {
        const long part = min_long(run->window_size, run->size - done);

        for (long filled = 0; filled < part; filled += size) {
            const long *record = merge_next(merge);

            if (!record)
                return false;
            memcpy(window + filled, record, (size_t)size);
        }
        if (!write_all(run->file, window, part, run->offset + done))
            return false;
    }
    return true;
}

void merge_free(struct merge *merge)
{
    free(merge->heap);
}

/* FROM is at most WAYS sorted runs of WIDTH bytes.  Merge them to OFFSET in its file. */
static bool merge_parts(const struct c2cuda_output *format, struct filed_run from, long width,
                        long offset)
{
    const long window_size = round_up(SMALL_WINDOW, record_size(format));
    long windows[WAYS + 1][window_size / (long)sizeof(long)];
    struct filed_run parts[WAYS];
    struct cursor heap[WAYS];
    struct merge merge = {.format = format, .heap = heap, .room = WAYS};

    for (long i = 0; i * width < from.size; i++) {
        parts[i] =
            (struct filed_run){from.file, from.offset + i * width,
                               min_long(width, from.size - i * width), windows[i], window_size};
        merge_add_file(&merge, &parts[i]);
    }
    return merge_write(
        &merge, &(struct filed_run){from.file, offset, from.size, windows[WAYS], window_size});
}

bool merge_sort_file(const struct c2cuda_output *format, struct filed_run *run, long spare_offset)
{
    for (long width = record_size(format); width < run->size; width *= WAYS) {
        const long offset = run->offset;

        for (long done = 0; done < run->size; done += WAYS * width) {
            const struct filed_run part = {.file = run->file,
                                           .offset = offset + done,
                                           .size = min_long(WAYS * width, run->size - done)};

            if (!merge_parts(format, part, width, spare_offset + done))
                return false;
        }
        run->offset = spare_offset;
        spare_offset = offset;
    }
    return true;
}
