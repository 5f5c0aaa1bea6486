/* SPDX-License-Identifier: MIT-0 */
/* lesson.h: how measured times correct a forecast, for a region's calls of about one size.

   Calls take the best way so far, and are timed in batches.  Another way gets a batch, as a trial,
   once the time that it could lose is a small share of the time since its last.  These are pure
   functions: the caller brings the times. */
#ifndef C2CUDA_RUNTIME_LESSON_H
#define C2CUDA_RUNTIME_LESSON_H

#include "runtime/policy.h"

struct showing {
    double pace;   /* Seconds for an operation, or 0 if that has not been measured. */
    double waited; /* Seconds since its last trial. */
    int defeats;   /* In a row. */
};

struct lesson {
    enum way best, way;  /* The next call takes WAY, which is on trial unless it is the best. */
    double rest, rested; /* The work to do before the next batch, and how much of that is done. */
    bool is_cold;        /* The last call took another way. */
    double batch_seconds, batch_work;
    double last_pace; /* Of the best way's last batch, or 0. */
    struct showing showings[WAY_COUNT];
};

struct lesson lesson_new(const struct forecast *forecast);

/* That of the best way. */
static inline double lesson_pace(const struct lesson *lesson)
{
    return lesson->showings[lesson->best].pace;
}

/* Count a call of WORK operations that is about to start, and return whether it is to be timed. */
static inline bool lesson_wants_time(struct lesson *lesson, double work)
{
    if (lesson->rested >= lesson->rest)
        return true;
    lesson->rested += work;
    return false;
}

/* That call took SECONDS.  Return whether it ends a batch, so that lesson_plan is due. */
bool lesson_count(struct lesson *lesson, double work, double seconds);

/* Whether calls of WORK operations are short, and the original loops have won them again and again.
 */
bool lesson_is_settled(const struct lesson *lesson, double work);

/* Choose the way of the next batch, by FORECAST for a call of WORK operations. */
void lesson_plan(struct lesson *lesson, const struct forecast *forecast, double work);

/* The forecast has changed before the batch has begun.  Choose its way again. */
void lesson_reconsider(struct lesson *lesson, const struct forecast *forecast, double work);

/* LESSON's way could not be taken, or not be timed.  Choose another, which is on the host. */
void lesson_give_up(struct lesson *lesson, const struct forecast *forecast);

#endif
