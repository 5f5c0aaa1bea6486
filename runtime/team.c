/* SPDX-License-Identifier: MIT-0 */
#define _GNU_SOURCE
#include "runtime/team.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "runtime/call.h"
#include "runtime/libgomp.h"
#include "runtime/policy.h"
#include "runtime/probe.h"
#include "runtime/process.h"
#include "runtime/profile.h"
#include "runtime/roster.h"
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
    int size;    /* Of its last team, which libgomp keeps for another of that size. */
    bool spare;  /* The system has room for one more, just now. */
    bool created_after_fork;
    bool has_key;
    pthread_key_t key; /* It has libgomp wait for the workers when their leader ends. */
    int processors;
    double work; /* Of all its leader's calls so far. */
    /* The WORK at which to ask the system again: for the PROCESSORS, and for threads it refused. */
    double known_until, refused_until;
    struct roster *roster;
    struct placement placement;
};

/* The threads of one call. */
struct team {
    int limit;    /* 0 until a kernel wants threads. */
    int reserved; /* Of the busy threads. */
    int ready;    /* Those of them that it has, with the leader.  If over 1, the crew is open. */
    int leader_processor;
    struct crew crew;
};

static _Thread_local struct pool pool;

/* Threads at work for all callers, when they lead teams. */
static atomic_int busy_threads;

/* The program has teams of its own, which libgomp keeps, with their threadprivate variables, only
   as long as no smaller one comes between. */
static atomic_bool keeps_teams_whole;

/* Held from a probe until the threads exist, lest two leaders count on the same room. */
static pthread_mutex_t growth_lock = PTHREAD_MUTEX_INITIALIZER;

static int processors(void)
{
    if (pool.work >= pool.known_until) {
        pool.processors = omp_get_num_procs();
        pool.known_until = pool.work + POLICY_START_WORK;
    }
    return pool.processors;
}

int team_limit(void)
{
    long limit = min_long(min_long(omp_get_max_threads(), omp_get_thread_limit()), CREW_MOST);

    return (int)(settings.thread_count_given || keeps_teams_whole ? limit
                                                                  : min_long(limit, processors()));
}

void team_keep_whole(void)
{
    keeps_teams_whole = true;
}

const char *team_why_smaller(const struct c2cuda_region *region, double work)
{
    if (omp_get_level() > 0)
        return omp_get_active_level() < omp_get_max_active_levels()
                   ? "OpenMP may start a team inside another"
                   : NULL;
    const int limit = team_limit();

    return region->flags & C2CUDA_REGION_GUESSED && policy_threads(work, limit, false) < limit
               ? "the data decide the work, which may be enough for all of OpenMP's threads"
               : NULL;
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
    const struct call_state *state = call->state;
    struct team *team = state->team;

    if (policy_threads(work, 2, state->named) == 1)
        return 1;
    if (!team->limit)
        team->limit = find_thread_limit(call);
    return policy_threads(work, team->limit, state->named);
}

static void dismiss(struct team *team)
{
    if (team->ready > 1)
        crew_close(&team->crew);
    team->ready = 1;
}

static void drive(struct c2cuda_call *call, void (*driver)(struct c2cuda_call *call))
{
    struct call_state *state = call->state;
    struct team team; /* Its crew is too large to clear for a small call. */

    team.limit = team.reserved = 0;
    team.ready = 1;
    state->team = &team;
    pool.work += call->work * state->weight;
    if (state->named)
        pool.known_until = 0;
    driver(call);
    dismiss(&team);
    if (team.reserved)
        atomic_fetch_sub_explicit(&busy_threads, team.reserved, memory_order_relaxed);
    state->team = NULL;
}

struct guest {
    struct c2cuda_call *call;
    void (*driver)(struct c2cuda_call *call);
};

static void *host_after_fork(void *data)
{
    const struct guest *guest = data;

    process_block_signals(NULL);
    pool.created_after_fork = true;
    drive(guest->call, guest->driver);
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

    if (limit == 1 || (!state->named && call->work < forked_work_per_thread * limit))
        return false;
    if (pthread_create(&thread, NULL, host_after_fork, &guest) != 0) {
        profile_reason(call->region, "the system refused more threads");
        return false;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancellation, NULL);
    return true;
}

void team_host(struct c2cuda_call *call, void (*driver)(struct c2cuda_call *call))
{
    if (!process_forked() || !host_on_new_thread((struct guest){call, driver}))
        drive(call, driver);
}

/* Return how many of WANTED threads there can be.  libgomp exits if it cannot create one. */
static int grow_pool(struct c2cuda_call *call, int wanted)
{
    int missing = wanted - 1 - pool.workers;

    if (missing > 0 && pool.work >= pool.refused_until) {
        int spare = wanted == processors() && !omp_get_proc_bind();
        int granted = probe_threads(missing + spare);

        pool.spare = granted > missing;
        granted -= pool.spare;
        pool.workers += granted;
        /* What a probe left for the program is not taken later. */
        if (granted < missing)
            pool.refused_until = granted ? INFINITY : 2 * pool.work + 1;
    }
    if (pool.workers < wanted - 1)
        profile_reason(call->region, "the system refused more threads");
    return (int)min_long(wanted, pool.workers + 1);
}

