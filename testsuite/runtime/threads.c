/* threads.c: a program cannot tell that its loops ran on threads.  It needs OMP_NUM_THREADS=3. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/libgomp.h"
#include "runtime/pace.h"
#include "runtime/policy.h"
#include "testsuite/runtime/support.h"

enum {
    THREADS = 3,
    POINTS = 300
};

/* What each point saw. */
struct sample {
    struct c2cuda_call *call;
    bool raises_errors;
    struct point {
        int visits;
        pthread_t thread;
        double third, subnormal;
        long double long_third;
    } points[POINTS];
};

static void narrow(const void *environment, int dimension, struct c2cuda_range *box)
{
    (void)environment;
    box[dimension] = (struct c2cuda_range){0, POINTS - 1};
}

static struct point observe(void)
{
    volatile double one = 1, least_normal = DBL_MIN;

    return (struct point){1, pthread_self(), one / 3, least_normal / 4, (long double)-one / 3};
}

static void run_tile(const void *environment, const struct c2cuda_range *tile)
{
    struct sample *sample = (struct sample *)environment;

    for (long i = tile->first; i <= tile->last; i++) {
        const long order[] = {7, -i};

        CHECK(!sample->points[i].visits);
        sample->points[i] = observe();
        if (sample->raises_errors) {
            sample->call->runtime->note_errno(sample->call, EILSEQ, order, 2);
            sample->call->runtime->note_errno(sample->call, i ? EDOM : ERANGE, order, 2);
        }
    }
    errno = ENOTTY;
}

/* Fill SAMPLE, and return how many threads took part. */
static int take(struct sample *sample, double work, enum c2cuda_target target)
{
    const struct c2cuda_tiling tiling = line_tiling(narrow, run_tile);
    long launches = run_tiling(&tiling, sample, work, target, &sample->call);
    const struct point own = observe();
    int threads = 1;

    for (int i = 0; i < POINTS; i++) {
        const struct point *point = &sample->points[i];

        CHECK(point->visits == 1 && point->third == own.third);
        CHECK(point->subnormal == own.subnormal && point->long_third == own.long_third);
        threads += i && !pthread_equal(point->thread, point[-1].thread);
    }
    CHECK(launches == (threads > 1));
    return threads;
}

static int threads_for(double work, enum c2cuda_target target)
{
    return take(&(struct sample){0}, work, target);
}

static int threads_when_named(void)
{
    return threads_for(1, C2CUDA_TARGET_CPU);
}

static int living_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;

    CHECK(tasks);
    for (const struct dirent *entry = readdir(tasks); entry; entry = readdir(tasks))
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* Nothing joins the spare thread that a team may start with, so it ends in its own time. */
static bool threads_settle_at(int count)
{
    for (int tries = 0; tries < 60000 && living_threads() > count; tries++)
        usleep(1000);
    return living_threads() == count;
}

