/* policy.c: the pure functions that choose a way, from forecasts and from measured times. */
#include <math.h>

#include "runtime/lesson.h"
#include "testsuite/runtime/support.h"

enum {
    SAME = C2CUDA_REGION_SAME_ON_CPU,
    DOUBLES = C2CUDA_REGION_DOUBLES,
    DENSE = C2CUDA_REGION_DENSE
};

static const struct hardware data_centre = {16, 132, 2, CHORE_DRIVER, 0},
                             laptop = {8, 20, 64, CHORE_DRIVER, 0}, no_gpu = {8, 0, 0, 0, 0};

static enum way way_on(struct demand demand, struct hardware hardware)
{
    const struct forecast forecast = policy_forecast(&demand, &hardware);

    return policy_way(&forecast);
}

static void three_machines(void)
{
    const enum way original = WAY_ORIGINAL, one = WAY_ONE_THREAD, all = WAY_THREADS,
                   device = WAY_DEVICE;
    const struct {
        struct demand demand; /* Work, launches, bytes, chain, flags, CPU code. */
        enum way in_data_centre, on_laptop, without_gpu;
    } table[] = {
        {{35, 1, 100, 5, SAME, true}, original, original, original},
        {{5e3, 1, 1e4, 5, SAME, true}, one, one, one},
        {{1e5, 1, 1e4, 5, SAME, true}, all, all, all},
        /* As many operations, but quicker ones. */
        {{5e4, 1, 1e4, 100, SAME | DENSE, true}, one, one, one},
        /* Too little to start a driver for. */
        {{1e9, 1, 1e4, 1e3, SAME, true}, all, all, all},
        /* A sum of vectors is all copies. */
        {{5e9, 1, 24e9, 5, SAME | DOUBLES, true}, all, all, all},
        /* Products of order 8,000. */
        {{2.6e12, 1, 8e8, 4e4, DENSE, true}, device, device, all},
        {{2.6e12, 1, 16e8, 4e4, DENSE | DOUBLES, true}, device, all, all},
        /* A stencil of a thousand steps. */
        {{1.6e11, 1e3, 3e8, 1e4, SAME | DOUBLES, true}, device, device, all},
        /* As much work in tiny launches, or on a few threads. */
        {{1.6e11, 1e7, 3e8, 1e7, SAME, true}, all, all, all},
        {{1.6e11, 1, 3e8, 1.6e9, SAME, true}, all, all, all},
        /* Without CPU code, a device has only the original to beat. */
        {{2e9, 1, 1e6, 1e3, 0, false}, device, device, original},
        {{1e6, 1, 1e4, 1e3, 0, false}, original, original, original},
    };

    for (size_t i = 0; i < COUNT(table); i++) {
        CHECK(way_on(table[i].demand, data_centre) == table[i].in_data_centre);
        CHECK(way_on(table[i].demand, laptop) == table[i].on_laptop);
        CHECK(way_on(table[i].demand, no_gpu) == table[i].without_gpu);
    }
}

static void starts_count(void)
{
    const struct demand demand = {.work = 1e10, .launches = 1, .has_cpu_code = true};
    struct demand larger = demand;
    struct hardware hardware = data_centre;

    larger.work *= 5;
    CHECK(!policy_device_pays(&demand, &hardware) && policy_device_pays(&larger, &hardware));
    hardware.chores = CHORE_DRIVER | CHORE_BUILD;
    CHECK(!policy_device_pays(&larger, &hardware));
    hardware.chores = 0;
    CHECK(policy_device_pays(&demand, &hardware));
    hardware.error = 20;
    CHECK(!policy_device_pays(&demand, &hardware));
}

/* Callers count on this to leave the forecast out. */
static void small_work_repays_no_device(void)
{
    const struct demand demand = {.work = POLICY_LEAST_DEVICE_WORK};

    CHECK(!policy_device_pays(&demand, &(struct hardware){1, 1000000, 1, 0, 1e-9}));
}

static void other_bits_close_the_original(void)
{
    CHECK(way_on((struct demand){.work = 1, .has_cpu_code = true}, no_gpu) == WAY_ONE_THREAD);
}

static void threads_follow_work(void)
{
    CHECK(policy_threads(0, 64, false) == 1);
    CHECK(policy_threads(2 * C2CUDA_WORK_PER_THREAD - 1, 64, false) == 1);
    CHECK(policy_threads(5 * C2CUDA_WORK_PER_THREAD, 64, false) == 5);
    CHECK(policy_threads(1e300, 64, false) == 64);
    CHECK(policy_threads(1, 64, true) == 64);
    CHECK(policy_is_brief(C2CUDA_REGION_QUICK, 1e5) && !policy_is_brief(0, 1e5));
    CHECK(policy_is_brief(C2CUDA_REGION_QUICK | DENSE, 5e5));
    CHECK(!policy_is_brief(C2CUDA_REGION_QUICK, 5e5));
}

/* Calls of one size, whose real times are given.  The first after a change of way takes a little
   longer, and now and then one is interrupted. */
