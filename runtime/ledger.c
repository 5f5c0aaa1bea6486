/* SPDX-License-Identifier: MIT-0 */
/* ledger.c: a sorted array of the addresses at which the standing changes. */
#include "runtime/ledger.h"

#include <string.h>

#include "runtime/util.h"

struct boundary {
    long address;
    enum standing standing; /* From ADDRESS on.  It differs from the one before. */
};

/* Return how many boundaries lie at or below ADDRESS. */
static long count_up_to(const struct ledger *ledger, long address)
{
    long low = 0, high = ledger->count;

    while (low < high) {
        const long middle = (low + high) / 2;

        if (ledger->boundaries[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The standing after the first COUNT boundaries. */
static enum standing standing_after(const struct ledger *ledger, long count)
{
    return count ? ledger->boundaries[count - 1].standing : STANDING_ABSENT;
}

struct stretch ledger_first(const struct ledger *ledger, struct c2cuda_span span)
{
    const long passed = count_up_to(ledger, span.begin);

    if (passed < ledger->count)
        span.end = min_long(span.end, ledger->boundaries[passed].address);
    return (struct stretch){span, standing_after(ledger, passed)};
}

bool ledger_set(struct ledger *ledger, struct c2cuda_span span, enum standing standing)
{
    if (!span_size(span))
        return true;
    struct boundary *all =
        with_room(ledger->boundaries, &ledger->room, ledger->count + 2, sizeof *all);
    if (!all)
        return false;
    ledger->boundaries = all;

    const long kept = count_up_to(ledger, span.begin - 1), resumed = count_up_to(ledger, span.end);
    struct boundary edges[2];
    long count = 0;
    if (standing_after(ledger, kept) != standing)
        edges[count++] = (struct boundary){span.begin, standing};
    if (standing_after(ledger, resumed) != standing)
        edges[count++] = (struct boundary){span.end, standing_after(ledger, resumed)};
    memmove(all + kept + count, all + resumed, (size_t)(ledger->count - resumed) * sizeof *all);
    memcpy(all + kept, edges, (size_t)count * sizeof *all);
    ledger->count += kept + count - resumed;
    return true;
}

void ledger_settle(struct ledger *ledger)
{
    long kept = 0;

    for (long i = 0; i < ledger->count; i++) {
        const struct boundary settled = {ledger->boundaries[i].address,
                                         once_fetched(ledger->boundaries[i].standing)};

        if (settled.standing != standing_after(ledger, kept))
            ledger->boundaries[kept++] = settled;
    }
    ledger->count = kept;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->boundaries);
}
