/* SPDX-License-Identifier: MIT-0 */
#include "runtime/choice.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "runtime/device.h"
#include "runtime/lesson.h"
#include "runtime/libgomp.h"
#include "runtime/offload.h"
#include "runtime/profile.h"
#include "runtime/stay.h"
#include "runtime/util.h"

enum {
    SET_BITS = 6,
    COURSES_IN_SET = 4,
    MOST_RAISED_EXPONENT = 14
};

/* What a thread knows of a region's calls whose work has one binary exponent.  REGION is only
   compared: its object may be gone, and another in its place. */
struct course {
    const struct c2cuda_region *region;
    int exponent;
    bool includes_device; /* The lesson may choose it.  DEMAND then has its bytes. */
    bool is_open;         /* A timed call has yet to end. */
    long tick;            /* Of the coarse clock, at the last call. */
    double weight;
    struct demand demand; /* Of the first call. */
    struct lesson lesson;
};

struct courses {
    struct course sets[1 << SET_BITS][COURSES_IN_SET];
    unsigned evictions;
};

/* The call that was last considered. */
static _Thread_local struct {
    const struct c2cuda_region *region;
    struct course *course;
    double work;
    long start; /* 0 unless it is timed. */
} turn;

static _Thread_local struct courses *courses;
static pthread_key_t courses_key;
static bool has_key;

static void release_courses(void *memory)
{
    courses = NULL;
    turn.region = NULL;
    free(memory);
}

static void create_key(void)
{
    has_key = pthread_key_create(&courses_key, release_courses) == 0;
}

__attribute__((cold)) static bool open_courses(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int saved_errno = errno;

    pthread_once(&once, create_key);
    courses = has_key ? calloc(1, sizeof *courses) : NULL;
    if (courses && pthread_setspecific(courses_key, courses) != 0)
        release_courses(courses);
    errno = saved_errno;
    return courses != NULL;
}

static struct demand demand_of(const struct c2cuda_call *call)
{
    struct demand demand = policy_demand(call->region, call->work, call->launches);

    demand.bytes = offload_bytes(call);
    demand.chain = call->chain;
    return demand;
}

static struct forecast host_forecast(const struct c2cuda_region *region, double work)
{
    const struct demand demand = policy_demand(region, work, 0);

    return policy_forecast(&demand, &(struct hardware){.threads = omp_get_max_threads()});
}

/* For a call of WORK operations. */
static struct forecast forecast_of(const struct course *course, double work)
{
    struct forecast forecast = host_forecast(course->region, work);

    /* A call that is heavier than it looks may gain from threads after all. */
    if (isinf(forecast.seconds[WAY_THREADS]) && course->weight > 1)
        forecast.seconds[WAY_THREADS] =
            host_forecast(course->region, work * course->weight).seconds[WAY_THREADS] /
            course->weight;
    if (course->includes_device) {
        const struct hardware hardware = device_outlook(course->region);
        const struct forecast first = policy_forecast(&course->demand, &hardware);

        forecast.seconds[WAY_DEVICE] = first.seconds[WAY_DEVICE] * work / course->demand.work;
        forecast.start = first.start;
    }
    return forecast;
}

__attribute__((cold)) static struct course *
add_course(struct course *set, const struct c2cuda_region *region, int exponent, double work)
{
    const struct forecast forecast = host_forecast(region, work);
    int place = 0;

    while (place < COURSES_IN_SET && set[place].region)
        place++;
    if (place == COURSES_IN_SET)
        place = (int)(courses->evictions++ % COURSES_IN_SET);
    set[place] = (struct course){.region = region,
                                 .exponent = exponent,
                                 .weight = 1,
                                 .demand = policy_demand(region, work, 0),
                                 .lesson = lesson_new(&forecast)};
    return &set[place];
}

/* Return null if memory has run out. */
static struct course *course_for(const struct c2cuda_region *region, double work)
{
    uint64_t bits;

