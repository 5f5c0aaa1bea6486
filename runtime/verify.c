/* SPDX-License-Identifier: MIT-0 */
#include "runtime/verify.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"
#include "runtime/overlap.h"
#include "runtime/profile.h"
#include "runtime/reentry.h"
#include "runtime/settings.h"
#include "runtime/verify-judge.h"

/* The calls whose original loops this thread is in, innermost first. */
static _Thread_local struct trial *pending;

/* What a caller must find unchanged.  The original loops hold no cancellation point. */
struct caller {
    int error, cancellation;
};

static bool enter(struct caller *caller, struct c2cuda_region *region)
{
    caller->error = errno;
    if (!reentry_begin(region))
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller->cancellation);
    return true;
}

static void leave(const struct caller *caller)
{
    pthread_setcancelstate(caller->cancellation, NULL);
    reentry_end();
    errno = caller->error;
}

static void trial_free(struct trial *trial)
{
    if (!trial)
        return;
    replay_free(&trial->replay);
    copies_free(&trial->copies);
    journal_free(trial->journal);
    free(trial);
}

/* Remove the pending trial that has the argument block SLOTS, and return it, or null. */
static struct trial *take_pending(const char *slots)
{
    struct trial **link = &pending;

    while (*link && (*link)->slots != slots)
        link = &(*link)->next;
    struct trial *trial = *link;
    if (trial)
        *link = trial->next;
    return trial;
}

static void announce(const struct trial *trial)
{
    const struct finding *finding = &trial->finding;
    const struct c2cuda_region *region = trial->region;

    complain("%s:%d: error: %s", finding->file, finding->line, finding->message);
    if (*finding->note)
        complain("%s:%d: note: %s", finding->file, finding->line, finding->note);
    if (trial->script->flags & SCRIPT_VOUCHES && !trial->replay.shadow.conflict.store)
        complain("%s:%d: note: the region rests on its 'independent' clause, but no conflict was "
                 "found in this call",
                 region->file, region->line);
    complain("%s:%d: note: in call %ld of the region in '%s', which keeps its original loops from "
             "now on",
             region->file, region->line, trial->number, region->function);
    profile_reason(trial->region, "at line %d, %s", finding->line, finding->message);
}

/* Silence would pass for agreement. */
static void announce_doubt(const struct trial *trial)
{
    const struct finding *finding = &trial->finding;
    const char *joint = *finding->note ? "; " : "";

    complain("%s:%d: warning: call %ld of the region in '%s' is undecided: %s%s%s", finding->file,
             finding->line, trial->number, trial->region->function, finding->message, joint,
             finding->note);
    profile_reason(trial->region, "call %ld is undecided: at line %d, %s%s%s", trial->number,
                   finding->line, finding->message, joint, finding->note);
}

/* Count and report the finding of TRIAL, and free it.  A region speaks up once. */
static void conclude(struct trial *trial)
{
    struct region_state *state = region_state(trial->region);
    const struct finding *finding = &trial->finding;
    const enum verdict verdict = finding->verdict;

    profile_traffic(trial->region,
                    &(struct call_counts){.verified = verdict == VERDICT_SAME,
                                          .undecided = verdict == VERDICT_UNDECIDED,
                                          .differences = verdict == VERDICT_DIFFERENT});
    if (verdict == VERDICT_DIFFERENT && !atomic_exchange(&state->has_differed, true))
        announce(trial);
    if (verdict == VERDICT_UNDECIDED && !atomic_exchange(&state->was_undecided, true))
        announce_doubt(trial);
    trial_free(trial);
}

/* Count a call of REGION that takes the original loops unverified, and return null. */
static struct trial *pass_over(struct c2cuda_region *region, long undecided)
{
    profile_call(region, C2CUDA_TARGET_SERIAL, &(struct call_counts){.undecided = undecided},
                 profile_clock());
    return NULL;
}

