/* SPDX-License-Identifier: MIT-0 */
/* residence.c: finding room on the device, and filling it.  fetch.c has the way back. */
#include "runtime/residence.h"

#include <stdint.h>
#include <string.h>

#include "runtime/host.h"
#include "runtime/profile.h"
#include "runtime/util.h"

enum {
    EXACT_GROWTHS = 2, /* After these a resident grows by halves, as for a moving window. */
    LARGEST_GRAIN = 8,
    LARGEST_KEPT_LOAN = 1 << 20,
    LOAN_PATIENCE = 32 /* In calls. */
};

static long padding(struct c2cuda_span span)
{
    return (long)((unsigned long)span.begin % DEVICE_ALIGNMENT);
}

device_address resident_address(const struct resident *resident, long address)
{
    return resident->buffer +
           (device_address)(padding(resident->span) + address - resident->span.begin);
}

char *resident_shadow(const struct resident *resident, long address)
{
    const long begin = resident->span.begin;

    return resident->shadow + ((uintptr_t)begin - (uintptr_t)resident->shadow) % DEVICE_ALIGNMENT +
           (address - begin);
}

struct resident *residence_find(const struct residence *residence, long address)
{
    long low = 0, high = residence->count;

    while (low < high) {
        const long middle = (low + high) / 2;

        if (residence->residents[middle].span.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return residence->residents + low;
}

bool residence_check(struct residence *residence, const char *action, device_status status)
{
    if (status && !residence->failed)
        device_report(residence->device, residence->region, action, status);
    residence->failed |= status != 0;
    return !status;
}

bool residence_out_of_memory(struct residence *residence)
{
    device_report_no_memory(residence->region);
    residence->failed = true;
    return false;
}

bool residence_set(struct residence *residence, struct c2cuda_span span, enum standing standing)
{
    return ledger_set(&residence->ledger, span, standing) || residence_out_of_memory(residence);
}

static bool allocate(struct residence *residence, long size, device_address *out)
{
    device_address address = 0;

    if (!residence_check(residence, "allocate memory",
                         residence->device->backend->allocate((size_t)size, &address)))
        return false;
    *out = address;
    return true;
}

static bool give_shadow(struct residence *residence, struct resident *resident)
{
    if (!resident->shadow)
        resident->shadow = host_allocate(span_size(resident->span) + DEVICE_ALIGNMENT);
    return resident->shadow || residence_out_of_memory(residence);
}

static void release_resident(const struct residence *residence, const struct resident *resident)
{
    residence->device->backend->release(resident->buffer);
    free(resident->shadow);
}

/* Copy what FROM holds into TO, which covers it. */
static bool move_in(struct residence *residence, struct resident *to, const struct resident *from)
{
    const struct c2cuda_span span = from->span;

    to->grain = min_long(to->grain, from->grain);
    if (from->shadow && !give_shadow(residence, to))
        return false;
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (once_fetched(stretch.standing) == STANDING_SHADOWED)
            memcpy(resident_shadow(to, stretch.span.begin),
                   resident_shadow(from, stretch.span.begin), (size_t)span_size(stretch.span));
    return residence_check(residence, "copy on the device",
                           residence->device->backend->copy(resident_address(to, span.begin),
                                                            resident_address(from, span.begin),
                                                            (size_t)span_size(span)));
}

/* Return a resident, with no memory yet, for SPAN and for FIRST up to END, which meet it. */
static struct resident plan_resident(const struct residence *residence, struct c2cuda_span span,
                                     const struct resident *first, const struct resident *end)
{
    struct resident plan = {.span = span, .grain = LARGEST_GRAIN};

    if (first == end)
        return plan;
    const struct c2cuda_span old = {first->span.begin, end[-1].span.end};
    plan.span = (struct c2cuda_span){min_long(span.begin, old.begin), max_long(span.end, old.end)};
    plan.growths = (int)max_long(first->growths, end[-1].growths) + 1;
    const long slack = plan.growths > EXACT_GROWTHS ? span_size(plan.span) / 2 : 0;
    if (span.begin < old.begin)
        plan.span.begin = max_long(span.begin - slack,
                                   first > residence->residents ? first[-1].span.end : LONG_MIN);
    if (span.end > old.end)
        plan.span.end =
            min_long(span.end + slack,
                     end < residence->residents + residence->count ? end->span.begin : LONG_MAX);
    return plan;
}

/* Put one resident for SPAN in the place of FIRST up to END. */
static bool replace(struct residence *residence, struct c2cuda_span span, struct resident *first,
                    struct resident *end)
{
    struct resident made = plan_resident(residence, span, first, end);

    if (!allocate(residence, padding(made.span) + span_size(made.span), &made.buffer))
        return false;
    for (const struct resident *old = first; old < end; old++)
        if (!move_in(residence, &made, old)) {
            release_resident(residence, &made);
            return false;
        }
    for (const struct resident *old = first; old < end; old++) {
        residence->size -= span_size(old->span);
        release_resident(residence, old);
    }
    memmove(first + 1, end, (size_t)(residence->residents + residence->count - end) * sizeof *end);
    *first = made;
    residence->count += 1 - (end - first);
    residence->size += span_size(made.span);
    return true;
}

bool residence_cover(struct residence *residence, struct c2cuda_span span)
{
    if (!span_size(span))
        return true;
    struct resident *all =
        with_room(residence->residents, &residence->room, residence->count + 1, sizeof *all);
    if (!all)
        return residence_out_of_memory(residence);
    residence->residents = all;

    struct resident *first = residence_find(residence, span.begin), *end = first;
    while (end < all + residence->count && end->span.begin < span.end)
        end++;
    return (end > first && first->span.begin <= span.begin && span.end <= first->span.end) ||
           replace(residence, span, first, end);
}

/* What is shadowed goes up from the shadow, so that the two agree even if the range takes in
   memory that another thread is changing. */
static bool upload(struct residence *residence, const struct resident *resident,
                   struct c2cuda_span span, enum standing standing)
{
    const size_t size = (size_t)span_size(span);
    const char *from = host_pointer(span.begin);

    if (!size)
        return true;
    if (standing == STANDING_SHADOWED)
        from = memmove(resident_shadow(resident, span.begin), from, size);
    if (!residence_check(
            residence, "copy to the device",
            residence->device->backend->upload(resident_address(resident, span.begin), from, size)))
        return false;
    residence->counts.bytes_to_device += (long)size;
    return residence_set(residence, span, standing);
}

static bool upload_readable(struct residence *residence, const struct resident *resident,
                            struct c2cuda_span span, enum standing standing)
{
    if (memory_readable(host_pointer(span.begin), span_size(span)))
        return upload(residence, resident, span, standing);
    while (span_size(span)) {
        const struct c2cuda_span part = first_readable_part(NULL, span);

        if (!upload(residence, resident, part, standing))
            return false;
        span.begin = part.end;
    }
    return true;
}

bool residence_supply(struct residence *residence, struct c2cuda_span span, long grain, bool probes)
{
    if (!span_size(span))
        return true;
    struct resident *resident = residence_find(residence, span.begin);
    const enum standing goal = grain ? STANDING_SHADOWED : STANDING_SHARED;

    if (grain && !give_shadow(residence, resident))
        return false;
    if (grain)
        resident->grain = min_long(resident->grain, grain);
    FOR_EACH_STRETCH (stretch, &residence->ledger, span) {
        if (stretch.standing != STANDING_ABSENT && !(grain && stretch.standing == STANDING_SHARED))
            continue;
        if (!(probes ? upload_readable : upload)(residence, resident, stretch.span, goal))
            return false;
    }
    return true;
}

bool residence_doubt(struct residence *residence, struct c2cuda_span span)
{
    FOR_EACH_STRETCH (stretch, &residence->ledger, span)
        if (stretch.standing == STANDING_SHADOWED &&
            !residence_set(residence, stretch.span, STANDING_DOUBTFUL))
            return false;
    return true;
}

bool residence_lend(struct residence *residence, long size, device_address *out)
{
    struct loan *loans = with_room(residence->loans, &residence->loan_room,
                                   residence->loan_count + 1, sizeof *loans);
    long i = 0;

    if (!loans)
        return residence_out_of_memory(residence);
    residence->loans = loans;
    while (i < residence->loan_count &&
           (loans[i].size != size || loans[i].call == residence->calls))
        i++;
    if (i == residence->loan_count) {
        if (!allocate(residence, size, out))
            return false;
        loans[residence->loan_count++].address = *out;
    }
    loans[i] = (struct loan){loans[i].address, size, residence->calls};
    *out = loans[i].address;
    return true;
}

void residence_end_call(struct residence *residence)
{
    long kept = 0;

    for (long i = 0; i < residence->loan_count; i++) {
        const struct loan loan = residence->loans[i];

        if (loan.size <= LARGEST_KEPT_LOAN && residence->calls - loan.call < LOAN_PATIENCE)
            residence->loans[kept++] = loan;
        else
            residence->device->backend->release(loan.address);
    }
    residence->loan_count = kept;
    residence->calls++;
    residence->transfers = 0;
}

/* The original code holds no cancellation point, but a driver does. */
bool residence_enter(struct residence *residence)
{
    if (residence->entered)
        return true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &residence->cancellation);
    residence->entered =
        residence_check(residence, "enter its context", residence->device->backend->enter());
    if (!residence->entered)
        pthread_setcancelstate(residence->cancellation, NULL);
    return residence->entered;
}

void residence_exit(struct residence *residence)
{
    if (!residence->entered)
        return;
    residence->device->backend->leave();
    pthread_setcancelstate(residence->cancellation, NULL);
    residence->entered = false;
}

void residence_close(struct residence *residence)
{
    if ((residence->spoiled || !residence_settle(residence)) && residence->history.first) {
        profile_reason(residence->region,
                       "the CPU repeated calls whose results were on the device");
        history_repeat(&residence->history);
    }
    history_clear(&residence->history);
    residence_enter(residence);
    for (long i = 0; i < residence->count; i++)
        release_resident(residence, &residence->residents[i]);
    for (long i = 0; i < residence->loan_count; i++)
        residence->device->backend->release(residence->loans[i].address);
    free(residence->residents);
    free(residence->loans);
    ledger_free(&residence->ledger);
}
