/* SPDX-License-Identifier: MIT-0 */
#include "runtime/verify-shadow.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "runtime/process.h"
#include "runtime/util.h"

enum {
    SHEET = 512, /* The bytes of a page here. */
    LEAST_REAL = 4
};

/* What is known of one byte. */
struct mark {
    unsigned step : 26;  /* The number of the last store to it, from 1; or 0. */
    unsigned offset : 4; /* Its place in that store's value. */
    bool has_slack : 1;  /* That value is a real with a slack of its own. */
    bool is_unknown : 1; /* Rounding may have decided its bits. */
};

/* Which iterations of vouched loops have used a byte; 0 for none. */
struct use {
    unsigned changer; /* The last to change its value. */
    unsigned user;    /* The first of its loop to load it, or to store what it held anyway. */
    bool user_stores;
    char earlier; /* What it held before CHANGER. */
};

struct page {
    uintptr_t number;
    char bytes[SHEET];
    struct mark marks[SHEET];
    struct slack *slacks; /* Null, or one for each LEAST_REAL bytes. */
    struct use *uses;     /* Null, or one for each byte. */
};

static struct page **slot_of(struct page **pages, long room, uintptr_t number)
{
    size_t at = number * 0x9e3779b97f4a7c15U >> 24;

    for (;; at++) {
        struct page **slot = &pages[at & (size_t)(room - 1)];

        if (!*slot || (*slot)->number == number)
            return slot;
    }
}

static struct page *page_at(const struct shadow *shadow, uintptr_t address)
{
    return shadow->pages ? *slot_of(shadow->pages, shadow->page_room, address / SHEET) : NULL;
}

static bool grow(struct shadow *shadow)
{
    const long room = max_long(2 * shadow->page_room, 16);
    struct page **pages = (struct page **)calloc((size_t)room, sizeof(void *));

    if (!pages)
        return false;
    for (long i = 0; i < shadow->page_room; i++)
        if (shadow->pages[i])
            *slot_of(pages, room, shadow->pages[i]->number) = shadow->pages[i];
    free((void *)shadow->pages);
    shadow->pages = pages;
    shadow->page_room = room;
    return true;
}

/* Linux would sooner end the process than refuse memory, so leave as much as the pages may hold. */
static bool may_add_page(const struct shadow *shadow)
{
    const long pages_per_look = 4096;
    const size_t largest = sizeof(struct page) + SHEET / LEAST_REAL * sizeof(struct slack) +
                           SHEET * sizeof(struct use);

    return (shadow->page_count + 1) % pages_per_look ||
           (double)shadow->page_count * (double)largest < process_available_memory();
}

/* Return null if memory runs out. */
static struct page *page_for(struct shadow *shadow, uintptr_t address)
{
    struct page *page = page_at(shadow, address);

    if (page || !may_add_page(shadow) ||
        (2 * shadow->page_count >= shadow->page_room && !grow(shadow)))
        return page;
    page = calloc(1, sizeof *page);
    if (page) {
        page->number = address / SHEET;
        *slot_of(shadow->pages, shadow->page_room, page->number) = page;
        shadow->page_count++;
    }
    return page;
}

/* Values are aligned, and so lie in one page.  Of one that is not, only the first part counts. */
static int bytes_in_page(uintptr_t address, int type)
{
    return (int)min_long(value_bytes(type), SHEET - (long)(address % SHEET));
}

/* Fill BYTES as the call found them.  Return false if they have had no value. */
static bool read_underneath(const struct tract *tract, const char *address, int size, char *bytes)
{
    if ((uintptr_t)address >= SHADOW_STORAGE) {
        memset(bytes, 0, (size_t)size);
        return false;
    }
    memcpy(bytes, address, (size_t)size);
    if (tract)
        memcpy(bytes, tract->before + (address - tract->address),
               (size_t)min_long(size, tract->address + tract->size - address));
    return true;
}