/* Return a trial that has copies of CALL's results, or null. */
static struct trial *trial_new(struct c2cuda_call *call, const struct c2cuda_result *results,
                               int count)
{
    struct c2cuda_region *region = call->region;
    struct region_state *state = region_state(region);

    if (state && state->has_differed) {
        profile_reason(region, "an earlier call has differed from the original loops");
        return pass_over(region, 0);
    }
    const size_t size = (size_t)count * sizeof *results;
    struct trial *trial = state ? calloc(1, sizeof *trial + size) : NULL;
    if (!trial) {
        profile_reason(region, "the host has too little memory to verify a call");
        return pass_over(region, 1);
    }
    memcpy(trial->results, results, size);
    trial->region = region;
    trial->work = call->work;
    trial->number = ++state->trials;
    const struct c2cuda_result *large = copies_make(&trial->copies, call, trial->results, count);
    if (!large)
        return trial;
    trial->finding = (struct finding){VERDICT_UNDECIDED, region->file, region->line, "", ""};
    (void)snprintf(trial->finding.message, sizeof trial->finding.message,
                   "the range of '%s' is too large to copy and verify", large->name);
    conclude(trial);
    return pass_over(region, 0);
}

/* Return the trial of CALL if its parallel code is to run, or null. */
static struct trial *prepare(struct c2cuda_call *call, const struct c2cuda_script *script,
                             const char *slots, const struct c2cuda_result *results, int count)
{
    /* A jump out of the original loops leaves their trial behind. */
    trial_free(take_pending(slots));
    struct trial *trial = trial_new(call, results, count);

    if (!trial)
        return NULL;
    trial->script = script;
    trial->slots = slots;
    trial->target = C2CUDA_TARGET_SERIAL;
    judge_clause(trial);
    if (trial->finding.verdict != VERDICT_DIFFERENT)
        return trial;
    conclude(trial);
    return pass_over(call->region, 0);
}

/* The parallel code of TRIAL has had its turn.  Return whether to wait for the original loops. */
static bool await_original(struct trial *trial)
{
    if (trial->target == C2CUDA_TARGET_SERIAL) {
        trial_free(trial);
        return false;
    }
    copies_collect(&trial->copies);
    judge_output(trial);
    if (trial->finding.verdict == VERDICT_DIFFERENT) {
        conclude(trial);
        return false;
    }
    trial->next = pending;
    pending = trial;
    return true;
}

int verify_call(struct c2cuda_call *call, const struct c2cuda_script *script, const char *slots,
                const struct c2cuda_result *results, int count)
{
    struct caller caller;

    if (!enter(&caller, call->region))
        return C2CUDA_ORIGINAL;
    /* The copies would hide an overlap, which is for run to report. */
    const bool overlaps = overlap_find(call->arrays, call->array_count).kind != OVERLAP_NONE;
    struct trial *trial = overlaps ? NULL : prepare(call, script, slots, results, count);
    leave(&caller);
    if (overlaps)
        return call->runtime->run(call);
    if (!trial)
        return C2CUDA_ORIGINAL;

    call->stay = NULL;
    call->trial = trial;
    call->runtime->run(call);
    trial->error = errno;

    errno = caller.error;
    if (!enter(&caller, NULL))
        return C2CUDA_ORIGINAL;
    const bool is_watched = await_original(trial);
    leave(&caller);
    return is_watched ? C2CUDA_WATCHED : C2CUDA_ORIGINAL;
}

void verify_finish(const char *slots)
{
    struct caller caller;

    if (!pending || !enter(&caller, NULL))
        return;
    struct trial *trial = take_pending(slots);
    if (trial) {
        judge_results(trial, caller.error);
        conclude(trial);
    }
    leave(&caller);
}

enum c2cuda_target verify_target(const struct c2cuda_call *call)
{
    const struct c2cuda_region *region = call->region;
    int cancellation;

    if (!region->on_device)
        return C2CUDA_TARGET_CPU;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    const enum c2cuda_target target = device_choose(region);
    struct device *device = device_of(target);
    const bool has_kernels =
        target == C2CUDA_TARGET_CUDA ? region->cuda_image != NULL : region->opencl_source != NULL;
    const bool suits = has_kernels && !device_admit(device, call) && !device->limits.is_host;
    pthread_setcancelstate(cancellation, NULL);
    return suits ? target : C2CUDA_TARGET_CPU;
}

enum c2cuda_outcome verify_take(const struct c2cuda_call *call, enum c2cuda_target target,
                                struct journal *journal)
{
    struct trial *trial = call->trial;

    trial->target = target;
    trial->journal = journal;
    return C2CUDA_ORIGINAL;
}
