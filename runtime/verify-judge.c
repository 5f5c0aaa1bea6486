/* SPDX-License-Identifier: MIT-0 */
#include "runtime/verify-judge.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define HAS_ONE_THREAD __libc_single_threaded
#else
#define HAS_ONE_THREAD false
#endif

#include "runtime/memory.h"
#include "runtime/settings.h"
#include "runtime/verify-name.h"

static const char failed_replay[] = "its replay ran out of memory or divided by zero";

static const char *text_of(const struct trial *trial, const struct c2cuda_step *step)
{
    return step ? trial->script->text + step->text : "";
}

static bool is_settled(const struct trial *trial)
{
    return trial->finding.verdict == VERDICT_DIFFERENT;
}

/* Record VERDICT at STEP, or at the region if that is null.  Return whether it is news. */
__attribute__((format(printf, 4, 5))) static bool find(struct trial *trial, enum verdict verdict,
                                                       const struct c2cuda_step *step,
                                                       const char *format, ...)
{
    struct finding *finding = &trial->finding;
    const bool is_placed = step && step->line;
    va_list arguments;

    if (verdict <= finding->verdict)
        return false;
    *finding =
        (struct finding){.verdict = verdict,
                         .file = is_placed ? trial->script->text + step->file : trial->region->file,
                         .line = is_placed ? step->line : trial->region->line};
    va_start(arguments, format);
    (void)vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    return true;
}

__attribute__((format(printf, 2, 3))) static void note(struct trial *trial, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(trial->finding.note, sizeof trial->finding.note, format, arguments);
    va_end(arguments);
}

static struct text iteration_name(const struct trial *trial, unsigned iteration)
{
    const struct vouched_loop *loop = &trial->replay.loop;
    const long count = iteration - trial->replay.shadow.first_iteration;
    const char *counter = text_of(trial, loop->step);
    struct text name = {""};

    if (*counter)
        text_add(&name, "%s = %ld", counter, loop->first + count * loop->stride);
    else
        text_add(&name, "%ld", count);
    return name;
}

/* The first of the SIZE bytes' bits in which A and B differ, or the number of those bits. */
static int first_different_bit(const char *a, const char *b, int size)
{
    for (int i = 0; i < size; i++)
        if (a[i] != b[i])
            return i * CHAR_BIT + __builtin_ctz((unsigned char)(a[i] ^ b[i]));
    return size * CHAR_BIT;
}

/* The value of ELEMENT where BYTES are stored over it at START. */
static struct text value_after(const struct element *element, const char *start, const char *bytes,
                               int size)
{
    char own[LARGEST_VALUE] = "";

    for (int i = 0; i < script_size(element->type); i++) {
        const long at = element->address + i - start;

        if (at >= 0 && at < size)
            own[i] = bytes[at];
    }
    return element_value(element, own);
}

static void find_conflict(struct trial *trial)
{
    const struct conflict *c = &trial->replay.shadow.conflict;
    const int size = value_bytes(c->store->type);
    const int bit = first_different_bit(c->from, c->to, size) % (size * CHAR_BIT);
    const struct element element = element_at(c->tract, c->address + bit / CHAR_BIT, bit % CHAR_BIT,
                                              c->address, c->store->type, text_of(trial, c->store));

    if (find(trial, VERDICT_DIFFERENT, c->store,
             "iteration %s %s '%s', which iteration %s changes from %s to %s",
             iteration_name(trial, c->other).chars, c->other_stores ? "stores to" : "reads",
             element.name.chars, iteration_name(trial, c->changer).chars,
             value_after(&element, c->address, c->from, size).chars,
             value_after(&element, c->address, c->to, size).chars))
        note(trial, "so the 'independent' clause is false for the loop at line %d",
             trial->replay.loop.step->line);
}

static bool has_vendors_library(const struct trial *trial)
{
    return trial->script->flags & SCRIPT_VENDOR &&
           (trial->target == C2CUDA_TARGET_CUDA || trial->target == C2CUDA_TARGET_OPENCL);
}

