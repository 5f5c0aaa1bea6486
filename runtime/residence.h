/* SPDX-License-Identifier: MIT-0 */
/* residence.h: the host memory that a device keeps from one call to the next.

   Spans here are host addresses.  Whatever returns false has failed for want of memory or by a
   fault, and has recorded why.  It has lost nothing, and the residence should then be closed. */
#ifndef C2CUDA_RUNTIME_RESIDENCE_H
#define C2CUDA_RUNTIME_RESIDENCE_H

#include <limits.h>

#include "runtime/channel.h"
#include "runtime/history.h"
#include "runtime/ledger.h"

/* Room on the device for SPAN, with the same low four bits of its addresses. */
struct resident {
    struct c2cuda_span span;
    struct buffer buffer;
    char *shadow; /* An allocation, or null. */
    long grain;   /* Stores to what is doubtful are made of aligned parts of this size. */
    int growths;
    long fetched, fetched_after; /* How many bytes the host has fetched since which call. */
};

enum {
    MOST_STRIPES = 8
};

/* All but CHANNEL starts as zero.  Its region is the last to be called. */
struct residence {
    struct channel *channel;
    long calls;   /* Those that have ended. */
    bool entered; /* By residence_enter. */
    long time_entered;
    int cancellation;
    bool spoiled;               /* The device has results of a call that has not finished. */
    struct resident *residents; /* In ascending order, and apart. */
    long count, room, size;
    /* Boxes with gaps, of which kernels have stored every byte at some time.  Each ascends. */
    struct c2cuda_box stripes[MOST_STRIPES];
    int stripe_count;
    struct ledger ledger;
    struct history history;
    struct call_counts counts; /* Not yet in the profile. */
    long transfers;            /* Those that the host has caused since the last call. */
};

/* The address on the device, and in the shadow, that stands for ADDRESS in RESIDENT. */
device_address resident_address(const struct resident *resident, long address);
char *resident_shadow(const struct resident *resident, long address);

/* Return the first resident that ends after ADDRESS, or the end of the residents. */
struct resident *residence_find(const struct residence *residence, long address);

bool residence_set(struct residence *residence, struct c2cuda_span span, enum standing standing);

/* Enter the device, unless that has been done. */
bool residence_enter(struct residence *residence);
void residence_exit(struct residence *residence);

/* What follows is for a call, which has entered the device. */

/* Have one resident hold all of SPAN.  Residents may move. */
bool residence_cover(struct residence *residence, struct c2cuda_span span);

/* Bring SPAN, which is covered, up to date on the device, and give it a shadow if GRAIN is not 0.
   With PROBES, skip what cannot be read. */
bool residence_supply(struct residence *residence, struct c2cuda_span span, long grain,
                      bool probes);

/* Record that kernels may store to any of SPAN, which was supplied.  What has no shadow they store
   to only within the stripes. */
bool residence_doubt(struct residence *residence, struct c2cuda_span span);

void residence_end_call(struct residence *residence);

/* What follows is for the time between calls, and is followed by residence_exit. */

/* Bring SPAN up to date on the host, which will load from it or store to it. */
bool residence_load(struct residence *residence, struct c2cuda_span span);
bool residence_store(struct residence *residence, struct c2cuda_span span);

/* Whether BOX lies within a stripe. */
bool residence_has_stripe(const struct residence *residence, const struct c2cuda_box *box);

/* The next call stores all of BOX, or if that is null any of SPAN.  Add a stripe for it, or else
   leave nothing striped in SPAN, so that it can be given a shadow. */
bool residence_expect(struct residence *residence, const struct c2cuda_box *box,
                      struct c2cuda_span span);

/* Bring all host memory up to date, and start the history anew. */
bool residence_settle(struct residence *residence);

/* Whether the history has room for SIZE more bytes. */
bool residence_can_remember(const struct residence *residence, long size);

/* Bring all host memory up to date, on the CPU if need be, and release everything. */
void residence_close(struct residence *residence);

#endif
