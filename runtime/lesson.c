/* SPDX-License-Identifier: MIT-0 */
#include "runtime/lesson.h"

#include <math.h>

enum {
    /* A way waits this many times what its trial could lose, and twice as long after each of its
       first few defeats. */
    PATIENCE = 16,
    MOST_DOUBLINGS = 4,
    MOST_DEFEATS = 16, /* That are counted. */
    REST_BATCHES = 64
};

static const double least_batch_seconds = 1e-5;
/* Reading the clock shows in a call that is shorter than this. */
static const double short_call_seconds = 4e-6;
/* Cold caches and sleeping threads do not show in one that is longer than this. */
static const double long_call_seconds = 2e-3;
static const double margin = 1.05;
/* The host and a device are guessed by different models, whose errors do not cancel. */
static const double doubt = 2;

struct lesson lesson_new(const struct forecast *forecast)
{
    const enum way way = policy_way(forecast);

    return (struct lesson){.best = way, .way = way, .is_cold = true};
}

static struct showing defeated(const struct showing *before, double pace)
{
    return (struct showing){.pace = pace,
                            .defeats = before->defeats + (before->defeats < MOST_DEFEATS)};
}

/* An interrupt spoils one batch, but seldom two in a row. */
static void end_usual_batch(struct lesson *lesson, double pace, double call_work)
{
    lesson->showings[lesson->best].pace = lesson->last_pace ? fmin(pace, lesson->last_pace) : pace;
    lesson->last_pace = pace;
    for (enum way way = 0; way < WAY_COUNT; way++)
        lesson->showings[way].waited += (lesson->batch_work + lesson->rested) * lesson_pace(lesson);
    lesson->rested = 0;
    lesson->rest = lesson_pace(lesson) * call_work < short_call_seconds
                       ? REST_BATCHES * least_batch_seconds / lesson_pace(lesson)
                       : 0;
}

static void end_trial(struct lesson *lesson, double pace)
{
    struct showing *tried = &lesson->showings[lesson->way];

    *tried = defeated(tried, pace);
    if (pace * margin >= lesson_pace(lesson))
        return;
    lesson->showings[lesson->best] = (struct showing){.pace = lesson_pace(lesson)};
    lesson->best = lesson->way;
    lesson->last_pace = pace;
}

/* The first call of all touches new pages, and the first on a device loads its code.  The original
   loops have only their caches to warm, which cannot excuse a rout. */
static bool is_untypical(const struct lesson *lesson, double work, double seconds)
{
    const double rout = 4;

    if (!lesson->is_cold)
        return false;
    if (!lesson_pace(lesson) || (lesson->way == WAY_DEVICE && !lesson->showings[WAY_DEVICE].pace))
        return true;
    return seconds < long_call_seconds &&
           (lesson->way != WAY_ORIGINAL || seconds < rout * lesson_pace(lesson) * work);
}

bool lesson_count(struct lesson *lesson, double work, double seconds)
{
    if (!is_untypical(lesson, work, seconds)) {
        lesson->batch_seconds += seconds;
        lesson->batch_work += work;
    }
    lesson->is_cold = false;
    if (lesson->batch_seconds < least_batch_seconds)
        return false;
    const double pace = lesson->batch_seconds / lesson->batch_work;

    if (lesson->way == lesson->best)
        end_usual_batch(lesson, pace, work);
    else
        end_trial(lesson, pace);
    lesson->batch_seconds = lesson->batch_work = 0;
    return true;
}

bool lesson_is_settled(const struct lesson *lesson, double work)
{
    const double brief_seconds = 5e-7;

    return lesson->best == WAY_ORIGINAL && lesson_pace(lesson) * work < brief_seconds &&
           lesson->showings[WAY_ONE_THREAD].defeats >= MOST_DOUBLINGS;
}

/* The seconds of a call by WAY, which has not been measured, if the best way takes BEST.  Work that
   is slower than forecast is probably so by any way.  If it is faster, that is the CPU code's
   doing. */
static double guess(const struct lesson *lesson, const struct forecast *forecast, enum way way,
                    double best)
{
    const double error = best / forecast->seconds[lesson->best];

    if (lesson->best == WAY_DEVICE)
        return forecast->seconds[way] * doubt;
    return forecast->seconds[way] *
           (way == WAY_DEVICE || way == WAY_ORIGINAL ? fmax(error, 1) : error);
}

/* How long a way that takes EXPECTED for a call must wait, if the best way takes BEST. */
static double wait_for_trial(const struct showing *showing, double expected, double best)
{
    const double least_loss = 0.25; /* Changing ways costs something too. */
    const double trial = fmax(2 * expected, least_batch_seconds);
    const int doublings = showing->defeats < MOST_DOUBLINGS ? showing->defeats : MOST_DOUBLINGS;

    if (expected < (1 - least_loss) * best)
        return showing->defeats * trial;
    return (PATIENCE << doublings) * trial * fmax(1 - best / expected, least_loss);
}

/* A device starts once the calls so far would have repaid that, or if it only might gain, once the
   start is a small share of their time. */
static double wait_for_start(const struct showing *showing, double start, double expected,
                             double best)
{
    const double share = fmax(1 - expected / best, 1.0 / PATIENCE);

    return expected < doubt * best ? ldexp(start / share, showing->defeats) : INFINITY;
}

static bool is_due(const struct lesson *lesson, const struct forecast *forecast, enum way way,
                   double work)
{
    const struct showing *showing = &lesson->showings[way];
    const double best = lesson_pace(lesson) * work;
    const double expected =
        showing->pace ? showing->pace * work : guess(lesson, forecast, way, best);

    if (way == WAY_DEVICE && !showing->pace)
        return showing->waited >= wait_for_start(showing, forecast->start, expected, best);
    return showing->waited >= wait_for_trial(showing, expected, best);
}

static void take(struct lesson *lesson, enum way way)
{
    if (way == lesson->way)
        return;
    lesson->way = way;
    lesson->is_cold = true;
    lesson->rest = lesson->rested = lesson->batch_seconds = lesson->batch_work = 0;
}

void lesson_plan(struct lesson *lesson, const struct forecast *forecast, double work)
{
    enum way next = lesson->best;

    /* A trial is judged beside the batch before it, so that must be the best way's. */
    for (enum way way = 0; way < WAY_COUNT && lesson->way == lesson->best; way++)
        if (way != lesson->best && isfinite(forecast->seconds[way]) &&
            is_due(lesson, forecast, way, work) &&
            (next == lesson->best || forecast->seconds[way] < forecast->seconds[next]))
            next = way;
    take(lesson, next);
}

void lesson_reconsider(struct lesson *lesson, const struct forecast *forecast, double work)
{
    if (!lesson_pace(lesson))
        lesson->best = policy_way(forecast);
    take(lesson, lesson->best);
    if (lesson_pace(lesson))
        lesson_plan(lesson, forecast, work);
}

void lesson_give_up(struct lesson *lesson, const struct forecast *forecast)
{
    struct showing *failed = &lesson->showings[lesson->way];

    *failed = defeated(failed, 0);
    if (lesson->way == lesson->best) {
        struct forecast on_host = *forecast;

        on_host.seconds[WAY_DEVICE] = INFINITY;
        lesson->best = policy_way(&on_host);
        lesson->last_pace = 0;
    }
    take(lesson, lesson->best);
}
