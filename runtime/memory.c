/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/host.h"

enum {
    POPULATE_READ = 22 /* MADV_POPULATE_READ, which older headers lack. */
};

/* Linux copies the new signal mask in before it looks at the request, here an invalid one.  So
   the call changes nothing, and no sandbox forbids it. */
static bool page_readable(uintptr_t address)
{
    const long invalid_request = -1, mask_size = 8;

    return address >= PAGE &&
           syscall(SYS_rt_sigprocmask, invalid_request, address - address % PAGE, NULL,
                   mask_size) != 0 &&
           errno == EINVAL;
}

static bool populate(uintptr_t first_page, uintptr_t end)
{
    return syscall(SYS_madvise, first_page, end - first_page, POPULATE_READ) == 0;
}

/* Old kernels refuse the advice, and emulators accept it without looking. */
static bool populate_is_reliable(void)
{
    static atomic_int verdict; /* 0 at first, then 1 or -1. */

    if (!verdict)
        verdict = !populate(0, PAGE) && errno == ENOMEM ? 1 : -1;
    return verdict > 0;
}

static bool range_readable(uintptr_t begin, uintptr_t end)
{
    uintptr_t page = begin - begin % PAGE;

    if (end - page > PAGE && populate_is_reliable() && populate(page, end))
        return true;
    while (page < end && page_readable(page))
        page += PAGE;
    return page >= end;
}

int memory_readable(const void *address, long size)
{
    uintptr_t begin = (uintptr_t)address, end = begin + (uintptr_t)size;

    if (size <= 0)
        return true;
    if (begin < PAGE || end < begin)
        return false;
    int saved_errno = errno;
    bool readable = range_readable(begin, end);
    errno = saved_errno;
    return readable;
}

/* Return the first offset in SPAN whose page's readability is not READABLE, or SPAN's end. */
static long skip_pages(const char *base, struct c2cuda_span span, bool readable)
{
    while (span.begin < span.end) {
        uintptr_t address = (uintptr_t)base + (uintptr_t)span.begin;

        if (page_readable(address) != readable)
            return span.begin;
        span.begin += (long)(PAGE - address % PAGE);
    }
    return span.end;
}

struct c2cuda_span first_readable_part(const char *base, struct c2cuda_span span)
{
    if (memory_readable(host_pointer((long)base + span.begin), span_size(span)))
        return span;
    span.begin = skip_pages(base, span, false);
    span.end = skip_pages(base, span, true);
    return span;
}

struct c2cuda_span box_span(const struct c2cuda_box *box)
{
    struct c2cuda_span span = {box->start, box->start + box->run};

    for (int d = 0; d < box->rank; d++) {
        if (box->count[d] <= 0 || box->run <= 0)
            return (struct c2cuda_span){0, 0};
        span.end += (box->count[d] - 1) * box->stride[d];
    }
    return span;
}

struct c2cuda_box box_merge_runs(const struct c2cuda_box *box)
{
    struct c2cuda_box merged = *box;

    for (int d = 0; d < merged.rank;) {
        if (merged.count[d] > 1 && merged.stride[d] > merged.run) {
            d++;
            continue;
        }
        merged.run += (merged.count[d] - 1) * merged.stride[d];
        merged.rank--;
        for (; d < merged.rank; d++) {
            merged.count[d] = merged.count[d + 1];
            merged.stride[d] = merged.stride[d + 1];
        }
        d = 0;
    }
    return merged;
}

bool box_is_contiguous(const struct c2cuda_box *box)
{
    return box_merge_runs(box).rank == 0;
}

double box_size(const struct c2cuda_box *box)
{
    if (!span_size(box_span(box)))
        return 0;
    const struct c2cuda_box merged = box_merge_runs(box);
    double size = (double)merged.run;
    for (int d = 0; d < merged.rank; d++)
        size *= (double)merged.count[d];
    return size;
}

bool box_ascends(const struct c2cuda_box *box)
{
    long size = box->run;

    for (int d = box->rank - 1; d >= 0; d--) {
        if (box->stride[d] < size)
            return false;
        size += (box->count[d] - 1) * box->stride[d];
    }
    return true;
}

bool box_equal(const struct c2cuda_box *a, const struct c2cuda_box *b)
{
    const size_t size = (size_t)a->rank * sizeof(long);

    return a->start == b->start && a->run == b->run && a->rank == b->rank &&
           memcmp(a->count, b->count, size) == 0 && memcmp(a->stride, b->stride, size) == 0;
}