struct world {
    struct lesson lesson;
    struct forecast forecast;
    double work, seconds[WAY_COUNT];
    enum way last;
    long calls[WAY_COUNT];
};

static struct world world_of(double work, struct hardware hardware)
{
    const struct demand demand = {work, 1, 0, 0, SAME, true};
    struct world world = {.forecast = policy_forecast(&demand, &hardware), .work = work};

    world.lesson = lesson_new(&world.forecast);
    for (enum way way = 0; way < WAY_COUNT; way++)
        world.seconds[way] = world.forecast.seconds[way];
    return world;
}

/* Return the time of that many CALLS over the least.  Interrupts strike any way alike, and so do
   not count. */
static double slowdown(struct world *world, long calls)
{
    double total = 0, least = INFINITY;

    for (long i = 0; i < calls; i++) {
        const enum way way = world->lesson.way;
        const double seconds = world->seconds[way] + (way == world->last ? 0 : 2e-6);
        const double interrupt = random_between(0, (long)(0.01 / seconds)) ? 0 : 1e-4;

        if (lesson_wants_time(&world->lesson, world->work) &&
            lesson_count(&world->lesson, world->work, seconds + interrupt))
            lesson_plan(&world->lesson, &world->forecast, world->work);
        world->calls[world->last = way]++;
        total += seconds;
    }
    for (enum way way = 0; way < WAY_COUNT; way++)
        least = fmin(least, world->seconds[way]);
    return total / (double)calls / least;
}

static void trials_cost_little(void)
{
    for (long work = 10000; work < 10000000000; work *= 10)
        for (int threads = 1; threads <= 64; threads *= 4)
            for (long calls = 20; calls < 30000; calls += calls / 2) {
                struct world world = world_of((double)work, (struct hardware){.threads = threads});

                CHECK(slowdown(&world, calls) < 1.15);
            }
    struct world world = world_of(1e7, no_gpu);
    CHECK(slowdown(&world, 100000) < 1.02);
}

/* Vectors can make the CPU code far faster than it is forecast to be. */
static void fast_code_loses_little(void)
{
    for (long calls = 20; calls < 30000; calls += calls / 8) {
        struct world world = world_of(5e6, (struct hardware){.threads = 2});

        world.seconds[WAY_THREADS] /= 3;
        world.seconds[WAY_ONE_THREAD] /= 3;
        world.seconds[WAY_ORIGINAL] *= 1.5;
        CHECK(slowdown(&world, calls) < 1.1);
    }
}

static void wrong_guesses_are_corrected(void)
{
    for (long work = 100000; work < 10000000000; work *= 100)
        for (enum way best = WAY_ORIGINAL; best < WAY_THREADS; best++) {
            struct world world = world_of((double)work, (struct hardware){.threads = 2});

            world.seconds[best] = world.seconds[WAY_THREADS] / 3;
            slowdown(&world, 200);
            CHECK(world.lesson.best == best && slowdown(&world, 10000) < 1.08);
        }
}

static void changes_are_followed(void)
{
    struct world world = world_of(1e6, no_gpu);
    const double usual = world.seconds[WAY_THREADS];

    slowdown(&world, 100000);
    world.seconds[WAY_THREADS] = 100 * usual; /* Other programs take the processors. */
    slowdown(&world, 20);
    CHECK(world.lesson.best == WAY_ONE_THREAD && slowdown(&world, 10000) < 1.1);
    world.seconds[WAY_THREADS] = usual;
    slowdown(&world, 20000);
    CHECK(world.lesson.best == WAY_THREADS);
}

static void slow_device_is_left(void)
{
    struct world world = world_of(1e12, data_centre);

    world.seconds[WAY_DEVICE] = 10 * world.seconds[WAY_THREADS];
    slowdown(&world, 100);
    CHECK(world.calls[WAY_DEVICE] == 2 && world.lesson.best == WAY_THREADS);
}

static void device_waits_for_enough_work(void)
{
    struct world world = world_of(1e9, data_centre);
    const double gain = world.seconds[WAY_THREADS] - world.seconds[WAY_DEVICE];

    while (!world.calls[WAY_DEVICE] && world.calls[WAY_THREADS] < 1000)
        slowdown(&world, 1);
    CHECK(fabs((double)world.calls[WAY_THREADS] - world.forecast.start / gain) < 3);
    slowdown(&world, 2);
    CHECK(world.lesson.best == WAY_DEVICE);

    world = world_of(1e6, data_centre);
    slowdown(&world, 1000000);
    CHECK(!world.calls[WAY_DEVICE]);
}

const struct test_case test_cases[] = {{"three-machines", three_machines},
                                       {"starts", starts_count},
                                       {"least-device-work", small_work_repays_no_device},
                                       {"other-bits", other_bits_close_the_original},
                                       {"threads", threads_follow_work},
                                       {"trials", trials_cost_little},
                                       {"fast-code", fast_code_loses_little},
                                       {"wrong-guesses", wrong_guesses_are_corrected},
                                       {"changes", changes_are_followed},
                                       {"slow-device", slow_device_is_left},
                                       {"enough-work", device_waits_for_enough_work},
                                       {NULL, NULL}};