    if (!courses && !open_courses())
        return NULL;
    memcpy(&bits, &work, sizeof bits);
    const int exponent = (int)(bits >> (DBL_MANT_DIG - 1));
    const uint64_t hash = ((uintptr_t)region + (unsigned)exponent) * 0x9e3779b97f4a7c15u;
    struct course *set = courses->sets[hash >> (64 - SET_BITS)];

    for (struct course *course = set; course < set + COURSES_IN_SET; course++)
        if (course->region == region && course->exponent == exponent &&
            course->demand.flags == region->flags)
            return course;
    return add_course(set, region, exponent, work);
}

static void give_up(struct course *course, double work)
{
    const struct forecast forecast = forecast_of(course, work);

    lesson_give_up(&course->lesson, &forecast);
}

static void reconsider(struct course *course, double work)
{
    const struct forecast forecast = forecast_of(course, work);

    lesson_reconsider(&course->lesson, &forecast, work);
}

static const char *why_original(const struct c2cuda_region *region, const struct course *course)
{
    if (!course || !lesson_pace(&course->lesson))
        return region->on_cpu ? "the call has too little work to gain"
                              : "the region has no CPU code, and a device would not repay its cost";
    return course->lesson.best == WAY_ORIGINAL ? "the original loops are faster at this size"
                                               : "the original loops were timed for comparison";
}

/* Whether lessons choose between the host and the device.  A stay keeps its own account. */
static bool device_is_learnt(const struct c2cuda_region *region, const struct c2cuda_stay *stay)
{
    return region->flags & C2CUDA_REGION_SAME_ON_DEVICE && region->on_device &&
           !(stay && stay_can_repeat(region));
}

/* Only run knows the bytes to move, and timings must not keep a call from there if it could pay. */
static bool may_suit_device(const struct course *course, const struct c2cuda_stay *stay,
                            double work, double launches)
{
    if (device_is_learnt(course->region, stay))
        return !course->includes_device;
    const struct demand demand = policy_demand(course->region, work, launches);

    return stay_may_move(stay, course->region) || device_pays(course->region, &demand);
}

/* A rest is counted in estimated work, and the calls may have grown far longer than that says. */
static void cut_rest_short(struct course *course)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec != course->tick)
        course->lesson.rest = 0;
    course->tick = now.tv_nsec;
}

const char *choice_consider(struct c2cuda_region *region, struct c2cuda_stay *stay, double work,
                            double launches)
{
    turn.region = NULL;
    if (stay && stay->held)
        return NULL;
    stay_count(stay, region, work, launches);
    struct course *course = course_for(region, work);

    if (!course)
        return NULL;
    if (course->is_open)
        give_up(course, work);
    if (region->flags & C2CUDA_REGION_GUESSED)
        cut_rest_short(course);
    course->is_open = lesson_wants_time(&course->lesson, work);
    turn.region = region;
    turn.course = course;
    turn.work = work;
    turn.start = course->is_open ? nanoseconds() : 0;
    return course->lesson.way != WAY_ORIGINAL || may_suit_device(course, stay, work, launches)
               ? NULL
               : why_original(region, course);
}

static struct course *course_of(const struct c2cuda_region *region)
{
    return turn.region == region ? turn.course : NULL;
}

/* Whether CALL alone would repay the device.  Where there is none, the attempt on one gives the
   profile its reason. */
static bool pays_alone(const struct c2cuda_call *call, bool is_learnt)
{
    if (call->work < POLICY_LEAST_DEVICE_WORK || stay_is_timed(call))
        return false;
    const struct demand demand = demand_of(call);
    const struct hardware best = device_best();

    if (!device_outlook(call->region).multiprocessors)
        return policy_device_pays(&demand, &best);
    return !is_learnt && device_pays(call->region, &demand);
}

static enum way host_way(const struct c2cuda_call *call, const struct course *course)
{
    enum way way = course ? course->lesson.way : WAY_DEVICE;

