/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/crew.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/libgomp.h"
#include "runtime/reentry.h"

enum {
    /* About half a millisecond.  To yield sooner may hand a whole time slice to another program. */
    SPINS = 20000,
    YIELDS = 50,
    MEMBER_BITS = 16, /* Of an order.  One with no members dismisses the crew. */
    GROUP_SIZE = 8
};

static unsigned long spins_of(const struct crew *crew)
{
    return crew->is_crowded ? 0 : SPINS;
}

void crew_relax(const struct crew *crew, unsigned long attempts)
{
    if (attempts >= spins_of(crew))
        sched_yield();
#if defined __x86_64__
    else
        __builtin_ia32_pause();
#elif defined __aarch64__
    else
        __asm__ volatile("isb");
#endif
}

static void ring(struct bell *bell, unsigned long value)
{
    bell->value = value;
    if (bell->naps % 2) {
        bell->naps++;
        syscall(SYS_futex, &bell->naps, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

static void nap(struct bell *bell, unsigned long old)
{
    const unsigned naps = atomic_fetch_or(&bell->naps, 1) | 1;

    if (bell->value == old)
        syscall(SYS_futex, &bell->naps, FUTEX_WAIT_PRIVATE, naps, NULL, NULL, 0);
}

/* Return the value of BELL once it is no longer OLD. */
static unsigned long await(const struct crew *crew, struct bell *bell, unsigned long old)
{
    for (unsigned long attempts = 0;; attempts++) {
        const unsigned long value = atomic_load_explicit(&bell->value, memory_order_acquire);

        if (value != old)
            return value;
        if (attempts < spins_of(crew) + YIELDS)
            crew_relax(crew, attempts);
        else
            nap(bell, old);
    }
}

/* Return whether the caller is the last of COUNT threads to reach COUNTER, which starts again. */
static bool is_last(struct counter *counter, long count)
{
    if (count == 1)
        return true;
    if (atomic_fetch_add_explicit(&counter->value, 1, memory_order_acq_rel) < count - 1)
        return false;
    atomic_store_explicit(&counter->value, 0, memory_order_relaxed);
    return true;
}

static void report(struct crew *crew, int worker, int workers, unsigned long order)
{
    const long groups = min_long(divide_up(workers, GROUP_SIZE), CREW_GROUPS);
    const long group = worker % groups;

    if (is_last(&crew->workers_done[group], divide_up(workers - group, groups)) &&
        is_last(&crew->groups_done, groups))
        ring(&crew->finished, order);
}

/* A worker that has no part in a job reads nothing but its order, so nobody waits for it. */
static void serve(void *data)
{
    struct crew *crew = data;
    const int member = omp_get_thread_num();
    unsigned long order = 0;
    fenv_t own_mode;

    HAPPENS_AFTER(&crew->settle);
    reentry_begin(NULL);
    crew->settle(crew->settle_data);
    fegetenv(&own_mode);
    fesetenv(&crew->mode);
    for (;;) {
        order = await(crew, &crew->order, order);
        const int members = (int)(order % (1 << MEMBER_BITS));

        if (!members)
            break;
        if (member < members) {
            crew->job(crew->data, member, members);
            report(crew, member - 1, members - 1, order);
        }
    }
    fesetenv(&own_mode);
    reentry_end();
    HAPPENS_BEFORE(&crew->size);
}

void crew_open(struct crew *crew, int size, bool is_crowded, void (*settle)(const void *data),
               const void *data)
{
    *crew = (struct crew){.is_crowded = is_crowded, .settle = settle, .settle_data = data};
    fegetenv(&crew->mode);
    HAPPENS_BEFORE(&crew->settle);
    GOMP_parallel_start(serve, crew, (unsigned)size);
    crew->size = omp_get_num_threads();
}

/* Give an order to MEMBERS, and return the one before. */
static unsigned long command(struct crew *crew, int members)
{
    const unsigned long last = atomic_load_explicit(&crew->order.value, memory_order_relaxed);

    ring(&crew->order, ((last >> MEMBER_BITS) + 1) << MEMBER_BITS | (unsigned long)members);
    return last;
}

void crew_run(struct crew *crew, int members, crew_job *job, void *data)
{
    crew->job = job;
    crew->data = data;
    const unsigned long last = command(crew, members);
    job(data, 0, members);
    await(crew, &crew->finished, last);
}

void crew_close(struct crew *crew)
{
    command(crew, 0);
    GOMP_parallel_end();
    HAPPENS_AFTER(&crew->size);
}