static bool holds_whole(const struct shadow *shadow, const struct mark *marks, int type, int size)
{
    for (int i = 0; i < size; i++)
        if (marks[i].step != marks[0].step || marks[i].offset != (unsigned)i)
            return false;
    return marks[0].step && shadow->steps[marks[0].step - 1].type == type;
}

/* Fill BYTES with the value of TYPE at ADDRESS, which lies in TRACT unless that is null. */
static struct slack read_bytes(const struct shadow *shadow, const struct tract *tract,
                               const char *address, int type, char *bytes)
{
    const struct page *page = page_at(shadow, (uintptr_t)address);
    const int at = (int)((uintptr_t)address % SHEET),
              size = bytes_in_page((uintptr_t)address, type);

    if (page && holds_whole(shadow, &page->marks[at], type, size) && size == value_bytes(type)) {
        memcpy(bytes, &page->bytes[at], (size_t)size);
        return page->marks[at].has_slack
                   ? page->slacks[at / LEAST_REAL]
                   : (struct slack){.error = page->marks[at].is_unknown ? INFINITY : 0};
    }
    const bool has_value = read_underneath(tract, address, value_bytes(type), bytes);
    bool is_known = page || has_value;
    for (int i = at; page && i < at + size; i++) {
        const struct mark mark = page->marks[i];

        if (mark.step)
            bytes[i - at] = page->bytes[i];
        is_known &= mark.step ? !mark.is_unknown : has_value;
    }
    return (struct slack){.error = is_known ? 0 : INFINITY};
}

static bool is_other(const struct shadow *shadow, unsigned iteration)
{
    return iteration >= shadow->first_iteration && iteration != shadow->iteration;
}

/* Return the uses of the bytes from ADDRESS on, or null if memory runs out. */
static struct use *uses_at(struct shadow *shadow, uintptr_t address)
{
    struct page *page = page_for(shadow, address);

    if (page && !page->uses)
        page->uses = calloc(SHEET, sizeof *page->uses);
    return page && page->uses ? &page->uses[address % SHEET] : NULL;
}

static void note_use(const struct shadow *shadow, struct use *use, bool is_store)
{
    if (use->user < shadow->first_iteration) {
        use->user = shadow->iteration;
        use->user_stores = is_store;
    }
}

/* The current iteration loads the byte at ADDRESS, which another has changed. */
static void note_late_load(struct shadow *shadow, const struct tract *tract, const char *address)
{
    const struct page *page = page_at(shadow, (uintptr_t)address);
    const int own = (int)((uintptr_t)address % SHEET);
    const struct mark mark = page->marks[own];
    const int at = own - (int)mark.offset;
    struct conflict *conflict = &shadow->conflict;

    *conflict = (struct conflict){.store = &shadow->steps[mark.step - 1],
                                  .tract = tract,
                                  .address = address - mark.offset,
                                  .changer = page->uses[own].changer,
                                  .other = shadow->iteration};
    for (int i = 0; i < bytes_in_page((uintptr_t)conflict->address, conflict->store->type); i++) {
        conflict->from[i] = page->uses[at + i].earlier;
        conflict->to[i] = page->bytes[at + i];
    }
}

static bool watch_load(struct shadow *shadow, const struct tract *tract, const char *address,
                       int type)
{
    struct use *uses = uses_at(shadow, (uintptr_t)address);

    for (int i = 0; uses && i < bytes_in_page((uintptr_t)address, type); i++) {
        if (is_other(shadow, uses[i].changer)) {
            note_late_load(shadow, tract, address + i);
            return false;
        }
        note_use(shadow, &uses[i], false);
    }
    return uses != NULL;
}

