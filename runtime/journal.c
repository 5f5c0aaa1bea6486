/* SPDX-License-Identifier: MIT-0 */
/* journal.c: each thread fills a log of its own.  A full log is sorted into a file and starts
   again; where that fails it grows instead, and where it cannot grow it is filed early.

   The region has stored results by then, and cannot run again.  So if there is no memory even to
   sort a log, it is dumped into the file as it is, and the whole file is sorted in the end. */
#define _GNU_SOURCE
#include "runtime/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/merge.h"
#include "runtime/settings.h"
#include "runtime/util.h"

enum {
    WINDOW = 32 << 10, /* The bytes that go to or from the file at a time. */
    SPARE_RECORDS = 16
};

struct log {
    alignas(CACHE_PADDING) long *records;
    long count, room;
    struct filed_run *runs; /* What came before RECORDS, in order. */
    long run_count, run_room;
    pthread_t owner;
    struct log *next;
    bool is_allocated; /* It is not among the journal's first. */
    long spare[];      /* It stands in for RECORDS if they cannot be allocated. */
};

struct journal {
    struct c2cuda_output format;
    long memory;
    unsigned long serial; /* No other journal has had it, and it changes when the logs go. */
    pthread_mutex_t lock; /* For what follows. */
    struct log *logs;
    int file; /* Or -1. */
    long file_size;
    bool is_unsorted; /* A log has been dumped. */
    bool has_holes;   /* A write has failed. */
    int first_count, first_used;
    alignas(struct log) char first_logs[];
};

static unsigned long new_serial(void)
{
    static atomic_ulong serials;

    return ++serials;
}

static size_t log_size(const struct c2cuda_output *format)
{
    return sizeof(struct log) +
           (size_t)round_up(SPARE_RECORDS * record_size(format), alignof(struct log));
}

struct journal *journal_new(const struct c2cuda_output *format, long memory, int threads)
{
    struct journal *journal = aligned_alloc(alignof(struct journal),
                                            sizeof *journal + (size_t)threads * log_size(format));

    if (journal)
        *journal = (struct journal){.format = *format,
                                    .memory = memory,
                                    .serial = new_serial(),
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .file = -1,
                                    .first_count = threads};
    return journal;
}

_Noreturn static void lose_output(void)
{
    complain("there is neither memory nor room in TMPDIR for the output of a region; "
             "C2CUDA_TARGET=serial needs none");
    abort();
}

/* Return a file without a name, or -1.  It stays clear of a standard stream that is closed, which
   the region's output would otherwise reach. */
static int open_temporary(void)
{
    const char *folder = secure_getenv("TMPDIR");
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s/c2cuda-XXXXXX", folder && *folder ? folder : "/tmp");
    const int first = mkostemp(path, O_CLOEXEC);
    if (first < 0)
        return -1;
    unlink(path);
    const int file = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    return file;
}

/* Find RUN its place in the file, or return false.  A write beyond the limit raises a signal. */
static bool place_run(struct journal *journal, struct filed_run *run)
{
    struct rlimit limit;

    pthread_mutex_lock(&journal->lock);
    if (journal->file < 0)
        journal->file = open_temporary();
    run->file = journal->file;
    run->offset = journal->file_size;
    const bool fits = run->file >= 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
                      (rlim_t)run->offset + (rlim_t)run->size <= limit.rlim_cur;
    if (fits)
        journal->file_size += run->size;
    pthread_mutex_unlock(&journal->lock);
    return fits;
}

/* Give RUN its place in the file, and write there all of MERGE, or if that is null RUN's window. */
static bool file_run(struct journal *journal, struct merge *merge, struct filed_run *run)
{
    int cancellation;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    const bool has_place = place_run(journal, run);
    const bool done =
        has_place && (merge ? merge_write(merge, run)
                            : write_all(run->file, (char *)run->window, run->size, run->offset));
    pthread_setcancelstate(cancellation, NULL);
    pthread_mutex_lock(&journal->lock);
    journal->has_holes |= has_place && !done;
    journal->is_unsorted |= !merge;
    pthread_mutex_unlock(&journal->lock);
    return done;
}

static bool sort_into_file(struct journal *journal, const struct log *log, struct filed_run *run)
{
    struct merge merge = {.format = &journal->format};

    merge_add_records(&merge, log->records, log->count);
    const bool done = !merge.failed && file_run(journal, &merge, run);
    merge_free(&merge);
    return done;
}

static void dump(struct journal *journal, struct log *log)
{
    struct filed_run run = {.size = log->count * record_size(&journal->format),
                            .window = log->records};

    if (run.size && !file_run(journal, NULL, &run))
        lose_output();
    log->count = 0;
}

/* Empty LOG into the file, or return false with its records as they were. */
static bool spill(struct journal *journal, struct log *log)
{
    const long size = record_size(&journal->format);
    struct filed_run *runs = with_room(log->runs, &log->run_room, log->run_count + 1, sizeof *runs);

    if (!runs)
        return false;
    log->runs = runs;
    struct filed_run run = {.size = log->count * size,
                            .window_size = min_long(divide_up(WINDOW, size), log->count) * size};
    run.window = log->count ? malloc((size_t)run.window_size) : NULL;
    if (!run.window || !sort_into_file(journal, log, &run)) {
        free(run.window);
        return false;
    }
    runs[log->run_count++] = run;
    log->count = 0;
    return true;
}

