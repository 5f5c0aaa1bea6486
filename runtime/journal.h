/* SPDX-License-Identifier: MIT-0 */
/* journal.h: the output that one call has put off.  See struct c2cuda_output. */
#ifndef C2CUDA_RUNTIME_JOURNAL_H
#define C2CUDA_RUNTIME_JOURNAL_H

#include <stdbool.h>

#include "runtime/abi.h"

struct journal;

static inline long record_size(const struct c2cuda_output *format)
{
    return format->words * (long)sizeof(long);
}

/* Return an empty journal, or null.  A thread's records go to a temporary file whenever they fill
   about MEMORY bytes.  The first THREADS can do without any more memory. */
struct journal *journal_new(const struct c2cuda_output *format, long memory, int threads);

/* Return room for this thread's next record.  If there is neither memory nor disk for it, the
   process ends: the region has stored results by then, so its output cannot be made again. */
long *journal_note(struct journal *journal);

/* Return room for COUNT records at once, in a journal that is empty, or null. */
long *journal_reserve(struct journal *journal, long count);

/* JOURNAL may be null in those that follow. */
bool journal_is_empty(const struct journal *journal);

/* Make the calls in order.  Only they change errno. */
void journal_perform(struct journal *journal, const void *environment);

/* Instead, give TAKE each record in that order. */
void journal_read(struct journal *journal, void (*take)(const void *data, const long *record),
                  const void *data);

/* Forget every record.  Errno is kept. */
void journal_clear(struct journal *journal);
void journal_free(struct journal *journal);

#endif