/* Iterations that store the same value cannot be told from one. */
static bool watch_store(struct shadow *shadow, const struct c2cuda_step *step,
                        const struct tract *tract, const char *address, const char *bytes)
{
    const int size = bytes_in_page((uintptr_t)address, step->type);
    struct use *uses = uses_at(shadow, (uintptr_t)address);
    struct conflict found = {step, tract, address, shadow->iteration, 0, false, {0}, {0}};

    read_bytes(shadow, tract, address, step->type, found.from);
    const bool changes = memcmp(found.from, bytes, (size_t)size) != 0;
    for (int i = 0; uses && i < size; i++) {
        struct use *use = &uses[i];
        const bool was_changed = is_other(shadow, use->changer);

        if (!changes) {
            note_use(shadow, use, true);
        } else if (was_changed || is_other(shadow, use->user)) {
            found.other = was_changed ? use->changer : use->user;
            found.other_stores = was_changed || use->user_stores;
            memcpy(found.to, bytes, (size_t)size);
            shadow->conflict = found;
            return false;
        } else if (use->changer != shadow->iteration) {
            use->changer = shadow->iteration;
            use->earlier = found.from[i];
        }
    }
    return uses != NULL;
}

static bool is_watched(const struct shadow *shadow, const struct tract *tract)
{
    return tract && tract->result->vouched & shadow->loop;
}

bool shadow_load(struct shadow *shadow, const struct c2cuda_step *step, const char *address,
                 struct value *value)
{
    const struct tract *tract = tract_at(shadow->copies, address);
    char bytes[LARGEST_VALUE];
    const struct slack slack = read_bytes(shadow, tract, address, step->type, bytes);

    *value = value_read(step->type, bytes);
    value->slack = slack;
    value->slack.regroups |= tract && tract->result->may_regroup;
    return !is_watched(shadow, tract) || watch_load(shadow, tract, address, step->type);
}

bool shadow_store(struct shadow *shadow, const struct c2cuda_step *step, const char *address,
                  const struct value *value)
{
    const struct tract *tract = shadow->loop ? tract_at(shadow->copies, address) : NULL;
    const struct slack *slack = &value->slack;
    const bool has_slack = step->type & SCRIPT_REAL && (slack->error != 0 || slack->is_product);
    const int at = (int)((uintptr_t)address % SHEET);
    struct page *page = page_for(shadow, (uintptr_t)address);
    char bytes[LARGEST_VALUE];

    value_write(step->type, value, bytes);
    if (!page || (is_watched(shadow, tract) && !watch_store(shadow, step, tract, address, bytes)))
        return false;
    if (has_slack && !page->slacks)
        page->slacks = malloc(SHEET / LEAST_REAL * sizeof *page->slacks);
    if (has_slack && !page->slacks)
        return false;
    if (has_slack)
        page->slacks[at / LEAST_REAL] = *slack;

    struct mark mark = {(unsigned)(step - shadow->steps + 1), 0, has_slack, slack->error != 0};
    for (int i = 0, size = bytes_in_page((uintptr_t)address, step->type); i < size; i++) {
        page->bytes[at + i] = bytes[i];
        page->marks[at + i] = mark;
        mark.offset++;
    }
    return true;
}

struct last_store shadow_last_store(const struct shadow *shadow, const char *address)
{
    const struct page *page = page_at(shadow, (uintptr_t)address);
    const int at = (int)((uintptr_t)address % SHEET);

    if (!page || !page->marks[at].step)
        return (struct last_store){0};
    const struct mark mark = page->marks[at];
    return (struct last_store){&shadow->steps[mark.step - 1], address - mark.offset,
                               mark.has_slack ? page->slacks[(at - mark.offset) / LEAST_REAL].error
                               : mark.is_unknown ? INFINITY
                                                 : 0};
}

void shadow_free(struct shadow *shadow)
{
    for (long i = 0; i < shadow->page_room; i++) {
        if (shadow->pages[i]) {
            free(shadow->pages[i]->slacks);
            free(shadow->pages[i]->uses);
            free(shadow->pages[i]);
        }
    }
    free((void *)shadow->pages);
}