/* See to it that TRIAL has a replay that suits its target.  Return whether that is complete. */
static bool replay(struct trial *trial)
{
    const bool is_vendors = has_vendors_library(trial);

    if (!trial->replay.script || trial->replay.is_vendors != is_vendors) {
        replay_free(&trial->replay);
        replay_run(&trial->replay, trial->script, trial->slots, &trial->copies, is_vendors);
    }
    if (trial->replay.shadow.conflict.store)
        find_conflict(trial);
    else if (!trial->replay.is_complete)
        find(trial, VERDICT_UNDECIDED, NULL, "%s", failed_replay);
    return trial->replay.is_complete;
}

void judge_clause(struct trial *trial)
{
    if (trial->script->flags & SCRIPT_VOUCHES)
        replay(trial);
}

/* A difference that nothing else explains may come from a branch that went the other way. */
static enum verdict unless_forked(const struct trial *trial, bool may_round)
{
    return trial->replay.fork && may_round ? VERDICT_UNDECIDED : VERDICT_DIFFERENT;
}

/* OURS and THEIRS have TYPE, and rounding may put them ERROR apart. */
static enum verdict judge_values(const struct trial *trial, int type, const struct value *ours,
                                 const struct value *theirs, double error, bool may_round)
{
    const long double a = value_real(type, ours), b = value_real(type, theirs);
    const bool is_loose = type & SCRIPT_REAL && trial->script->flags & SCRIPT_LOOSE;

    if (type & SCRIPT_REAL
            ? (isnan(a) && isnan(b)) || (a == b && (is_loose || signbit(a) == signbit(b)))
            : ours->integer == theirs->integer)
        return VERDICT_SAME;
    if (isinf(error) || (is_loose && !isfinite(b)))
        return VERDICT_UNDECIDED;
    if (error == 0 || !(fabsl(a - b) <= error))
        return unless_forked(trial, may_round);
    /* Bounds can grow far faster than errors do, and then say nothing. */
    return fabsl(a - b) <= sqrt(value_epsilon(type)) * fmaxl(trial->replay.scale, fabsl(b))
               ? VERDICT_SAME
               : VERDICT_UNDECIDED;
}

static void note_rounding(struct trial *trial, double error)
{
    const struct c2cuda_step *fork = trial->replay.fork;

    if (!is_settled(trial) && fork)
        note(trial, "rounding may decide what line %d does", fork->line);
    else if (isinf(error))
        note(trial, "its rounding has no bound");
    else if (error != 0)
        note(trial, "rounding explains a difference of at most %.3g", error);
}

static bool lies_in(const struct tract *tract, const char *address, int size)
{
    return address >= tract->address && address + size <= tract->address + tract->size;
}

/* Where the parallel run has the byte at ADDRESS. */
static const char *ours_at(const struct tract *tract, const char *address)
{
    return tract->after + (address - tract->address);
}

/* Find an element with a different value that has bits in the byte at ADDRESS, where LAST is or
   stands for the store.  There is none if the bits are padding, or those of two NaNs. */
static bool find_element(const struct trial *trial, const struct tract *tract, const char *address,
                         struct last_store last, int type, struct element *element)
{
    const char *layout = text_of(trial, last.step);

    for (int bit = 0; bit < CHAR_BIT; bit++) {
        if (!((*address ^ *ours_at(tract, address)) >> bit & 1))
            continue;
        *element = element_at(tract, address, bit, last.address, type, layout);
        /* The lifter moves a structure with bit-fields or a union as unsigned integers. */
        if (element->is_padding && !(type & (SCRIPT_SIGNED | SCRIPT_REAL)))
            continue;
        if (!lies_in(tract, element->address, value_bytes(element->type))) {
            *element = (struct element){.name = element->name, .address = address, .type = 1};
            return true;
        }
        if (element->bits)
            return true;
        const struct value ours = value_read(element->type, ours_at(tract, element->address));
        const struct value theirs = value_read(element->type, element->address);
        return judge_values(trial, element->type, &ours, &theirs, 0, false) != VERDICT_SAME;
    }
    return false;
}

static bool find_difference(struct trial *trial, enum verdict verdict, const struct tract *tract,
                            const struct c2cuda_step *step, const struct element *element)
{
    return find(trial, verdict, step, "'%s' is %s on %s, but %s in the original loops",
                element->name.chars, element_value(element, ours_at(tract, element->address)).chars,
                target_name(trial->target), element_value(element, element->address).chars);
}