static bool grow(const struct journal *journal, struct log *log, long count)
{
    long *records =
        with_room(log->records, &log->room, count, (size_t)record_size(&journal->format));

    if (records)
        log->records = records;
    return records != NULL;
}

static void make_room(struct journal *journal, struct log *log)
{
    const int saved_errno = errno;

    if (log->records == log->spare) {
        dump(journal, log);
        log->records = NULL;
        log->room = 0;
    }
    const bool is_full = log->count * record_size(&journal->format) >= journal->memory;
    if (!(is_full && spill(journal, log)) && !grow(journal, log, log->count + 1) &&
        !spill(journal, log))
        dump(journal, log);
    if (!log->room) {
        log->records = log->spare;
        log->room = SPARE_RECORDS;
    }
    errno = saved_errno;
}

/* Return a log for this thread, or null. */
static struct log *add_log(struct journal *journal)
{
    const size_t size = log_size(&journal->format);
    const bool is_allocated = journal->first_used == journal->first_count;
    struct log *log = is_allocated
                          ? aligned_alloc(alignof(struct log), size)
                          : (void *)(journal->first_logs + size * (size_t)journal->first_used++);

    if (log) {
        *log = (struct log){
            .owner = pthread_self(), .next = journal->logs, .is_allocated = is_allocated};
        journal->logs = log;
    }
    return log;
}

/* Return this thread's log, or null. */
static struct log *find_log(struct journal *journal)
{
    const int saved_errno = errno;

    pthread_mutex_lock(&journal->lock);
    struct log *log = journal->logs;
    while (log && !pthread_equal(log->owner, pthread_self()))
        log = log->next;
    if (!log)
        log = add_log(journal);
    pthread_mutex_unlock(&journal->lock);
    errno = saved_errno;
    return log;
}

long *journal_note(struct journal *journal)
{
    static _Thread_local struct {
        unsigned long serial;
        struct log *log;
    } last;

    if (last.serial != journal->serial) {
        last.serial = journal->serial;
        last.log = find_log(journal);
    }
    struct log *log = last.log;
    if (!log)
        lose_output();
    if (log->count == log->room)
        make_room(journal, log);
    return log->records + log->count++ * journal->format.words;
}

long *journal_reserve(struct journal *journal, long count)
{
    struct log *log = find_log(journal);

    if (!log || !grow(journal, log, count))
        return NULL;
    log->count = count;
    return log->records;
}

bool journal_is_empty(const struct journal *journal)
{
    return !journal || !journal->logs;
}

/* Make the calls of MERGE.  ERROR is the errno that they start with, and is returned likewise. */
static int perform_all(struct merge *merge, const void *environment, int error)
{
    errno = error;
    for (const long *record = merge_next(merge); record; record = merge_next(merge))
        merge->format->perform(environment, record);
    if (merge->failed)
        lose_output();
    return errno;
}

/* Likewise for JOURNAL, with no memory.  Each thread's records lie in the file in their order. */
static int perform_from_file(struct journal *journal, const void *environment, int error)
{
    const long size = SPARE_RECORDS * record_size(&journal->format);
    struct cursor cursor;
    struct merge merge = {.format = &journal->format, .heap = &cursor, .room = 1};

    for (struct log *log = journal->logs; log; log = log->next)
        dump(journal, log);
    struct filed_run all = {journal->file, 0, journal->file_size, journal->logs->spare, size};
    struct filed_run spare = all;
    if (journal->has_holes || !place_run(journal, &spare) ||
        !merge_sort_file(&journal->format, &all, spare.offset))
        lose_output();
    merge_add_file(&merge, &all);
    return perform_all(&merge, environment, error);
}

void journal_perform(struct journal *journal, const void *environment)
{
    if (journal_is_empty(journal))
        return;
    struct merge merge = {.format = &journal->format, .failed = journal->is_unsorted};
    int error = errno;

    for (const struct log *log = journal->logs; log && !merge.failed; log = log->next) {
        for (long i = 0; i < log->run_count; i++)
            merge_add_file(&merge, &log->runs[i]);
        merge_add_records(&merge, log->records, log->count);
    }
    error = merge.failed ? perform_from_file(journal, environment, error)
                         : perform_all(&merge, environment, error);
    merge_free(&merge);
    errno = error;
}

void journal_read(struct journal *journal, void (*take)(const void *data, const long *record),
                  const void *data)
{
    if (journal)
        journal->format.perform = take;
    journal_perform(journal, data);
}

void journal_clear(struct journal *journal)
{
    if (journal_is_empty(journal))
        return;
    const int saved_errno = errno;
    while (journal->logs) {
        struct log *log = journal->logs;

        journal->logs = log->next;
        for (long i = 0; i < log->run_count; i++)
            free(log->runs[i].window);
        free(log->runs);
        if (log->records != log->spare)
            free(log->records);
        if (log->is_allocated)
            free(log);
    }
    if (journal->file >= 0)
        close(journal->file);
    journal->file = -1;
    journal->file_size = journal->first_used = 0;
    journal->is_unsorted = journal->has_holes = false;
    journal->serial = new_serial();
    errno = saved_errno;
}

void journal_free(struct journal *journal)
{
    if (!journal)
        return;
    const int saved_errno = errno;
    journal_clear(journal);
    free(journal);
    errno = saved_errno;
}
