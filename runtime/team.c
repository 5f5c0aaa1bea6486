/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/team.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "runtime/call.h"
#include "runtime/libgomp.h"
#include "runtime/policy.h"
#include "runtime/probe.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/settings.h"
#include "runtime/util.h"

/* In the child of a fork each call pays for new threads, so it needs this much work for each. */
static const double forked_work_per_thread = 2e6;

/* Where workers may run: wherever their leader may, but for the processor that it is on.  Left to
   itself, Linux often wakes a worker beside its leader while another processor idles. */
struct placement {
    unsigned long generation; /* Changes with ALLOWED.  0 leaves the workers alone. */
    int leader_processor;
    cpu_set_t allowed;
};

/* libgomp keeps a pool of workers for each thread that leads teams. */
struct pool {
    int workers; /* Those known to be in it. */
    bool full;   /* The system refused more. */
    bool spare;  /* The system has room for one more, just now. */
    bool created_after_fork;
    struct placement placement;
};

struct team {
    team_job *job;
    void *data;
    int wanted;
    femode_t mode;
    const struct placement *placement;
    bool moved; /* The placement is new. */
};

static _Thread_local struct pool pool;

/* Threads at work for all callers, when they lead teams. */
static atomic_int busy_threads;

int team_limit(void)
{
    long limit = min_long(omp_get_max_threads(), omp_get_thread_limit());

    return (int)(settings.thread_count_given ? limit : min_long(limit, omp_get_num_procs()));
}

static int find_thread_limit(struct c2cuda_call *call)
{
    if (omp_get_level() > 0) {
        profile_reason(call->region, "one thread runs a call from inside an OpenMP region");
        return 1;
    }
    if (process_forked() && !pool.created_after_fork) {
        profile_reason(call->region, "one thread runs a small call in the child of a fork");
        return 1;
    }
    return team_limit();
}

int team_size(struct c2cuda_call *call, double work)
{
    struct call_state *state = call->state;

    if (policy_threads(work, 2, state->named) == 1)
        return 1;
    if (!state->thread_limit)
        state->thread_limit = find_thread_limit(call);
    return policy_threads(work, state->thread_limit, state->named);
}

struct guest {
    struct c2cuda_call *call;
    void (*driver)(struct c2cuda_call *call);
};

static void *host_after_fork(void *data)
{
    const struct guest *guest = data;

    pool.created_after_fork = true;
    guest->driver(guest->call);
    return NULL;
}

/* The pool of a thread that forked lists workers that the child lacks, and libgomp would wait for
   them for ever.  A new thread has a new pool. */
static bool host_on_new_thread(struct guest guest)
{
    const struct c2cuda_call *call = guest.call;
    const struct call_state *state = call->state;
    int limit = omp_get_level() > 0 ? 1 : team_limit();
    pthread_t thread;
    int cancellation;

    if (limit == 1 || (!state->named && call->work < forked_work_per_thread * limit) ||
        pthread_create(&thread, NULL, host_after_fork, &guest) != 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancellation, NULL);
    return true;
}

void team_host(struct c2cuda_call *call, void (*driver)(struct c2cuda_call *call))
{
    if (!process_forked() || !host_on_new_thread((struct guest){call, driver}))
        driver(call);
}

/* Return how many of WANTED threads there can be.  libgomp exits if it cannot create one. */
static int grow_pool(struct c2cuda_call *call, int wanted)
{
    int missing = wanted - 1 - pool.workers;

    if (missing > 0 && !pool.full) {
        int spare = wanted == omp_get_num_procs() && !omp_get_proc_bind();
        int granted = probe_threads(missing + spare);

        pool.spare = granted > missing;
        granted -= pool.spare;
        pool.workers += granted;
        pool.full = granted < missing;
    }
    if (pool.workers < wanted - 1)
        profile_reason(call->region, "the system refused more threads");
    return (int)min_long(wanted, pool.workers + 1);
}