/* The byte at ADDRESS differs, and the replay has stored LAST there, a value of TYPE. */
static void judge_stored(struct trial *trial, const struct tract *tract, const char *address,
                         struct last_store last, int type)
{
    const bool may_round = tract->result->may_round;
    enum verdict verdict = unless_forked(trial, may_round);
    struct element element;

    if (lies_in(tract, last.address, value_bytes(type))) {
        const struct value ours = value_read(type, ours_at(tract, last.address));
        const struct value theirs = value_read(type, last.address);

        verdict = judge_values(trial, type, &ours, &theirs, last.error, may_round);
    }
    if (verdict > trial->finding.verdict &&
        find_element(trial, tract, address, last, type, &element) &&
        find_difference(trial, verdict, tract, last.step, &element))
        note_rounding(trial, last.error);
}

/* The first store of the replay to a tract, and the last byte that it stores there. */
struct stores {
    bool is_known;
    struct last_store first;
    const char *last;
};

static struct stores stores_to(const struct trial *trial, const struct tract *tract)
{
    const struct shadow *shadow = &trial->replay.shadow;
    struct stores stores = {.is_known = true, .last = tract->address + tract->size - 1};

    for (long i = 0; i < tract->size && !stores.first.step; i++)
        stores.first = shadow_last_store(shadow, tract->address + i);
    while (stores.first.step && !shadow_last_store(shadow, stores.last).step)
        stores.last--;
    return stores;
}

/* The byte at ADDRESS differs, though the replay has not stored to it.  If only the program's has
   changed, that may be another thread's doing, or it may not belong to the array at all. */
static void judge_unstored(struct trial *trial, const struct tract *tract, const char *address,
                           struct stores stores)
{
    const bool is_stray = *ours_at(tract, address) != tract->before[address - tract->address];
    const bool is_cell = tract->result->kind == C2CUDA_RESULT_CELL;
    const struct c2cuda_step *model = stores.first.step;
    const enum verdict verdict = is_stray || HAS_ONE_THREAD
                                     ? unless_forked(trial, tract->result->may_round)
                                     : VERDICT_UNDECIDED;
    const int type = is_cell ? tract->result->type : model ? model->type : 1;
    const long skew = labs(address - tract->address) % script_size(type);
    struct element element;

    if (!is_stray && !is_cell &&
        (!model || address < stores.first.address || address > stores.last))
        return;
    if (verdict <= trial->finding.verdict ||
        !find_element(trial, tract, address, (struct last_store){model, address - skew, 0}, type,
                      &element) ||
        (!is_stray && (element.is_padding || element.is_guess)))
        return;
    find_difference(trial, verdict, tract, NULL, &element);
    if (is_stray || HAS_ONE_THREAD)
        note_rounding(trial, 0);
    else
        note(trial, "another thread may have stored it");
}

static void judge_variable(struct trial *trial, const struct tract *tract, const char *address)
{
    const struct c2cuda_result *result = tract->result;
    const struct last_store last = {trial->replay.assignments[result->number], tract->address,
                                    trial->replay.registers[result->number].slack.error};

    /* Otherwise it is still uninitialised. */
    if (last.step)
        judge_stored(trial, tract, address, last, result->type);
}

/* The byte at ADDRESS differs, and the replay has failed.  The element says more than that. */
static void judge_unexplained(struct trial *trial, const struct tract *tract, const char *address)
{
    const int type = tract->result->type ? tract->result->type : 1;
    const struct last_store last = {NULL, address - (address - tract->address) % script_size(type),
                                    0};
    struct element element;

    if (is_settled(trial) || !find_element(trial, tract, address, last, type, &element))
        return;
    trial->finding.verdict = VERDICT_SAME;
    find_difference(trial, VERDICT_UNDECIDED, tract, NULL, &element);
    note(trial, "%s", failed_replay);
    trial->is_unexplained = true;
}

/* The first offset in SPAN at which TRACT differs, or the end of SPAN. */
static long next_difference(const struct tract *tract, struct c2cuda_span span)
{
    const long chunk = 256;

    while (span.end - span.begin >= chunk &&
           tract->after[span.begin] == tract->address[span.begin] &&
           memcmp(tract->after + span.begin, tract->address + span.begin, (size_t)chunk) == 0)
        span.begin += chunk;
    while (span.begin < span.end && tract->after[span.begin] == tract->address[span.begin])
        span.begin++;
    return span.begin;
}

