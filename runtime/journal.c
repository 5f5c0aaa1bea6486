/* SPDX-License-Identifier: MIT-0 */
/* journal.c: each thread fills a log of its own.  A full log is sorted into a file and starts
   again; where that fails it grows instead, and where it cannot grow it is filed early. */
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
    WINDOW = 32 << 10 /* The bytes that go to or from the file at a time. */
};

struct log {
    alignas(CACHE_PADDING) long *records;
    long count, room;
    struct filed_run *runs; /* What came before RECORDS, in order. */
    long run_count, run_room;
    pthread_t owner;
    struct log *next;
};

struct journal {
    struct c2cuda_output format;
    long memory;
    unsigned long serial; /* No other journal has had it, and it changes when the logs go. */
    pthread_mutex_t lock; /* For what follows. */
    struct log *logs;
    int file; /* Or -1. */
    long file_size;
};

static unsigned long new_serial(void)
{
    static atomic_ulong serials;

    return ++serials;
}

struct journal *journal_new(const struct c2cuda_output *format, long memory)
{
    struct journal *journal = malloc(sizeof *journal);

    if (journal)
        *journal = (struct journal){.format = *format,
                                    .memory = memory,
                                    .serial = new_serial(),
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .file = -1};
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

static bool write_all(int file, const char *from, long size, long offset)
{
    for (long done = 0; done < size;) {
        const long put = pwrite(file, from + done, (size_t)(size - done), offset + done);

        if (put == 0 || (put < 0 && errno != EINTR))
            return false;
        done += max_long(put, 0);
    }
    return true;
}

/* Write all of MERGE as RUN, through its window. */
static bool write_run(struct merge *merge, const struct filed_run *run)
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

static bool sort_into_file(struct journal *journal, const struct log *log, struct filed_run *run)
{
    struct merge merge = {.format = &journal->format};
    int cancellation;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    bool done = place_run(journal, run);
    if (done) {
        merge_add_records(&merge, log->records, log->count);
        done = write_run(&merge, run);
    }
    merge_free(&merge);
    pthread_setcancelstate(cancellation, NULL);
    return done;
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
    const bool is_full = log->count * record_size(&journal->format) >= journal->memory;

    if (!(is_full && spill(journal, log)) && !grow(journal, log, log->count + 1) &&
        !spill(journal, log))
        lose_output();
    errno = saved_errno;
}

/* Return this thread's log, or null. */
static struct log *find_log(struct journal *journal)
{
    const int saved_errno = errno;

    pthread_mutex_lock(&journal->lock);
    struct log *log = journal->logs;
    while (log && !pthread_equal(log->owner, pthread_self()))
        log = log->next;
    if (!log) {
        log = aligned_alloc(alignof(struct log), sizeof *log);
        if (log) {
            *log = (struct log){.owner = pthread_self(), .next = journal->logs};
            journal->logs = log;
        }
    }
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

void journal_perform(struct journal *journal, const void *environment)
{
    if (journal_is_empty(journal))
        return;
    struct merge merge = {.format = &journal->format};
    int saved_errno = errno;

    for (const struct log *log = journal->logs; log; log = log->next) {
        for (long i = 0; i < log->run_count; i++)
            merge_add_file(&merge, &log->runs[i]);
        merge_add_records(&merge, log->records, log->count);
    }
    errno = saved_errno;
    for (const long *record = merge_next(&merge); record; record = merge_next(&merge))
        journal->format.perform(environment, record);
    if (merge.failed)
        lose_output();
    saved_errno = errno;
    merge_free(&merge);
    errno = saved_errno;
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
        free(log->records);
        free(log);
    }
    if (journal->file >= 0)
        close(journal->file);
    journal->file = -1;
    journal->file_size = 0;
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
