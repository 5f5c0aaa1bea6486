/* SPDX-License-Identifier: MIT-0 */
#include "runtime/call.h"

#include "runtime/journal.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/team.h"
#include "runtime/util.h"

struct region_state *region_state(struct c2cuda_region *region)
{
    struct region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);

    if (state)
        return state;
    process_lock();
    state = region->state;
    if (!state) {
        state = process_keep(sizeof *state + (size_t)region->kernel_count * sizeof *state->kernels);
        if (state)
            state->record = profile_record(region);
        __atomic_store_n(&region->state, state, __ATOMIC_RELEASE);
    }
    process_unlock();
    return state;
}

bool region_is_loaded(const struct c2cuda_region *region)
{
    const struct region_state *state = __atomic_load_n(&region->state, __ATOMIC_ACQUIRE);

    for (int i = 0; state && i < region->kernel_count; i++)
        if (state->kernels[i])
            return true;
    return false;
}

/* Field by field, since clearing the order vector would show in the cost of a small call. */
void call_start(struct call_state *state, bool named)
{
    state->named = named;
    state->is_alone = false;
    state->weight = 1;
    state->team = NULL;
    state->offload = NULL;
    state->journal = NULL;
    state->counts = (struct call_counts){0};
    state->error.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    state->error.present = false;
}

static bool precedes(const long *order, int length, const struct errno_note *note)
{
    for (int i = 0; i < min_long(length, note->length); i++)
        if (order[i] != note->order[i])
            return order[i] < note->order[i];
    return length < note->length;
}

void call_note_errno(struct c2cuda_call *call, int value, const long *order, int length)
{
    struct errno_note *note = &((struct call_state *)call->state)->error;

    pthread_mutex_lock(&note->lock);
    if (!note->present || !precedes(order, length, note)) {
        note->present = true;
        note->value = value;
        note->length = length;
        for (int i = 0; i < length; i++)
            note->order[i] = order[i];
    }
    pthread_mutex_unlock(&note->lock);
}

bool call_open_journal(struct c2cuda_call *call)
{
    const long memory = 128L << 20, least_for_thread = 2L << 20;
    struct call_state *state = call->state;

    if (!call->region->output.words)
        return true;
    const int threads = (int)max_long(call->runtime->threads, team_limit());
    state->journal =
        journal_new(&call->region->output, max_long(memory / threads, least_for_thread), threads);
    if (!state->journal)
        profile_reason(call->region, "the host has too little memory to put off output");
    return state->journal != NULL;
}

long *call_note_output(struct c2cuda_call *call)
{
    const struct call_state *state = call->state;

    return state->journal ? journal_note(state->journal) : state->wasted_record;
}
