/* choice.c: where calls go under auto, by a clock that only their regions move. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <string.h>
#include <time.h>

#include "runtime/settings.h"
#include "testsuite/runtime/job.h"
#include "testsuite/runtime/support.h"

enum {
    SAME_ON_CPU = C2CUDA_REGION_SAME_ON_CPU,
    SAME_EVERYWHERE = SAME_ON_CPU | C2CUDA_REGION_SAME_ON_DEVICE,
    LENGTH = 10
};

static double seconds[C2CUDA_TARGET_SERIAL + 1]; /* Of a call on each target. */
static long now = 1;

/* The runtime is linked in, so this is its clock. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const long shown = clock_id == CLOCK_MONOTONIC_COARSE ? now - now % 4000000 : now;

    *tp = (struct timespec){shown / 1000000000, shown % 1000000000};
    return 0;
}

static void spend(enum c2cuda_target target)
{
    now += (long)(1e9 * seconds[target]);
}

static struct c2cuda_region untimed;

static void on_cpu(struct c2cuda_call *call)
{
    untimed.on_cpu(call);
    spend(C2CUDA_TARGET_CPU);
}

static void on_device(struct c2cuda_call *call)
{
    untimed.on_device(call);
    spend(C2CUDA_TARGET_CUDA);
}

/* One processor makes a call of 1e8 operations 0.01 s by the forecast. */
static void start(unsigned flags, double original, double cpu, double device)
{
    c2cuda_runtime_open();
    settings.processors = 1;
    /* A region of integers may be entered like this. */
    feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    untimed = region;
    region.flags |= flags | C2CUDA_REGION_NO_FLOATS;
    region.preferred = C2CUDA_TARGET_AUTO;
    region.on_cpu = on_cpu;
    region.on_device = on_device;
    region.cuda_image = test_image();
    seconds[C2CUDA_TARGET_SERIAL] = original;
    seconds[C2CUDA_TARGET_CPU] = cpu;
    seconds[C2CUDA_TARGET_CUDA] = device;
}

static long out[LENGTH], in[LENGTH];
static const struct loop whole = {0, 1, LENGTH};
static struct c2cuda_stay *stay;
static bool loses_ends; /* The original loops leave by longjmp. */

/* Do as an entry and its caller would, and return the target. */
static enum c2cuda_target enter(double work)
{
    struct job job = job_describe(out, in, whole, false);
    struct c2cuda_call call = job_call(&job, work);
    const char *objection = call.runtime->consider(&region, stay, work, call.launches);

    call.stay = stay;
    const enum c2cuda_outcome outcome =
        objection ? call.runtime->decline(&region, objection) : call.runtime->run(&call);
    if (outcome == C2CUDA_DONE)
        return job.on_cpu ? C2CUDA_TARGET_CPU : C2CUDA_TARGET_CUDA;
    job_run_plainly(&job);
    spend(C2CUDA_TARGET_SERIAL);
    if (outcome == C2CUDA_WATCHED && !loses_ends)
        call.runtime->finish(&region, NULL);
    return C2CUDA_TARGET_SERIAL;
}

/* How many of that many CALLS go to TARGET. */
static int count_on(enum c2cuda_target target, int calls, double work)
{
    int count = 0;

    for (int i = 0; i < calls; i++)
        count += enter(work) == target;
    return count;
}

static int calls_before_device(double work)
{
    int calls = 0;

    while (calls < 1000 && enter(work) != C2CUDA_TARGET_CUDA)
        calls++;
    return calls;
}

static void original_takes_over(void)
{
    start(SAME_ON_CPU, 1e-5, 3e-5, 0);
    CHECK(enter(2e4) == C2CUDA_TARGET_CPU);
    count_on(C2CUDA_TARGET_CPU, 100, 2e4);
    CHECK(count_on(C2CUDA_TARGET_SERIAL, 1000, 2e4) > 970);
    CHECK(has_reason("timed for comparison") && has_reason("faster at this size"));
    CHECK(!region.least_work);

    /* Other sizes are judged for themselves. */
    seconds[C2CUDA_TARGET_SERIAL] = 1e-3;
    CHECK(count_on(C2CUDA_TARGET_CPU, 1000, 1e6) > 970);
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
}

static void short_calls_stop_asking(void)
{
    start(SAME_EVERYWHERE, 1e-7, 2e-7, 0);
    count_on(C2CUDA_TARGET_SERIAL, 100000, 700);
    CHECK(region.least_work == 1024);
}

static void heavy_data_are_noticed(void)
{
    start(SAME_EVERYWHERE | C2CUDA_REGION_GUESSED, 1e-7, 2e-7, 100);
    count_on(C2CUDA_TARGET_SERIAL, 100000, 700);
    seconds[C2CUDA_TARGET_SERIAL] = 0.01;
    seconds[C2CUDA_TARGET_CPU] = 0.002;
    CHECK(!region.least_work && count_on(C2CUDA_TARGET_CPU, 30, 700) > 24);
}