/* Return whether the placement has changed, for a team of SIZE that is led from PROCESSOR. */
static bool update_placement(struct placement *placement, int size, int processor)
{
    static atomic_ulong generations;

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

static void place_worker(const void *data)
{
    const struct placement *placement = data;
    static _Thread_local bool signals_blocked;
    static _Thread_local unsigned long generation;

    if (!signals_blocked)
        process_block_signals(NULL);
    signals_blocked = true;
    if (generation != placement->generation)
        sched_setaffinity(0, sizeof placement->allowed, &placement->allowed);
    generation = placement->generation;
}

static void settle_worker(const void *data)
{
    const struct pool *leader = data;

    roster_join(leader->roster);
    place_worker(&leader->placement);
}

/* Linux may queue a new worker on its leader's processor, where it waits for milliseconds while
   libgomp has the leader spin for it.  libgomp sleeps instead when there are more threads than
   processors, so SIZE threads start with a spare one, which the next team ends. */
static void start_workers(struct crew *crew, int size)
{
    crew_open(crew, size + 1, true, place_worker, &pool.placement);
    crew_close(crew);
}

/* Open a crew for all the threads that the call DATA has reserved, or as many as there can be, and
   return how many that is.  libgomp exits if it has no memory for a team. */
static int open_crew(void *data)
{
    struct c2cuda_call *call = data;
    struct team *team = ((struct call_state *)call->state)->team;
    const int before = pool.workers, wanted = grow_pool(call, team->reserved);
    /* libgomp ends the workers that a smaller team leaves out, so teams never shrink. */
    const int size = (int)min_long(pool.workers + 1, team->limit);
    const bool has_spare = pool.spare;

    pool.spare = false;
    if (wanted == 1)
        return 1;
    if (!pool.roster || ((size != pool.size || size > before + 1) && !probe_memory(size))) {
        profile_reason(call->region, "the host has too little memory for threads");
        pool.workers = before;
        return 1;
    }
    const bool moved = update_placement(&pool.placement, size, team->leader_processor);
    pool.size = size;
    pool.workers = size - 1;
    if (has_spare)
        start_workers(&team->crew, size);
    crew_open(&team->crew, size,
              settings.waits_passively ||
                  size + busy_threads - team->reserved > settings.processors,
              settle_worker, &pool);
    if (team->crew.size == 1)
        crew_close(&team->crew);
    else if (moved)
        sched_yield(); /* A worker that waits on this processor must run to leave it. */
    return (int)min_long(wanted, team->crew.size);
}

/* Likewise, for a crew that needs new threads. */
static int open_larger_crew(struct c2cuda_call *call)
{
    struct thread_keys keys;
    sigset_t mask;

    probe_keys(&keys);
    process_block_signals(&mask);
    pthread_mutex_lock(&growth_lock);
    const int ready = pool.workers ? open_crew(call) : probe_escort(open_crew, call);
    pthread_mutex_unlock(&growth_lock);
    process_unblock_signals(&mask);
    pool.has_key |= probe_new_key(&keys, &pool.key);
    return ready;
}

static void muster(struct c2cuda_call *call, struct team *team)
{
    pool.roster = roster_call(&pool.workers);
    team->leader_processor = sched_getcpu();
    team->ready = team->reserved > pool.workers + 1 && pool.work >= pool.refused_until
                      ? open_larger_crew(call)
                      : open_crew(call);
}

/* Callers on several threads share the processors, where each would otherwise take them all.
   Return whether TEAM has come any nearer to WANTED. */
static bool reserve_threads(struct team *team, int wanted, bool named)
{
    int busy = atomic_load_explicit(&busy_threads, memory_order_relaxed), more;

    do {
        const long left = team->limit - (busy - team->reserved);

        more = (int)min_long(wanted, max_long(left, 1 + named)) - team->reserved;
    } while (more > 0 && !atomic_compare_exchange_weak(&busy_threads, &busy, busy + more));
    team->reserved += more > 0 ? more : 0;
    return more > 0;
}

int team_gather(struct c2cuda_call *call, int wanted)
{
    const struct call_state *state = call->state;
    struct team *team = state->team;

    if (!state->named && !keeps_teams_whole && wanted > pool.workers + 1)
        wanted = (int)max_long(policy_threads_started(pool.work, wanted), pool.workers + 1);
    const int size = keeps_teams_whole && wanted > 1 ? team->limit : wanted;

    if ((size > team->reserved && reserve_threads(team, size, state->named)) ||
        team->leader_processor != sched_getcpu()) {
        dismiss(team);
        muster(call, team);
    }
    return (int)min_long(wanted, team->ready);
}

void team_run(struct c2cuda_call *call, int members, crew_job *job, void *data)
{
    struct call_state *state = call->state;

    if (members == 1) {
        job(data, 0, 1);
        return;
    }
    state->counts.parallel_launches++;
    crew_run(&state->team->crew, members, job, data);
}

const struct crew *team_crew(const struct c2cuda_call *call)
{
    return &((const struct call_state *)call->state)->team->crew;
}

void team_forget(void)
{
    busy_threads = 0;
    growth_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool.created_after_fork = false;
    if (pool.has_key)
        pthread_setspecific(pool.key, NULL);
}