    if (way == WAY_DEVICE) {
        const struct forecast forecast = host_forecast(call->region, call->work);

        way = policy_way(&forecast);
    }
    if (way == WAY_ORIGINAL)
        profile_reason(call->region, "%s", why_original(call->region, course));
    return way;
}

enum way choice_make(const struct c2cuda_call *call)
{
    struct course *course = course_of(call->region);
    const bool is_learnt = course && device_is_learnt(call->region, call->stay);

    if (is_learnt && !course->includes_device) {
        course->includes_device = true;
        course->demand = demand_of(call);
        reconsider(course, call->work);
    }
    if ((is_learnt && course->lesson.way == WAY_DEVICE) || (call->stay && stay_pays(call)) ||
        pays_alone(call, is_learnt))
        return WAY_DEVICE;
    return host_way(call, course);
}

bool choice_confirms_device(const struct c2cuda_call *call)
{
    struct course *course = course_of(call->region);

    if (!course || !course->includes_device)
        return pays_alone(call, false);
    if (course->lesson.is_cold && !course->lesson.showings[WAY_DEVICE].pace)
        reconsider(course, call->work);
    return course->lesson.way == WAY_DEVICE;
}

enum way choice_fall_back(const struct c2cuda_call *call)
{
    struct course *course = course_of(call->region);

    if (course && course->lesson.way == WAY_DEVICE)
        give_up(course, call->work);
    return host_way(call, course);
}

double choice_weight(const struct c2cuda_region *region)
{
    const struct course *course = course_of(region);

    return course ? course->weight : 1;
}

bool choice_is_timing(const struct c2cuda_region *region)
{
    return turn.region == region && turn.start;
}

/* Tiles follow the weight, and where they could change the bits, timings must not. */
static void weigh(struct course *course)
{
    const struct showing *showings = course->lesson.showings;
    const double alone = showings[WAY_ONE_THREAD].pace, shared = showings[WAY_THREADS].pace;

    if (!(course->demand.flags & C2CUDA_REGION_TILES_SHOW))
        course->weight = policy_weight(alone ? alone : shared);
}

/* Where the original loops keep winning a short call, asking here costs more than it could gain. */
static void raise_least_work(struct c2cuda_region *region, const struct course *course)
{
    const int exponent = ilogb(course->demand.work) + 1;

    /* The calls of a stay count towards a move, whose time may show in the bits. */
    if (exponent <= MOST_RAISED_EXPONENT && !(region->flags & C2CUDA_REGION_GUESSED) &&
        lesson_is_settled(&course->lesson, course->demand.work) &&
        (region->flags & C2CUDA_REGION_SAME_ON_DEVICE || !region->on_device))
        __atomic_store_n(&region->least_work, 1 << exponent, __ATOMIC_RELAXED);
}

void choice_end(struct c2cuda_region *region, bool is_on_device)
{
    struct course *course = course_of(region);

    turn.region = NULL;
    if (!course || !turn.start)
        return;
    const double seconds = 1e-9 * (double)(nanoseconds() - turn.start);
    struct lesson *lesson = &course->lesson;

    course->is_open = false;
    if (lesson->way == WAY_DEVICE && !is_on_device) {
        give_up(course, turn.work);
    } else if (is_on_device == (lesson->way == WAY_DEVICE) &&
               lesson_count(lesson, turn.work, seconds)) {
        weigh(course);
        raise_least_work(region, course);
        const struct forecast forecast = forecast_of(course, turn.work);

        lesson_plan(lesson, &forecast, turn.work);
    }
}

double choice_host_seconds(const struct c2cuda_call *call)
{
    const struct course *course = course_for(call->region, call->work);

    if (course && lesson_pace(&course->lesson))
        return lesson_pace(&course->lesson) * call->work;
    const struct forecast forecast = host_forecast(call->region, call->work);

    return policy_host_seconds(&forecast);
}
