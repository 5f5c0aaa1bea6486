/* SPDX-License-Identifier: MIT-0 */
/* profile.h: C2CUDA_PROFILE.  Everything here does nothing unless it is set. */
#ifndef C2CUDA_RUNTIME_PROFILE_H
#define C2CUDA_RUNTIME_PROFILE_H

#include <stdio.h>

#include "runtime/call.h"

struct reason {
    struct reason *next;
    long calls;
    char text[];
};

/* Of the calls that one target finished, with what other targets did for them before failing. */
struct totals {
    long nanoseconds;
    struct call_counts counts;
};

/* The totals of one region of the source, however many copies of it the program holds. */
struct record {
    struct record *next;
    char *file, *function;
    int line;
    long calls[C2CUDA_TARGET_SERIAL + 1];
    struct totals totals[C2CUDA_TARGET_SERIAL + 1];
    long nanoseconds;               /* Of all targets, */
    struct call_counts counts;      /* like these. */
    enum c2cuda_target last_device; /* It gets the counts between the calls of a stay. */
    long timed_originals, original_nanoseconds; /* Of the serial calls. */
    struct reason *reasons;
};

/* Return the record of REGION, or null.  The caller holds the process lock. */
struct record *profile_record(const struct c2cuda_region *region);

/* Return the time in nanoseconds. */
long profile_clock(void);

/* Count a call that began at START and that TARGET finishes. */
void profile_call(struct c2cuda_region *region, enum c2cuda_target target,
                  const struct call_counts *counts, long start);

/* These stand around the original loops of a call, and add their time to the serial target. */
void profile_begin_original(const struct c2cuda_region *region);
void profile_end_original(struct c2cuda_region *region);

/* Count COUNTS alone, which belong to no one call. */
void profile_traffic(struct c2cuda_region *region, const struct call_counts *counts);

/* Say why a call of REGION did not run where it might have.  REGION may be null.  A reason
   counts once until this thread's next profile_call. */
void profile_reason(struct c2cuda_region *region, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Start from nothing in the child of a fork. */
void profile_forget(void);

/* Print the RECORDS that have calls. */
void report_json(FILE *out, const struct record *records);
void report_table(FILE *out, const struct record *records);

static inline bool record_has_calls(const struct record *record)
{
    for (int target = 0; target <= C2CUDA_TARGET_SERIAL; target++)
        if (record->calls[target])
            return true;
    return false;
}

#endif