static void lost_ends_end_the_trial(void)
{
    start(SAME_ON_CPU, 1e-3, 3e-5, 0);
    loses_ends = true;
    const int trials = count_on(C2CUDA_TARGET_SERIAL, 2000, 2e4);
    CHECK(trials > 0 && trials < 10);
}

static void other_bits_ignore_the_clock(void)
{
    start(0, 1e-6, 1, 100);
    CHECK(count_on(C2CUDA_TARGET_CPU, 1000, 1e8) == 1000);
    CHECK(count_on(C2CUDA_TARGET_CUDA, 50, 1e10) == 50);
    /* The device has started, but equal calls must give equal bits. */
    CHECK(count_on(C2CUDA_TARGET_CPU, 1000, 1e8) == 1000);
}

/* As with a call of exp. */
static void fast_original_does_not_hide_the_device(void)
{
    start(SAME_ON_CPU, 1e-3, 1, 100);
    count_on(C2CUDA_TARGET_SERIAL, 500, 1.1e9);
    CHECK(enter(1.1e9) == C2CUDA_TARGET_SERIAL);
    CHECK(count_on(C2CUDA_TARGET_CUDA, 50, 2e9) == 50);
}

static void device_starts_after_enough_work(void)
{
    start(SAME_EVERYWHERE, 0.025, 0.01, 0.001);
    const int waited = calls_before_device(1e8);
    CHECK(waited >= 8 && waited <= 25);
    CHECK(count_on(C2CUDA_TARGET_CUDA, 100, 1e8) > 90);
}

static void slow_device_is_not_tried_again(void)
{
    start(SAME_EVERYWHERE, 2.5, 1, 30);
    CHECK(count_on(C2CUDA_TARGET_CUDA, 2, 1e10) == 2);
    CHECK(count_on(C2CUDA_TARGET_CUDA, 200, 1e10) == 0);
}

/* Return how many of a stay's CALLS go to the device. */
static int run_stay(int calls, double work)
{
    stay = &(struct c2cuda_stay){0};
    const int count = count_on(C2CUDA_TARGET_CUDA, calls, work);
    c2cuda_runtime_open()->visit(stay, C2CUDA_VISIT_LEAVE, NULL, 0);
    stay = NULL;
    return count;
}

static void slow_stay_is_not_repeated(void)
{
    start(SAME_EVERYWHERE, 2.5, 1, 30);
    CHECK(run_stay(20, 1e10) == 2);
    CHECK(run_stay(20, 1e10) == 0);
}

static void fast_stay_is_repeated(void)
{
    start(SAME_EVERYWHERE, 0.025, 0.01, 0.001);
    CHECK(run_stay(50, 1e8) >= 38);
    CHECK(run_stay(50, 1e8) >= 48);
}

/* Its early calls run the original loops, for their speed, and count all the same. */
static void stay_with_other_bits_moves_on_time(void)
{
    start(SAME_ON_CPU, 1e-6, 1e-3, 100);
    const int first = run_stay(300, 5e6);
    CHECK(first > 0 && first < 100 && has_reason("faster at this size"));
    CHECK(run_stay(300, 5e6) == first);
}

/* Whatever the driver does, each call gives its answer, alone or in a stay. */
static void survives(void)
{
    long expected[LENGTH];
    const struct job reference = job_describe(expected, in, whole, false);
    int on_device = 0;

    start(SAME_EVERYWHERE, 2.5, 1, 0.01);
    for (int round = 0; round < 6; round++) {
        in[round] = random_between(1, 100);
        on_device += round % 2 ? run_stay(2, 4e10) : count_on(C2CUDA_TARGET_CUDA, 1, 1e10);
        job_run_plainly(&reference);
        CHECK(memcmp(out, expected, sizeof out) == 0);
    }
    CHECK(on_device == 9 || record()->reasons);
}

const struct test_case test_cases[] = {{"original", original_takes_over},
                                       {"short-calls", short_calls_stop_asking},
                                       {"heavy-data", heavy_data_are_noticed},
                                       {"lost-ends", lost_ends_end_the_trial},
                                       {"other-bits", other_bits_ignore_the_clock},
                                       {"hidden-device", fast_original_does_not_hide_the_device},
                                       {"enough-work", device_starts_after_enough_work},
                                       {"slow-device", slow_device_is_not_tried_again},
                                       {"slow-stay", slow_stay_is_not_repeated},
                                       {"fast-stay", fast_stay_is_repeated},
                                       {"stay-with-other-bits", stay_with_other_bits_moves_on_time},
                                       {"survives", survives},
                                       {NULL, NULL}};
