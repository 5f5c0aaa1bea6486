/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/profile.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/process.h"
#include "runtime/settings.h"
#include "runtime/util.h"

/* In the order of their first calls. */
static struct record *records;

/* The latest reasons that this thread's call has been counted for. */
static _Thread_local struct {
    const struct reason *reasons[4];
    size_t count;
} given;

static struct record *new_record(const struct c2cuda_region *region)
{
    size_t file_size = strlen(region->file) + 1, function_size = strlen(region->function) + 1;
    struct record *record = process_keep(sizeof *record + file_size + function_size);

    if (!record)
        return NULL;
    record->file = memcpy(record + 1, region->file, file_size);
    record->function = memcpy(record->file + file_size, region->function, function_size);
    record->line = region->line;
    return record;
}

static bool describes(const struct record *record, const struct c2cuda_region *region)
{
    return record->line == region->line && strcmp(record->file, region->file) == 0 &&
           strcmp(record->function, region->function) == 0;
}

struct record *profile_record(const struct c2cuda_region *region)
{
    struct record **link = &records;

    if (!settings.profiling)
        return NULL;
    while (*link && !describes(*link, region))
        link = &(*link)->next;
    if (!*link)
        *link = new_record(region);
    return *link;
}

static struct record *record_of(struct c2cuda_region *region)
{
    const struct region_state *state = settings.profiling && region ? region_state(region) : NULL;

    return state ? state->record : NULL;
}

long profile_clock(void)
{
    return settings.profiling ? nanoseconds() : 0;
}

static void counts_add(struct call_counts *sum, const struct call_counts *more)
{
    sum->parallel_launches += more->parallel_launches;
    sum->bytes_to_device += more->bytes_to_device;
    sum->bytes_from_device += more->bytes_from_device;
    sum->kernel_nanoseconds += more->kernel_nanoseconds;
    sum->transfer_nanoseconds += more->transfer_nanoseconds;
    sum->cpu_nanoseconds += more->cpu_nanoseconds;
    sum->opening_nanoseconds += more->opening_nanoseconds;
    sum->verified += more->verified;
    sum->undecided += more->undecided;
    sum->differences += more->differences;
}

/* What is counted before a device has finished any call waits under C2CUDA_TARGET_AUTO. */
static void note_device(struct record *record, enum c2cuda_target target)
{
    if (record->last_device == C2CUDA_TARGET_AUTO)
        counts_add(&record->totals[target].counts, &record->totals[C2CUDA_TARGET_AUTO].counts);
    record->last_device = target;
}

void profile_call(struct c2cuda_region *region, enum c2cuda_target target,
                  const struct call_counts *counts, long start)
{
    struct record *record = record_of(region);

    if (!record)
        return;
    const long elapsed = profile_clock() - start;
    struct totals *totals = &record->totals[target];
    given.count = 0;
    process_lock();
    record->calls[target]++;
    record->nanoseconds += elapsed;
    counts_add(&record->counts, counts);
    totals->nanoseconds += elapsed;
    counts_add(&totals->counts, counts);
    if (target == C2CUDA_TARGET_CUDA || target == C2CUDA_TARGET_OPENCL)
        note_device(record, target);
    process_unlock();
}

/* The original loops that this thread runs. */
static _Thread_local struct {
    const struct c2cuda_region *region;
    long start;
} original;

void profile_begin_original(const struct c2cuda_region *region)
{
    original.region = region;
    original.start = profile_clock();
}

void profile_end_original(struct c2cuda_region *region)
{
    const long nanoseconds = profile_clock() - original.start;
    struct record *record = original.region == region ? record_of(region) : NULL;

    if (!record)
        return;
    original.region = NULL;
    process_lock();
    record->timed_originals++;
    record->original_nanoseconds += nanoseconds;
    process_unlock();
}

void profile_traffic(struct c2cuda_region *region, const struct call_counts *counts)
{
    struct record *record = record_of(region);

    if (!record)
        return;
    process_lock();
    counts_add(&record->counts, counts);
    counts_add(&record->totals[record->last_device].counts, counts);
    process_unlock();
}

/* Return null if memory runs out. */
static struct reason *find_or_add_reason(struct record *record, const char *text)
{
    struct reason **link = &record->reasons;
    const size_t size = strlen(text) + 1;

    while (*link && strcmp((*link)->text, text) != 0)
        link = &(*link)->next;
    if (*link)
        return *link;
    *link = process_keep(sizeof **link + size);
    if (*link)
        memcpy((*link)->text, text, size);
    return *link;
}

static void count_once(struct reason *reason)
{
    for (size_t i = 0; i < given.count && i < COUNT(given.reasons); i++)
        if (given.reasons[i] == reason)
            return;
    given.reasons[given.count++ % COUNT(given.reasons)] = reason;
    reason->calls++;
}

void profile_reason(struct c2cuda_region *region, const char *format, ...)
{
    struct record *record = record_of(region);
    char text[1024];
    va_list arguments;

    if (!record)
        return;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    process_lock();
    struct reason *reason = find_or_add_reason(record, text);
    if (reason)
        count_once(reason);
    process_unlock();
}

void profile_forget(void)
{
    given.count = 0;
    for (struct record *record = records; record; record = record->next) {
        memset(record->totals, 0, sizeof record->totals);
        memset(record->calls, 0, sizeof record->calls);
        record->nanoseconds = record->timed_originals = record->original_nanoseconds = 0;
        record->counts = (struct call_counts){0};
        record->reasons = NULL;
    }
}

static bool any_calls(void)
{
    for (const struct record *record = records; record; record = record->next)
        if (record_has_calls(record))
            return true;
    return false;
}

static void write_json(const char *path)
{
    char own_path[PATH_MAX + 16];
    struct stat status;

    /* A child leaves its parent's file alone, but may share a terminal or a pipe. */
    if (process_forked() && (stat(path, &status) != 0 || S_ISREG(status.st_mode))) {
        (void)snprintf(own_path, sizeof own_path, "%s.%ld", path, (long)getpid());
        path = own_path;
    }
    FILE *out = fopen(path, "we");
    bool written = out != NULL;
    if (out) {
        report_json(out, records);
        written = !ferror(out);
        written &= fclose(out) == 0;
    }
    if (!written)
        complain("cannot write the profile to %s: %s", path, strerror(errno));
}

/* Through a stream of its own, as the program may have made stderr wide. */
static void write_table(void)
{
    int descriptor = dup(STDERR_FILENO);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");

    if (!out)
        return;
    report_table(out, records);
    (void)fclose(out);
}

/* A destructor runs after the program's exit handlers, which may hold regions too. */
__attribute__((destructor(101))) static void write_profile(void)
{
    if (!settings.profiling)
        return;
    process_lock();
    if (any_calls() || !process_forked()) {
        if (settings.profile_file)
            write_json(settings.profile_file);
        else
            write_table();
    }
    process_unlock();
}
