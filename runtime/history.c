/* SPDX-License-Identifier: MIT-0 */
#include "runtime/history.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/host.h"
#include "runtime/journal.h"
#include "runtime/memory.h"
#include "runtime/team.h"
#include "runtime/util.h"

enum {
    ENVIRONMENT_ALIGNMENT = 64
};

enum event_kind {
    EVENT_CALL,  /* DATA is its environment, and then room for one record of output. */
    EVENT_STORE, /* DATA is the bytes before, and then room for those after. */
    EVENT_FETCH  /* DATA is the bytes before, and then those after. */
};

struct event {
    enum event_kind kind;
    struct event *earlier, *later;
    long footprint;
    union {
        struct {
            char *address;
            long size;
        };
        struct c2cuda_call call;
    };
    alignas(ENVIRONMENT_ALIGNMENT) char data[];
};

static struct event *add_event(struct history *history, enum event_kind kind, long data_size)
{
    const long footprint = round_up((long)sizeof(struct event) + data_size, alignof(struct event));
    struct event *event = aligned_alloc(alignof(struct event), (size_t)footprint);

    if (!event)
        return NULL;
    *event = (struct event){.kind = kind, .earlier = history->last, .footprint = footprint};
    *(history->last ? &history->last->later : &history->first) = event;
    history->last = event;
    history->size += footprint;
    return event;
}

/* Its pages stay untouched unless the calls are repeated. */
static bool reserve_scratch(struct history *history, long size)
{
    if (size >= 0 && size <= history->scratch_size)
        return true;
    void *scratch = host_scratch(size);
    if (!scratch)
        return false;
    free(history->scratch);
    history->scratch = scratch;
    history->scratch_size = size;
    return true;
}

bool history_add_call(struct history *history, const struct c2cuda_call *call)
{
    const long size = call->environment_size + record_size(&call->region->output);
    struct event *event =
        reserve_scratch(history, call->scratch_size) ? add_event(history, EVENT_CALL, size) : NULL;

    if (!event)
        return false;
    event->call = *call;
    event->call.environment =
        memcpy(event->data, call->environment, (size_t)call->environment_size);
    event->call.stay = NULL;
    event->call.arrays = NULL;
    event->call.array_count = 0;
    return true;
}

static struct event *add_change(struct history *history, enum event_kind kind, char *address,
                                long size, const char *before)
{
    struct event *event = add_event(history, kind, 2 * size);

    if (!event)
        return NULL;
    event->address = address;
    event->size = size;
    memmove(event->data, before, (size_t)size);
    return event;
}

bool history_add_store(struct history *history, char *address, long size)
{
    return add_change(history, EVENT_STORE, address, size, address) != NULL;
}

bool history_add_fetch(struct history *history, char *address, long size, const char *before,
                       const char *after)
{
    struct event *event = add_change(history, EVENT_FETCH, address, size, before);

    if (event)
        memcpy(event->data + size, after, (size_t)size);
    return event != NULL;
}

void history_retract(struct history *history)
{
    struct event *event = history->last;

    history->last = event->earlier;
    *(history->last ? &history->last->later : &history->first) = NULL;
    history->size -= event->footprint;
    free(event);
}

/* With every later event undone, memory shows what a store stored. */
static void undo(struct event *event)
{
    char *after = event->data + event->size;

    if (event->kind == EVENT_STORE)
        memcpy(after, event->address, (size_t)event->size);
    store_changes(event->address, event->data, after, event->size, 1);
}

static void repeat_call(const struct history *history, struct event *event)
{
    struct c2cuda_call *call = &event->call;
    struct call_state state;

    call_start(&state, false);
    state.wasted_record = (long *)(event->data + call->environment_size);
    call->state = &state;
    call->scratch = history->scratch;
    *(struct c2cuda_call **)call->environment = call;
    team_host(call, call->region->on_cpu);
    call->state = NULL;
}

void history_repeat(struct history *history)
{
    for (struct event *event = history->last; event; event = event->earlier)
        if (event->kind != EVENT_CALL)
            undo(event);
    for (struct event *event = history->first; event; event = event->later) {
        if (event->kind == EVENT_CALL)
            repeat_call(history, event);
        else if (event->kind == EVENT_STORE)
            store_changes(event->address, event->data + event->size, event->address, event->size,
                          1);
    }
}

void history_clear(struct history *history)
{
    while (history->last)
        history_retract(history);
    free(history->scratch);
    *history = (struct history){0};
}
