/* order.h: which operations come before which.

   An operation is carried out when it is queued, but stays pending until the host has waited for
   it.  Two pending ones that touch the same byte, one of them writing, must be ordered. */
#ifndef GPUSIM_ORDER_H
#define GPUSIM_ORDER_H

#include "testsuite/gpusim/machine/footprint.h"

enum {
    MAX_TRACKS = 128,
    DESCRIPTION_SIZE = 160
};

/* A set of operations, closed under what precedes them; empty when zeroed.  Operations are dealt
   onto tracks, on each of which they are ordered, so the set is a number for each track. */
struct clock {
    uint64_t done[MAX_TRACKS];
    unsigned track; /* The one that its owner used last. */
};

void clock_join(struct clock *clock, const struct clock *other);

/* Add an operation, which follows those in CLOCK and those that the host has waited for, to CLOCK.
   It takes over FOOTPRINT.  It is a fault if it conflicts with any other. */
void order_add(struct clock *clock, struct footprint footprint, const char *description);

/* Let the host wait for the operations in CLOCK. */
void order_wait(const struct clock *clock);
bool order_has_waited(const struct clock *clock);

/* It is a fault if a pending operation touches BUFFER, which the function CALLER releases. */
void order_require_idle(const struct buffer *buffer, const char *caller);

#endif