/* The greatest distance between the reals of SPAN in the two runs, as a share of the largest. */
static double relative_distance(const struct tract *tract, struct c2cuda_span span)
{
    const int type = tract->result->type, size = value_bytes(type);
    long double farthest = 0, largest = 0;

    for (long at = span.begin; at + size <= span.end; at += script_size(type)) {
        const struct value ours = value_read(type, tract->after + at);
        const struct value theirs = value_read(type, tract->address + at);
        const long double a = value_real(type, &ours), b = value_real(type, &theirs);

        if (isfinite(a) && isfinite(b)) {
            farthest = fmaxl(farthest, fabsl(a - b));
            largest = fmaxl(largest, fabsl(b));
        } else if (a != b && !(isnan(a) && isnan(b))) {
            return INFINITY;
        }
    }
    return largest > 0 ? (double)(farthest / largest) : INFINITY;
}

/* A replay of a long call takes minutes, which differences that look like rounding are not worth.
   Return whether those of SPAN have been left undecided for that reason. */
static bool spares_replay(struct trial *trial, const struct tract *tract, struct c2cuda_span span)
{
    const double long_work = 1e8;
    const struct c2cuda_result *result = tract->result;
    const bool has_liberty =
        trial->script->flags & (SCRIPT_FUSES | SCRIPT_LOOSE | SCRIPT_REGROUPS) ||
        has_vendors_library(trial) || result->may_regroup;

    if (trial->work < long_work || trial->replay.script || !has_liberty || !result->may_round ||
        !(result->type & SCRIPT_REAL) || next_difference(tract, span) == span.end)
        return false;
    const double distance = relative_distance(tract, span);
    if (distance > pow(value_epsilon(result->type), 2.0 / 3))
        return false;
    if (find(trial, VERDICT_UNDECIDED, NULL, "'%s' differs by %.1e of its largest value",
             result->name, distance))
        note(trial, "the call is too long to replay");
    return true;
}

static void judge_span(struct trial *trial, const struct tract *tract, struct c2cuda_span span)
{
    struct stores stores = {0};

    for (; (span.begin = next_difference(tract, span)) < span.end && !is_settled(trial) &&
           !trial->is_unexplained;
         span.begin++) {
        const char *address = tract->address + span.begin;
        const bool is_replayed = replay(trial);
        const struct last_store last = shadow_last_store(&trial->replay.shadow, address);

        if (!is_replayed) {
            judge_unexplained(trial, tract, address);
        } else if (tract->result->kind == C2CUDA_RESULT_VARIABLE) {
            judge_variable(trial, tract, address);
        } else if (last.step) {
            judge_stored(trial, tract, address, last, last.step->type);
        } else {
            stores = stores.is_known ? stores : stores_to(trial, tract);
            judge_unstored(trial, tract, address, stores);
        }
    }
}

/* A range that only bounds the stores may have lost pages since it was copied. */
static void judge_tract(struct trial *trial, const struct tract *tract)
{
    const bool is_whole = memory_readable(tract->address, tract->size);

    for (struct c2cuda_span rest = {0, tract->size}; span_size(rest);) {
        const struct c2cuda_span part = is_whole ? rest : first_readable_part(tract->address, rest);

        if (!spares_replay(trial, tract, part))
            judge_span(trial, tract, part);
        rest.begin = part.end;
    }
}

static struct text error_name(int error)
{
    struct text name = {""};

    if (error == EDOM || error == ERANGE)
        text_add(&name, "%s", error == EDOM ? "EDOM" : "ERANGE");
    else
        text_add(&name, "%d", error);
    return name;
}

/* Output may set errno too, and only the original's is made. */
static void judge_errno(struct trial *trial, int error)
{
    if (error == trial->error || !(trial->region->flags & C2CUDA_REGION_RAISES_ERRORS) ||
        trial->script->flags & SCRIPT_PRINTS || is_settled(trial) || !replay(trial))
        return;
    if (find(trial, trial->replay.doubts_errno ? VERDICT_UNDECIDED : unless_forked(trial, true),
             NULL, "'errno' is %s on %s, but %s in the original loops",
             error_name(trial->error).chars, target_name(trial->target), error_name(error).chars))
        note_rounding(trial, 0);
}

