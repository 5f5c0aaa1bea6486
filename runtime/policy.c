/* SPDX-License-Identifier: MIT-0 */
#include "runtime/policy.h"

#include <math.h>
#include <stddef.h>

/* Round figures for current hardware, in seconds and in operations or bytes a second. */

struct rates {
    double thread, multiprocessor;
    double real_share; /* Of the operations, those that a device's floating-point units perform. */
};

static const struct rates usual_rates = {1e10, 2e10, 0.4}, dense_rates = {6e10, 4e11, 0.2};
static const double original_rate = 4e9;
static const double float_rate = 2e11;        /* Of a multiprocessor. */
static const double device_thread_rate = 1e8; /* With no others to hide its waits behind. */
static const double transfer_rate = 8e9;

static const double call_seconds = 5e-8;
static const double team_seconds = 1e-6;
static const double launch_seconds = 5e-6;
static const double visit_seconds = 2e-8;
static const double transfer_seconds = 1e-5;
static const double move_seconds = 1e-3; /* Freeing and allocating what a stay holds. */
static const double load_seconds = 0.01; /* A region's code, and its first buffers. */
static const double driver_seconds = 0.1;
static const double build_seconds = 0.5;

static const struct rates *rates_of(unsigned flags)
{
    return flags & C2CUDA_REGION_DENSE ? &dense_rates : &usual_rates;
}

static double kernel_seconds(const struct demand *demand, const struct hardware *hardware)
{
    const struct rates *rates = rates_of(demand->flags);
    const int real_cost = demand->flags & C2CUDA_REGION_DOUBLES ? hardware->double_cost : 1;
    const double pace = fmax(1 / rates->multiprocessor, rates->real_share * real_cost / float_rate);

    return fmax(demand->work * pace / hardware->multiprocessors,
                demand->chain / device_thread_rate);
}

static double device_seconds(const struct demand *demand, const struct hardware *hardware)
{
    return 2 * transfer_seconds + demand->bytes / transfer_rate +
           demand->launches * launch_seconds + kernel_seconds(demand, hardware);
}

static double start_seconds(const struct hardware *hardware)
{
    return load_seconds + (hardware->chores & CHORE_DRIVER ? driver_seconds : 0) +
           (hardware->chores & CHORE_BUILD ? build_seconds : 0);
}

struct demand policy_demand(const struct c2cuda_region *region, double work, double launches)
{
    return (struct demand){.work = work,
                           .launches = launches,
                           .flags = region->flags,
                           .has_cpu_code = region->on_cpu != NULL};
}

struct forecast policy_forecast(const struct demand *demand, const struct hardware *hardware)
{
    const double alone = demand->work / rates_of(demand->flags)->thread;
    const int threads = policy_threads(demand->work, hardware->threads, false);
    struct forecast forecast = {{INFINITY, INFINITY, INFINITY, INFINITY}, start_seconds(hardware)};

    if (!demand->has_cpu_code || demand->flags & C2CUDA_REGION_SAME_ON_CPU)
        forecast.seconds[WAY_ORIGINAL] = demand->work / original_rate;
    if (demand->has_cpu_code)
        forecast.seconds[WAY_ONE_THREAD] = call_seconds + alone;
    if (demand->has_cpu_code && threads > 1)
        forecast.seconds[WAY_THREADS] = team_seconds + alone / threads;
    if (hardware->multiprocessors > 0)
        forecast.seconds[WAY_DEVICE] =
            device_seconds(demand, hardware) * (hardware->error ? hardware->error : 1);
    return forecast;
}

static enum way host_way(const struct forecast *forecast)
{
    enum way best = WAY_ORIGINAL;

    for (enum way way = WAY_ONE_THREAD; way < WAY_DEVICE; way++)
        if (forecast->seconds[way] < forecast->seconds[best])
            best = way;
    return best;
}

double policy_host_seconds(const struct forecast *forecast)
{
    return forecast->seconds[host_way(forecast)];
}

enum way policy_way(const struct forecast *forecast)
{
    return forecast->start + forecast->seconds[WAY_DEVICE] < policy_host_seconds(forecast)
               ? WAY_DEVICE
               : host_way(forecast);
}

bool policy_device_pays(const struct demand *demand, const struct hardware *hardware)
{
    const struct forecast forecast = policy_forecast(demand, hardware);

    return policy_way(&forecast) == WAY_DEVICE;
}

bool policy_is_brief(unsigned flags, double work)
{
    const double vector_speed = 3, least_seconds = 4 * team_seconds;

    return flags & C2CUDA_REGION_QUICK &&
           work < least_seconds * vector_speed * rates_of(flags)->thread;
}

/* A power of two, so that noise seldom moves data from one thread's tiles to another's. */
double policy_weight(double pace)
{
    const double weight = pace * usual_rates.thread;

    return weight < 2 ? 1 : exp2(floor(log2(weight)));
}

bool policy_stay_has_paid(double lost)
{
    return lost + move_seconds < 0;
}

bool policy_visits_pay(long visits, long transfers, double bytes)
{
    return (double)visits * visit_seconds + (double)transfers * transfer_seconds <
           move_seconds + 2 * bytes / transfer_rate;
}

int policy_threads(double work, int limit, bool named)
{
    double shares = work / C2CUDA_WORK_PER_THREAD;

    if (named || shares >= limit)
        return limit;
    return shares >= 1 ? (int)shares : 1;
}

/* One thread more than N saves WORK / N - WORK / (N + 1). */
int policy_threads_started(double work, int limit)
{
    int threads = 1;

    while (threads < limit && work >= (double)POLICY_START_WORK * threads * (threads + 1))
        threads++;
    return threads;
}
