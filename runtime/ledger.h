/* SPDX-License-Identifier: MIT-0 */
/* ledger.h: for each host address, how the device's copy of that byte stands. */
#ifndef C2CUDA_RUNTIME_LEDGER_H
#define C2CUDA_RUNTIME_LEDGER_H

#include <stdbool.h>

#include "runtime/memory.h"

/* A shadow is a host copy of what the device held when the two last agreed.  Comparing with it
   finds what kernels have stored, where nothing else can tell. */
enum standing {
    STANDING_ABSENT,   /* Only the host has the value. */
    STANDING_SHARED,   /* Both have it. */
    STANDING_SHADOWED, /* Both have it, and so has the shadow. */
    STANDING_STORED,   /* A kernel has stored it. */
    STANDING_STRIPED,  /* Both have it, unless it is in one of the boxes that kernels store. */
    STANDING_DOUBTFUL  /* A kernel has stored it if it differs from the shadow. */
};

static inline bool host_is_stale(enum standing standing)
{
    return standing == STANDING_STORED || standing == STANDING_STRIPED ||
           standing == STANDING_DOUBTFUL;
}

/* How a byte stands once the host has it too. */
static inline enum standing once_fetched(enum standing standing)
{
    if (!host_is_stale(standing))
        return standing;
    return standing == STANDING_DOUBTFUL ? STANDING_SHADOWED : STANDING_SHARED;
}

/* It starts as zeroes, with everything absent. */
struct ledger {
    struct boundary *boundaries;
    long count, room;
};

/* Addresses that stand alike. */
struct stretch {
    struct c2cuda_span span;
    enum standing standing;
};

/* Return the longest stretch at the start of SPAN. */
struct stretch ledger_first(const struct ledger *ledger, struct c2cuda_span span);

/* The body may change the ledger. */
#define FOR_EACH_STRETCH(stretch_, ledger, whole)                                                  \
    for (struct stretch stretch_ = ledger_first(ledger, whole); span_size((stretch_).span);        \
         (stretch_) =                                                                              \
             ledger_first(ledger, (struct c2cuda_span){(stretch_).span.end, (whole).end}))

/* Give all of SPAN the one STANDING.  If memory runs out, change nothing and return false. */
bool ledger_set(struct ledger *ledger, struct c2cuda_span span, enum standing standing);

/* Record that the host has fetched everything. */
void ledger_settle(struct ledger *ledger);

void ledger_free(struct ledger *ledger);

#endif