/* The call that ends the replay, and with it the program, or null. */
static const struct c2cuda_step *failure_of(const struct replay *replay)
{
    const struct c2cuda_step *last =
        replay->output_count ? replay->output[replay->output_count - 1].step : NULL;

    return last && last->op == SCRIPT_FAIL ? last : NULL;
}

void judge_results(struct trial *trial, int error)
{
    const struct c2cuda_step *failure = failure_of(&trial->replay);

    if (failure) {
        if (find(trial, unless_forked(trial, true), failure,
                 "'%s' is called on %s, but not in the original loops", text_of(trial, failure),
                 target_name(trial->target)))
            note_rounding(trial, 0);
        return;
    }
    for (long i = 0; i < trial->copies.count && !is_settled(trial); i++)
        judge_tract(trial, &trial->copies.tracts[i]);
    judge_errno(trial, error);
}

/* A walk through the replay's output beside the journal. */
struct reading {
    struct trial *trial;
    long next, calls;
    bool is_over;
};

/* The step that makes the replay's next call, or null. */
static const struct c2cuda_step *next_call(const struct reading *reading)
{
    const struct replay *replay = &reading->trial->replay;

    for (long i = reading->next; i < replay->output_count; i++)
        if (replay->output[i].step->op != SCRIPT_ARGUMENT)
            return replay->output[i].step;
    return NULL;
}

static void find_other_calls(struct reading *reading, const struct c2cuda_step *call)
{
    struct trial *trial = reading->trial;

    if (find(trial, unless_forked(trial, true), call,
             "after %ld calls that print, the calls on %s part from those of the original loops",
             reading->calls, target_name(trial->target)))
        note_rounding(trial, 0);
    reading->is_over = true;
}

static void judge_argument(struct reading *reading, const struct c2cuda_step *call, long position,
                           const struct printed *theirs, const long *words)
{
    struct trial *trial = reading->trial;
    const struct element element = {.type = theirs->step->type};
    const struct value ours = value_read(element.type, words);
    const double error = theirs->value.slack.error;
    const enum verdict verdict =
        judge_values(trial, element.type, &ours, &theirs->value, error, true);
    char bytes[LARGEST_VALUE];

    if (verdict <= trial->finding.verdict)
        return;
    value_write(element.type, &theirs->value, bytes);
    find(trial, verdict, call,
         "after %ld calls that print, argument %ld of '%s' is %s on %s, but %s in the original "
         "loops",
         reading->calls, position, text_of(trial, call),
         element_value(&element, (const char *)words).chars, target_name(trial->target),
         element_value(&element, bytes).chars);
    note_rounding(trial, error);
}

/* A record has its time, the number of its place, the function's address and the arguments. */
static void judge_record(const void *data, const long *record)
{
    struct reading *reading = *(struct reading *const *)data;
    const struct printed *output = reading->trial->replay.output;
    const long *words = record + reading->trial->region->output.order + 1;

    if (reading->is_over)
        return;
    const struct c2cuda_step *call = next_call(reading);
    if (!call || output[reading->next++].value.integer != *words++) {
        find_other_calls(reading, call);
        return;
    }
    for (long position = 1; output[reading->next].step != call; position++) {
        const struct printed *argument = &output[reading->next++];

        judge_argument(reading, call, position, argument, words);
        words += divide_up(script_size(argument->step->type), sizeof *words);
    }
    reading->next++;
    reading->calls++;
    reading->is_over = call->op == SCRIPT_FAIL || is_settled(reading->trial);
}

void judge_output(struct trial *trial)
{
    struct reading reading = {.trial = trial};

    if ((journal_is_empty(trial->journal) && !(trial->script->flags & SCRIPT_PRINTS)) ||
        !replay(trial))
        return;
    journal_read(trial->journal, judge_record, (const void *)&(struct reading *){&reading});
    const struct c2cuda_step *missed = reading.is_over ? NULL : next_call(&reading);
    if (missed)
        find_other_calls(&reading, missed);
}