static void threads_grow_with_work(void)
{
    CHECK(threads_for(C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 1);
    for (int i = 1; i < POLICY_START_WORK / C2CUDA_WORK_PER_THREAD; i++)
        CHECK(threads_for(2 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 1);
    CHECK(living_threads() == 1);
    CHECK(threads_for(2 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 2);
    CHECK(threads_for(1e6, C2CUDA_TARGET_AUTO) == 2);
    CHECK(threads_for(1e7, C2CUDA_TARGET_AUTO) == THREADS);
    CHECK(threads_for(2 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 2);
    CHECK(threads_settle_at(THREADS));
}

static void shares_stay_with_their_threads(void)
{
    static struct sample first, second;

    CHECK(take(&first, 1, C2CUDA_TARGET_CPU) == THREADS);
    CHECK(take(&second, 1, C2CUDA_TARGET_CPU) == THREADS);
    for (int i = 0; i < POINTS; i++)
        CHECK(pthread_equal(first.points[i].thread, second.points[i].thread));
}

static void errno_ends_as_it_would(void)
{
    errno = EXDEV;
    CHECK(threads_when_named() == THREADS && errno == EXDEV);
    CHECK(take(&(struct sample){.raises_errors = true}, 1, C2CUDA_TARGET_CPU) == THREADS);
    CHECK(errno == ERANGE);
}

static void workers_borrow_float_mode(void)
{
    static struct point usual;

    usual = observe();
    CHECK(threads_when_named() == THREADS);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* Flush to zero. */
#endif
    CHECK(observe().third != usual.third);
    CHECK(threads_when_named() == THREADS);
    fesetenv(FE_DFL_ENV);
#pragma omp parallel
    CHECK(observe().third == usual.third && observe().subnormal == usual.subnormal);
}

static void check_in_child(void (*check)(void))
{
    pid_t child = fork();
    int status;

    CHECK(child >= 0);
    if (!child) {
        check();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void check_forked(void)
{
    CHECK(threads_for(3 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 1);
    CHECK(threads_for(1e8, C2CUDA_TARGET_AUTO) == THREADS);
    CHECK(threads_when_named() == THREADS);
}

static void fork_after_a_region(void)
{
    CHECK(threads_when_named() == THREADS);
    check_in_child(check_forked);
    CHECK(threads_when_named() == THREADS);
}

static void inside_openmp(void)
{
#pragma omp parallel
    CHECK(threads_when_named() == 1);
    CHECK(threads_when_named() == THREADS);
}

static void *call_often(void *unused)
{
    for (int round = 0; round < 50; round++) {
        CHECK(threads_when_named() > 1);
        threads_for(1e7, C2CUDA_TARGET_AUTO);
    }
    return unused;
}

static void several_callers(void)
{
    pthread_t callers[4];

    for (size_t i = 0; i < COUNT(callers); i++)
        CHECK(pthread_create(&callers[i], NULL, call_often, NULL) == 0);
    for (size_t i = 0; i < COUNT(callers); i++)
        pthread_join(callers[i], NULL);
    CHECK(threads_for(1e7, C2CUDA_TARGET_AUTO) == THREADS);
}

static void no_threads_to_be_had(void)
{
    const struct rlimit no_new_memory = {0, 0};

    CHECK(threads_for(C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 1);
    CHECK(living_threads() == 1); /* It leaves the heap with room to spare. */
    CHECK(setrlimit(RLIMIT_AS, &no_new_memory) == 0);
    CHECK(threads_when_named() == 1);
}

static void blocked_signals_stay_pending(void)
{
    sigset_t set;
    int taken;

    CHECK(threads_when_named() == THREADS);
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    CHECK(threads_when_named() == THREADS);
    CHECK(sigwait(&set, &taken) == 0 && taken == SIGUSR1);
}

static void workers_avoid_the_caller(void)
{
    static struct sample sample;
    cpu_set_t before, after, worker;

    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    for (int i = 1; i < POLICY_START_WORK / C2CUDA_WORK_PER_THREAD; i++)
        threads_for(2 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO);
    CHECK(take(&sample, 2 * C2CUDA_WORK_PER_THREAD, C2CUDA_TARGET_AUTO) == 2);
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
    CHECK(pthread_getaffinity_np(sample.points[POINTS - 1].thread, sizeof worker, &worker) == 0);
    CPU_AND(&worker, &worker, &before);
    CHECK(CPU_COUNT(&worker) == max_long(CPU_COUNT(&before) - 1, 1));
}

/* A time loop, each of whose steps reads what other threads stored in the one before. */
struct steps {
    int step, values[2][POINTS];
};

static void run_step(const void *environment, const struct c2cuda_range *tile)
{
    struct steps *steps = (struct steps *)environment;

    for (long i = tile->first; i <= tile->last; i++) {
        CHECK(steps->values[steps->step % 2][POINTS - 1 - i] == steps->step);
        steps->values[(steps->step + 1) % 2][i] = steps->step + 1;
    }
}

/* Steps want different numbers of threads, and some come so late that the workers are asleep. */
static void drive_steps(struct c2cuda_call *call)
{
    struct c2cuda_tiling tiling = line_tiling(narrow, run_step);
    const struct call_state *state = call->state;
    struct steps steps = {0};
    long launches = 0;

    for (; steps.step < 2000; steps.step++) {
        const long threads =
            random_between(1, min_long(steps.step / 8 + 1, call->runtime->threads));

        tiling.uneven = (int)random_between(0, 1);
        tiling.size[0] = tiling.multiple[0] = divide_up(POINTS, threads);
        call->runtime->run_tiles(call, &tiling, &steps, PACE_MOST_WORK + 1.0);
        launches += threads > 1;
        CHECK(omp_get_level() == (launches > 0));
        if (steps.step % 200 == 0)
            usleep(5000);
    }
    CHECK(state->counts.parallel_launches == launches);
}

static void one_team_for_all_steps(void)
{
    struct c2cuda_region region = {.on_cpu = drive_steps};
    struct c2cuda_call call = {.runtime = c2cuda_runtime_open(), .region = &region, .work = 1e12};

    CHECK(call.runtime->run(&call) == C2CUDA_DONE && omp_get_level() == 0);
}

static atomic_long tile_signature;

static void sign_tile(const void *environment, const struct c2cuda_range *tile)
{
    (void)environment;
    tile_signature += (tile->first + 1) * (tile->last + 1) * (tile->last + 1);
}

/* These calls run before threads are started, on them, and alone in a trial. */
static void equal_calls_have_equal_tiles(void)
{
    const struct c2cuda_tiling tiling = line_tiling(narrow, sign_tile);
    long first = 0, launches = 0, calls = 0;

    for (; calls < 1000; calls++) {
        tile_signature = 0;
        launches += run_tiling(&tiling, NULL, 1e5, C2CUDA_TARGET_AUTO, NULL);
        first = calls ? first : tile_signature;
        CHECK(tile_signature == first);
    }
    CHECK(launches > 0 && launches < calls - 2 * POLICY_START_WORK / 100000);
}

static atomic_int points_done;

/* The first point is as long as all that lie beyond its own run. */
static void run_lopsided_tile(const void *environment, const struct c2cuda_range *tile)
{
    (void)environment;
    while (tile->first == 0 && points_done < POINTS - 1)
        sched_yield();
    points_done++;
}

static void idle_threads_steal(void)
{
    struct c2cuda_tiling tiling = line_tiling(narrow, run_lopsided_tile);

    tiling.size[0] = 1;
    for (tiling.uneven = 0; tiling.uneven <= 1; tiling.uneven++) {
        points_done = 0;
        CHECK(run_tiling(&tiling, NULL, tiling.uneven ? 1 : 1e8, C2CUDA_TARGET_CPU, NULL) == 1);
        CHECK(points_done == POINTS);
    }
}

static void traps_are_noticed(void)
{
    const struct c2cuda_runtime *runtime = c2cuda_runtime_open();
    const struct c2cuda_region reals = {0}, integers = {.flags = C2CUDA_REGION_NO_FLOATS};

    CHECK(!runtime->may_trap(&reals) && !runtime->may_trap(&integers));
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(0x1e80); /* The trap on subnormal operands, which fenv.h lacks. */
    CHECK(runtime->may_trap(&reals) && !runtime->may_trap(&integers));
#endif
    fesetenv(FE_DFL_ENV);
    if (feenableexcept(FE_INEXACT) >= 0)
        CHECK(runtime->may_trap(&reals) && runtime->may_trap(&integers));
}

static void run_part(void *data, long first, long last)
{
    run_tile(data, &(struct c2cuda_range){first, last});
}

/* Share out the points, and return whether any thread but this one took some. */
static bool is_shared(double work)
{
    struct sample sample = {0};
    const struct point own = observe();
    bool shared = false;

    errno = EXDEV;
    c2cuda_runtime_open()->share(run_part, &sample, POINTS, work, 0);
    CHECK(errno == EXDEV);
    for (int i = 0; i < POINTS; i++) {
        CHECK(sample.points[i].visits == 1 && sample.points[i].third == own.third);
        shared |= !pthread_equal(sample.points[i].thread, own.thread);
    }
    return shared;
}

static void check_sharing_when_forked(void)
{
    CHECK(!is_shared(1e5) && is_shared(1e8));
}

static void entries_share_work(void)
{
    const struct c2cuda_runtime *runtime = c2cuda_runtime_open();

    runtime->share(NULL, NULL, 0, 1e8, 0);
    if (getenv("C2CUDA_TARGET")) {
        CHECK(runtime->threads == 1 && !runtime->is_choosing && !is_shared(1e8));
        return;
    }
    CHECK(runtime->threads == THREADS && runtime->is_choosing && !is_shared(100) && is_shared(1e8));
    fesetround(FE_UPWARD);
    CHECK(is_shared(1e8));
    check_in_child(check_sharing_when_forked);
#pragma omp parallel
    CHECK(!is_shared(1e8));
}

static void use_scratch(struct c2cuda_call *call)
{
    CHECK((unsigned long)call->scratch % 64 == 0);
    memset(call->scratch, 1, (size_t)call->scratch_size);
    ++*(int *)call->environment;
}

static void entries_borrow_memory(void)
{
    const struct c2cuda_runtime *runtime = c2cuda_runtime_open();
    struct c2cuda_region region = {.preferred = C2CUDA_TARGET_CPU, .on_cpu = use_scratch};
    int runs = 0;
    struct c2cuda_call call = {
        .runtime = runtime, .region = &region, .environment = &runs, .scratch_size = 1000};

    errno = EXDEV;
    for (long size = 1; size < 1L << 27; size *= 8192) {
        char *memory = runtime->allocate(size);

        CHECK(memory && !memory[0] && !memory[size - 1]);
        memory[0] = 1;
        runtime->release(memory);
    }
    runtime->release(NULL);
    CHECK(!runtime->allocate(LONG_MAX) && !runtime->allocate(-1));
    CHECK(runtime->run(&call) == C2CUDA_DONE && runs == 1);
    call.scratch_size = LONG_MAX;
    CHECK(runtime->run(&call) != C2CUDA_DONE && runs == 1 && errno == EXDEV);
}

const struct test_case test_cases[] = {
    {"growth", threads_grow_with_work},
    {"stable-shares", shares_stay_with_their_threads},
    {"errno", errno_ends_as_it_would},
    {"float-mode", workers_borrow_float_mode},
    {"fork", fork_after_a_region},
    {"inside-openmp", inside_openmp},
    {"several-callers", several_callers},
    {"no-threads", no_threads_to_be_had},
    {"signals", blocked_signals_stay_pending},
    {"placement", workers_avoid_the_caller},
    {"steps", one_team_for_all_steps},
    {"equal-tiles", equal_calls_have_equal_tiles},
    {"stealing", idle_threads_steal},
    {"traps", traps_are_noticed},
    {"share", entries_share_work},
    {"memory", entries_borrow_memory},
    {NULL, NULL},
};