/* Return whether the placement for a team of SIZE has changed. */
static bool update_placement(struct placement *placement, int size)
{
    static atomic_ulong generations;
    int processor = sched_getcpu();

    if (processor < 0 || (placement->generation && processor == placement->leader_processor) ||
        omp_get_proc_bind() != 0 ||
        sched_getaffinity(0, sizeof placement->allowed, &placement->allowed) != 0)
        return false;
    if (CPU_COUNT(&placement->allowed) >= size)
        CPU_CLR(processor, &placement->allowed);
    placement->leader_processor = processor;
    placement->generation = ++generations;
    return true;
}

/* A program that blocks a signal does not expect another thread to take it.  Faults and the
   profiler's ticks belong to the thread that they arise in. */
static void block_signals(void)
{
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT(own); i++)
        sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

static void settle_worker(const struct placement *placement)
{
    static _Thread_local bool signals_blocked;
    static _Thread_local unsigned long generation;

    if (!signals_blocked)
        block_signals();
    signals_blocked = true;
    if (generation != placement->generation)
        sched_setaffinity(0, sizeof placement->allowed, &placement->allowed);
    generation = placement->generation;
}

static void work(const struct team *team, int member, int members)
{
    femode_t own_mode;

    settle_worker(team->placement);
    if (member >= members)
        return;
    fegetmode(&own_mode);
    fesetmode(&team->mode);
    team->job(team->data, member, members);
    fesetmode(&own_mode);
}

/* Linux may queue a new worker on its leader's processor, where it waits for milliseconds while
   libgomp has the leader spin for it.  libgomp sleeps instead when there are more threads than
   processors, so SIZE threads start with a spare one, which the next team ends. */
static void start_workers(const struct placement *placement, int size)
{
#pragma omp parallel num_threads(size + 1)
    if (omp_get_thread_num() > 0)
        settle_worker(placement);
}

/* Return the number of threads that took part. */
static int launch(const struct team *team, int size)
{
    int took_part = 1;

#pragma omp parallel num_threads(size)
    {
        int member = omp_get_thread_num();
        int members = (int)min_long(team->wanted, omp_get_num_threads());

        if (member > 0) {
            work(team, member, members);
        } else {
            if (team->moved)
                sched_yield(); /* A worker that waits on this processor must run to leave it. */
            team->job(team->data, 0, members);
            took_part = members;
        }
    }
    return took_part;
}

/* Callers on several threads share the processors, where each would otherwise take them all. */
static int reserve_threads(const struct call_state *state, int wanted)
{
    int others = atomic_fetch_add_explicit(&busy_threads, wanted, memory_order_relaxed);
    int granted = (int)min_long(wanted, max_long(state->thread_limit - others, 1 + state->named));

    if (granted < wanted)
        atomic_fetch_sub_explicit(&busy_threads, wanted - granted, memory_order_relaxed);
    return granted;
}

void team_run(struct c2cuda_call *call, int wanted, team_job *job, void *data)
{
    struct call_state *state = call->state;
    int reserved = reserve_threads(state, wanted);
    struct team team = {.job = job, .data = data, .wanted = grow_pool(call, reserved)};

    if (team.wanted == 1) {
        job(data, 0, 1);
    } else {
        /* libgomp ends the workers that a smaller team leaves out, so teams never shrink. */
        int size = (int)min_long(pool.workers + 1, state->thread_limit);

        pool.workers = size - 1;
        fegetmode(&team.mode);
        team.placement = &pool.placement;
        team.moved = update_placement(&pool.placement, size);
        if (pool.spare)
            start_workers(&pool.placement, size);
        pool.spare = false;
        state->counts.parallel_launches += launch(&team, size) > 1;
    }
    atomic_fetch_sub_explicit(&busy_threads, reserved, memory_order_relaxed);
}

void team_forget(void)
{
    busy_threads = 0;
    pool.created_after_fork = false;
}