bool box_next_plane(const struct c2cuda_box *box, struct box_walk *walk)
{
    for (int d = box->rank - 2; d >= 0; d--) {
        if (++walk->index[d] < box->count[d]) {
            walk->offset += box->stride[d];
            return true;
        }
        walk->offset -= (box->count[d] - 1) * box->stride[d];
        walk->index[d] = 0;
    }
    return false;
}

bool box_contains(const struct c2cuda_box *outer, const struct c2cuda_box *inner)
{
    long offset = inner->start - outer->start;

    if (offset < 0 || inner->rank != outer->rank)
        return false;
    for (int d = 0; d < outer->rank; offset %= outer->stride[d++])
        if (inner->stride[d] != outer->stride[d] ||
            offset / outer->stride[d] + inner->count[d] > outer->count[d])
            return false;
    return offset + inner->run <= outer->run;
}

void box_copy_part(const struct c2cuda_box *box, struct c2cuda_span span, char *to,
                   const char *from)
{
    const long rows = box->rank ? box->count[box->rank - 1] : 1;
    const long pitch = box->rank ? box->stride[box->rank - 1] : box->run;
    struct box_walk walk = {.offset = box->start};

    do
        for (long row = max_long(span.begin - walk.offset, 0) / pitch;
             row < rows && walk.offset + row * pitch < span.end; row++) {
            const long begin = walk.offset + row * pitch;
            const struct c2cuda_span part =
                span_common(span, (struct c2cuda_span){begin, begin + box->run});

            if (span_size(part))
                memcpy(to + (part.begin - span.begin), from + (part.begin - span.begin),
                       (size_t)span_size(part));
        }
    while (walk.offset < span.end && box_next_plane(box, &walk));
}

struct rows_copy {
    char *to;
    const char *from;
    long to_pitch, from_pitch, width;
};

/* Bytes are counted as if the rows lay end to end. */
static void copy_bytes(void *data, long first, long last)
{
    const struct rows_copy *copy = data;

    for (long row = first / copy->width, column = first % copy->width; first <= last;
         row++, column = 0) {
        const long size = min_long(copy->width - column, last + 1 - first);

        memcpy(copy->to + row * copy->to_pitch + column,
               copy->from + row * copy->from_pitch + column, (size_t)size);
        first += size;
    }
}

void copy_rows(char *to, long to_pitch, const char *from, long from_pitch, long width, long rows)
{
    host_stream(copy_bytes, &(struct rows_copy){to, from, to_pitch, from_pitch, width},
                width * rows, 1);
}

struct masked_copy {
    char *to;
    const char *from, *mask;
    long grain;
};

static void copy_marked(void *data, long first, long last)
{
    const struct masked_copy *copy = data;
    const long grain = copy->grain;

    for (long begin = first; begin <= last; begin++) {
        if (!copy->mask[begin])
            continue;
        const long length = (long)strnlen(copy->mask + begin, (size_t)(last + 1 - begin));
        memcpy(copy->to + begin * grain, copy->from + begin * grain, (size_t)(length * grain));
        begin += length;
    }
}

void mask_store(const char *mask, long count, long grain, char *to, const char *from)
{
    host_stream(copy_marked, &(struct masked_copy){to, from, mask, grain}, count, grain);
}

/* Inlined with a constant GRAIN, so that each comparison and store is one instruction. */
static inline __attribute__((always_inline)) void
store_changed_grains(char *to, const char *from, const char *reference, long size, size_t grain)
{
    for (size_t i = 0; i < (size_t)size; i += grain)
        if (memcmp(from + i, reference + i, grain) != 0)
            memcpy(to + i, from + i, grain);
}

void store_changes(char *to, const char *from, const char *reference, long size, long grain)
{
    const long head = min_long((long)(-(uintptr_t)to % (uintptr_t)grain), size);
    const long body = grain < 4 ? 0 : (size - head) / grain * grain, tail = head + body;

    store_changed_grains(to, from, reference, head, 1);
    if (grain == 4)
        store_changed_grains(to + head, from + head, reference + head, body, 4);
    else
        store_changed_grains(to + head, from + head, reference + head, body, 8);
    store_changed_grains(to + tail, from + tail, reference + tail, size - tail, 1);
}
